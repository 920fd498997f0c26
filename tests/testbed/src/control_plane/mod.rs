//! The management cluster.

mod audit;
mod controllers;
mod grants;
mod managers;
mod manifests;

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Result, anyhow, ensure};
use serde_json::json;
use tokio::sync::{Mutex, OnceCell};

pub use self::audit::ApiRequest;
pub use self::controllers::Controller;
use crate::api_server::{self, ApiServer};
use crate::guests::Guests;
use crate::{Identity, Infrastructure, Kube, Process, background, free_port, name, wait, workspace};

/// How much of a management cluster runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flavor {
    /// etcd, kube-apiserver, role aggregation and core's CRDs. The test plays core itself.
    Light,
    /// That, with the garbage collector and the deletion of namespaces.
    LightWithGc,
    /// That, with Cluster API's three managers, their webhooks, and the stand-in for guests.
    Full,
}

/// A management cluster. It stops when the last clone is dropped.
#[derive(Clone)]
pub struct ControlPlane(Arc<Parts>);

/// Dropped from the top down.
struct Parts {
    guests: Option<Guests>,
    controllers: Mutex<BTreeMap<Controller, Process>>,
    _managers: Vec<Process>,
    api_server: ApiServer,
    _etcd: Process,
    authority: Identity,
    flavor: Flavor,
    directory: PathBuf,
    hosts: AtomicU32,
    host_installed: OnceCell<()>,
    granting: Mutex<()>,
}

/// The credentials of one host: the ServiceAccount `capwasm-system/capwasm`, with only the roles bound to it.
pub struct HostUser {
    /// Its kubeconfig file.
    pub kubeconfig: PathBuf,
    token: String,
    plane: ControlPlane,
}

impl ControlPlane {
    /// The control plane of this flavor that all callers in one source directory share. Use a [`Self::namespace`] of it.
    ///
    /// Grants and CRDs are cluster-wide, so the areas of a test binary would disturb one another if they all had one.
    #[track_caller]
    pub fn shared(flavor: Flavor) -> impl Future<Output = Result<Self>> {
        type Slot = Arc<OnceCell<Result<ControlPlane, String>>>;
        static SHARED: Mutex<BTreeMap<(Option<&Path>, Flavor), Slot>> = Mutex::const_new(BTreeMap::new());
        let area = Path::new(Location::caller().file()).parent();
        background::run(async move {
            let slot = SHARED.lock().await.entry((area, flavor)).or_default().clone();
            let start = || async { Self::launch(flavor, &[], None).await.map_err(|error| format!("{error:#}")) };
            slot.get_or_init(start).await.clone().map_err(|error| anyhow!(error))
        })
    }

    /// A control plane of one's own, for a test that changes something cluster-wide.
    pub async fn private(flavor: Flavor) -> Result<Self> {
        Self::launch(flavor, &[], None).await
    }

    /// A full control plane of one's own, whose three managers get more arguments.
    pub async fn with_manager_arguments(arguments: &[&str]) -> Result<Self> {
        Self::launch(Flavor::Full, arguments, None).await
    }

    /// A full control plane for a real kubelet, whose pods reach it at `address`. Its API server listens on every
    /// interface, so the caller needs a network namespace of its own.
    pub async fn with_pods_at(address: Ipv4Addr) -> Result<Self> {
        Self::launch(Flavor::Full, &[], Some(address.into())).await
    }

