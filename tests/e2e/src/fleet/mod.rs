//! Each provider's example, with one control-plane machine and one worker.

pub mod census;
pub mod copies;
pub mod management;
pub mod replica;

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use capwasm_testbed::providers::{self, Metal3, Provider};
use capwasm_testbed::{Kube, Resource, Site, condition, items, name, wait};
use futures::future::try_join_all;
use serde_json::{Value, json};

use self::census::Census;
use self::management::{Management, NAMESPACE};
use crate::manual::Shell;
use crate::provider_page::Steps;

/// Where vSphere keeps credentials, and where clusterctl does not look.
pub const IDENTITIES_NAMESPACE: &str = "capv-system";
pub const MACHINES: usize = 2 * providers::ALL.len();

/// Says what failed, and prints how long it took.
pub async fn step<T>(what: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    let started = Instant::now();
    let outcome = Box::pin(work).await.with_context(|| format!("cannot {what}"));
    println!("{what}: {:.0?}", started.elapsed());
    outcome
}

/// The host's `Ready` condition, wherever the kind keeps it.
pub fn ready(object: &Value) -> &Value {
    let beside_older = items(&object["status"]["v1beta2"]["conditions"]).iter().find(|one| one["type"] == "Ready");
    beside_older.unwrap_or(condition(object, "Ready"))
}

/// With the label that the fleet's vSphere identity selects.
pub fn team_namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"team": "blue"}}})
}

/// Starts each provider's infrastructure, and grants its plugin.
pub async fn sites(Management { plane, kube, .. }: &Management) -> Result<Vec<Site>> {
    create_namespaces(kube).await?;
    let mut sites = Vec::new();
    for provider in providers::ALL {
        sites.push(Site::start(plane, *provider, kube).await?);
    }
    keep_two_hosts(kube).await?;
    Ok(sites)
}

/// The fleet's objects, to be applied in this order.
pub async fn manifests(sites: &[Site]) -> Result<Vec<Value>> {
    let mut all = Vec::new();
    for site in sites {
        let mut objects = site.generate_cluster(site.name(), site.example(), &[("WORKER_MACHINE_COUNT", "1")]).await?;
        if site.name() == "vsphere" {
            use_an_identity(&mut objects);
        }
        all.extend(objects);
    }
    Ok(all)
}

pub struct Fleet {
    pub census: Census,
    pub sites: Vec<Site>,
    machines: usize,
    /// For each simulator, what it holds and how many changes it has been asked for.
    infrastructure: Vec<(u64, Vec<Resource>)>,
}

impl Fleet {
    /// Grants each provider and creates its cluster by the steps on its page.
    pub async fn create(management: &Management) -> Result<Self> {
        let Management { plane, kube, replica, .. } = management;
        create_namespaces(kube).await?;
        Metal3::register_hosts(kube, 0..2).await?;
        let mut shell = Shell::new(kube.kubeconfig())?;
        shell.install().await?;
        shell.switch_to(kube).await?;

        let granting = providers::ALL.iter().map(async |provider| {
            let site = Site::unprepared(provider.start(plane).await?, plane, *provider, kube);
            let mut steps = Steps::read(&shell, &site, site.name()).await?;
            steps.follow_until("clusterctl generate cluster").await.map(|()| (site, steps))
        });
        let (sites, mut pages): (Vec<_>, Vec<_>) =
            replica.host.watching(try_join_all(granting)).await?.into_iter().unzip();
        // One at a time, since every page writes cluster.yaml.
        for (site, steps) in sites.iter().zip(&mut pages) {
            steps.follow_until("capwasm check").await?;
            match site.name() {
                "vsphere" => steps.edit_manifests(use_an_identity)?,
                "metal3" => Metal3::wait_for_hosts(kube).await?,
                _ => {}
            }
            steps.follow_until("capwasm status").await?;
        }
        let fleet = Self::settled(management, sites, MACHINES).await?;
        for (site, steps) in fleet.sites.iter().zip(pages) {
            let shown = steps.finish().await?;
            ensure!(shown.contains(&format!("\n{NAMESPACE}/{} ", site.name())), "{shown}");
        }
        Ok(fleet)
    }

    /// Waits for that many machines to run. From then on nothing may change.
    pub async fn settled(management: &Management, sites: Vec<Site>, machines: usize) -> Result<Self> {
        wait_until_running(management, machines).await?;
        // Proxmox learns a VM's address from its guest agent, some time after it runs.
        let is_complete = |machine: &Value| {
            let has_address = items(&machine["status"]["addresses"]).iter().any(|one| one["type"] == "InternalIP");
            has_address || machine["spec"]["clusterName"] != "proxmox"
        };
        management.kube.wait_for_list("Machine", |machines| machines.iter().all(is_complete)).await?;
        management.plane.freeze_guests();
        management.replica.wait_until_it_has_seen_everything().await?;
        let (census, infrastructure) = (Census::take(&management.kube).await?, infrastructure(&sites).await?);
        Ok(Self { census, sites, machines, infrastructure })
    }

