//! References from Cluster API's objects to the plugin's, and from those to address pools.

use super::Check;
use crate::{Finding, Sort};
use capwasm_contract::{Cause, ObjectExt, ObjectKey, did_you_mean, items, names, text};
use capwasm_descriptor::{ApiKind, GroupKind};
use capwasm_manifests::Problem;
use capwasm_runtime::call::{CallError, ErrorCode};
use capwasm_runtime::decode;
use serde_json::Value;

const POOL_GROUP_PREFIX: &str = "ipam.";
const CORE_KINDS: [&str; 8] = [
    "Cluster",
    "ClusterClass",
    "Machine",
    "MachineDeployment",
    "MachineDrainRule",
    "MachineHealthCheck",
    "MachinePool",
    "MachineSet",
];

/// Each map under `spec` that names a kind and an object, with its path. Cluster API's older versions write an
/// `apiVersion` where the newer have an `apiGroup`.
pub fn references(object: &Value) -> Vec<(String, ObjectKey)> {
    let (mut pending, mut found) = (vec![("spec".to_owned(), &object["spec"])], Vec::new());
    while let Some((path, value)) = pending.pop() {
        if let (Some(kind), Some(name)) = (value["kind"].as_str(), value["name"].as_str()) {
            let versioned = || GroupKind::of(text(&value["apiVersion"]), kind);
            let kind = value["apiGroup"].as_str().map_or_else(versioned, |group| GroupKind::new(group, kind));
            found.push((path.clone(), ObjectKey::new(kind, object.namespace(), name)));
        }
        let fields = value.as_object().into_iter().flatten();
        pending.extend(fields.map(|(name, field)| (format!("{path}.{name}"), field)));
        pending.extend(items(value).iter().enumerate().map(|(index, item)| (format!("{path}[{index}]"), item)));
    }
    found
}

/// What no plugin would look at, given the kinds that are granted: misspelt kinds, references to those, and topologies.
pub fn unknown_kinds(manifests: &[Value], granted: &[GroupKind]) -> Vec<Finding> {
    let ungranted = |kind: &GroupKind| {
        let advice = match granted.iter().find(|known| known.kind == kind.kind) {
            Some(known) => format!("; did you mean the group {:?}?", known.group),
            None => did_you_mean(&kind.kind, granted.iter().map(|known| &*known.kind)),
        };
        (!granted.contains(kind)).then(|| format!("no WasmProvider has {kind} under spec.kinds{advice}"))
    };
    let mut findings = Vec::new();
    for manifest in manifests {
        let (key, mut problems) = (manifest.key(), Vec::new());
        if names::is_within(&key.kind.group, names::INFRASTRUCTURE_GROUP) {
            problems.extend(ungranted(&key.kind).map(|message| (Sort::Mistake, "kind".to_owned(), message)));
        } else if key.kind.group == names::CORE_GROUP && !CORE_KINDS.contains(&manifest.kind()) {
            let message = format!("Cluster API has no such kind{}", did_you_mean(manifest.kind(), CORE_KINDS));
            problems.push((Sort::Mistake, "kind".to_owned(), message));
        }
        if manifest.kind() == "Cluster" && manifest["spec"]["topology"].is_object() {
            let message = "the objects that a ClusterClass would make, and its patches, are not checked";
            problems.push((Sort::Unchecked, "spec.topology".to_owned(), message.to_owned()));
        }
        for (path, target) in references(manifest).into_iter().filter(|(path, _)| path.ends_with(".infrastructureRef"))
        {
            problems.extend(ungranted(&target.kind).map(|message| (Sort::Mistake, path, message)));
        }
        findings.extend(problems.into_iter().map(|(sort, field, message)| Finding::new(sort, &key, field, message)));
    }
    findings
}

