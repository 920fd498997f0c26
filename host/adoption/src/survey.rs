//! Everything that a plan depends on, read once.

use crate::controller::{self, Controller};
use crate::{crds, credentials, inventory, items, text};
use anyhow::{Context, Result, ensure};
use capwasm_contract::{ObjectExt, TreeExt, names};
use capwasm_descriptor::{ApiKind, Descriptor, Predecessor, Role};
use capwasm_operator::{ApiClient, Origin, connect, provider_crd};
use capwasm_runtime::ObjectStore;
use capwasm_runtime::call::{CallError, ErrorCode};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

pub const RBAC_VERSION: &str = "rbac.authorization.k8s.io/v1";
const LEASE_POLL: Duration = Duration::from_millis(500);
const LONGEST_LEASE_SECONDS: u64 = 300;

#[derive(Clone, Default)]
pub struct Survey {
    /// The name of the plugin's file.
    pub plugin: String,
    pub descriptor: Descriptor,
    pub predecessor: Predecessor,
    pub host_namespace: String,
    /// What tells this management cluster from every other.
    pub management: String,
    /// Whether its API server is reached on this machine's loopback.
    pub is_local: bool,
    /// Those with objects.
    pub namespaces: Vec<Value>,
    /// Only a dry run gets this far without it.
    pub lacks_host_crd: bool,
    pub has_host_namespace: bool,
    pub has_upstream_namespace: bool,
    /// Whether core lacks the API version that the host reads.
    pub has_old_core: bool,
    /// Less the labels, which differ from CRD to CRD.
    pub origin: Origin,
    /// Who holds upstream's Lease, if it is still being renewed.
    pub lease_holder: Option<String>,
    /// The plugin's kinds that have a CRD, and upstream's others.
    pub kinds: Vec<StoredKind>,
    pub deployments: Vec<Value>,
    /// Those in upstream's namespace.
    pub config_maps: Vec<Value>,
    pub webhook_configurations: Vec<Value>,
    /// None where clusterctl has never been used.
    pub inventory: Option<Vec<Value>>,
    pub operator_providers: Vec<Value>,
    pub argo_applications: Vec<Value>,
    /// Those that the plan needs, by namespace and name.
    pub secrets: BTreeMap<(String, String), Value>,
    /// The IPAddressClaims, if the plugin gives them a finalizer that upstream would not remove.
    pub address_claims: Vec<Value>,
    pub wasm_provider: Option<Value>,
    pub lease_role: Option<Value>,
}

#[derive(Clone, Default)]
pub struct StoredKind {
    pub crd: Value,
    pub objects: Vec<Value>,
    /// Why some cannot be read. That is so when one is stored in an older version, and nothing converts it any more.
    pub unreadable: Option<String>,
}

impl Survey {
    pub async fn take(api: &ApiClient, plugin: &str, descriptor: &Descriptor, host_namespace: &str) -> Result<Self> {
        let mut survey = Self {
            plugin: plugin.to_owned(),
            descriptor: descriptor.clone(),
            predecessor: descriptor.replaces.clone().unwrap_or_default(),
            host_namespace: host_namespace.to_owned(),
            ..Self::default()
        };
        let crds = survey.find_upstream(api).await?;
        survey.watch_lease(api).await.context("cannot read upstream's Lease")?;
        for crd in crds {
            survey.kinds.push(stored_kind(api, crd).await?);
        }
        for (namespace, name) in credentials::wanted(&survey) {
            let secret = get(api, &names::secret(), &namespace, &name).await?;
            survey.secrets.extend(secret.map(|secret| ((namespace, name), secret)));
        }
        survey.read_surroundings(api).await?;
        Ok(survey)
    }

    pub fn objects(&self) -> impl Iterator<Item = &Value> + Clone {
        self.kinds.iter().flat_map(|kind| &kind.objects)
    }

    /// Those that have a say in the grant.
    pub fn watched(&self) -> impl Iterator<Item = &Value> + Clone {
        let scopes = self.scopes();
        self.objects().filter(move |object| is_within(&scopes, object))
    }

    pub fn unwatched(&self) -> impl Iterator<Item = &Value> {
        let scopes = self.scopes();
        self.objects().filter(move |object| !is_within(&scopes, object))
    }

    pub fn is_template(&self, object: &Value) -> bool {
        self.descriptor.kind(&object.group_kind()).is_some_and(|kind| kind.role == Role::Template)
    }

