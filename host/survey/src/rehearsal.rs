//! The [`Environment`] of a read-only pass: the real one, with writes kept in memory and Events dropped.

use crate::overlay::{Overlay, Write};
use crate::snapshot::{Snapshot, Source};
use async_trait::async_trait;
use capwasm_contract::{Object, ObjectExt, ObjectKey, ownership};
use capwasm_descriptor::{ApiKind, Descriptor, GroupKind};
use capwasm_runtime::call::{CallError, Event, HttpResponse};
use capwasm_runtime::transport::Outbound;
use capwasm_runtime::{Environment, ObjectStore, Observer, Plugin, Transport, locked};
use jiff::Timestamp;
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

type IdIndex = BTreeMap<String, Vec<Object>>;

#[derive(Clone)]
pub struct Rehearsal {
    pub world: Arc<dyn Environment>,
    pub management: Overlay,
    learnt: Arc<Learnt>,
}

/// What all passes would otherwise ask for again.
#[derive(Default)]
struct Learnt {
    workloads: Mutex<BTreeMap<ObjectKey, Arc<Snapshot>>>,
    deleted_crds: Mutex<BTreeMap<GroupKind, Option<String>>>,
    ids: Mutex<BTreeMap<ApiKind, IdIndex>>,
    has_had_reply: AtomicBool,
}

impl Rehearsal {
    pub fn new(plugin: &Arc<Plugin>, world: Arc<dyn Environment>) -> Self {
        let snapshot = Snapshot::new(Source::Management(world.clone(), plugin.clone()));
        let management = Overlay { snapshot, writes: Arc::default(), is_workload: false, now: world.now() };
        Self { world, management, learnt: Arc::default() }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.management.snapshot
    }

    pub fn has_had_reply(&self) -> bool {
        self.learnt.has_had_reply.load(Ordering::Relaxed)
    }

    /// The same objects for one more call, with a list that gets only its writes.
    pub fn for_call(&self) -> (Arc<dyn Environment>, Arc<Mutex<Vec<Write>>>) {
        let (mut own, writes) = (self.clone(), Arc::default());
        own.management.writes = Arc::clone(&writes);
        (Arc::new(own), writes)
    }
}

#[async_trait]
impl Transport for Rehearsal {
    async fn resolve(&self, name: &str) -> Result<Vec<IpAddr>, CallError> {
        self.world.transport().resolve(name).await
    }

    async fn send(&self, request: Outbound) -> Result<HttpResponse, CallError> {
        let reply = self.world.transport().send(request).await;
        self.learnt.has_had_reply.fetch_or(reply.is_ok(), Ordering::Relaxed);
        reply
    }
}

#[async_trait]
impl Environment for Rehearsal {
    fn is_read_only(&self) -> bool {
        true
    }

    fn objects(&self) -> &dyn ObjectStore {
        &self.management
    }

    async fn workload(&self, cluster: &ObjectKey, proxy: Option<&str>) -> Result<Arc<dyn ObjectStore>, CallError> {
        if !locked(&self.learnt.workloads).contains_key(cluster) {
            let snapshot = Snapshot::new(Source::Workload(self.world.workload(cluster, proxy).await?));
            locked(&self.learnt.workloads).entry(cluster.clone()).or_insert(snapshot);
        }
        let snapshot = locked(&self.learnt.workloads)[cluster].clone();
        Ok(Arc::new(Overlay { snapshot, is_workload: true, ..self.management.clone() }))
    }

    fn transport(&self) -> &dyn Transport {
        self
    }

    fn now(&self) -> Timestamp {
        self.world.now()
    }

    async fn sleep(&self, duration: Duration) {
        self.world.sleep(duration).await;
    }

    fn seed(&self) -> [u8; 32] {
        self.world.seed()
    }

    fn event(&self, _: &Object, _: Event) {}

    async fn deleted_crd(&self, plugin: &Descriptor, kind: &GroupKind) -> Result<Option<String>, CallError> {
        if let Some(known) = locked(&self.learnt.deleted_crds).get(kind) {
            return Ok(known.clone());
        }
        let found = self.world.deleted_crd(plugin, kind).await?;
        Ok(locked(&self.learnt.deleted_crds).entry(kind.clone()).or_insert(found).clone())
    }

    async fn management_id(&self) -> Result<String, CallError> {
        self.world.management_id().await
    }

    async fn with_unique_id(&self, kind: &ApiKind, pointer: &str, id: &str) -> Result<Vec<Object>, CallError> {
        if !locked(&self.learnt.ids).contains_key(kind) {
            let mut index = IdIndex::new();
            for object in self.snapshot().list(kind, self.only_namespace()).await? {
                if let Some(id) = ownership::unique_id(&object, pointer) {
                    index.entry(id).or_default().push(object);
                }
            }
            locked(&self.learnt.ids).insert(kind.clone(), index);
        }
        let (indexed, mut found) = (locked(&self.learnt.ids)[kind].get(id).cloned(), Vec::new());
        for object in indexed.into_iter().flatten() {
            found.extend(self.snapshot().get(kind, object.namespace(), object.name()).await?);
        }
        Ok(found)
    }

    fn only_namespace(&self) -> Option<&str> {
        self.world.only_namespace()
    }

    fn api_server(&self) -> &[url::Host] {
        self.world.api_server()
    }

    fn observer(&self, object: &Object) -> Option<Arc<dyn Observer>> {
        self.world.observer(object)
    }
}
