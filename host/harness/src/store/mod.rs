//! An API server in memory, like the real one wherever a plugin can tell.

mod garbage;
mod kinds;

pub(crate) use kinds::IPAM_API_VERSION;
pub use kinds::Kinds;

use crate::{Clock, locked};
use async_trait::async_trait;
use capwasm_contract::{Object, ObjectExt, ObjectKey, Selector, TreeExt, merge, names};
use capwasm_descriptor::{ApiKind, GroupKind};
use capwasm_manifests::{Problem, builtin, schema};
use capwasm_runtime::call::{CallError, ErrorCode, Freshness};
use capwasm_runtime::{ObjectStore, Page, Part};
use kinds::Served;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

/// What only the server sets in `metadata`.
const SERVER_FIELDS: [&str; 5] =
    ["resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"];

/// One cluster's objects.
pub struct Store {
    pub(crate) kinds: Arc<Kinds>,
    clock: Arc<Clock>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    objects: BTreeMap<ObjectKey, Arc<Value>>,
    /// The same as a pass reads them.
    texts: BTreeMap<ObjectKey, Object>,
    version: u64,
    /// How often it has become another cluster.
    predecessors: u32,
    /// How often each name has been created. UIDs follow from it, so that they are the same in every run.
    incarnations: BTreeMap<ObjectKey, u32>,
    transitions: Vec<Transition>,
    /// The UIDs of owners whose dependents the garbage collector leaves alone.
    spared: BTreeSet<String>,
}

/// What a watch would show.
pub(crate) struct Transition {
    pub before: Option<Object>,
    pub after: Option<(Object, Arc<Value>)>,
}

/// The result of a write.
pub(crate) struct Written {
    pub object: Arc<Value>,
    /// The paths of fields that the schema does not know.
    pub pruned: Vec<String>,
}

impl State {
    fn put(&mut self, key: ObjectKey, mut object: Value) -> Arc<Value> {
        self.version += 1;
        let is_gone = object.is_deleting() && object.finalizers().is_empty();
        // The write that removes the last finalizer is never stored.
        if !is_gone {
            object["metadata"]["resourceVersion"] = self.version.to_string().into();
        }
        let (text, object) = (Object::of(&object), Arc::new(object));
        let before = if is_gone {
            self.objects.remove(&key);
            self.texts.remove(&key)
        } else {
            self.objects.insert(key.clone(), object.clone());
            self.texts.insert(key, text.clone())
        };
        self.transitions.push(Transition { before, after: (!is_gone).then(|| (text, object.clone())) });
        object
    }

    fn next_uid(&mut self, key: &ObjectKey) -> String {
        let incarnation = self.incarnations.entry(key.clone()).and_modify(|count| *count += 1).or_default();
        let hex = hex::encode(Sha256::digest(format!("{key} {} {incarnation}", key.kind)));
        format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..32])
    }
}

impl Store {
    pub fn new(kinds: Arc<Kinds>, clock: Arc<Clock>) -> Self {
        Self { kinds, clock, state: Mutex::default() }
    }

    /// Grows with every change.
    pub(crate) fn version(&self) -> u64 {
        locked(&self.state).version
    }

    /// Stands for the UID of its namespace `kube-system`.
    pub(crate) fn id(&self) -> String {
        format!("management-{}", locked(&self.state).predecessors + 1)
    }

    pub(crate) fn find(&self, key: &ObjectKey) -> Option<Arc<Value>> {
        locked(&self.state).objects.get(key).cloned()
    }

    pub(crate) fn all(&self) -> Vec<Arc<Value>> {
        locked(&self.state).objects.values().cloned().collect()
    }

    pub(crate) fn of_kind(&self, kind: &GroupKind) -> Vec<Arc<Value>> {
        let state = locked(&self.state);
        let from_first = state.objects.range(ObjectKey::new(kind.clone(), "", "")..);
        from_first.take_while(|(key, _)| key.kind == *kind).map(|(_, object)| object.clone()).collect()
    }

    pub(crate) fn texts_of_kind(&self, kind: &GroupKind) -> Vec<Object> {
        let state = locked(&self.state);
        let from_first = state.texts.range(ObjectKey::new(kind.clone(), "", "")..);
        from_first.take_while(|(key, _)| key.kind == *kind).map(|(_, object)| object.clone()).collect()
    }

    /// The answer to a write, which has the object also if the write removed it.
    pub(crate) fn answer(&self, kind: &ApiKind, written: &Value) -> Object {
        let stored = locked(&self.state).texts.get(&written.key()).cloned();
        in_version(kind, &stored.unwrap_or_else(|| Object::of(written)))
    }

    pub(crate) fn take_transitions(&self) -> Vec<Transition> {
        std::mem::take(&mut locked(&self.state).transitions)
    }

    /// Becomes another, empty cluster, and returns what this one held.
    pub(crate) fn take_all(&self) -> Vec<Arc<Value>> {
        let mut state = locked(&self.state);
        state.transitions.clear();
        state.texts.clear();
        state.predecessors += 1;
        std::mem::take(&mut state.objects).into_values().collect()
    }