impl Check<'_> {
    pub(super) async fn follow_references(&mut self) -> Result<(), CallError> {
        for manifest in self.manifests.clone() {
            let (key, is_own) = (manifest.key(), self.kind_of(&manifest.key()).is_some());
            let is_listed =
                |cluster: &Value| cluster.kind() == "Cluster" && manifest.cluster_name() == Some(cluster.name());
            if let Some(name) = manifest.cluster_name().filter(|_| !is_own && !self.manifests.iter().any(is_listed)) {
                let cluster = ObjectKey::new(names::cluster().group_kind(), &key.namespace, name);
                self.expect_object(&names::cluster(), &cluster, &key, "spec.clusterName").await?;
            }
            for (path, target) in references(&manifest) {
                if self.manifests.iter().any(|other| {
                    other.name() == target.name
                        && other.group_kind() == target.kind
                        && other.namespace() == target.namespace
                }) {
                    continue;
                }
                let kind = match self.kind_of(&target) {
                    Some(kind) if !is_own => Ok(kind.api_kind()),
                    None if is_own && target.kind.group.starts_with(POOL_GROUP_PREFIX) => {
                        self.pool_kind(&target.kind).await?
                    }
                    // Such as a bootstrap template. Only a namesake in the files tells which version to ask for.
                    _ => match self.manifests.iter().find(|other| !is_own && other.group_kind() == target.kind) {
                        Some(other) if path.ends_with("Ref") => Ok(other.api_kind()),
                        _ => continue,
                    },
                };
                match kind {
                    Ok(kind) => self.expect_object(&kind, &target, &key, &format!("{path}.name")).await?,
                    Err((sort, message)) => self.note(sort, &key, &path, Cause { reason: String::new(), message }),
                }
            }
        }
        Ok(())
    }

    /// The stored version of a pool's kind, or why there is none.
    async fn pool_kind(&self, kind: &GroupKind) -> Result<Result<ApiKind, (Sort, String)>, CallError> {
        let (snapshot, crds) = (self.survey.rehearsal.snapshot(), names::crd());
        let read = async { snapshot.is_namespaced(&crds).await.and(snapshot.get(&crds, "", &kind.crd_name()).await) };
        Ok(match read.await {
            Ok(Some(crd)) => capwasm_contract::crd::stored_kind(&decode(&crd)?)
                .ok_or_else(|| (Sort::Unchecked, format!("{kind} has no stored version"))),
            Ok(None) => Err((Sort::Mistake, format!("the cluster has no kind {kind}; install its IPAM provider"))),
            Err(error) if matches!(error.code, ErrorCode::UnknownKind | ErrorCode::Forbidden) => {
                Err((Sort::Unchecked, format!("the pool could not be looked up: {error}")))
            }
            Err(error) => return Err(error),
        })
    }

    async fn expect_object(
        &mut self,
        kind: &ApiKind,
        target: &ObjectKey,
        from: &ObjectKey,
        field: &str,
    ) -> Result<(), CallError> {
        let stored = match self.survey.rehearsal.snapshot().list(kind, Some(&target.namespace)).await {
            Err(error) if error.code == ErrorCode::Forbidden => {
                self.note(Sort::Unchecked, from, field, Cause::new("ApiServerRefused", error.message));
                return Ok(());
            }
            listed => listed?,
        };
        if stored.iter().all(|object| object.name() != target.name) {
            let given = self.manifests.iter().filter(|one| one.group_kind() == target.kind).map(Value::name);
            let advice = did_you_mean(&target.name, stored.iter().map(ObjectExt::name).chain(given));
            let message = format!("there is no {target} in the files or the cluster{advice}");
            self.refuse(from, [Problem::new(field, message)]);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_kind_that_no_plugin_has_is_named_wherever_it_stands() {
        let found = |group: &str, kind: &str, spec: Value| {
            let manifest = json!({"apiVersion": format!("{group}/v1"), "kind": kind, "spec": spec});
            let findings = unknown_kinds(&[manifest], &[GroupKind::new(names::INFRASTRUCTURE_GROUP, "BoxCluster")]);
            Vec::from_iter(findings.iter().map(|one| format!("{}: {}", one.field, one.message))).join("\n")
        };
        let cluster = |group: &str, kind| {
            found(
                names::CORE_GROUP,
                "Cluster",
                json!({"infrastructureRef": {"apiGroup": group, "kind": kind, "name": "c"}}),
            )
        };
        assert_eq!(cluster(names::INFRASTRUCTURE_GROUP, "BoxCluster"), "");
        for (finding, field, advice) in [
            (cluster(names::INFRASTRUCTURE_GROUP, "Boxcluster"), "spec.infrastructureRef", "mean \"BoxCluster\""),
            (cluster("infrastructure.cluster.x-k8s.io/v1", "BoxCluster"), "spec.infrastructureRef", "mean the group"),
            (found(names::INFRASTRUCTURE_GROUP, "BoxClustre", json!({})), "kind", "mean \"BoxCluster\""),
            (found(names::CORE_GROUP, "Clustre", json!({})), "kind", "mean \"Cluster\""),
            (found(names::CORE_GROUP, "Cluster", json!({"topology": {}})), "spec.topology", "not checked"),
        ] {
            assert!(finding.starts_with(field) && finding.contains(advice), "{finding}");
        }
    }
}
