//! A grant limits how many servers are destroyed.

use anyhow::Result;
use capwasm_testbed::{condition, free_port, name, text};
use serde_json::{Value, json};

use crate::lifecycle::installation::{BUILDS, Installation, PROVIDER, toy_build};

const MACHINES: [&str; 4] = ["a", "b", "c", "d"];

#[tokio::test]
async fn deletions_beyond_the_limit_wait_through_a_restart_and_a_new_file_until_they_are_allowed() -> Result<()> {
    let (site, address) = (Installation::with_toy().await?, format!("127.0.0.1:{}", free_port()?));
    let mut host = site.host().args(["--insecure-diagnostics", "--diagnostics-address", &address]).start().await?;
    let cluster = site.cluster().await?;
    site.change_grant("toy", json!({"brake": {"servers": 2, "minutes": 60}})).await?;
    for machine in MACHINES {
        site.new_machine(&cluster, machine, json!({})).await?;
    }
    site.all_have_reason("ToyMachine", MACHINES.len(), "Ready").await?;
    let waiting = |count| {
        let is_held = |machine: &Value| condition(machine, "Ready")["reason"] == "DeletionBraked";
        site.kube.wait_for_list("ToyMachine", move |all| {
            all.iter().filter(|one| is_held(one)).count() == count && all.len() == 2
        })
    };
    for machine in &MACHINES[..3] {
        site.kube.delete("ToyMachine", machine).await?;
    }
    waiting(1).await?;

    site.put("toy", &toy_build(BUILDS[1])?)?;
    host.restart().await?;
    site.runs("toy", BUILDS[1]).await?;
    site.kube.delete("ToyMachine", MACHINES[3]).await?;
    let held = waiting(2).await?;
    assert_eq!(site.cloud.servers().await?.len(), 2);
    let is_warning = |event: &Value| event["reason"] == "DeletionBraked" && name(event).starts_with("d-");
    site.kube.wait_for_list("Event", |events| events.iter().any(is_warning)).await?;
    let client = reqwest::Client::builder().no_proxy().build()?;
    let metrics = client.get(format!("http://{address}/metrics")).send().await?.text().await?;
    let series = "capwasm_objects_deleting{plugin=\"toy\",kind=\"ToyMachine\",reason=\"DeletionBraked\"} 2\n";
    assert!(metrics.contains(series), "{metrics}");

    let last = held.iter().map(|machine| text(&machine["metadata"]["deletionTimestamp"])).max();
    site.change_grant("toy", json!({"brake": {"allowUntil": last}})).await?;
    site.kube.wait_for_list("ToyMachine", <[Value]>::is_empty).await?;
    assert_eq!(site.cloud.servers().await?, []);
    site.change_grant("toy", json!({"brake": null})).await?;
    site.kube.wait_for(PROVIDER, "toy", |provider| provider["status"]["brake"].is_null()).await.map(drop)
}
