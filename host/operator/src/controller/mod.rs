//! Runs the passes of one version of one plugin.

mod queue;
mod slots;
mod wakes;

use crate::cache::Watch;
use crate::environment::{PluginEnvironment, World};
use crate::{leadership::Term, metrics::Fleet};
use capwasm_contract::{Change, ObjectKey, Reads, is_underway};
use capwasm_runtime::{Environment, Next, PassResult, Plugin, run_pass};
use futures::FutureExt;
use queue::Queue;
use slots::{Key, Urgency};
use std::panic::AssertUnwindSafe;
use std::{sync::Arc, time::Instant};
use tokio::sync::{mpsc, watch};
use tokio::task::{JoinHandle, JoinSet};
use wakes::Wakes;

/// Dropped, it stops starting passes; [`Controller::stop`] also waits for the running ones.
pub struct Controller {
    plugin: watch::Sender<Arc<Plugin>>,
    task: JoinHandle<()>,
    watches: Vec<Arc<Watch>>,
}

impl Controller {
    /// Gives each of the plugin's objects a pass, and then follows their changes.
    pub async fn start(world: &Arc<World>, plugin: Arc<Plugin>, term: Term) -> Self {
        let watches: Vec<_> = plugin.watched_kinds().iter().map(|kind| world.cache.watch(kind)).collect();
        let (subscriber, changes) = mpsc::unbounded_channel();
        for watch in &watches {
            watch.started().await;
            watch.subscribe(&subscriber);
        }
        let (sender, versions) = watch::channel(plugin.clone());
        let (stall_sender, stalls) = mpsc::unbounded_channel();
        let worker = Worker {
            env: PluginEnvironment::of(world, &plugin, term, stall_sender.clone()),
            stall_sender,
            term,
            world: world.clone(),
            plugin,
            watches: watches.clone(),
            queue: Queue::new(world.options.sync_period, world.options.concurrency.clone()),
            wakes: Wakes::default(),
            passes: JoinSet::new(),
        };
        Self { plugin: sender, task: tokio::spawn(worker.run(changes, stalls, versions)), watches }
    }

    /// Whether [`Self::switch_to`] will do: the file is the same, and so are the kinds to watch.
    pub fn can_switch_to(&self, plugin: &Plugin) -> bool {
        let current = self.plugin.borrow();
        current.module.digest() == plugin.module.digest() && current.watched_kinds() == plugin.watched_kinds()
    }

    /// Starts all further passes under this grant, and gives each object one.
    pub fn switch_to(&self, plugin: Arc<Plugin>) {
        self.plugin.send_replace(plugin);
    }

    /// Returns its watches, so that a successor can take them over without listing again.
    pub async fn stop(self) -> Vec<Arc<Watch>> {
        drop(self.plugin);
        let _ = self.task.await;
        self.watches
    }
}

struct Worker {
    world: Arc<World>,
    plugin: Arc<Plugin>,
    env: Arc<dyn Environment>,
    stall_sender: mpsc::UnboundedSender<ObjectKey>,
    term: Term,
    watches: Vec<Arc<Watch>>,
    queue: Queue,
    wakes: Wakes,
    /// A pass that panicked has no result.
    passes: JoinSet<(Key, Option<PassResult>)>,
}

