//! `capwasm prepare-move` and the real `clusterctl move`.

use anyhow::Result;
use capwasm_testbed::{CRD, name};
use serde_json::json;

use capwasm_e2e::fleet::Fleet;
use capwasm_e2e::fleet::census;
use capwasm_e2e::fleet::management::{HOST_NAMESPACE, Management, NAMESPACE};

pub const PREPARE: &str = "capwasm prepare-move --namespace $NAMESPACE --to-kubeconfig target.kubeconfig";

pub async fn out(fleet: &Fleet, source: &Management, target: &Management) -> Result<()> {
    source.receive(target.kube.kubeconfig(), "target.kubeconfig")?;
    set_concurrent_calls(source, 3).await?;
    let refusal = source.refusal(PREPARE).await;
    assert!(refusal.contains("kubectl label crd baremetalhosts.metal3.io clusterctl.cluster.x-k8s.io="), "{refusal}");
    source.follow("moving.md", "Metal3", &[]).await?;

    let plan = source.shell(&format!("{PREPARE} --dry-run"), &[]).await?;
    for copied in ["Secret capv-system/vsphere-vcenter", "Secret fleet/cloudstack-credentials", "WasmProvider ionos"] {
        assert!(plan.contains(&format!("{copied} copied (dry run)\n")), "{plan}");
    }
    assert!(target.grants().await?.is_empty());
    assert!(target.kube.list_labelled(CRD, "wasm.cluster.x-k8s.io/plugin").await?.is_empty());
    source.follow("moving.md", "Move", &[]).await?;
    has_arrived(fleet, source, target).await?;
    // The testbed's control-plane Machines never become ready, which would be a finding after a slow move.
    let status = target.shell("capwasm status --grace 24h", &[]).await?;
    assert!(status.contains("No findings.") && status.matches("\nfleet/").count() == 5, "{status}");
    Ok(())
}

pub async fn back(fleet: &Fleet, source: &Management, target: &Management) -> Result<()> {
    source.receive(target.kube.kubeconfig(), "target.kubeconfig")?;
    source.follow("moving.md", "Metal3", &[]).await?;
    set_concurrent_calls(source, 5).await?;
    let refusal = source.refusal(PREPARE).await;
    assert!(refusal.contains("nothing was copied:\n  WasmProvider ionos differs on the target"), "{refusal}");
    assert!(refusal.contains("\n    spec.limits.concurrentCalls is 3, and 5 on the source"), "{refusal}");
    is_refused_by_a_target_that_could_not_serve(source, target).await?;
    let done = source.shell(&format!("{PREPARE} --existing=replace"), &[]).await?;
    assert!(
        done.contains("WasmProvider ionos replaced\n") && done.contains("WasmProvider metal3 unchanged\n"),
        "{done}"
    );

    // clusterctl itself brings a grant that the target lacks.
    let late = json!({"apiVersion": "wasm.cluster.x-k8s.io/v1alpha1", "kind": "WasmProvider", "metadata": {"name": "late"}, "spec": {"lookups": ["a.example"]}});
    source.kube.create(&late).await?;
    source.shell("clusterctl move --namespace $NAMESPACE --to-kubeconfig target.kubeconfig", &[]).await?;
    has_arrived(fleet, source, target).await?;
    assert_eq!(target.kube.get("WasmProvider", "late").await?["spec"], late["spec"]);
    target.kube.delete("WasmProvider", name(&late)).await
}

/// The grant stays as this leaves it, for `--existing=replace` to mend.
async fn is_refused_by_a_target_that_could_not_serve(source: &Management, target: &Management) -> Result<()> {
    let (home, entry) = (target.kube.in_namespace(HOST_NAMESPACE), "infrastructure-capwasm");
    home.patch("Provider", entry, json!({"providerName": "another"})).await?;
    let spec = json!({"endpoints": [{"host": "another.example"}], "settings": {"credentialsNamespace": "elsewhere"}});
    target.kube.patch("WasmProvider", "vsphere", json!({"spec": spec})).await?;
    let refusal = source.refusal(&format!("{PREPARE} --to-kubeconfig-context testbed --existing=keep")).await;
    for expected in [
        "(context testbed)\nNamespace: fleet\n",
        "inventory on the target lacks infrastructure-capwasm",
        ": spec.endpoints lacks {scheme: https, host: \"127.0.0.1\"",
        ": spec.settings.credentialsNamespace is \"elsewhere\"",
    ] {
        assert!(refusal.contains(expected), "{expected}: {refusal}");
    }
    home.patch("Provider", entry, json!({"providerName": "capwasm"})).await.map(drop)
}

async fn has_arrived(fleet: &Fleet, source: &Management, target: &Management) -> Result<()> {
    fleet.is_intact_on(target).await?;
    assert_eq!(target.grants().await?, source.grants().await?);
    let left = census::objects(&source.kube, &fleet.census.kinds).await?;
    let left = left.iter().filter(|object| object["metadata"]["namespace"] == NAMESPACE).map(census::key);
    assert_eq!(Vec::from_iter(left), [""; 0]);
    Ok(())
}

async fn set_concurrent_calls(management: &Management, calls: u32) -> Result<()> {
    let edit = json!({"spec": {"limits": {"concurrentCalls": calls}}});
    management.kube.patch("WasmProvider", "ionos", edit).await.map(drop)
}
