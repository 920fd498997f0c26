//! A kind with two versions, from a cold start on the older one to the plugin's removal.

use anyhow::{Result, ensure};
use capwasm_e2e::toy::{API_VERSION, Toy};
use capwasm_testbed::{CRD, Flavor, items, wait};
use serde_json::{Value, json};

use crate::operations::{host, private_toy, provider_has_reason};

const DISKS: &str = "toydisks.infrastructure.cluster.x-k8s.io";
const OLD_VERSION: &str = "infrastructure.cluster.x-k8s.io/v1alpha0";
const OLD_DISK: &str = "infrastructure.cluster.x-k8s.io/v1alpha0/ToyDisk";

/// As a release of the toy that had only the older version would have left it.
fn old_crd() -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": CRD,
        "metadata": {"name": DISKS, "labels": {"wasm.cluster.x-k8s.io/plugin": "toy"}},
        "spec": {
            "group": "infrastructure.cluster.x-k8s.io", "scope": "Namespaced",
            "names": {"kind": "ToyDisk", "plural": "toydisks"},
            "versions": [{"name": "v1alpha0", "served": true, "storage": true, "schema": schema}],
        },
    })
}

fn old_disk(toy: &Toy, name: &str, spec: Value) -> Value {
    let metadata = json!({"name": name, "labels": {"cluster.x-k8s.io/cluster-name": "c"}});
    json!({"apiVersion": OLD_VERSION, "kind": "ToyDisk", "metadata": metadata, "spec": toy.spec(spec)})
}

#[tokio::test]
async fn objects_stored_in_an_older_version_are_reconciled_and_outlive_the_webhook() -> Result<()> {
    let toy = private_toy(Flavor::LightWithGc).await?;
    let disk = &format!("{API_VERSION}/ToyDisk");
    toy.kube.create(&old_crd()).await?;
    let stored = toy.kube.create(&old_disk(&toy, "stored", json!({"capacity": 3, "remark": "only here"}))).await?;

    let without_webhooks = host(&toy).start().await?;
    provider_has_reason(&toy, "WebhookNeeded").await?;
    without_webhooks.terminate().await?;

    let mut host = host(&toy).webhooks().start().await?;
    toy.cluster().await?;
    assert_eq!(toy.ready(disk, "stored").await?["spec"]["sizeGiB"], 3);
    toy.kube.wait_for(CRD, DISKS, |crd| crd["status"]["storedVersions"] == json!(["v1alpha1"])).await?;
    assert_eq!(toy.kube.get(OLD_DISK, "stored").await?["spec"], stored["spec"]);

    toy.kube.apply(&old_disk(&toy, "applied", json!({"capacity": 5}))).await?;
    toy.ready(disk, "applied").await?;
    let shrunk = toy.kube.patch(OLD_DISK, "applied", json!({"spec": {"capacity": 4}})).await;
    assert!(crate::operations::refusal(shrunk).contains("spec.sizeGiB: a disk cannot be resized"));

    // Both the file and the grant go while no host runs.
    let doomed = toy.neighbour().await?;
    doomed.kube.create(&old_disk(&doomed, "unowned", json!({"capacity": 1}))).await?;
    host.kill().await?;
    std::fs::remove_file(host.plugin_dir().join("toy.wasm"))?;
    toy.kube.delete("WasmProvider", "toy").await?;
    host.restart().await?;
    toy.kube.wait_for(CRD, DISKS, |crd| crd["spec"]["conversion"] == json!({"strategy": "None"})).await?;
    let is_for_grants = |entry: &Value| entry["name"] == "wasm.cluster.x-k8s.io";
    for kind in ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"] {
        toy.kube.wait_for(kind, "capwasm", |found| items(&found["webhooks"]).iter().all(is_for_grants)).await?;
    }
    host.terminate().await?;

    wait::until("the disks to be listed with no webhook", || async {
        let sizes: Vec<_> = toy.kube.list(disk).await?.iter().map(|disk| disk["spec"]["sizeGiB"].clone()).collect();
        ensure!(sizes == [5, 3], "{sizes:?}");
        Ok(())
    })
    .await?;
    toy.kube.delete("Namespace", doomed.kube.namespace()).await?;
    toy.kube.wait_until_gone("Namespace", doomed.kube.namespace()).await
}
