//! A store in which writes seem to succeed, since a pass writes before it acts.

use crate::snapshot::Snapshot;
use async_trait::async_trait;
use capwasm_contract::{Object, ObjectExt, ObjectKey, Selector, merge};
use capwasm_descriptor::ApiKind;
use capwasm_runtime::call::{CallError, ErrorCode, Freshness};
use capwasm_runtime::{ObjectStore, Page, Part, decode, locked};
use jiff::Timestamp;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Create,
    /// With the paths that it changes, to a depth of two.
    Patch(Vec<String>),
    Delete,
}

#[derive(Clone, Debug)]
pub struct Write {
    pub object: ObjectKey,
    pub edit: Edit,
    pub is_in_workload: bool,
}

/// One pass's way to a [`Snapshot`].
#[derive(Clone)]
pub struct Overlay {
    pub snapshot: Arc<Snapshot>,
    pub writes: Arc<Mutex<Vec<Write>>>,
    pub is_workload: bool,
    pub now: Timestamp,
}

impl Overlay {
    fn store(&self, mut object: Value, edit: Edit) -> Object {
        object["metadata"]["resourceVersion"] = json!((object.version() + 1).to_string());
        let object = Object::of(&object);
        self.snapshot.put(&object);
        locked(&self.writes).push(Write { object: object.key(), edit, is_in_workload: self.is_workload });
        object
    }
}

fn paths(change: &Value) -> Vec<String> {
    let below = |(name, part): (&String, &Value)| match part.as_object() {
        Some(fields) => fields.keys().map(|field| format!("{name}.{field}")).collect(),
        None => vec![name.clone()],
    };
    change.as_object().into_iter().flatten().flat_map(below).collect()
}

#[async_trait]
impl ObjectStore for Overlay {
    async fn is_namespaced(&self, kind: &ApiKind) -> Result<bool, CallError> {
        self.snapshot.is_namespaced(kind).await
    }

    async fn get(
        &self,
        kind: &ApiKind,
        namespace: &str,
        name: &str,
        _: Freshness,
    ) -> Result<Option<Object>, CallError> {
        self.snapshot.get(kind, namespace, name).await
    }

    async fn list_page(
        &self,
        kind: &ApiKind,
        namespace: Option<&str>,
        selector: &Selector,
        _: Freshness,
        token: Option<&str>,
    ) -> Result<Page, CallError> {
        let after = token.and_then(Page::resume_after);
        let is_wanted = |one: &Object| Some((one.namespace(), one.name())) > after && one.is_selected_by(selector);
        Ok(Page::of(self.snapshot.list(kind, namespace).await?.into_iter().filter(is_wanted)))
    }

    async fn create(&self, kind: &ApiKind, namespace: &str, object: &Value) -> Result<Object, CallError> {
        let key = ObjectKey::new(kind.group_kind(), namespace, object.name());
        if self.snapshot.get(kind, namespace, object.name()).await?.is_some() {
            return Err(ErrorCode::AlreadyExists.because(format!("{key} already exists")));
        }
        let metadata = json!({
            "namespace": Some(namespace).filter(|namespace| !namespace.is_empty()),
            "uid": format!("{}-{namespace}-{}", kind.kind.to_lowercase(), key.name),
            "creationTimestamp": self.now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            "generation": 1,
            "resourceVersion": null,
        });
        let filled = json!({"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata});
        Ok(self.store(merge::applied(object, &filled), Edit::Create))
    }

    async fn patch(
        &self,
        kind: &ApiKind,
        namespace: &str,
        name: &str,
        part: Part,
        patch: &Value,
    ) -> Result<Object, CallError> {
        let key = ObjectKey::new(kind.group_kind(), namespace, name);
        let stored = self.snapshot.get(kind, namespace, name).await?;
        let stored = stored.ok_or_else(|| ErrorCode::NotFound.because(format!("{key} not found")))?;
        if !["", stored.resource_version()].contains(&patch.resource_version()) {
            return Err(ErrorCode::Conflict.because(format!("{key} has been modified")));
        }
        let mut patch = patch.as_object().cloned().unwrap_or_default();
        patch.retain(|field, _| (field == "status") == (part == Part::Status));
        let old = decode::<Value>(&stored)?;
        let mut new = merge::applied(&old, &patch.into());
        let Some(change) = merge::diff(&old, &new) else { return Ok(stored) };
        if change.get("spec").is_some() {
            new["metadata"]["generation"] = json!(old.generation() + 1);
        }
        Ok(self.store(new, Edit::Patch(paths(&change))))
    }

    async fn delete(&self, kind: &ApiKind, namespace: &str, name: &str, uid: &str) -> Result<bool, CallError> {
        let Some(stored) = self.snapshot.get(kind, namespace, name).await?.filter(|one| one.uid() == uid) else {
            return Ok(false);
        };
        if !stored.is_deleting() {
            let deleting = json!({"metadata": {"deletionTimestamp": self.now.to_string()}});
            self.store(merge::applied(&decode(&stored)?, &deleting), Edit::Delete);
        }
        Ok(true)
    }
}
