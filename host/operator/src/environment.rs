//! What the process shares between plugins, and how a pass sees it.

use crate::api_servers::ApiServers;
use crate::connect::{self, Management};
use crate::fence::{Fence, Fenced};
use crate::leadership::{Leadership, Term};
use crate::{Options, api::ApiClient, cache::Cache, events::Events};
use crate::{metrics::Metrics, webhooks::Webhooks, workload::Workloads};
use async_trait::async_trait;
use capwasm_contract::{Object, ObjectExt, ObjectKey, names};
use capwasm_descriptor::{ApiKind, Descriptor, GroupKind, Kind};
use capwasm_runtime::call::{CallError, Event, Freshness, HttpResponse};
use capwasm_runtime::transport::Outbound;
use capwasm_runtime::{Environment, HttpTransport, ObjectStore, Observer, Plugin, Runtime, Transport, locked};
use jiff::Timestamp;
use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};
use tokio::sync::{OnceCell, RwLock, mpsc::UnboundedSender};
use tokio_util::sync::CancellationToken;

/// Requests a second and burst for checking scrapers, so that a stranger cannot use up the share of passes.
const SCRAPER_RATE: (f64, u32) = (10.0, 20);

pub struct World {
    pub options: Options,
    pub runtime: Arc<Runtime>,
    pub cache: Arc<Cache>,
    pub leadership: Arc<Leadership>,
    pub metrics: Arc<Metrics>,
    pub webhooks: Option<Arc<Webhooks>>,
    pub scraper_checks: ApiClient,
    /// Once cancelled, no pass starts.
    pub stopping: CancellationToken,
    /// Each controller holds a share until its last pass has ended.
    pub working: RwLock<()>,
    /// Held by each plugin that was there at the start, until it is loaded or refused.
    loading: Weak<()>,
    pub api_server: ApiServers,
    management_id: OnceCell<String>,
    events: Events,
    transport: HttpTransport,
    workloads: Workloads,
    /// The value of the record annotation that each annotated object was last called with.
    record_requests: Mutex<HashMap<ObjectKey, String>>,
    /// When the last live read that found each CRD intact began.
    intact_crds: tokio::sync::Mutex<HashMap<GroupKind, Instant>>,
}

impl World {
    pub async fn start(
        options: Options,
        runtime: Arc<Runtime>,
        Management { api, hosts }: Management,
        loading: &Arc<()>,
    ) -> anyhow::Result<Arc<Self>> {
        let cache = Arc::new(Cache::new(api.throttled(options.api_rate), options.namespace.clone()));
        let (metrics, mut webhooks) = (Arc::new(Metrics::new()), None);
        if let Some(own) = &options.webhooks {
            webhooks = Some(Webhooks::start(own, &options, cache.api.clone(), runtime.clone(), metrics.clone()).await?);
        }
        Ok(Arc::new(Self {
            events: Events::start(cache.api.clone()),
            leadership: Arc::new(Leadership::new(options.election.is_some())),
            scraper_checks: cache.api.detached().throttled(SCRAPER_RATE),
            loading: Arc::downgrade(loading),
            metrics,
            webhooks,
            options,
            runtime,
            cache,
            stopping: CancellationToken::new(),
            working: RwLock::default(),
            api_server: ApiServers::new(hosts),
            management_id: OnceCell::new(),
            transport: HttpTransport::default(),
            workloads: Workloads::default(),
            record_requests: Mutex::default(),
            intact_crds: Default::default(),
        }))
    }

    pub fn is_loading(&self) -> bool {
        self.loading.strong_count() > 0
    }

    /// The management cluster, for writes that only the Lease holder may make.
    pub fn fenced_cache(&self, term: Term) -> Fenced {
        self.fence(term).around(self.cache.clone())
    }

    fn fence(&self, term: Term) -> Fence {
        Fence { leadership: self.leadership.clone(), term }
    }

    /// Starts no more passes, and waits for the running ones and their events.
    pub async fn stop(&self) {
        self.stopping.cancel();
        drop(self.working.write().await);
        self.events.flush().await;
    }

    /// Whether a kind's CRD is being deleted, or has been.
    pub async fn lacks_crd(&self, kind: &GroupKind, freshness: Freshness) -> Result<bool, CallError> {
        Ok(self.cache.entry(&names::crd(), "", &kind.crd_name(), freshness).await?.is_none_or(|crd| crd.deleting))
    }

    /// As the API server says at `since` or later. Passes that ask at about the same time share one request.
    async fn lacks_crd_since(&self, kind: &GroupKind, since: Instant) -> Result<bool, CallError> {
        let mut intact = self.intact_crds.lock().await;
        if intact.get(kind).is_some_and(|read| *read > since) {
            return Ok(false);
        }
        let (began, is_lacking) = (Instant::now(), self.lacks_crd(kind, Freshness::Live).await?);
        if !is_lacking {
            intact.insert(kind.clone(), began);
        }
        Ok(is_lacking)
    }

