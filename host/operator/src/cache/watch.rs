//! Keeps one kind's mirror current. kube's own watcher hides bookmarks and whether it is connected, and reading
//! one's own writes depends on both.

use super::{entry::Entry, mirror::Mirror, own_writes::Scope};
use crate::api::{ApiClient, Detail, WatchEvent};
use capwasm_contract::{Change, Object, ObjectExt, ObjectKey, Selector, retry_delay};
use capwasm_descriptor::ApiKind;
use capwasm_runtime::call::{CallError, ErrorCode};
use capwasm_runtime::locked;
use futures::TryStreamExt;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::watch;
use tokio::task::AbortHandle;

/// How long a read waits for the watch before it asks the API server instead.
const CATCH_UP: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// For a kind that something other than a CRD comes to serve.
const UNKNOWN_KIND_RECHECK: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, PartialEq)]
enum State {
    Starting,
    /// Connected, and at this version.
    Following(u64),
    Broken,
}

/// One kind's watch, which ends when this is dropped.
pub struct Watch {
    feed: Arc<Feed>,
    task: AbortHandle,
}

struct Feed {
    api: Arc<ApiClient>,
    kind: ApiKind,
    namespace: Option<String>,
    detail: Detail,
    /// The watch of CRDs, which tells when a kind that is not installed is worth asking for again.
    crds: Option<Arc<Watch>>,
    mirror: Mutex<Mirror>,
    state: watch::Sender<State>,
    /// Unbounded, so that no subscriber can hold up another. Each does no more than note a change.
    subscribers: Mutex<Vec<UnboundedSender<Arc<Change>>>>,
}

impl Watch {
    pub fn start(
        api: Arc<ApiClient>,
        kind: ApiKind,
        namespace: Option<String>,
        detail: Detail,
        crds: Option<Arc<Watch>>,
    ) -> Self {
        let (mirror, state) = (Mutex::new(Mirror::new(kind.clone(), detail)), watch::Sender::new(State::Starting));
        let feed = Arc::new(Feed { api, kind, namespace, detail, crds, mirror, state, subscribers: Mutex::default() });
        Self { task: tokio::spawn(feed.clone().run()).abort_handle(), feed }
    }

    pub fn kind(&self) -> &ApiKind {
        &self.feed.kind
    }

    pub(super) fn detail(&self) -> Detail {
        self.feed.detail
    }

