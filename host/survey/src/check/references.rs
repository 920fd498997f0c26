//! References from Cluster API's objects to the plugin's, and from those to address pools.

use super::Check;
use crate::Sort;
use capwasm_contract::{Cause, ObjectExt, ObjectKey, did_you_mean, items, text};
use capwasm_descriptor::{ApiKind, GroupKind};
use capwasm_manifests::Problem;
use capwasm_runtime::call::{CallError, ErrorCode};
use capwasm_runtime::decode;
use serde_json::Value;

const POOL_GROUP_PREFIX: &str = "ipam.";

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

impl Check<'_> {
    pub(super) async fn follow_references(&mut self) -> Result<(), CallError> {
        for manifest in self.manifests.clone() {
            let (key, is_own) = (manifest.key(), self.kind_of(&manifest.key()).is_some());
            if manifest.kind() == "Cluster" && manifest["spec"]["topology"].is_object() {
                let message = "the objects that a ClusterClass would make, and its patches, are not checked";
                self.note(Sort::Unchecked, &key, "spec.topology", Cause::new("Unsupported", message));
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
                    _ => continue,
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
        let (snapshot, crds) = (self.survey.rehearsal.snapshot(), capwasm_contract::names::crd());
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
        let stored = self.survey.rehearsal.snapshot().list(kind, Some(&target.namespace)).await?;
        if stored.iter().all(|object| object.name() != target.name) {
            let advice = did_you_mean(&target.name, stored.iter().map(ObjectExt::name));
            let message = format!("there is no {target} in the files or the cluster{advice}");
            self.refuse(from, [Problem::new(field, message)]);
        }
        Ok(())
    }
}
