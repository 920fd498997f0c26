//! The fleet's objects in a place where they do not belong.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use capwasm_testbed::{Kube, items, manifest, name, text, wait};
use serde_json::{Value, json};

use crate::fleet::census::{self, Census};
use crate::fleet::management::{Management, NAMESPACE};
use crate::fleet::{ready, team_namespace};

const METAL3_ADDRESS: &str = "IPAddress.ipam.metal3.io";

#[derive(Clone, Copy, PartialEq)]
pub enum Owners {
    /// Their UIDs are the originals', so the garbage collector deletes the copies at once.
    Kept,
    Removed,
}

/// Exports the fleet with kubectl, and creates it in a new namespace, Secrets first. Returns a handle on that.
pub async fn make(management: &Management, namespace: &str, owners: Owners) -> Result<Kube> {
    let kinds = "secrets,ippools.ipam.metal3.io,ipclaims.ipam.metal3.io,cluster-api";
    let exported = management.kube.kubectl(&["get", kinds, "-o", "yaml"]).await?;
    let renamed = exported.replace(&format!("namespace: {NAMESPACE}\n"), &format!("namespace: {namespace}\n"));
    let mut objects = items(&manifest::parse(&renamed)?.first().context("an empty export")?["items"]).to_vec();
    objects.retain(|object| object["metadata"]["namespace"] == namespace);
    // The hosts are not copied, and only a host's deletion takes baremetal-operator's finalizer off its Secret.
    objects.retain(|object| !name(object).ends_with("-bmc"));
    for object in objects.iter_mut().filter(|_| owners == Owners::Removed) {
        object["metadata"]["ownerReferences"] = json!([]);
    }
    objects.insert(0, team_namespace(namespace));
    let file = format!("{namespace}.json");
    std::fs::write(
        management.home().join(&file),
        json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string(),
    )?;
    management.shell(&format!("kubectl create -f {file}"), &[]).await?;
    Ok(management.kube.in_namespace(namespace))
}

/// The InfraClusters and InfraMachines of a namespace.
pub async fn holders(kube: &Kube, census: &Census) -> Result<Vec<Value>> {
    let is_holder = |kind: &&String| {
        kind.starts_with("infrastructure.") && (kind.ends_with("Cluster") || kind.ends_with("Machine"))
    };
    let mut all = Vec::new();
    for kind in census.kinds.iter().filter(is_holder) {
        all.extend(kube.list(kind).await?);
    }
    Ok(all)
}

/// Waits until there are holders of every kind, and each has this reason in `Ready`. Returns them.
pub async fn wait_until_blocked(kube: &Kube, census: &Census, reason: &str) -> Result<Vec<Value>> {
    wait::until(&format!("every cluster and machine in {} to say {reason}", kube.namespace()), || async {
        let all = holders(kube, census).await?;
        let kinds = BTreeSet::from_iter(all.iter().map(|one| text(&one["kind"])));
        ensure!(kinds.len() == 2 * capwasm_artifacts::SHIPPED.len(), "there are only {kinds:?}");
        for object in &all {
            ensure!(ready(object)["reason"] == reason, "{}: {}", census::key(object), object["status"]);
        }
        Ok(all)
    })
    .await
}

/// Deletes a copy's namespace, and waits until it is gone. The providers' objects must go by themselves, and `abandon`
/// ends the Machines. Three kinds have their finalizers removed here, because their controllers never finish with them:
/// a MachineSet whose owner went first, and an IPClaim or IPAddress whose pool did.
pub async fn delete(management: &Management, census: &Census, namespace: &str) -> Result<()> {
    let kube = management.kube.in_namespace(namespace);
    kube.delete("Namespace", namespace).await?;
    let only_its_managers = json!(["ipclaim.ipam.metal3.io"]);
    let are_given_back =
        |claims: &[Value]| claims.iter().all(|claim| claim["metadata"]["finalizers"] == only_its_managers);
    kube.wait_for_list("IPPool", <[Value]>::is_empty).await?;
    for claim in management.replica.host.watching(kube.wait_for_list("IPClaim", are_given_back)).await? {
        release(&kube, "IPClaim", name(&claim)).await?;
    }
    // The address manager may answer a copied claim just before the garbage collector takes the copied pool.
    for address in kube.list(METAL3_ADDRESS).await? {
        let finalizers = &address["metadata"]["finalizers"];
        ensure!(*finalizers == json!(["ipaddress.ipam.metal3.io"]), "{} has {finalizers}", name(&address));
        release(&kube, METAL3_ADDRESS, name(&address)).await?;
    }
    let is_cores = |kind: &str| ["cluster.", "controlplane."].iter().any(|group| kind.starts_with(group));
    let others =
        Vec::from_iter(census.kinds.iter().map(String::as_str).chain(["Secret"]).filter(|kind| !is_cores(kind)));
    let is_gone = |objects: &[Value]| objects.iter().all(|object| object["metadata"]["namespace"] != namespace);
    for kind in others {
        management.replica.host.watching(kube.wait_for_list(kind, is_gone)).await?;
    }
    for set in kube.list("MachineSet").await? {
        release(&kube, "MachineSet", name(&set)).await?;
    }
    let abandoned = management.shell(&format!("capwasm abandon namespace {namespace}"), &[]).await;
    ensure!(abandoned.is_ok() || kube.find("Namespace", namespace).await?.is_none(), "{abandoned:?}");
    kube.wait_until_gone("Namespace", namespace).await
}

async fn release(kube: &Kube, kind: &str, name: &str) -> Result<()> {
    let released = kube.patch(kind, name, json!({"metadata": {"finalizers": null}})).await;
    ensure!(released.is_ok() || kube.find(kind, name).await?.is_none(), "{released:?}");
    Ok(())
}