    async fn launch(flavor: Flavor, manager_arguments: &[&str], for_pods: Option<IpAddr>) -> Result<Self> {
        let directory = workspace::directory("control-plane")?;
        let authority = Identity::authority()?;
        let (etcd, etcd_url) = api_server::start_etcd(&directory).await?;
        let mut arguments = audit::configure(&directory)?.to_vec();
        arguments.push("--enable-admission-plugins=OwnerReferencesPermissionEnforcement");
        let api_server = ApiServer::start(api_server::Options {
            directory: &directory,
            address: (Ipv4Addr::LOCALHOST, free_port()?).into(),
            for_pods,
            etcd: &etcd_url,
            authority: &authority,
            users: &audit::host_users(),
            arguments: &arguments,
        })
        .await?;
        let managers = managers::start(flavor, &api_server.admin, &directory, &authority, manager_arguments).await?;
        Ok(Self(Arc::new(Parts {
            guests: (flavor == Flavor::Full).then(|| Guests::start(&api_server.admin, etcd_url, &directory)),
            controllers: Mutex::default(),
            _managers: managers,
            api_server,
            _etcd: etcd,
            authority,
            flavor,
            directory,
            hosts: AtomicU32::new(0),
            host_installed: OnceCell::new(),
            granting: Mutex::new(()),
        })))
    }

    /// Kills kube-apiserver, runs `meanwhile`, and returns once it is back.
    pub async fn restart_api_server(&self, meanwhile: impl Future<Output = Result<()>>) -> Result<()> {
        self.0.api_server.restart(meanwhile).await
    }

    /// Which parts run.
    pub fn flavor(&self) -> Flavor {
        self.0.flavor
    }

    /// Where its logs are.
    pub fn directory(&self) -> &Path {
        &self.0.directory
    }

    /// The administrator's handle on namespace `default`.
    pub fn admin(&self) -> Kube {
        self.0.api_server.admin.clone()
    }

    /// The administrator's handle on a new namespace, whose name starts with `prefix`.
    pub async fn namespace(&self, prefix: &str) -> Result<Kube> {
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"generateName": format!("{prefix}-")}});
        Ok(self.admin().in_namespace(name(&self.admin().create(&namespace).await?)))
    }

    /// New credentials for a host. [`Self::host`] gets its own; this is for running the operator in some other way.
    pub fn host_user(&self) -> Result<HostUser> {
        let number = self.0.hosts.fetch_add(1, Ordering::Relaxed);
        ensure!(number < audit::HOST_TOKENS, "a control plane has credentials for only {number} hosts");
        let token = audit::host_token(number);
        let kubeconfig = self.0.api_server.access.write_kubeconfig(&workspace::directory("host")?, &token)?;
        Ok(HostUser { kubeconfig, token, plane: self.clone() })
    }

    /// From now on, gives a Node to each running server of `infrastructure` that is a Machine's, in one namespace or in
    /// all. This lasts while the caller keeps the `Arc`, and does nothing unless the flavor is [`Flavor::Full`].
    pub fn boot_guests(&self, infrastructure: &Arc<dyn Infrastructure>, namespace: Option<&str>) {
        if let Some(guests) = &self.0.guests {
            guests.follow(infrastructure, namespace);
        }
    }

    /// From now on, workload API servers and Nodes stay as they are, even if their Clusters move elsewhere.
    pub fn freeze_guests(&self) {
        self.0.guests.iter().for_each(Guests::freeze);
    }

    /// Waits for a workload cluster's API server, and connects with the kubeconfig that Cluster API made for it.
    pub async fn workload(&self, namespace: &str, cluster: &str) -> Result<Kube> {
        let (management, directory) = (self.admin().in_namespace(namespace), workspace::directory("workload-access")?);
        wait::until(&format!("the API server of Cluster {namespace}/{cluster}"), || async {
            let kubeconfig = management.secret(&format!("{cluster}-kubeconfig"), "value").await?;
            let workload = Kube::connect(&workspace::write(&directory, "kubeconfig", kubeconfig)?).await?;
            workload.get_text("/readyz").await?;
            Ok(workload)
        })
        .await
    }
}

impl HostUser {
    /// The requests made with these credentials so far, from the API server's audit log. One that has only just been
    /// answered may be missing.
    pub fn requests(&self) -> Result<Vec<ApiRequest>> {
        audit::requests(self.plane.directory(), &self.token)
    }
}