impl Worker {
    async fn run(
        mut self,
        mut changes: mpsc::UnboundedReceiver<Arc<Change>>,
        mut stalls: mpsc::UnboundedReceiver<ObjectKey>,
        mut versions: watch::Receiver<Arc<Plugin>>,
    ) {
        let world = self.world.clone();
        let _working = world.working.read().await;
        let (mut terms, [queued, running]) = (world.leadership.terms(), world.metrics.load(&self.plugin.name));
        let term = self.term;
        let mut deposed = std::pin::pin!(terms.wait_for(|current| *current != Some(term)).map(drop).fuse());
        let fleet = self.fleet();
        world.metrics.fleets.add(&fleet);
        self.queue_all();
        while !world.stopping.is_cancelled() {
            let next_due = self.queue.wake_due(Instant::now());
            self.fill_slots();
            queued.set(self.queue.ready() as i64);
            running.set(self.passes.len() as i64);
            tokio::select! {
                biased;
                () = &mut deposed => {
                    self.passes.abort_all();
                    break;
                }
                () = world.stopping.cancelled() => break,
                changed = versions.changed() => {
                    let Ok(()) = changed else { break };
                    self.plugin = versions.borrow_and_update().clone();
                    self.env = PluginEnvironment::of(&world, &self.plugin, term, self.stall_sender.clone());
                    self.queue_all();
                }
                // Before the ends of passes, so that none is taken for the object's next pass.
                Some(key) = stalls.recv() => self.queue.stalled(&key),
                Some(Ok((key, result))) = self.passes.join_next() => self.finish(&key, result),
                Some(change) = changes.recv() => self.note(change),
                () = tokio::time::sleep_until(next_due.unwrap_or_else(Instant::now).into()), if next_due.is_some() => {}
            }
        }
        drop(changes);
        while self.passes.join_next().await.is_some() {}
        queued.set(0);
        running.set(0);
    }

    fn fleet(&self) -> Arc<Fleet> {
        let is_reconciled = |watch: &&Arc<Watch>| self.plugin.reconciled_kind(&watch.kind().group_kind()).is_some();
        let watches = self.watches.iter().filter(is_reconciled).cloned().collect();
        Arc::new(Fleet {
            plugin: self.plugin.name.clone(),
            watch_filter: self.world.options.watch_filter.clone(),
            watches,
        })
    }

    /// What a restart or a swap has interrupted does not wait behind the settled objects.
    fn queue_all(&mut self) {
        for watch in &self.watches {
            let kind = watch.kind().group_kind();
            let shape = self.plugin.reconciled_kind(&kind).map(|(_, shape)| shape);
            for (key, entry) in watch.entries(|entry| self.plugin.has_passes_for(&kind, entry.finalizers())) {
                let is_prompt =
                    shape.zip(entry.object()).map_or(entry.deleting, |(shape, object)| is_underway(shape, object));
                self.queue.push(&key, if is_prompt { Urgency::Prompt } else { Urgency::Resync });
            }
        }
    }

    fn fill_slots(&mut self) {
        self.queue
            .slots
            .resize(self.plugin.limits().concurrent_calls as usize, self.plugin.module.has_spare_capacity());
        while let Some(key) = self.queue.start() {
            self.wakes.begin(&key);
            let (plugin, env, metrics) = (self.plugin.clone(), self.env.clone(), self.world.metrics.clone());
            self.passes.spawn(async move {
                let started = Instant::now();
                let result = AssertUnwindSafe(run_pass(&plugin, &env, &key)).catch_unwind().await.ok();
                result.iter().for_each(|result| metrics.pass(&plugin.name, &key.kind.kind, result, started.elapsed()));
                (key, result)
            });
        }
    }

    fn note(&mut self, change: Arc<Change>) {
        let is_reconciled = self.plugin.has_passes_for(&change.key.kind, &change.finalizers);
        for key in self.wakes.changed(change.clone(), is_reconciled) {
            self.wake(&key, &change);
        }
    }

    fn wake(&mut self, key: &Key, change: &Change) {
        match change.is_rewording {
            true => self.queue.nudge(key, Instant::now()),
            false => self.queue.push(key, Urgency::Prompt),
        }
    }

    fn finish(&mut self, key: &Key, result: Option<PassResult>) {
        if result.as_ref().is_some_and(|result| result.was_quick) {
            self.queue.was_quick(key);
        }
        let (next, reads, others) = result
            .map_or((Next::Backoff, Reads::default(), Vec::new()), |result| (result.next, result.reads, result.wake));
        tracing::debug!(plugin = %self.plugin.name, object = %key, ?next, "pass ended");
        let missed = self.wakes.end(key, reads, next == Next::Gone);
        if next == Next::Gone {
            self.world.forget(key);
        }
        self.queue.finish(key, next, Instant::now());
        missed.iter().for_each(|change| self.wake(key, change));
        others.iter().for_each(|other| self.queue.push(other, Urgency::Prompt));
    }
}
