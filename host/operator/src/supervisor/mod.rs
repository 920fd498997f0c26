//! Pairs the files in the plugin directory with their `WasmProvider`s. Each name gets a task of its own, so that a slow
//! or bad plugin holds up no other.

mod crds;
pub mod files;
mod inheritance;
mod migration;
mod needs;
pub mod predecessor;
mod report;
mod service;
mod slot;
mod status;
mod upkeep;

pub use crds::without_conversion;

use crate::{environment::World, leadership::Term, provider_crd, webhooks::registration};
use capwasm_contract::{Object, ObjectExt, Selector, names};
use capwasm_runtime::ObjectStore;
use capwasm_runtime::call::{CallError, Freshness};
use files::{Directories, PluginFile};
use predecessor::{Adoption, Predecessors};
use slot::Slot;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};
use tokio::sync::{mpsc, watch};
use tokio::task::{JoinHandle, JoinSet};

/// All that a slot is told.
#[derive(Clone, PartialEq)]
struct Wanted {
    file: Option<PluginFile>,
    provider: Option<Object>,
    /// None on a standby, and while an overlapping shard runs the plugin.
    term: Option<Term>,
    /// Which shards leave the plugin to others, and why.
    overlap: Option<String>,
    bundle: Option<Arc<str>>,
    adoption: Adoption,
    /// Counts changes of any CRD, each of which may meet or break a need.
    crd_changes: usize,
    /// Counts changes of the admission configurations, each of which may have cost a plugin its entries.
    webhook_changes: usize,
}

/// The part of [`Wanted`] that decides what runs: of the `WasmProvider`, its UID and generation.
type Inputs = (Option<PluginFile>, Option<(String, u64)>, Option<Term>, Option<Arc<str>>, Adoption);

impl Wanted {
    fn inputs(&self) -> Inputs {
        let grant = self.provider.as_ref().map(|provider| (provider.uid().to_owned(), provider.generation()));
        (self.file.clone(), grant, self.term, self.bundle.clone(), self.adoption.clone())
    }
}

/// `loading` is shared with the first slots, and the replica is ready once none of them holds it.
pub async fn run(world: &Arc<World>, loading: Arc<()>) {
    let (subscriber, mut changes) = mpsc::unbounded_channel();
    let own_kinds = [provider_crd::api_kind(), names::crd()];
    let watches = own_kinds.each_ref().map(|kind| world.cache.watch(kind));
    for watch in &watches {
        watch.started().await;
        watch.subscribe(&subscriber);
    }
    let (mut terms, mut supervisor) = (world.leadership.terms(), Supervisor::new(world, &loading));
    let mut divisions = world.leadership.divisions();
    let ((counter, mut webhook_changes), mut upkeep) = (watch::channel(0), JoinSet::new());
    upkeep.spawn(upkeep::follow_webhooks(world.clone(), counter));
    upkeep.spawn(upkeep::follow_api_servers(world.clone()));
    // None until they have been read once. While they cannot be read, the last ones stay in force.
    let (mut providers, mut are_stale, mut loading) = (None, true, Some(loading));
    loop {
        let term = *terms.borrow_and_update();
        if std::mem::replace(&mut supervisor.term, term) != term {
            // What a new leader acts on is listed after it has the Lease.
            world.cache.disown_watches_except(&own_kinds);
            world.metrics.leader.set(term.is_some().into());
        }
        if are_stale && let Ok(read) = supervisor.providers().await {
            (providers, are_stale) = (Some(read), false);
        }
        supervisor.scan().await;
        let is_known = supervisor.predecessors.refresh(&world.cache.api, supervisor.crd_changes).await;
        if let Some(providers) = providers.as_ref().filter(|_| is_known) {
            let leftovers = supervisor.leftovers().await.unwrap_or_default();
            supervisor.assign(providers, leftovers, *webhook_changes.borrow());
            loading.take();
        }
        let mut batch = Vec::new();
        tokio::select! {
            _ = changes.recv_many(&mut batch, usize::MAX) => {}
            _ = terms.changed() => {}
            _ = divisions.changed() => {}
            _ = webhook_changes.changed() => {}
            () = tokio::time::sleep(world.options.scan_interval) => {}
        }
        let crd_changes = batch.iter().filter(|change| change.key.kind == names::crd().group_kind()).count();
        supervisor.crd_changes += crd_changes;
        are_stale |= batch.len() > crd_changes;
    }
}

