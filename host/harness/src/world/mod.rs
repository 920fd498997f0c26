//! The [`Environment`] of a scenario: objects in memory, scripted or simulated HTTP, and virtual time.

mod conduct;
mod faults;
mod network;
mod objects;
mod probe;

pub use faults::{Fault, Sort};
pub use network::{Network, Request};
pub use probe::{FAULT_MARK, HostCall, Journal, Probe, reference};

use crate::Clock;
use crate::clusters::Clusters;
use async_trait::async_trait;
use capwasm_contract::{Object, ObjectExt, ObjectKey, Outcome, ownership};
use capwasm_descriptor::{ApiKind, Descriptor, GroupKind};
use capwasm_runtime::call::{Answer, Call, CallError, ErrorCode, Event};
use capwasm_runtime::recording::Recorder;
use capwasm_runtime::{Environment, Invocation, Masker, ObjectStore, Observer, Plugin, Transport};
use jiff::Timestamp;
use objects::ProbedStore;
use serde_json::json;
use sha2::{Digest, Sha256};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub struct World {
    pub clock: Arc<Clock>,
    pub probe: Arc<Probe>,
    pub clusters: Clusters,
    pub network: Network,
    /// Set once the host serves one shard only.
    pub watch_filter: OnceLock<&'static str>,
    /// Records each call to this plugin.
    recorder: Option<(Arc<Recorder>, Arc<Plugin>)>,
    management: ProbedStore,
    workloads_are_reachable: AtomicBool,
    /// Without the index of unique IDs, as across shards, only the plugin protects another object's server.
    finds_ids: AtomicBool,
}

impl World {
    pub fn new(clusters: Clusters, network: Network, recorder: Option<(Arc<Recorder>, Arc<Plugin>)>) -> Self {
        let (clock, probe) = (network.clock.clone(), network.probe.clone());
        let management = ProbedStore { store: clusters.management.clone(), probe: probe.clone(), workload: None };
        Self {
            clock,
            probe,
            clusters,
            network,
            watch_filter: OnceLock::new(),
            recorder,
            management,
            workloads_are_reachable: true.into(),
            finds_ids: true.into(),
        }
    }

    /// The same clusters and simulator, with another journal.
    pub fn seen_through(&self, probe: Arc<Probe>) -> Self {
        let network = &self.network;
        let network = Network {
            probe,
            clock: network.clock.clone(),
            simulator: network.simulator.clone(),
            second: network.second.clone(),
            origins: network.origins.clone(),
            hosts: network.hosts.clone(),
            http: network.http.clone(),
            replies: crate::locked(&network.replies).clone().into(),
            mutations: None,
            reads: Vec::new(),
        };
        let world = Self::new(self.clusters.clone(), network, None);
        world.set_workloads_reachable(self.workloads_are_reachable.load(Ordering::Relaxed));
        world
    }

    pub fn turn_off_id_index(&self) {
        self.finds_ids.store(false, Ordering::Relaxed);
    }

    pub fn set_workloads_reachable(&self, reachable: bool) {
        self.workloads_are_reachable.store(reachable, Ordering::Relaxed);
    }
}

#[async_trait]
impl Environment for World {
    fn objects(&self) -> &dyn ObjectStore {
        &self.management
    }

    async fn workload(&self, cluster: &ObjectKey, _: Option<&str>) -> Result<Arc<dyn ObjectStore>, CallError> {
        if !self.workloads_are_reachable.load(Ordering::Relaxed) {
            return Err(ErrorCode::Unreachable.because(format!("the API server of {cluster} does not answer")));
        }
        let store = self.clusters.workload(&cluster.namespace, &cluster.name);
        Ok(Arc::new(ProbedStore { store, probe: self.probe.clone(), workload: Some(cluster.name.clone()) }))
    }

    fn transport(&self) -> &dyn Transport {
        &self.network
    }

    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    async fn sleep(&self, duration: Duration) {
        self.clock.advance_to(self.clock.elapsed() + duration);
    }

    fn may_sleep(&self, duration: Duration) -> bool {
        self.probe.journal().conduct.may_sleep(duration)
    }

    /// Different for each pass, and the same in each run.
    fn seed(&self) -> [u8; 32] {
        Sha256::digest(self.probe.journal().pass.to_string()).into()
    }

    fn event(&self, object: &Object, Event { warning, reason, message }: Event) {
        let (mut journal, r#type) = (self.probe.journal(), if warning { "Warning" } else { "Normal" });
        journal.trace.push(format!("    event {reason}: {message}"));
        let object = reference(&object.key());
        journal.events.push(json!({"object": object, "type": r#type, "reason": reason, "message": message}));
    }

    async fn deleted_crd(&self, _: &Descriptor, _: &GroupKind) -> Result<Option<String>, CallError> {
        Ok(None)
    }

    async fn management_id(&self) -> Result<String, CallError> {
        Ok(self.clusters.management.id())
    }

    async fn with_unique_id(&self, kind: &ApiKind, pointer: &str, id: &str) -> Result<Vec<Object>, CallError> {
        let mut found = self.clusters.management.texts_of_kind(&kind.group_kind());
        found.retain(|object| {
            self.finds_ids.load(Ordering::Relaxed) && ownership::unique_id(object, pointer).as_deref() == Some(id)
        });
        Ok(found)
    }

    fn watch_filter(&self) -> Option<&str> {
        self.watch_filter.get().copied()
    }

    fn observer(&self, _: &Object) -> Option<Arc<dyn Observer>> {
        let Some((recorder, plugin)) = &self.recorder else { return Some(self.probe.clone()) };
        Some(Arc::new(Both([self.probe.clone(), recorder.observe(plugin, true)])))
    }
}

struct Both([Arc<dyn Observer>; 2]);

impl Observer for Both {
    fn started(&self, invocation: &Invocation) {
        self.0.iter().for_each(|observer| observer.started(invocation));
    }

    fn answered(&self, call: &Call, answer: &Answer) {
        self.0.iter().for_each(|observer| observer.answered(call, answer));
    }

    fn finished(&self, outcome: &Outcome, masker: &Masker) {
        self.0.iter().for_each(|observer| observer.finished(outcome, masker));
    }
}
