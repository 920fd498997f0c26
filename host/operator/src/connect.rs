//! Finds the management cluster, and checks that it has what the host needs.

use crate::api::{ApiClient, kubeconfig};
use crate::provider_crd;
use anyhow::{Context, Result, anyhow, bail, ensure};
use capwasm_contract::{ObjectExt, items, names};
use capwasm_descriptor::ApiKind;
use capwasm_runtime::call::{CallError, ErrorCode, Freshness};
use capwasm_runtime::{ObjectStore, transport::root_cause};
use kube::Config;
use kube::config::Kubeconfig;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use url::{Host, Url};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Management {
    pub api: ApiClient,
    /// The names and addresses that lead to the API server.
    pub hosts: Vec<Host>,
}

/// A management cluster, as a command meets it.
pub struct Administered {
    pub api: ApiClient,
    pub url: String,
    /// See [`management_id`].
    pub id: String,
    /// That of the kubeconfig's context.
    pub namespace: String,
    /// The name of that context. A pod has none.
    pub context: Option<String>,
}

pub async fn management(kubeconfig: Option<&Path>) -> Result<Management> {
    checked(config(kubeconfig, None)?.0).await
}

pub async fn administered(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Administered> {
    let (config, context) = config(kubeconfig, context)?;
    let (url, namespace) = (config.cluster_url.to_string(), config.default_namespace.clone());
    let api = checked(config).await?.api;
    let id = management_id(&api).await.with_context(|| format!("cannot tell which cluster {url} is"))?;
    Ok(Administered { api, url: url.trim_end_matches('/').to_owned(), id, namespace, context })
}

/// A cluster that can only be read, and need not have Cluster API or the host yet. `None` if there is no kubeconfig
/// and this is not a pod.
pub async fn onlooker(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Option<(Administered, Vec<Host>)>> {
    let (config, context) = match config(kubeconfig, context) {
        Err(error) if error.is::<NoCluster>() => return Ok(None),
        config => config?,
    };
    let (url, namespace) = (config.cluster_url.to_string(), config.default_namespace.clone());
    let api =
        ApiClient::new("the API server", config, REQUEST_TIMEOUT).map_err(|error| anyhow!("{error}"))?.read_only();
    let id = management_id(&api).await.with_context(|| format!("cannot use the cluster at {url}"))?;
    let hosts = api_server_hosts(&api, &url).await?;
    Ok(Some((Administered { api, url: url.trim_end_matches('/').to_owned(), id, namespace, context }, hosts)))
}

#[derive(Debug, thiserror::Error)]
#[error("no cluster: this is not a pod, and there is no kubeconfig; pass --kubeconfig or set KUBECONFIG")]
pub struct NoCluster;

async fn checked(config: Config) -> Result<Management> {
    let url = config.cluster_url.to_string();
    let api = ApiClient::new("the API server", config, REQUEST_TIMEOUT).map_err(|error| anyhow!("{error}"))?;
    let needed = [
        (names::cluster(), "install Cluster API v1.11 or later, with `clusterctl init`"),
        (names::machine(), "install Cluster API v1.11 or later, with `clusterctl init`"),
        (provider_crd::api_kind(), "install it with `capwasm crds --own | kubectl apply -f -`"),
    ];
    for (kind, remedy) in needed {
        match api.is_namespaced(&kind).await {
            Ok(_) => {}
            Err(error) if error.code == ErrorCode::UnknownKind => bail!("{url} has no CRD for {kind}: {remedy}"),
            Err(error) => bail!("cannot use the cluster at {url}: {error}"),
        }
    }
    Ok(Management { hosts: api_server_hosts(&api, &url).await?, api })
}

async fn api_server_hosts(api: &ApiClient, url: &str) -> Result<Vec<Host>> {
    let advertised = api.advertised_addresses().await.map_err(|error| anyhow!("cannot use {url}: {error}"))?;
    let urls = advertised.iter().map(|address| format!("https://{address}")).chain([url.to_owned()]);
    Ok([hosts(urls).await, api_server_endpoints(api).await].concat())
}

/// The addresses of all API servers, where each tells only its own. There are none for one who may not read them.
pub(crate) async fn api_server_endpoints(store: &dyn ObjectStore) -> Vec<Host> {
    let slice = store.get_tree(&ApiKind::new("discovery.k8s.io/v1", "EndpointSlice"), "default", "kubernetes").await;
    let slice = slice.inspect_err(|error| tracing::debug!("cannot list the API servers: {error}")).ok().flatten();
    let addresses = slice.iter().flat_map(|slice| items(&slice["endpoints"])).flat_map(|one| items(&one["addresses"]));
    addresses.filter_map(|address| address.as_str()?.parse().ok()).map(host_at).collect()
}

fn host_at(address: IpAddr) -> Host {
    match address {
        IpAddr::V4(address) => Host::Ipv4(address),
        IpAddr::V6(address) => Host::Ipv6(address),
    }
}

/// What tells a management cluster from every other. A move or a restore of objects never brings it along.
pub async fn management_id(store: &dyn ObjectStore) -> Result<String, CallError> {
    let found = store.get(&names::namespace(), "", names::SYSTEM_NAMESPACE, Freshness::Live).await?;
    let missing = || ErrorCode::Unreachable.because(format!("there is no namespace {}", names::SYSTEM_NAMESPACE));
    found.map(|namespace| namespace.uid().to_owned()).ok_or_else(missing)
}

/// With the name of its context.
fn config(given: Option<&Path>, context: Option<&str>) -> Result<(Config, Option<String>)> {
    let files = kubeconfig_files(given)?;
    if files.is_empty() {
        ensure!(
            context.is_none(),
            "there is no kubeconfig to take the context from; pass --kubeconfig or set KUBECONFIG"
        );
        ensure!(std::env::var_os("KUBERNETES_SERVICE_HOST").is_some(), NoCluster);
        return Config::incluster().map(|config| (config, None)).map_err(|error| {
            anyhow!(
                "cannot use the pod's service account, whose token must be mounted, and there is no kubeconfig: {error}"
            )
        });
    }
    let shown = files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>().join(":");
    // A parser's later lines quote the file, credentials included.
    let unusable =
        |cause: &str| anyhow!("cannot use the kubeconfig {shown}: {}", cause.lines().next().unwrap_or_default());
    let merged =
        files.iter().try_fold(Kubeconfig::default(), |merged, file| merged.merge(Kubeconfig::read_from(file)?));
    let merged = merged.map_err(|error| unusable(&root_cause(&error)))?;
    let name = context.map(str::to_owned).or_else(|| merged.current_context.clone());
    let mut config = kubeconfig::config(merged, context).map_err(|error| unusable(&error.to_string()))?;
    if config.proxy_url.is_none() {
        config.proxy_url = kubeconfig::ambient_proxy(&config.cluster_url, |name| std::env::var(name).ok())?;
    }
    Ok((config, name))
}

/// Of those in `KUBECONFIG`, a missing one is left out as long as another is there.
fn kubeconfig_files(given: Option<&Path>) -> Result<Vec<PathBuf>> {
    let existing = |files: &mut dyn Iterator<Item = PathBuf>| Vec::from_iter(files.filter(|file| file.exists()));
    match (given, std::env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty())) {
        (Some(file), _) => Ok(vec![file.to_owned()]),
        (None, Some(paths)) => {
            let files = existing(&mut std::env::split_paths(&paths));
            Ok(if files.is_empty() { std::env::split_paths(&paths).collect() } else { files })
        }
        (None, None) => {
            Ok(existing(&mut std::env::var_os("HOME").into_iter().map(|home| Path::new(&home).join(".kube/config"))))
        }
    }
}

async fn hosts(urls: impl Iterator<Item = String>) -> Vec<Host> {
    let mut hosts: Vec<Host> = urls.filter_map(|url| Some(Url::parse(&url).ok()?.host()?.to_owned())).collect();
    for host in hosts.clone() {
        let Host::Domain(name) = host else { continue };
        let found = tokio::net::lookup_host((name, 0)).await.into_iter().flatten();
        hosts.extend(found.map(|address| host_at(address.ip())));
    }
    hosts
}