    pub(super) fn mirror(&self) -> MutexGuard<'_, Mirror> {
        locked(&self.feed.mirror)
    }

    /// Waits until it has listed its kind, or has failed to.
    pub async fn started(&self) {
        let _ = self.feed.state.subscribe().wait_for(|state| *state != State::Starting).await;
    }

    /// A change is sent after the mirror shows it.
    pub fn subscribe(&self, subscriber: &UnboundedSender<Arc<Change>>) {
        let mut subscribers = locked(&self.feed.subscribers);
        subscribers.retain(|subscriber| !subscriber.is_closed());
        subscribers.push(subscriber.clone());
    }

    pub fn entries(&self, is_wanted: impl Fn(&Entry) -> bool) -> Vec<(ObjectKey, Entry)> {
        let kind = self.feed.kind.group_kind();
        self.mirror()
            .entries(None, None)
            .filter(|(_, entry)| is_wanted(entry))
            .map(|((namespace, name), entry)| (ObjectKey::new(kind.clone(), namespace, name), entry.clone()))
            .collect()
    }

    pub fn objects(&self) -> Vec<Object> {
        self.mirror().entries(None, None).filter_map(|(_, entry)| entry.object().cloned()).collect()
    }

    pub(super) fn is_following(&self) -> bool {
        matches!(*self.feed.state.borrow(), State::Following(_))
    }

    /// Whether the mirror shows all of the host's confirmed writes in this scope, now or in a moment.
    pub(super) async fn catch_up(&self, scope: Scope<'_>) -> bool {
        let needed = self.mirror().own_writes.high_water_mark(scope);
        let mut state = self.feed.state.subscribe();
        let settled = state.wait_for(|state| !matches!(state, State::Following(version) if *version < needed));
        matches!(tokio::time::timeout(CATCH_UP, settled).await, Ok(Ok(state)) if matches!(*state, State::Following(_)))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Feed {
    async fn run(self: Arc<Self>) {
        let (mut is_listed, mut failures, mut last_complaint) = (false, 0, String::new());
        loop {
            // Without a watch of CRDs this is closed at once, and nothing is waited for.
            let (subscriber, mut crd_changes) = mpsc::unbounded_channel();
            self.crds.iter().for_each(|crds| crds.subscribe(&subscriber));
            drop(subscriber);
            let began = Instant::now();
            let ended = self.follow(&mut is_listed).await;
            if began.elapsed() > LONGEST_PAUSE {
                (failures, last_complaint) = (0, String::new());
                if ended.is_ok() && is_listed {
                    continue;
                }
            }
            self.state.send_replace(State::Broken);
            failures += 1;
            match ended {
                // That shows in the plugin's status.
                Err(error) if error.code == ErrorCode::UnknownKind && !self.may_have_crd() => {
                    let _ = tokio::time::timeout(UNKNOWN_KIND_RECHECK, self.await_crd(&mut crd_changes)).await;
                    failures = 0;
                }
                Err(error) if error.code != ErrorCode::UnknownKind && error.message != last_complaint => {
                    tracing::warn!("cannot watch {}, and will keep trying: {error}", self.kind);
                    last_complaint = error.message;
                }
                _ => {}
            }
            tokio::time::sleep(retry_delay(failures).min(LONGEST_PAUSE)).await;
        }
    }

    /// A kind with a CRD may be unknown for a while, as to an API server that is starting, and no change will follow.
    fn may_have_crd(&self) -> bool {
        let name = self.kind.group_kind().crd_name();
        self.crds.as_ref().is_none_or(|crds| !crds.is_following() || crds.mirror().get("", &name).is_some())
    }

    /// Returns once any CRD of the kind's group has come or changed. Only discovery knows which would be the kind's own.
    async fn await_crd(&self, changes: &mut UnboundedReceiver<Arc<Change>>) {
        let group = self.kind.group_kind().group;
        let is_in_group = |change: &Change| change.key.name.split_once('.').is_some_and(|(_, found)| found == group);
        while changes.recv().await.is_some_and(|change| !is_in_group(&change)) {}
    }

    /// Runs one connection. Only a watch that ends in good order is resumed without a new list.
    async fn follow(&self, is_listed: &mut bool) -> Result<(), CallError> {
        if !std::mem::take(is_listed) {
            self.list().await?;
        }
        let after = locked(&self.mirror).progress;
        let mut events = self.api.watch(&self.kind, self.namespace.as_deref(), self.detail, after).await?;
        self.state.send_replace(State::Following(after));
        while let Some(event) = events.try_next().await? {
            let mut mirror = locked(&self.mirror);
            let (version, change) = match event {
                WatchEvent::Applied(object) => (object.version(), mirror.apply(&object)),
                WatchEvent::Deleted(object) => (object.version(), mirror.delete(&object)),
                WatchEvent::Bookmark(version) => (version, None),
                WatchEvent::Expired => return Ok(()),
            };
            mirror.advance(version, Instant::now());
            drop(mirror);
            self.state.send_replace(State::Following(version));
            self.announce(change);
        }
        *is_listed = true;
        Ok(())
    }

    async fn list(&self) -> Result<(), CallError> {
        let (covered, mut listed) = (locked(&self.mirror).own_writes.awaited(), BTreeMap::new());
        let (everything, add) = (Selector::default(), |object| listed.extend([Entry::of(&object, self.detail)]));
        let version = self.api.read_all(&self.kind, self.namespace.as_deref(), &everything, self.detail, add).await?;
        let mut mirror = locked(&self.mirror);
        mirror.own_writes.forget(&covered);
        let changes = mirror.replace(listed, !locked(&self.subscribers).is_empty());
        mirror.advance(version, Instant::now());
        drop(mirror);
        self.announce(changes);
        Ok(())
    }

    fn announce(&self, changes: impl IntoIterator<Item = Change>) {
        for change in changes.into_iter().map(Arc::new) {
            locked(&self.subscribers).retain(|subscriber| subscriber.send(change.clone()).is_ok());
        }
    }
}