struct Supervisor<'a> {
    world: &'a Arc<World>,
    loading: Weak<()>,
    slots: BTreeMap<String, (watch::Sender<Wanted>, JoinHandle<()>)>,
    directories: Directories,
    /// What was last said about them, so that it is said once.
    complaints: Vec<String>,
    crd_changes: usize,
    predecessors: Predecessors,
    term: Option<Term>,
    /// The term in which leftovers were last looked for.
    swept: Option<Term>,
}

impl<'a> Supervisor<'a> {
    fn new(world: &'a Arc<World>, loading: &Arc<()>) -> Self {
        Self {
            world,
            loading: Arc::downgrade(loading),
            slots: BTreeMap::new(),
            directories: Directories::new(&world.options),
            complaints: Vec::new(),
            crd_changes: 0,
            predecessors: Predecessors::default(),
            term: None,
            swept: None,
        }
    }

    async fn providers(&self) -> Result<BTreeMap<String, Object>, CallError> {
        let listed =
            self.world.cache.list(&provider_crd::api_kind(), None, &Selector::default(), Freshness::Cached).await?;
        Ok(listed.into_iter().map(|provider| (provider.name().to_owned(), provider)).collect())
    }

    /// Once a term: the plugins that may have webhooks, though their file and grant went while no host was running.
    async fn leftovers(&mut self) -> Result<BTreeSet<String>, CallError> {
        if self.world.webhooks.is_none() || self.term.is_none() || self.swept == self.term {
            return Ok(BTreeSet::new());
        }
        let mut plugins = registration::registered(&*self.world.cache).await?;
        let crds = inheritance::installed(&self.world.cache.api, None).await?;
        plugins.extend(crds.iter().filter_map(|crd| crd.label(names::PLUGIN_LABEL)).map(str::to_owned));
        self.swept = self.term;
        Ok(plugins)
    }

    async fn scan(&mut self) {
        let mut directories = self.directories.clone();
        let scanning = tokio::task::spawn_blocking(move || (directories.scan(), directories));
        let Ok((mut complaints, directories)) = scanning.await else { return };
        if complaints.is_empty() && directories.files().is_empty() {
            let shown = files::shown(&self.world.options);
            complaints.push(format!("{shown} holds no .wasm file; one that is added will be loaded"));
        }
        complaints.iter().filter(|new| !self.complaints.contains(new)).for_each(|new| tracing::warn!("{new}"));
        (self.directories, self.complaints) = (directories, complaints);
    }

    fn assign(&mut self, providers: &BTreeMap<String, Object>, mut names: BTreeSet<String>, webhook_changes: usize) {
        // A slot ends by itself once it has neither file nor grant, and nothing is left to do.
        self.slots.retain(|_, (_, task)| !task.is_finished());
        let files = self.directories.files();
        names.extend(files.keys().chain(providers.keys()).chain(self.slots.keys()).cloned());
        let bundle = self.world.webhooks.as_ref().map(|webhooks| webhooks.address().bundle);
        self.world.leadership.claim(files.keys());
        let division = self.world.leadership.divisions().borrow().clone();
        for name in names {
            let (file, provider) = (files.get(&name).cloned(), providers.get(&name).cloned());
            let (adoption, crd_changes) = (self.predecessors.adoption(&name), self.crd_changes);
            let needs_no_claim = file.is_none() || self.world.options.election.is_none();
            let term = self.term.filter(|term| needs_no_claim || division.allows(*term, &name));
            let overlap = division.overlap(&name);
            let wanted = Wanted {
                file,
                provider,
                term,
                overlap,
                bundle: bundle.clone(),
                adoption,
                crd_changes,
                webhook_changes,
            };
            match self.slots.get(&name) {
                Some((slot, _)) if *slot.borrow() == wanted => {}
                Some((slot, _)) => drop(slot.send_replace(wanted)),
                None => {
                    let (sender, receiver) = watch::channel(wanted);
                    let task = tokio::spawn(Slot::new(self.world.clone(), name.clone(), &self.loading).run(receiver));
                    self.slots.insert(name, (sender, task));
                }
            }
        }
    }
}
