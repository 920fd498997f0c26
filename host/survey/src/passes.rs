//! Runs read-only passes until each object is ready, would send a change, or can get no further.

use crate::Survey;
use crate::overlay::{Edit, Write};
use capwasm_contract::{ObjectKey, Verdict};
use capwasm_runtime::call::CallError;
use capwasm_runtime::{GuestError, PassResult, locked, run_pass};
use futures::{StreamExt, stream::FuturesUnordered};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// How often the objects that still wait get another pass, because something was written meanwhile.
const MAX_ROUNDS: usize = 5;
/// Stops two objects from waking each other for ever. Waiting for a lock takes few, since its holder wakes the next in line.
const MAX_PASSES: usize = 20;

/// What became of one object.
#[derive(Default)]
pub struct Rehearsed {
    /// Of all its passes, in their order.
    pub writes: Vec<Write>,
    /// The request that it would have sent.
    pub withheld: Option<String>,
    /// Of its last pass, if that called the plugin.
    pub verdict: Option<Verdict>,
    pub error: Option<CallError>,
    /// The object whose pass made this one.
    pub creator: Option<ObjectKey>,
    passes: usize,
    /// How many passes had written when its last one began.
    seen: usize,
}

impl Rehearsed {
    fn is_over(&self) -> bool {
        self.withheld.is_some() || self.passes >= MAX_PASSES
    }

    fn may_get_further(&self) -> bool {
        !matches!(self.verdict, Some(Verdict::Done(_) | Verdict::CredentialsRejected(_)))
    }
}

#[derive(Default)]
struct Queue {
    objects: BTreeMap<ObjectKey, Rehearsed>,
    due: VecDeque<ObjectKey>,
    /// Those that are due or running, and those of the latter that were woken meanwhile.
    busy: BTreeSet<ObjectKey>,
    woken: BTreeSet<ObjectKey>,
    writing_passes: usize,
}

impl Queue {
    fn add(&mut self, key: ObjectKey) {
        if self.objects.entry(key.clone()).or_default().is_over() {
            return;
        }
        if self.busy.insert(key.clone()) {
            self.due.push_back(key);
        } else {
            self.woken.insert(key);
        }
    }

    fn start(&mut self) -> Option<ObjectKey> {
        let key = self.due.pop_front()?;
        self.woken.remove(&key);
        self.objects.entry(key.clone()).or_default().seen = self.writing_passes;
        Some(key)
    }

    fn finish(&mut self, key: &ObjectKey, result: PassResult, writes: Vec<Write>) {
        self.writing_passes += usize::from(!writes.is_empty());
        let object = self.objects.entry(key.clone()).or_default();
        object.passes += 1;
        object.writes.extend(writes);
        (object.verdict, object.error) = (result.called.map(|(_, verdict)| verdict), result.error);
        if let Some(GuestError::Withheld(request)) = result.guest_error {
            object.withheld = Some(request);
        }
        self.busy.remove(key);
        let woken = self.woken.take(key);
        result.wake.into_iter().chain(woken).for_each(|key| self.add(key));
    }

    fn add_those_that_may_get_further(&mut self) {
        let behind = self.objects.iter().filter(|(_, one)| one.may_get_further() && one.seen < self.writing_passes);
        Vec::from_iter(behind.map(|(key, _)| key.clone())).into_iter().for_each(|key| self.add(key));
    }
}

impl Survey<'_> {
    /// Runs so many at once. The result also has the plugin's objects that those passes made or wrote to.
    pub(crate) async fn rehearse(
        &self,
        keys: impl IntoIterator<Item = ObjectKey>,
        slots: usize,
    ) -> BTreeMap<ObjectKey, Rehearsed> {
        let mut queue = Queue::default();
        keys.into_iter().for_each(|key| queue.add(key));
        for _ in 0..=MAX_ROUNDS {
            self.drain(&mut queue, slots).await;
            queue.add_those_that_may_get_further();
        }
        queue.objects
    }

    async fn drain(&self, queue: &mut Queue, slots: usize) {
        let mut running = FuturesUnordered::new();
        loop {
            // One at a time at first, so that a wrong password is not tried by many at once.
            let slots = if self.rehearsal.has_had_reply() { slots } else { 1 };
            while running.len() < slots
                && let Some(key) = queue.start()
            {
                running.push(async move {
                    let (env, writes) = self.rehearsal.for_call();
                    let result = run_pass(&self.plugin, &env, &key).await;
                    let writes = std::mem::take(&mut *locked(&writes));
                    (key, result, writes)
                });
            }
            let Some((key, result, writes)) = running.next().await else { return };
            let is_reconciled = |write: &&Write| self.plugin.reconciled_kind(&write.object.kind).is_some();
            for write in
                writes.iter().filter(|write| !write.is_in_workload && write.object != key).filter(is_reconciled)
            {
                queue.add(write.object.clone());
                if write.edit == Edit::Create {
                    queue.objects.entry(write.object.clone()).or_default().creator = Some(key.clone());
                }
            }
            queue.finish(&key, result, writes);
            (self.progress)(queue.objects.len() - queue.busy.len(), queue.objects.len());
        }
    }
}