    pub fn forget(&self, object: &ObjectKey) {
        locked(&self.record_requests).remove(object);
    }

    fn is_recording_requested(&self, object: &Object) -> bool {
        let Some(value) = object.annotation(names::RECORD_ANNOTATION) else {
            self.forget(&object.key());
            return false;
        };
        locked(&self.record_requests).insert(object.key(), value.to_owned()).is_none_or(|earlier| earlier != value)
    }
}

pub struct PluginEnvironment {
    world: Arc<World>,
    plugin: Arc<Plugin>,
    fence: Fence,
    objects: Fenced,
    stalls: UnboundedSender<ObjectKey>,
}

impl PluginEnvironment {
    pub fn of(
        world: &Arc<World>,
        plugin: &Arc<Plugin>,
        term: Term,
        stalls: UnboundedSender<ObjectKey>,
    ) -> Arc<dyn Environment> {
        Arc::new(Self {
            world: world.clone(),
            plugin: plugin.clone(),
            fence: world.fence(term),
            objects: world.fenced_cache(term),
            stalls,
        })
    }
}

#[async_trait]
impl Transport for PluginEnvironment {
    async fn resolve(&self, name: &str) -> Result<Vec<IpAddr>, CallError> {
        self.world.transport.resolve(name).await
    }

    /// Any request may have an effect, whatever its method, so each is checked against the Lease.
    async fn send(&self, request: Outbound) -> Result<HttpResponse, CallError> {
        let (origin, started) = (request.url.origin().ascii_serialization(), Instant::now());
        let reply = self.fence.guard(self.world.transport.send(request)).await;
        self.world.metrics.http_request(&self.plugin.name, &origin, &reply, started.elapsed());
        reply
    }
}

#[async_trait]
impl Environment for PluginEnvironment {
    fn objects(&self) -> &dyn ObjectStore {
        &self.objects
    }

    async fn workload(&self, cluster: &ObjectKey, proxy: Option<&str>) -> Result<Arc<dyn ObjectStore>, CallError> {
        Ok(Arc::new(self.fence.around(self.world.workloads.connect(&self.world.cache, cluster, proxy).await?)))
    }

    fn transport(&self) -> &dyn Transport {
        self
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration).await;
    }

    fn seed(&self) -> [u8; 32] {
        capwasm_runtime::random_seed()
    }

    fn event(&self, object: &Object, event: Event) {
        self.world.events.record(&self.plugin.name, object, event);
    }

    async fn deleted_crd(&self, plugin: &Descriptor, kind: &GroupKind) -> Result<Option<String>, CallError> {
        // The deletion of these three leads to this one within moments, and may outrun the watch.
        let causes = [kind.clone(), names::cluster().group_kind(), names::machine().group_kind()];
        let others: Vec<_> = plugin.kinds.iter().map(Kind::group_kind).filter(|other| other != kind).collect();
        let asked = Instant::now();
        for candidate in causes.iter().chain(&others) {
            let is_lacking = if causes.contains(candidate) {
                self.world.lacks_crd_since(candidate, asked).await?
            } else {
                self.world.lacks_crd(candidate, Freshness::Cached).await?
            };
            if is_lacking {
                return Ok(Some(candidate.crd_name()));
            }
        }
        Ok(None)
    }

    async fn management_id(&self) -> Result<String, CallError> {
        self.world.management_id.get_or_try_init(|| connect::management_id(&*self.world.cache)).await.cloned()
    }

    async fn with_unique_id(&self, kind: &ApiKind, pointer: &str, id: &str) -> Result<Vec<Object>, CallError> {
        self.world.cache.with_unique_id(kind, pointer, id).await
    }

    fn only_namespace(&self) -> Option<&str> {
        self.world.options.namespace.as_deref()
    }

    fn api_server(&self) -> &[url::Host] {
        self.world.api_server.hosts()
    }

    fn watch_filter(&self) -> Option<&str> {
        self.world.options.watch_filter.as_deref()
    }

    fn stalled(&self, object: &ObjectKey) {
        // The controller may have stopped.
        let _ = self.stalls.send(object.clone());
    }

    fn observer(&self, object: &Object) -> Option<Arc<dyn Observer>> {
        let (recorder, is_requested) = (&self.world.options.recorder, self.world.is_recording_requested(object));
        if is_requested && recorder.is_none() {
            tracing::warn!(object = %object.key(), "a recording is asked for, but the host runs without --record-failures");
        }
        Some(recorder.as_ref()?.observe(&self.plugin, is_requested))
    }
}
