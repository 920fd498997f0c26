//! A management cluster as the commands read it. They need no plugin's file: the CRDs say which kinds are plugins'.

use anyhow::{Context, Result, anyhow};
use capwasm_contract::{ObjectExt, Selector, crd::stored_kind, names, printable};
use capwasm_descriptor::{ApiKind, GroupKind};
use capwasm_grant::GrantSpec;
use capwasm_operator::{ApiClient, connect, provider_crd};
use capwasm_runtime::{ObjectStore, Part};
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ClusterArgs {
    /// The management cluster's kubeconfig [default: $KUBECONFIG, ~/.kube/config or the pod's service account]
    #[arg(long, value_name = "FILE", global = true)]
    pub kubeconfig: Option<PathBuf>,
    /// The context to use [default: the kubeconfig's current context]
    #[arg(long, visible_alias = "kubeconfig-context", value_name = "NAME", global = true)]
    pub context: Option<String>,
}

impl ClusterArgs {
    pub async fn connect(&self) -> Result<Management> {
        Management::connect(self.kubeconfig.as_deref(), self.context.as_deref()).await
    }

    /// With a client that refuses to write. The cluster need not have the host yet.
    pub async fn look(&self) -> Result<Management> {
        let found = connect::onlooker(self.kubeconfig.as_deref(), self.context.as_deref()).await?;
        Management::of(found.ok_or(connect::NoCluster)?.0).await
    }
}

/// A cluster as commands name it before they act.
pub fn described(url: &str, context: Option<&str>) -> String {
    context.map_or_else(|| url.to_owned(), |context| format!("{url} (context {})", printable(context)))
}

pub struct Management {
    pub api: ApiClient,
    pub url: String,
    /// A pod has none.
    pub context: Option<String>,
    /// What tells it from every other.
    pub id: String,
    /// That of the kubeconfig's context.
    pub default_namespace: String,
    pub kinds: Vec<PluginKind>,
}

pub struct PluginKind {
    pub plugin: String,
    /// At its stored version, which takes no host to read.
    pub kind: ApiKind,
    pub is_namespaced: bool,
    /// The JSON pointer to its unique ID.
    pub id_pointer: Option<String>,
}

impl Management {
    pub async fn connect(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Self> {
        Self::of(connect::administered(kubeconfig, context).await?).await
    }

    async fn of(connect::Administered { api, url, id, namespace, context }: connect::Administered) -> Result<Self> {
        let selector = names::PLUGIN_LABEL.parse().unwrap_or_default();
        let crds = api.list_trees(&names::crd(), None, &selector).await.context("cannot list CRDs")?;
        // Installing upstream again leaves the plugin's label on a CRD.
        let hosts = crds.iter().filter(|crd| crd.label(names::PROVIDER_LABEL) == Some(names::PROVIDER));
        let kinds = hosts.filter_map(|crd| {
            Some(PluginKind {
                plugin: crd.label(names::PLUGIN_LABEL)?.to_owned(),
                kind: stored_kind(crd)?,
                is_namespaced: crd["spec"]["scope"] == "Namespaced",
                id_pointer: crd
                    .annotation(names::UNIQUE_ID_ANNOTATION)
                    .map(|path| format!("/{}", path.replace('.', "/"))),
            })
        });
        Ok(Self { api, url, context, id, default_namespace: namespace, kinds: kinds.collect() })
    }

    pub fn described(&self) -> String {
        described(&self.url, self.context.as_deref())
    }

    pub fn heading(&self) -> String {
        format!("Management cluster: {}", self.described())
    }

    pub fn kind_of(&self, object: &Value) -> Option<&PluginKind> {
        self.plugin_kind(&object.group_kind())
    }

    pub fn plugin_kind(&self, kind: &GroupKind) -> Option<&PluginKind> {
        self.kinds.iter().find(|known| known.kind.group_kind() == *kind)
    }

    pub fn plugin_of(&self, object: &Value) -> Option<&str> {
        self.kind_of(object).map(|kind| kind.plugin.as_str())
    }

    /// The objects of plugins' kinds in one namespace, or all there are.
    pub async fn plugins_objects(&self, namespace: Option<&str>) -> Result<Vec<Value>> {
        let mut objects = Vec::new();
        for known in self.kinds.iter().filter(|known| known.is_namespaced || namespace.is_none()) {
            objects.extend(self.list(&known.kind, namespace).await?);
        }
        Ok(objects)
    }

    /// Each `WasmProvider`, with its spec.
    pub async fn grants(&self) -> Result<Vec<(Value, GrantSpec)>> {
        let with_spec = |provider: Value| match GrantSpec::of(&provider) {
            Ok(spec) => Ok((provider, spec)),
            Err(cause) => Err(anyhow!("WasmProvider {}: {}", provider.name(), printable(&cause.message))),
        };
        self.list(&provider_crd::api_kind(), None).await?.into_iter().map(with_spec).collect()
    }

    pub async fn crd(&self, kind: &GroupKind) -> Result<Option<Value>> {
        self.get(&names::crd(), "", &kind.crd_name()).await
    }

    /// A custom kind at its stored version, if it is installed.
    pub async fn installed(&self, kind: &GroupKind) -> Result<Option<ApiKind>> {
        Ok(self.crd(kind).await?.as_ref().and_then(stored_kind))
    }

    /// A custom kind that is not installed has none.
    pub async fn objects_of(&self, kind: &GroupKind, namespace: Option<&str>) -> Result<Vec<Value>> {
        let Some(kind) = self.installed(kind).await? else { return Ok(Vec::new()) };
        self.list(&kind, namespace).await
    }

    /// Those in one namespace or in all. The namespace means nothing for a cluster-scoped kind.
    pub async fn list(&self, kind: &ApiKind, namespace: Option<&str>) -> Result<Vec<Value>> {
        let listed = self.api.list_trees(kind, namespace, &Selector::default()).await;
        listed.with_context(|| format!("cannot list {kind} at {}", self.url))
    }

    pub async fn get(&self, kind: &ApiKind, namespace: &str, name: &str) -> Result<Option<Value>> {
        let found = self.api.get_tree(kind, namespace, name).await;
        found.with_context(|| format!("cannot read {} {name} at {}", kind.kind, self.url))
    }

    pub async fn namespace(&self, name: &str) -> Result<Value> {
        let found = self.get(&names::namespace(), "", name).await?;
        found.with_context(|| format!("there is no namespace {name} at {}", self.url))
    }

    /// Applies the conditional patch that `change` gives, on top of other writers' changes.
    pub async fn edit(&self, object: &Value, change: impl Fn(&Value) -> Option<Value>) -> Result<()> {
        const ATTEMPTS: usize = 8;
        let (kind, namespace, name) = (object.api_kind(), object.namespace(), object.name());
        for _ in 0..ATTEMPTS {
            let current = self.get(&kind, namespace, name).await?.filter(|current| current.uid() == object.uid());
            let Some(patch) = current.as_ref().and_then(&change) else { return Ok(()) };
            match self.api.patch(&kind, namespace, name, Part::Main, &patch).await {
                Err(error) if error.is_contention() => {}
                patched => return patched.map(drop).with_context(|| format!("cannot change {}", object.key())),
            }
        }
        Err(anyhow!("{} keeps changing", object.key()))
    }
}
