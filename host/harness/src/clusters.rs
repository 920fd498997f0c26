//! The management cluster and the workload clusters, as a person with kubectl would use them.

use crate::store::{Kinds, Store, Written, set_field};
use crate::{Clock, locked};
use anyhow::{Context, Result, anyhow, ensure};
use capwasm_contract::{ObjectExt, ObjectKey, TreeExt};
use capwasm_descriptor::GroupKind;
use capwasm_runtime::Part;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub const DEFAULT_NAMESPACE: &str = "default";

/// By their Cluster's namespace and name.
type Workloads = BTreeMap<(String, String), Arc<Store>>;

#[derive(Clone)]
pub struct Clusters {
    pub management: Arc<Store>,
    workloads: Arc<Mutex<Workloads>>,
    workload_kinds: Arc<Kinds>,
    clock: Arc<Clock>,
}

/// What a scenario's reference stands for.
pub struct Selection {
    pub store: Arc<Store>,
    kind: GroupKind,
    /// `None` for a kind alone.
    pub key: Option<ObjectKey>,
}

impl Selection {
    pub fn objects(&self) -> Vec<Arc<Value>> {
        match &self.key {
            Some(key) => self.store.find(key).into_iter().collect(),
            None => self.store.of_kind(&self.kind),
        }
    }

    /// The same, but an object that is named must be there.
    pub fn existing(&self) -> Result<Vec<Arc<Value>>> {
        let objects = self.objects();
        match &self.key {
            Some(key) if objects.is_empty() => anyhow::bail!("there is no {key}"),
            _ => Ok(objects),
        }
    }
}

impl Clusters {
    pub fn new(management: Arc<Kinds>, workload_kinds: Arc<Kinds>, clock: Arc<Clock>) -> Self {
        let management = Arc::new(Store::new(management, clock.clone()));
        Self { management, workloads: Arc::default(), workload_kinds, clock }
    }

    pub fn workload(&self, namespace: &str, cluster: &str) -> Arc<Store> {
        let new = || Arc::new(Store::new(self.workload_kinds.clone(), self.clock.clone()));
        locked(&self.workloads).entry((namespace.to_owned(), cluster.to_owned())).or_insert_with(new).clone()
    }

    /// Grows with every change in any of them.
    pub fn version(&self) -> u64 {
        self.management.version() + locked(&self.workloads).values().map(|store| store.version()).sum::<u64>()
    }

    fn store(&self, workload: Option<&str>) -> Arc<Store> {
        let Some(cluster) = workload else { return self.management.clone() };
        let (namespace, name) = cluster.split_once('/').unwrap_or((DEFAULT_NAMESPACE, cluster));
        self.workload(namespace, name)
    }

    /// Reads `Kind[[/namespace]/name][@cluster]`.
    pub fn select(&self, reference: &str) -> Result<Selection> {
        let (object, workload) = reference.split_once('@').map_or((reference, None), |(one, at)| (one, Some(at)));
        let store = self.store(workload);
        let (kind, rest) = object.split_once('/').map_or((object, None), |(kind, rest)| (kind, Some(rest)));
        let kind = store.kinds.named(kind).map_err(anyhow::Error::msg)?.kind.clone();
        let named = rest.map(|rest| rest.split_once('/').unwrap_or((DEFAULT_NAMESPACE, rest)));
        let key = named.map(|(namespace, name)| store.key(&kind, namespace, name)).transpose()?;
        Ok(Selection { store, kind: kind.group_kind(), key })
    }

    /// Creates the object or merges the manifest into it.
    pub fn apply(&self, manifest: &Value) -> Result<Arc<Value>> {
        let kind = manifest.api_kind();
        ensure!(
            !kind.api_version.is_empty() && !kind.kind.is_empty() && !manifest.name().is_empty(),
            "a manifest needs apiVersion, kind and metadata.name: {manifest}"
        );
        let store = self.store(manifest["workload"].as_str());
        let mut manifest = manifest.clone();
        set_field(&mut manifest, "workload", None);
        for exported in ["resourceVersion", "uid", "managedFields"] {
            set_field(&mut manifest["metadata"], exported, None);
        }
        let namespace = manifest.text_at("/metadata/namespace").unwrap_or(DEFAULT_NAMESPACE);
        let key = store.key(&kind, namespace, manifest.name());
        let key = key.map_err(|error| {
            anyhow!("{error}: check the spelling; a foreign kind needs `crds` or `kinds`, and a Node needs `workload`")
        })?;
        fill_in_owner_uids(&store, &key, &mut manifest);
        if store.find(&key).is_none() {
            strictly(store.insert(&kind, &key.namespace, &manifest)?)?;
            manifest = manifest.get("status").map_or(json!({}), |status| json!({"status": status}));
        }
        write(&store, &key, &manifest)?;
        store.find(&key).with_context(|| format!("applying {key} removed it"))
    }
}

/// A scenario cannot know UIDs, so it may name an owner without one.
fn fill_in_owner_uids(store: &Store, key: &ObjectKey, manifest: &mut Value) {
    let owners = manifest.pointer_mut("/metadata/ownerReferences").and_then(Value::as_array_mut);
    for owner in owners.into_iter().flatten().filter(|owner| owner.is_object() && owner["uid"].is_null()) {
        let found = store.key(&owner.api_kind(), &key.namespace, owner["name"].as_str().unwrap_or_default());
        if let Some(found) = found.ok().and_then(|key| store.find(&key)) {
            owner["uid"] = found.uid().into();
        }
    }
}

fn strictly(Written { object, pruned }: Written) -> Result<()> {
    ensure!(pruned.is_empty(), "{} has fields that its schema does not know: {}", object.key(), pruned.join(", "));
    Ok(())
}

/// Applies a merge patch to an object and its status, if it is still there.
pub fn write(store: &Store, key: &ObjectKey, patch: &Value) -> Result<()> {
    let Some(object) = store.find(key).filter(|object| !is_applied(object, patch)) else { return Ok(()) };
    if patch.get("status").is_some() && store.kinds.get(&object.api_kind())?.status_subresource {
        strictly(store.update(key, Part::Status, patch)?)?;
    }
    let mut patch = patch.clone();
    fill_in_owner_uids(store, key, &mut patch);
    strictly(store.update(key, Part::Main, &patch)?)
}

/// Saves copying and validating an object for a patch that changes nothing, as most of a controller's do.
fn is_applied(object: &Value, patch: &Value) -> bool {
    match patch.as_object() {
        Some(fields) => object.is_object() && fields.iter().all(|(name, field)| is_applied(&object[name], field)),
        None => object == patch,
    }
}

pub fn force_delete(store: &Store, key: &ObjectKey) -> Result<()> {
    store.remove(key);
    write(store, key, &json!({"metadata": {"finalizers": null}}))
}
