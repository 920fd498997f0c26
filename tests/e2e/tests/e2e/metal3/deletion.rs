use anyhow::{Result, ensure};
use capwasm_testbed::{Kube, items, name, wait};
use futures::future::try_join_all;
use serde_json::{Value, json};

use crate::metal3::fleet::{Fleet, HOST, add_machines, consumer, state};

/// From owners down to what they own.
const KINDS: [&str; 10] = [
    "Cluster",
    "Metal3Cluster",
    "Metal3DataTemplate",
    "Machine",
    "Metal3Machine",
    "Metal3DataClaim",
    "Metal3Data",
    "IPClaim",
    "IPAddressClaim",
    "Secret",
];

#[tokio::test]
async fn deleting_everything_at_once_in_any_order_frees_every_host_and_leaves_nothing() -> Result<()> {
    let fleet = Fleet::start("deletion", 8).await?;
    let (kube, [down, up, mixed, early]) = (&fleet.kube, ["down", "up", "mixed", "early"]);
    for cluster in [down, up, mixed] {
        add_machines(&fleet.cluster(cluster).await?, 2).await?;
    }
    fleet.provisioned_hosts(6).await?;
    // This one is caught while its machines are still being set up.
    add_machines(&fleet.cluster(early).await?, 2).await?;
    fleet
        .capwasm
        .watching(kube.wait_for_list(HOST, |hosts| hosts.iter().all(|host| !consumer(host).is_empty())))
        .await?;

    // Each step has no factor in common with the number of kinds, so it visits them all.
    let orders = [(down, 0, 1), (up, 9, 9), (mixed, 4, 3), (early, 6, 7)];
    try_join_all(orders.map(|(cluster, first, step)| async move {
        for position in 0..KINDS.len() {
            delete_all(kube, KINDS[(first + position * step) % KINDS.len()], cluster).await?;
        }
        anyhow::Ok(())
    }))
    .await?;

    fleet.capwasm.watching(wait::until("nothing but free hosts to be left", || nothing_is_left(kube))).await
}

/// The address manager makes the IPAddress first, and cannot then put its finalizer on a claim that is being deleted.
#[tokio::test]
async fn a_claim_that_is_deleted_while_the_address_manager_answers_it_leaves_no_address() -> Result<()> {
    let fleet = Fleet::start("half-answered", 1).await?;
    let (kube, cluster) = (&fleet.kube, fleet.cluster("c").await?);
    // Without its pool, the claim stays unanswered while the test does the manager's first step.
    let mut pool = kube.get("IPPool", "c-public").await?;
    pool["metadata"] = json!({"name": "c-public"});
    kube.delete("IPPool", "c-public").await?;
    kube.wait_until_gone("IPPool", "c-public").await?;
    add_machines(&cluster, 1).await?;
    let claim = fleet.capwasm.watching(kube.wait_for_list("IPClaim", |claims| claims.len() == 1)).await?.remove(0);
    kube.create(&json!({
        "apiVersion": "ipam.metal3.io/v1alpha1",
        "kind": "IPAddress",
        "metadata": {"name": "c-public-192-0-2-10", "finalizers": ["ipaddress.ipam.metal3.io"]},
        "spec": {"address": "192.0.2.10", "prefix": 24, "pool": {"name": "c-public"}, "claim": {"name": name(&claim)}},
    }))
    .await?;

    kube.delete("Machine", "c-0").await?;
    let is_on_its_way_out = |data: &[Value]| data.iter().all(|data| !data["metadata"]["deletionTimestamp"].is_null());
    fleet.capwasm.watching(kube.wait_for_list("Metal3Data", is_on_its_way_out)).await?;
    kube.delete("IPClaim", name(&claim)).await?;
    kube.create(&pool).await?;

    for kind in ["Metal3Data", "IPClaim", "IPAddress.ipam.metal3.io"] {
        fleet.capwasm.watching(kube.wait_for_list(kind, <[_]>::is_empty)).await?;
    }
    Ok(())
}

async fn delete_all(kube: &Kube, kind: &str, cluster: &str) -> Result<()> {
    let objects = kube.list(kind).await?;
    let of_cluster = objects.iter().map(name).filter(|name| name.starts_with(cluster));
    try_join_all(of_cluster.map(|name| kube.delete(kind, name))).await.map(drop)
}

async fn nothing_is_left(kube: &Kube) -> Result<()> {
    let only_the_operators = json!({"environment.metal3.io": "baremetal"});
    for kind in KINDS.into_iter().chain(["IPAddress.ipam.metal3.io", "IPAddress.ipam.cluster.x-k8s.io"]) {
        for object in kube.list(kind).await? {
            let is_bmc_secret = name(&object).ends_with("-bmc") && object["metadata"]["labels"] == only_the_operators;
            ensure!(
                is_bmc_secret,
                "{kind} {} {} {}",
                name(&object),
                object["metadata"]["finalizers"],
                object["status"]
            );
        }
    }
    let hosts = kube.list(HOST).await?;
    ensure!(hosts.len() == 8, "only {} hosts are left", hosts.len());
    for host in hosts {
        let (metadata, spec) = (&host["metadata"], &host["spec"]);
        let is_bare =
            ["consumerRef", "image", "userData", "metaData", "networkData"].iter().all(|key| spec[key].is_null());
        let is_unmarked = metadata["labels"].is_null() && items(&metadata["ownerReferences"]).is_empty();
        ensure!(state(&host) == "available" && is_bare && is_unmarked, "{host}");
    }
    Ok(())
}
