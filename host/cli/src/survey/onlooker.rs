//! The real world as the read-only commands meet it. Its clients of API servers refuse to write.

use crate::management::ClusterArgs;
use anyhow::{Context, Result};
use async_trait::async_trait;
use capwasm_contract::{Object, ObjectExt, ObjectKey, names};
use capwasm_descriptor::{ApiKind, Descriptor, GroupKind, Kind};
use capwasm_operator::{connect, workload};
use capwasm_runtime::call::{CallError, ErrorCode, Event, Freshness};
use capwasm_runtime::recording::Recorder;
use capwasm_runtime::{Environment, HttpTransport, ObjectStore, Observer, Plugin, Transport};
use capwasm_survey::NoCluster;
use jiff::Timestamp;
use std::sync::Arc;
use std::time::Duration;

#[derive(Clone)]
pub struct Onlooker {
    pub objects: Arc<dyn ObjectStore>,
    /// `None` if there is no management cluster.
    pub url: Option<String>,
    pub context: Option<String>,
    /// That of the kubeconfig's context.
    pub default_namespace: String,
    pub only_namespace: Option<String>,
    recorder: Option<(Arc<Recorder>, Arc<Plugin>)>,
    id: String,
    api_server: Vec<url::Host>,
    transport: Arc<HttpTransport>,
}

impl Onlooker {
    pub async fn connect(cluster: &ClusterArgs) -> Result<Self> {
        let mut onlooker = Self {
            objects: Arc::new(NoCluster),
            url: None,
            context: None,
            default_namespace: "default".to_owned(),
            only_namespace: None,
            recorder: None,
            id: "none".to_owned(),
            api_server: Vec::new(),
            transport: Arc::default(),
        };
        if let Some((found, api_server)) =
            connect::onlooker(cluster.kubeconfig.as_deref(), cluster.context.as_deref()).await?
        {
            let (objects, url, default_namespace) = (Arc::new(found.api), Some(found.url), found.namespace);
            onlooker =
                Self { objects, url, default_namespace, context: found.context, id: found.id, api_server, ..onlooker };
        }
        Ok(onlooker)
    }

    /// For a command that has nothing to look at without a cluster. A misspelt namespace must not pass for a healthy one.
    pub async fn in_cluster(self, only_namespace: Option<String>) -> Result<Self> {
        let url = self.url.as_ref().context("there is no kubeconfig; pass --kubeconfig or set KUBECONFIG")?;
        if let Some(name) = &only_namespace {
            let found = self.objects.get(&names::namespace(), "", name, Freshness::Live).await?;
            found.with_context(|| format!("there is no namespace {name} at {url}"))?;
        }
        Ok(Self { only_namespace, ..self })
    }

    pub fn recording(&self, recorder: Option<(Arc<Recorder>, Arc<Plugin>)>) -> Self {
        Self { recorder, ..self.clone() }
    }
}

#[async_trait]
impl Environment for Onlooker {
    fn objects(&self) -> &dyn ObjectStore {
        &*self.objects
    }

    async fn workload(&self, cluster: &ObjectKey, proxy: Option<&str>) -> Result<Arc<dyn ObjectStore>, CallError> {
        Ok(Arc::new(workload::connect_to(&*self.objects, cluster, proxy).await?.0.read_only()))
    }

    fn transport(&self) -> &dyn Transport {
        &*self.transport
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

    fn event(&self, _: &Object, _: Event) {}

    /// A CRD that is not there may be one that the plugin has yet to bring.
    async fn deleted_crd(&self, plugin: &Descriptor, _: &GroupKind) -> Result<Option<String>, CallError> {
        let core = [names::cluster(), names::machine()].map(|kind| kind.group_kind());
        for name in plugin.kinds.iter().map(Kind::group_kind).chain(core).map(|kind| kind.crd_name()) {
            if self.objects.get(&names::crd(), "", &name, Freshness::Live).await?.is_some_and(|crd| crd.is_deleting()) {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    async fn management_id(&self) -> Result<String, CallError> {
        Ok(self.id.clone())
    }

    async fn with_unique_id(&self, _: &ApiKind, _: &str, _: &str) -> Result<Vec<Object>, CallError> {
        Err(ErrorCode::Invalid.because("a survey keeps its own index of IDs"))
    }

    fn only_namespace(&self) -> Option<&str> {
        self.only_namespace.as_deref()
    }

    fn api_server(&self) -> &[url::Host] {
        &self.api_server
    }

    fn observer(&self, _: &Object) -> Option<Arc<dyn Observer>> {
        self.recorder.as_ref().map(|(recorder, plugin)| recorder.observe(plugin, true))
    }
}