    pub(crate) fn insert(&self, kind: &ApiKind, namespace: &str, object: &Value) -> Result<Written, CallError> {
        let served = self.kinds.get(kind)?;
        if !object["metadata"].is_object() {
            return Err(ErrorCode::Invalid.because(format!("a {} needs metadata.name", kind.kind)));
        }
        let mut object = object.clone();
        (object["apiVersion"], object["kind"]) = (json!(kind.api_version), json!(kind.kind));
        set_field(&mut object["metadata"], "namespace", served.namespaced.then(|| json!(namespace)));
        if let Some(prefix) = object.text_at("/metadata/generateName").filter(|_| object.name().is_empty()) {
            object["metadata"]["name"] = format!("{prefix}{:05x}", self.version()).into();
        }
        if served.status_subresource {
            set_field(&mut object, "status", None);
        }
        SERVER_FIELDS.iter().for_each(|field| set_field(&mut object["metadata"], field, None));
        let pruned = admit(served, None, &mut object)?;
        let key = object.key();
        if self.find(&key).is_some() {
            return Err(ErrorCode::AlreadyExists.because(format!("{key} already exists")));
        }
        if served.namespaced && self.find(&ObjectKey::new("Namespace".into(), "", namespace)).is_none() {
            let metadata = json!({"name": namespace, "labels": {"kubernetes.io/metadata.name": namespace}});
            self.insert(&names::namespace(), "", &json!({"metadata": metadata}))?;
        }
        let mut state = locked(&self.state);
        object["metadata"]["uid"] = state.next_uid(&key).into();
        object["metadata"]["creationTimestamp"] = self.clock.text().into();
        if !key.kind.group.is_empty() {
            object["metadata"]["generation"] = 1.into();
        }
        Ok(Written { object: state.put(key, object), pruned })
    }

    pub(crate) fn update(&self, key: &ObjectKey, part: Part, patch: &Value) -> Result<Written, CallError> {
        let missing = || ErrorCode::NotFound.because(format!("{key} not found"));
        let old = self.find(key).ok_or_else(missing)?;
        let served = self.kinds.get(&old.api_kind())?;
        if part == Part::Status && !served.status_subresource {
            return Err(missing());
        }
        if !["", old.resource_version()].contains(&patch.resource_version()) {
            return Err(ErrorCode::Conflict.because(format!("{key} has been modified")));
        }
        let mut new = patched(served, &old, part, patch)?;
        let pruned = admit(served, Some(&old), &mut new)?;
        if new == *old {
            return Ok(Written { object: old, pruned });
        }
        let is_content = |name: &&String| *name != "metadata" && (*name != "status" || !served.status_subresource);
        let fields = [&*old, &new].into_iter().filter_map(Value::as_object).flat_map(|fields| fields.keys());
        let has_changed = fields.filter(is_content).any(|name| old[name] != new[name]);
        if old.generation() > 0 && has_changed {
            new["metadata"]["generation"] = (old.generation() + 1).into();
        }
        Ok(Written { object: locked(&self.state).put(key.clone(), new), pruned })
    }

    /// Starts an object's deletion.
    pub(crate) fn remove(&self, key: &ObjectKey) {
        self.remove_with(key, (key.kind == names::namespace().group_kind()).then_some(garbage::CONTENT_FINALIZER));
    }

    /// The same, but the object stays until those that it owns have gone.
    pub(crate) fn remove_in_foreground(&self, key: &ObjectKey) {
        self.remove_with(key, Some(garbage::FOREGROUND_FINALIZER));
    }

    /// Whether the namespace is being deleted, so that nothing can be created in it.
    pub(crate) fn is_terminating(&self, namespace: &str) -> bool {
        self.find(&ObjectKey::new(names::namespace().group_kind(), "", namespace)).is_some_and(|one| one.is_deleting())
    }

    fn remove_with(&self, key: &ObjectKey, finalizer: Option<&str>) {
        let Some(object) = self.find(key).filter(|object| !object.is_deleting()) else { return };
        let generation = (object.generation() > 0).then(|| object.generation() + 1);
        let mut metadata =
            json!({"deletionTimestamp": self.clock.text(), "deletionGracePeriodSeconds": 0, "generation": generation});
        if let Some(finalizer) = finalizer {
            metadata["finalizers"] = json!([&object.finalizers()[..], &[finalizer]].concat());
        }
        locked(&self.state).put(key.clone(), merge::applied(&object, &json!({"metadata": metadata})));
    }

    /// Gives an object a new version, as any other writer would.
    pub(crate) fn touch(&self, key: &ObjectKey) {
        if let Some(object) = self.find(key) {
            locked(&self.state).put(key.clone(), Value::clone(&object));
        }
    }

    pub(crate) fn key(&self, kind: &ApiKind, namespace: &str, name: &str) -> Result<ObjectKey, CallError> {
        let namespace = if self.kinds.get(kind)?.namespaced { namespace } else { "" };
        Ok(ObjectKey::new(kind.group_kind(), namespace, name))
    }
}