    /// Waits until this management cluster has the whole fleet as it was, and checks that nothing was touched.
    pub async fn is_intact_on(&self, management: &Management) -> Result<()> {
        let unchanged = || async {
            self.is_untouched().await.map_err(|error| wait::give_up(format!("{error:#}")))?;
            self.census.check(&management.kube).await
        };
        wait_until_running(management, self.machines).await?;
        management.replica.host.watching(wait::until("every object to be as it was", unchanged)).await?;
        management.replica.wait_until_it_has_seen_everything().await?;
        unchanged().await
    }

    /// No simulator has been asked for any change since the fleet came up.
    pub async fn is_untouched(&self) -> Result<()> {
        for ((site, before), now) in
            simulated(&self.sites).zip(&self.infrastructure).zip(infrastructure(&self.sites).await?)
        {
            let calls = site.simulator().stats().await?.calls;
            ensure!(*before == now, "{} was touched: {calls:?}\nwas {before:?}\nis  {now:?}", site.name());
        }
        Ok(())
    }

    /// What is not recognised as a cluster's own would be left behind.
    pub async fn delete(&self, management: &Management) -> Result<()> {
        self.delete_clusters(management).await?;
        self.wait_until_nothing_is_left(management).await
    }

    pub async fn delete_clusters(&self, management: &Management) -> Result<()> {
        for site in &self.sites {
            management.kube.delete("Cluster", site.name()).await?;
        }
        management.replica.host.watching(management.kube.wait_for_list("Cluster", <[Value]>::is_empty)).await.map(drop)
    }

    pub async fn wait_until_nothing_is_left(&self, management: &Management) -> Result<()> {
        for site in simulated(&self.sites) {
            site.wait_until_empty().await?;
        }
        wait::until("Metal3's hosts and addresses to be free", || async {
            let leftovers = management.bare_metal.leftovers().await?;
            ensure!(leftovers.is_empty(), "{leftovers:?}");
            Ok(())
        })
        .await
    }
}

pub async fn wait_until_running(Management { kube, replica, .. }: &Management, machines: usize) -> Result<()> {
    replica.host.watching(kube.wait_for_machines(machines, "Running")).await?;
    let is_up = |cluster: &Value| condition(cluster, "ControlPlaneInitialized")["status"] == "True";
    kube.wait_for_list("Cluster", |clusters| clusters.iter().all(is_up)).await.map(drop)
}

pub fn simulated(sites: &[Site]) -> impl Iterator<Item = &Site> {
    sites.iter().filter(|site| site.name() != Metal3.name())
}

async fn infrastructure(sites: &[Site]) -> Result<Vec<(u64, Vec<Resource>)>> {
    let mut all = Vec::new();
    for simulator in simulated(sites).map(Site::simulator) {
        all.push((simulator.stats().await?.mutations, simulator.resources().await?));
    }
    Ok(all)
}

async fn create_namespaces(kube: &Kube) -> Result<()> {
    kube.create(&team_namespace(NAMESPACE)).await?;
    kube.create(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": IDENTITIES_NAMESPACE}})).await?;
    Ok(())
}

async fn keep_two_hosts(kube: &Kube) -> Result<()> {
    let spare = kube.list("BareMetalHost").await?.split_off(2);
    for host in &spare {
        kube.delete("BareMetalHost", name(host)).await?;
    }
    for host in &spare {
        let secret = format!("{}-bmc", name(host));
        kube.wait_until_gone("BareMetalHost", name(host)).await?;
        kube.delete("Secret", &secret).await?;
        kube.wait_until_gone("Secret", &secret).await?;
    }
    Ok(())
}

/// The hardest form to move: a cluster-scoped object without an owner, that selects the namespace by a label, and whose
/// Secret is elsewhere.
fn use_an_identity(objects: &mut Vec<Value>) {
    let [secret, cluster, ..] = &mut objects[..] else {
        panic!("the example begins with its Secret and VSphereCluster")
    };
    secret["metadata"]["namespace"] = json!(IDENTITIES_NAMESPACE);
    cluster["spec"]["identityRef"] = json!({"kind": "VSphereClusterIdentity", "name": "shared"});
    let spec =
        json!({"secretName": name(secret), "allowedNamespaces": {"selector": {"matchLabels": {"team": "blue"}}}});
    let identity = json!({"apiVersion": cluster["apiVersion"], "kind": "VSphereClusterIdentity", "metadata": {"name": "shared"}, "spec": spec});
    objects.insert(1, identity);
}