    fn scopes(&self) -> Vec<Scope> {
        let scope = |deployment| {
            let controller = Controller { deployment, config_maps: &self.config_maps };
            ["namespace", "watch-filter"].map(|flag| controller.flag(flag).filter(|value| !value.is_empty()))
        };
        self.deployments.iter().map(scope).collect()
    }

    pub fn secret(&self, namespace: &str, name: &str) -> Option<&Value> {
        self.secrets.get(&(namespace.to_owned(), name.to_owned()))
    }

    pub fn inventory_entry(&self, name: &str) -> Option<&Value> {
        self.inventory.iter().flatten().find(|entry| entry.name() == name)
    }

    pub fn lease_role_name(&self) -> String {
        format!("capwasm-adopted-{}", self.plugin)
    }

    /// Who upstream is follows from the CRDs, so that a plugin cannot have somebody else's installation dismantled.
    async fn find_upstream(&mut self, api: &ApiClient) -> Result<Vec<Value>> {
        let mut crds = Vec::new();
        for kind in &self.descriptor.kinds {
            crds.extend(get(api, &names::crd(), "", &kind.group_kind().crd_name()).await?);
        }
        ensure!(!crds.is_empty(), "the cluster has no CRD for any kind of plugin {}", self.plugin);
        let recorded = crds.iter().find_map(Origin::of);
        let mut labels = crds.iter().filter_map(|crd| crd.label(names::PROVIDER_LABEL));
        let provider = labels.find(|provider| *provider != names::PROVIDER).map(str::to_owned);
        let provider = provider.or_else(|| Some(recorded.as_ref()?.provider.clone()));
        let provider = provider.unwrap_or_else(|| format!("infrastructure-{}", self.descriptor.name));
        let selector = format!("{}={provider}", names::PROVIDER_LABEL);

        let others = list(api, &names::crd(), None, &selector).await?.unwrap_or_default().into_iter();
        crds.extend(others.filter(|crd| {
            names::is_within(text(&crd["spec"]["group"]), names::INFRASTRUCTURE_GROUP)
                && crds::own_kind(&self.descriptor, crd).is_none()
        }));
        self.deployments =
            list(api, &ApiKind::new("apps/v1", "Deployment"), None, &selector).await?.unwrap_or_default();
        self.inventory = list(api, &inventory::kind(), None, "").await?;

        let installed = self.deployments.first().or(self.inventory_entry(&provider));
        let (namespace, lease) = match recorded {
            Some(origin) => (origin.namespace, origin.lease),
            None => (self.predecessor.namespace.clone(), self.predecessor.lease.clone()),
        };
        let namespace = installed.map_or(namespace, |object| object.namespace().to_owned());
        let lease = self.deployments.first().and_then(controller::lease_name).unwrap_or(lease);
        self.origin = Origin { provider, namespace, lease, ..Origin::default() };
        Ok(crds)
    }

    /// A controller that has just been stopped still holds its Lease, so this waits to see whether it is renewed.
    async fn watch_lease(&mut self, api: &ApiClient) -> Result<(), CallError> {
        let Some(first) = self.origin.read_lease(api).await? else { return Ok(()) };
        self.origin.renew_time = first.text_at("/spec/renewTime").map(str::to_owned);
        let seconds = first["spec"]["leaseDurationSeconds"].as_u64().unwrap_or(0).min(LONGEST_LEASE_SECONDS);
        let (duration, started) = (Duration::from_secs(seconds), Instant::now());
        let renewed = self.origin.renew_time.as_ref().and_then(|time| time.parse::<Timestamp>().ok());
        let is_fresh = |renewed| Timestamp::now().duration_since(renewed) < SignedDuration::from_secs(seconds as i64);
        // A Deployment that is up is refusal enough.
        let is_settled =
            first.text_at("/spec/holderIdentity").is_none() || self.deployments.iter().any(controller::is_up);
        while !is_settled && renewed.is_some_and(is_fresh) && started.elapsed() < duration {
            tokio::time::sleep(LEASE_POLL).await;
            let Some(lease) = self.origin.read_lease(api).await? else { break };
            if lease["spec"]["renewTime"] != first["spec"]["renewTime"] {
                self.origin.renew_time = lease.text_at("/spec/renewTime").map(str::to_owned);
                self.lease_holder = lease.text_at("/spec/holderIdentity").map(str::to_owned);
                break;
            }
        }
        Ok(())
    }

