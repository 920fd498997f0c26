//! What the clusters of one namespace depend on, as the source's grants tell it.

use crate::management::Management;
use anyhow::{Result, ensure};
use capwasm_adoption::inventory;
use capwasm_contract::{ObjectExt, names};
use capwasm_descriptor::{ApiKind, GroupKind, ObjectRule};
use capwasm_grant::{GrantSpec, protection, readable_secrets};
use capwasm_operator::{provider_crd, roles};
use serde_json::Value;
use std::collections::BTreeSet;

/// With either label, clusterctl moves an object that no Cluster owns.
const MOVE_LABELS: [&str; 2] = [names::MOVE_LABEL, "clusterctl.cluster.x-k8s.io/move-hierarchy"];

pub struct Survey {
    /// Roles, the namespace, Secrets and then grants, so that a plugin starts with all that it needs.
    pub objects: Vec<Value>,
    pub moving: Vec<Moving>,
    /// Why a move would lose something.
    pub obstacles: Vec<String>,
}

/// One plugin's part of the move.
pub struct Moving {
    pub plugin: String,
    /// The source's.
    pub grant: GrantSpec,
    pub objects: Vec<Value>,
}

struct Source<'a> {
    cluster: &'a Management,
    namespace: &'a str,
}

impl Survey {
    pub async fn of(cluster: &Management, target: &Management, namespace: &str) -> Result<Self> {
        let (source, clusters) =
            (Source { cluster, namespace }, cluster.list(&names::cluster(), Some(namespace)).await?);
        ensure!(!clusters.is_empty(), "the source has no Cluster in namespace {namespace}");
        let grants = cluster.grants().await?;
        let (mut moving, mut obstacles, mut secrets) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (grant, spec) in &grants {
            let own = source.objects_of(spec.kinds.iter()).await?;
            if own.is_empty() {
                continue;
            }
            let referring = spec.secrets.iter().filter_map(|rule| Some(&rule.referenced_by.as_ref()?.kind));
            let foreign = source.objects_of(referring.filter(|kind| !spec.kinds.contains(kind))).await?;
            secrets.extend(own.iter().chain(&foreign).flat_map(|object| readable_secrets(&spec.secrets, object)));
            obstacles.extend(source.stranded(spec, target).await?);
            let addresses = spec.objects.iter().map(|rule| &rule.kind).filter(|kind| kind.kind == "IPAddress");
            obstacles.extend(source.objects_of(addresses).await?.iter().filter_map(ownerless_address));
            moving.push(Moving { plugin: grant.name().to_owned(), grant: spec.clone(), objects: own });
        }
        // Several plugins read the same addresses.
        obstacles.sort();
        obstacles.dedup();
        ensure!(!moving.is_empty(), "namespace {namespace} of the source has no object of a granted plugin");
        let providers = inventory::kind().group_kind();
        let (here, there) = (cluster.objects_of(&providers, None).await?, target.objects_of(&providers, None).await?);
        obstacles.extend(inventory::obstacles_to_move(&here, &there));

        let mut objects = cluster.list(&ApiKind::new("rbac.authorization.k8s.io/v1", "ClusterRole"), None).await?;
        objects.retain(roles::goes_with_a_grant);
        objects.push(cluster.namespace(namespace).await?);
        for (namespace, name) in secrets {
            let secret = cluster.get(&names::secret(), &namespace, &name).await?;
            objects.extend(secret.filter(|secret| protection(secret, false).is_none()));
        }
        objects.extend(grants.into_iter().map(|(grant, _)| grant));
        Ok(Self { objects, moving, obstacles })
    }
}

/// Metal3's address manager does not give a restored address its owners again. Were it left behind, the target would
/// hand it out while a server still has it.
fn ownerless_address(address: &Value) -> Option<String> {
    let is_left = address.owners().is_empty() && MOVE_LABELS.iter().all(|label| address.label(label).is_none());
    is_left.then(|| {
        let (kind, namespace, name) = (address.group_kind().crd_name(), address.namespace(), address.name());
        let command = format!("kubectl --namespace {namespace} label {kind} {name} {}=", names::MOVE_LABEL);
        format!("clusterctl would leave {} behind, which has no owner: run `{command}`", address.key())
    })
}

impl Source<'_> {
    /// clusterctl leaves behind the kinds that it does not know, even objects that a plugin owns or has labelled to
    /// move. Their machines arrive without them, and the source's garbage collector deletes the owned ones.
    async fn stranded(&self, spec: &GrantSpec, target: &Management) -> Result<Vec<String>> {
        let may_label = |rule: &ObjectRule| {
            rule.prefixes.labels.iter().any(|prefix| MOVE_LABELS.iter().any(|label| label.starts_with(prefix)))
        };
        let tying = spec.objects.iter().filter(|rule| roles::changes_owners(rule) || may_label(rule));
        let is_tied = |object: &&Value| {
            object.owners().iter().any(|owner| spec.kinds.contains(&owner.kind))
                || MOVE_LABELS.iter().any(|label| object.label(label).is_some())
        };
        let (label, mut obstacles) = (provider_crd::CLUSTERCTL_LABEL, Vec::new());
        for kind in BTreeSet::from_iter(tying.map(|rule| &rule.kind)) {
            let objects = self.objects_of([kind].into_iter()).await?;
            let Some(example) = objects.iter().find(is_tied).map(Value::key) else { continue };
            let name = kind.crd_name();
            if self.cluster.crd(kind).await?.is_some_and(|crd| crd.label(label).is_none()) {
                obstacles.push(format!(
                    "clusterctl would leave {example} behind: run `kubectl label crd {name} {label}=` on the source"
                ));
            }
            if target.crd(kind).await?.is_none() {
                obstacles.push(format!("the target cannot take {example}: install CRD {name} and its controller"));
            }
        }
        Ok(obstacles)
    }

    /// Those in the namespace, and all of a cluster-scoped kind.
    async fn objects_of(&self, kinds: impl Iterator<Item = &GroupKind>) -> Result<Vec<Value>> {
        let mut objects = Vec::new();
        for kind in kinds {
            objects.extend(self.cluster.objects_of(kind, Some(self.namespace)).await?);
        }
        Ok(objects)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn an_address_needs_an_owner_or_a_label_to_move() {
        let address = |more: Value| {
            let mut metadata = json!({"namespace": "n", "name": "a"});
            capwasm_contract::merge::apply(&mut metadata, &more);
            ownerless_address(
                &json!({"apiVersion": "ipam.metal3.io/v1alpha1", "kind": "IPAddress", "metadata": metadata}),
            )
        };
        let command = "`kubectl --namespace n label ipaddresses.ipam.metal3.io a clusterctl.cluster.x-k8s.io/move=`";
        assert!(address(json!({})).unwrap().ends_with(command));
        let claim = json!({"apiVersion": "ipam.metal3.io/v1alpha1", "kind": "IPClaim", "name": "c", "uid": "1"});
        assert_eq!(address(json!({"ownerReferences": [claim]})), None);
        assert_eq!(address(json!({"labels": {names::MOVE_LABEL: ""}})), None);
    }
}
