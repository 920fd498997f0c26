//! A paused object costs the infrastructure nothing.

use anyhow::Result;
use capwasm_e2e::toy::Toy;
use capwasm_testbed::{condition, text};
use serde_json::{Value, json};

const OBJECTS: [(&str, &str); 3] = [("ToyCluster", "c"), ("ToyMachine", "m"), ("ToyDisk", "m")];

async fn paused(toy: &Toy, kind: &str, name: &str, status: &str) -> Result<Value> {
    toy.kube.wait_for(kind, name, |object| condition(object, "Paused")["status"] == status).await
}

#[tokio::test]
async fn pausing_a_cluster_stops_every_kind_even_in_deletion_and_unpausing_wakes_them_all() -> Result<()> {
    let (toy, _host) = Toy::start().await?;
    let cluster = toy.cluster().await?;
    toy.machine(&cluster, "m", json!({"diskGiB": 1})).await?;
    toy.machine(&cluster, "doomed", json!({})).await?;
    cluster.set_paused(true).await?;
    for (kind, name) in OBJECTS.into_iter().chain([("ToyMachine", "doomed")]) {
        let object = paused(&toy, kind, name, "True").await?;
        let condition = condition(&object, "Paused");
        assert_eq!(condition["reason"], "Paused");
        assert!(text(&condition["message"]).contains("Cluster c has spec.paused"), "{condition}");
    }
    let table = toy.kube.kubectl(&["get", "toyclusters"]).await?;
    let (heading, row) = table.split_once('\n').unwrap_or_default();
    assert!(heading.find("PAUSED").is_some_and(|column| row[column..].starts_with("True")), "{table}");
    let mutations = toy.cloud.stats().await?.mutations;

    toy.set_note("m", "changed").await?;
    toy.kube.delete("ToyMachine", "doomed").await?;
    toy.new_machine(&cluster, "new", json!({})).await?;
    let new = paused(&toy, "ToyMachine", "new", "True").await?;
    let observed =
        |object: &Value| condition(object, "Paused")["observedGeneration"] == object["metadata"]["generation"];
    let changed = toy.kube.wait_for("ToyMachine", "m", observed).await?;
    toy.let_host_act().await?;
    assert_eq!(toy.cloud.stats().await?.mutations, mutations);
    assert_eq!(new["status"], json!({"conditions": [condition(&new, "Paused")]}));
    assert!(new["metadata"]["finalizers"].is_null() && changed["status"]["note"].is_null());

    cluster.set_paused(false).await?;
    for (kind, name) in OBJECTS {
        assert_eq!(condition(&paused(&toy, kind, name, "False").await?, "Paused")["reason"], "NotPaused");
    }
    toy.noted("m", "changed").await?;
    toy.ready("ToyMachine", "new").await?;
    toy.kube.wait_until_gone("ToyMachine", "doomed").await
}

#[tokio::test]
async fn the_annotation_pauses_one_machine_with_its_helper_and_calls_the_pause_hook() -> Result<()> {
    let (toy, _host) = Toy::start().await?;
    let cluster = toy.cluster().await?;
    toy.machine(&cluster, "m", json!({"diskGiB": 1})).await?;
    toy.machine(&cluster, "other", json!({})).await?;
    let frozen = |disk: &Value| disk["metadata"]["annotations"]["toy.example/frozen"].is_string();

    toy.edit("ToyMachine", "m", json!({"annotations": {"cluster.x-k8s.io/paused": "false"}})).await?;
    for kind in ["ToyMachine", "ToyDisk"] {
        let object = paused(&toy, kind, "m", "True").await?;
        assert!(text(&condition(&object, "Paused")["message"]).contains("cluster.x-k8s.io/paused"), "{object}");
    }
    toy.kube.wait_for("ToyDisk", "m", frozen).await?;
    toy.set_note("m", "changed").await?;
    toy.set_note("other", "changed").await?;
    toy.noted("other", "changed").await?;
    toy.let_host_act().await?;
    assert_eq!(toy.server("m").await?.details["note"], "");

    toy.edit("ToyMachine", "m", json!({"annotations": null})).await?;
    toy.noted("m", "changed").await?;
    toy.kube.wait_for("ToyDisk", "m", |disk| !frozen(disk)).await.map(drop)
}
