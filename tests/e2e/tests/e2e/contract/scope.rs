//! Objects that are not this host's to handle.

use anyhow::Result;
use capwasm_e2e::toy::Toy;
use capwasm_testbed::Cluster;
use serde_json::{Value, json};

#[tokio::test]
async fn an_externally_managed_cluster_is_left_alone_but_its_machines_are_made() -> Result<()> {
    let (toy, _host) = Toy::start().await?;
    let mut managed = toy.object("ToyCluster", "c", json!({}));
    managed["metadata"]["annotations"] = json!({"cluster.x-k8s.io/managed-by": ""});
    let cluster = Cluster::create(&toy.plane, &toy.kube, managed).await?;
    let written = toy.kube.patch_status("ToyCluster", "c", json!({"initialization": {"provisioned": true}})).await?;
    cluster.mark_infrastructure_provisioned().await?;

    cluster.machine(toy.object("ToyMachine", "m", json!({}))).control_plane().create().await?;
    toy.ready("ToyMachine", "m").await?;
    toy.let_host_act().await?;
    assert_eq!(toy.kube.get("ToyCluster", "c").await?, written);
    assert!(written["metadata"]["finalizers"].is_null());
    assert_eq!(toy.requests_for("ToyCluster", "c").await?, [] as [Value; 0]);
    Ok(())
}

#[tokio::test]
async fn a_host_confined_to_a_namespace_neither_reads_nor_changes_another() -> Result<()> {
    let (inside, host) = Toy::start().await?;
    let outside = inside.neighbour().await?;
    outside.new_cluster().await?;
    inside.cluster().await?;
    inside.let_host_act().await?;

    assert!(outside.kube.get("ToyCluster", "c").await?["status"].is_null());
    let cluster_scoped = [
        "",
        "customresourcedefinitions",
        "mutatingwebhookconfigurations",
        "namespaces",
        "selfsubjectaccessreviews",
        "selfsubjectrulesreviews",
        "validatingwebhookconfigurations",
        "wasmproviders",
    ];
    let mut strays = host.requests()?;
    strays.retain(|request| {
        request.namespace != inside.kube.namespace() && !cluster_scoped.contains(&&*request.resource)
    });
    strays.retain(|request| (&*request.resource, &*request.name) != ("endpointslices", "kubernetes"));
    assert!(strays.is_empty(), "{strays:#?}");
    Ok(())
}

#[tokio::test]
async fn a_watch_filter_selects_objects_by_label_and_without_one_all_are_handled() -> Result<()> {
    let toy = Toy::without_host().await?;
    let host = toy.host().args(["--watch-filter", "blue"]).start().await?;
    for (name, filter) in [("plain", Value::Null), ("green", json!("green")), ("blue", json!("blue"))] {
        let mut cluster = toy.object("ToyCluster", name, json!({}));
        if filter.is_string() {
            cluster["metadata"]["labels"] = json!({"cluster.x-k8s.io/watch-filter": filter});
        }
        Cluster::create(&toy.plane, &toy.kube, cluster).await?;
    }
    toy.ready("ToyCluster", "blue").await?;
    host.terminate().await?;
    for name in ["plain", "green"] {
        assert!(toy.kube.get("ToyCluster", name).await?["status"].is_null(), "{name}");
    }

    let _unfiltered = toy.host().start().await?;
    tokio::try_join!(toy.ready("ToyCluster", "plain"), toy.ready("ToyCluster", "green")).map(drop)
}