fn in_version(kind: &ApiKind, object: &Object) -> Object {
    let other = (object.api_version() != kind.api_version).then(|| Object::parse_as(kind, object.text()).ok());
    other.flatten().unwrap_or_else(|| object.clone())
}

pub(crate) fn set_field(object: &mut Value, name: &str, value: Option<Value>) {
    if let Some(fields) = object.as_object_mut() {
        match value {
            Some(value) => fields.insert(name.to_owned(), value),
            None => fields.remove(name),
        };
    }
}

/// The object with those changes that a write to this part may make.
fn patched(served: &Served, old: &Value, part: Part, patch: &Value) -> Result<Value, CallError> {
    let mut new = merge::applied(old, patch);
    if !new["metadata"].is_object() {
        return Err(ErrorCode::Invalid.because("a patch must be an object, and leave metadata one"));
    }
    if part == Part::Status {
        let status = new.get_mut("status").map(Value::take);
        new = old.clone();
        set_field(&mut new, "status", status);
    } else if served.status_subresource {
        set_field(&mut new, "status", old.get("status").cloned());
    }
    new["apiVersion"] = old["apiVersion"].clone();
    for field in SERVER_FIELDS {
        set_field(&mut new["metadata"], field, old["metadata"].get(field).cloned());
    }
    Ok(new)
}

impl Kinds {
    /// Prunes and defaults, as the API server does before admission.
    pub(crate) fn fill_in(&self, object: &mut Value) {
        let _ = self.get(&object.api_kind()).and_then(|served| admit(served, None, object));
    }

    /// The same, and whether the result may replace `old`.
    pub(crate) fn accepts(&self, old: &Value, object: &mut Value) -> bool {
        self.get(&old.api_kind()).and_then(|served| admit(served, Some(old), object)).is_ok()
    }
}

/// Prunes, defaults and validates. Returns what was pruned.
fn admit(served: &Served, old: Option<&Value>, object: &mut Value) -> Result<Vec<String>, CallError> {
    let (mut pruned, mut problems) = (Vec::new(), Vec::new());
    builtin::normalise(object, &mut pruned);
    builtin::validate(object, &mut problems);
    if let Some(schema) = &served.schema {
        schema::normalise(schema, object, "", &mut pruned);
        schema::validate(schema, object, "", &mut problems);
    }
    if let Some(old) = old {
        builtin::validate_update(old, object, &mut problems);
    }
    if problems.is_empty() {
        return Ok(pruned);
    }
    problems.extend(pruned.iter().map(|path| Problem::new(path, "unknown field")));
    let problems = Vec::from_iter(problems.iter().map(Problem::to_string));
    Err(ErrorCode::Invalid.because(format!("{} is invalid: {}", object.key(), problems.join("; "))))
}

#[async_trait]
impl ObjectStore for Store {
    async fn is_namespaced(&self, kind: &ApiKind) -> Result<bool, CallError> {
        Ok(self.kinds.get(kind)?.namespaced)
    }

    async fn get(
        &self,
        kind: &ApiKind,
        namespace: &str,
        name: &str,
        _: Freshness,
    ) -> Result<Option<Object>, CallError> {
        let key = self.key(kind, namespace, name)?;
        Ok(locked(&self.state).texts.get(&key).map(|object| in_version(kind, object)))
    }

    async fn list_page(
        &self,
        kind: &ApiKind,
        namespace: Option<&str>,
        selector: &Selector,
        _: Freshness,
        token: Option<&str>,
    ) -> Result<Page, CallError> {
        let namespaced = self.kinds.get(kind)?.namespaced;
        let is_within = |object: &Object| !namespaced || namespace.is_none_or(|wanted| wanted == object.namespace());
        let (mut objects, after) = (self.texts_of_kind(&kind.group_kind()), token.and_then(Page::resume_after));
        objects.retain(|object| {
            is_within(object) && object.is_selected_by(selector) && Some((object.namespace(), object.name())) > after
        });
        Ok(Page::of(objects.iter().map(|object| in_version(kind, object))))
    }

    async fn create(&self, kind: &ApiKind, namespace: &str, object: &Value) -> Result<Object, CallError> {
        Ok(self.answer(kind, &self.insert(kind, namespace, object)?.object))
    }

    async fn patch(
        &self,
        kind: &ApiKind,
        namespace: &str,
        name: &str,
        part: Part,
        patch: &Value,
    ) -> Result<Object, CallError> {
        Ok(self.answer(kind, &self.update(&self.key(kind, namespace, name)?, part, patch)?.object))
    }

    async fn delete(&self, kind: &ApiKind, namespace: &str, name: &str, uid: &str) -> Result<bool, CallError> {
        let key = self.key(kind, namespace, name)?;
        let is_there = self.find(&key).is_some_and(|object| object.uid() == uid);
        if is_there {
            self.remove(&key);
        }
        Ok(is_there)
    }
}