    async fn read_surroundings(&mut self, api: &ApiClient) -> Result<()> {
        let all = async |version: &str, kind: &str, namespace: Option<&str>| {
            anyhow::Ok(list(api, &ApiKind::new(version, kind), namespace, "").await?.unwrap_or_default())
        };
        if !self.deployments.is_empty() {
            self.config_maps = all("v1", "ConfigMap", Some(&self.origin.namespace)).await?;
        }
        for kind in ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"] {
            self.webhook_configurations.extend(all("admissionregistration.k8s.io/v1", kind, None).await?);
        }
        if self.predecessor.unknown_claim_finalizer.is_some() {
            self.address_claims = all("ipam.cluster.x-k8s.io/v1beta2", "IPAddressClaim", None).await?;
        }
        self.operator_providers = all("operator.cluster.x-k8s.io/v1alpha2", "InfrastructureProvider", None).await?;
        self.argo_applications = all("argoproj.io/v1alpha1", "Application", None).await?;
        self.management = connect::management_id(api).await.context("cannot tell which cluster this is")?;
        let mut namespaces = all("v1", "Namespace", None).await?;
        let exists = |name: &str| namespaces.iter().any(|namespace| namespace.name() == name);
        (self.has_host_namespace, self.has_upstream_namespace) =
            (exists(&self.host_namespace), exists(&self.origin.namespace));
        let in_use = BTreeSet::from_iter(self.objects().map(Value::namespace));
        namespaces.retain(|namespace| in_use.contains(namespace.name()));
        self.namespaces = namespaces;
        let core = get(api, &names::crd(), "", &names::cluster().group_kind().crd_name()).await?;
        let is_read = |version: &Value| names::cluster().api_version.ends_with(&format!("/{}", text(&version["name"])));
        self.has_old_core = core.is_some_and(|crd| !items(&crd["spec"]["versions"]).iter().any(is_read));
        let providers = list(api, &provider_crd::api_kind(), None, "").await?;
        self.lacks_host_crd = providers.is_none();
        self.wasm_provider = providers.into_iter().flatten().find(|provider| provider.name() == self.plugin);
        self.lease_role = get(api, &ApiKind::new(RBAC_VERSION, "ClusterRole"), "", &self.lease_role_name()).await?;
        Ok(())
    }
}

/// A controller's `--namespace` and `--watch-filter`.
type Scope = [Option<String>; 2];

/// With no Deployment to read flags from, only a status shows that upstream has worked on an object. Only an
/// administrator can write one that is in no namespace.
fn is_within(scopes: &[Scope], object: &Value) -> bool {
    let covers = |[namespaces, filter]: &Scope| {
        namespaces.as_ref().is_none_or(|listed| listed.split(',').any(|one| one == object.namespace()))
            && filter.as_deref().is_none_or(|value| object.label(names::WATCH_FILTER_LABEL) == Some(value))
    };
    let has_status = || object["status"].as_object().is_some_and(|status| !status.is_empty());
    object.namespace().is_empty() || scopes.iter().any(covers) || (scopes.is_empty() && has_status())
}

async fn stored_kind(api: &ApiClient, crd: Value) -> Result<StoredKind> {
    let (kind, is_stale) = (crds::stored_kind(&crd), !crds::stale_versions(&crd).is_empty());
    let (objects, mut unreadable) = match api.list_trees(&kind, None, &Default::default()).await {
        Ok(objects) => (objects, None),
        Err(error) if is_stale && error.code == ErrorCode::Unavailable => (Vec::new(), Some(error.message)),
        Err(error) => return Err(error).with_context(|| format!("cannot list {kind}")),
    };
    // A list may come from the API server's cache, which was filled while conversion still worked. A get does not.
    for object in objects.iter().filter(|_| is_stale) {
        if let Err(error) = api.get_tree(&kind, object.namespace(), object.name()).await {
            unreadable = Some(error.message);
            break;
        }
    }
    Ok(StoredKind { crd, objects, unreadable })
}

async fn get(api: &ApiClient, kind: &ApiKind, namespace: &str, name: &str) -> Result<Option<Value>> {
    api.get_tree(kind, namespace, name).await.with_context(|| format!("cannot read {} {name}", kind.kind))
}

/// None if the cluster has no such kind.
async fn list(api: &ApiClient, kind: &ApiKind, namespace: Option<&str>, selector: &str) -> Result<Option<Vec<Value>>> {
    let parsed = selector.parse().ok().with_context(|| format!("{selector:?} is not a label selector"))?;
    match api.list_trees(kind, namespace, &parsed).await {
        Err(error) if error.code == ErrorCode::UnknownKind => Ok(None),
        listed => listed.map(Some).with_context(|| format!("cannot list {kind}")),
    }
}
