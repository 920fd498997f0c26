//! The upstream provider's unchanged templates in ../shared, and a ClusterClass, under real Cluster API and its in-cluster
//! IPAM provider. `.ci/checks/capmox.sh` runs this, and then checks the requests and seed ISOs that the simulator saw.

use anyhow::{Result, ensure};
use capwasm_testbed::providers::Capmox;
use capwasm_testbed::{ControlPlane, Flavor, Host, Kube, Site, name, variables, wait};
use serde_json::{Value, json};

const TEMPLATES: &str = "../shared/reference/capmox/templates";
const OLDER: &str = "infrastructure.cluster.x-k8s.io/v1alpha1";
const LOAD_BALANCERS: [(&str, &str); 19] = [
    ("LOAD_BALANCER_MACHINE_COUNT", "1"),
    ("LB_BGP_IPV4_RANGES", "[203.0.113.10-203.0.113.20]"),
    ("LB_BGP_IPV4_PREFIX", "25"),
    ("LB_BGP_IPV6_RANGE", "[2001:db8:1::10-2001:db8:1::20]"),
    ("LB_BGP_IPV6_PREFIX", "64"),
    ("METALLB_IPV4_RANGE", "203.0.113.128/25"),
    ("METALLB_IPV6_RANGE", "2001:db8:2::/64"),
    ("METALLB_IPV4_ASN", "64512"),
    ("METALLB_IPV4_BGP_PEER", "203.0.113.1"),
    ("METALLB_IPV4_BGP_PEER2", "203.0.113.2"),
    ("METALLB_IPV4_BGP_PEER_ASN", "64513"),
    ("METALLB_IPV4_BGP_PEER2_ASN", "64513"),
    ("METALLB_IPV4_BGP_SECRET", "peering"),
    ("METALLB_IPV6_ASN", "64512"),
    ("METALLB_IPV6_BGP_PEER", "2001:db8:1::1"),
    ("METALLB_IPV6_BGP_PEER2", "2001:db8:1::2"),
    ("METALLB_IPV6_BGP_PEER_ASN", "64513"),
    ("METALLB_IPV6_BGP_PEER2_ASN", "64513"),
    ("METALLB_IPV6_BGP_SECRET", "peering"),
];

/// Runs a cluster until its first machines have joined, adds a worker, and deletes it.
async fn run(
    plane: &ControlPlane,
    host: &Host,
    site: &Site,
    (cluster, template, machines): (&str, &str, usize),
) -> Result<()> {
    let (kube, mut values) = (plane.namespace(cluster).await?, site.cluster_variables().await?);
    plane.boot_guests(site.infrastructure(), Some(kube.namespace()));
    values.extend(variables(LOAD_BALANCERS.into_iter().chain([("WORKER_MACHINE_COUNT", "0")])));
    kube.apply_all(&kube.generate_cluster(cluster, template.as_ref(), &values).await?).await?;
    host.watching(kube.wait_for_machines(machines, "Running")).await?;
    if template.starts_with(TEMPLATES) {
        let deployments = kube.list("MachineDeployment").await?;
        let workers = deployments.iter().map(name).find(|name| name.contains("worker")).unwrap_or_default();
        kube.patch("MachineDeployment", workers, json!({"spec": {"replicas": 1}})).await?;
        host.watching(kube.wait_for_machines(machines + 1, "Running")).await?;
    } else {
        older_version_is_served(&kube).await?;
    }

    kube.delete("Cluster", cluster).await?;
    host.watching(kube.wait_until_gone("Cluster", cluster)).await?;
    for kind in ["IPAddressClaim", "IPAddress.ipam.cluster.x-k8s.io"] {
        kube.wait_for_list(kind, <[_]>::is_empty).await?;
    }
    Ok(())
}

async fn older_version_is_served(kube: &Kube) -> Result<()> {
    let machine = kube.list(&format!("{OLDER}/ProxmoxMachine")).await?.remove(0);
    assert_eq!(
        [&machine["status"]["ready"], &machine["spec"]["network"]["default"]["bridge"]],
        [&json!(true), &json!("vmbr0")]
    );
    let spec = json!({"template": {"spec": {"sourceNode": "pve1", "templateID": 9001, "target": "pve2"}}});
    kube.create(
        &json!({"apiVersion": OLDER, "kind": "ProxmoxMachineTemplate", "metadata": {"name": "older"}, "spec": spec}),
    )
    .await?;
    let stored: Value = kube.get("ProxmoxMachineTemplate", "older").await?["spec"]["template"]["spec"].take();
    assert_eq!([&stored["allowedNodes"][0], &stored["network"]["networkDevices"][0]["name"]], ["pve2", "net0"]);
    Ok(())
}

#[tokio::test]
async fn upstreams_templates_and_a_cluster_class_run_scale_and_leave_nothing() -> Result<()> {
    let plane = ControlPlane::private(Flavor::Full).await?;
    let site = Site::start(&plane, &Capmox, &plane.admin()).await?;
    let host = plane.host().plugin("capmox").webhooks().start().await?;
    host.watching(plane.admin().wait_for_plugin("capmox")).await?;
    let [plain, flatcar, balanced] =
        ["", "-flatcar", "-cilium-load-balancer"].map(|flavor| format!("{TEMPLATES}/cluster-template{flavor}.yaml"));
    let class = "examples/capmox/cluster-class.yaml";
    let clusters = [("plain", &*plain, 1), ("flatcar", &flatcar, 1), ("balanced", &balanced, 2), ("class", class, 1)];
    futures::future::try_join_all(clusters.map(|cluster| run(&plane, &host, &site, cluster))).await?;
    site.wait_until_empty().await?;
    wait::until("the clusters' pools to be collected", || async {
        let pools = plane.admin().all_namespaces().list("InClusterIPPool").await?;
        ensure!(pools.is_empty(), "{pools:?}");
        Ok(())
    })
    .await
}
