use crate::descriptor::{GroupKind, merge, wording::without_rust_types};
use crate::{Metadata, OwnerReference, Result, Stop, Violation, unset::without_unset};
use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use std::sync::Arc;

/// A Kubernetes kind, the plugin's own or a foreign one. Declare it with [`resource!`](crate::resource).
///
/// The types need only the fields that the plugin uses: updates send differences, so other fields survive, unless
/// they sit inside a list that is changed.
pub trait Resource: Sized + 'static {
    /// Such as `infrastructure.cluster.x-k8s.io/v1alpha1`.
    const API_VERSION: &'static str;
    /// Such as `ToyMachine`.
    const KIND: &'static str;
    /// The type of `spec`.
    type Spec: Clone + Serialize + DeserializeOwned;
    /// The type of `status`, less what the host keeps there.
    type Status: Clone + Default + Serialize + DeserializeOwned;

    /// Fills in admission defaults. Applied whenever an object is read, and by the webhook. Must be pure.
    fn apply_defaults(_spec: &mut Self::Spec) {}

    /// What is wrong with a new object or, given `old`, with an update. Must be pure.
    fn validate(_object: &Object<Self>, _old: Option<&Object<Self>>) -> Vec<Violation> {
        Vec::new()
    }

    /// The kind in any version.
    fn group_kind() -> GroupKind {
        GroupKind::of(Self::API_VERSION, Self::KIND)
    }
}

/// A spec or status with no field of the plugin's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Empty {}

/// A stored condition.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    /// What it is about, such as `Ready`.
    pub r#type: String,
    /// `True`, `False` or `Unknown`.
    pub status: String,
    /// The cause in one word.
    pub reason: String,
    /// The cause in full.
    pub message: String,
    /// When the status last changed.
    pub last_transition_time: Option<Timestamp>,
}

impl Condition {
    /// Whether its status is `True`.
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }
}

/// A Kubernetes object of kind `K`.
pub struct Object<K: Resource> {
    /// Its metadata.
    pub metadata: Metadata,
    /// Its spec, with the kind's defaults applied.
    pub spec: K::Spec,
    /// Its status.
    pub status: K::Status,
    stored: Arc<Value>,
}

impl<K: Resource> Clone for Object<K> {
    fn clone(&self) -> Self {
        let Self { metadata, spec, status, stored } = self;
        Self { metadata: metadata.clone(), spec: spec.clone(), status: status.clone(), stored: stored.clone() }
    }
}

impl<K: Resource> Object<K> {
    /// An object that is yet to be created.
    pub fn new(name: &str, spec: K::Spec) -> Self {
        let metadata = Metadata { name: name.to_owned(), ..Metadata::default() };
        Self { metadata, spec, status: K::Status::default(), stored: Arc::default() }
    }

    /// Reads an object. An error names the object and the field.
    pub fn from_json(stored: Value) -> Result<Self> {
        Self::from_shared(Arc::new(stored))
    }

    pub(crate) fn from_shared(stored: Arc<Value>) -> Result<Self> {
        let mut spec = section(&stored, "spec")?;
        K::apply_defaults(&mut spec);
        let status = if stored["status"].is_null() { K::Status::default() } else { section(&stored, "status")? };
        Ok(Self { metadata: section(&stored, "metadata")?, spec, status, stored })
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        Self::from_json(parse_json(text)?)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// Its namespace; empty if it is cluster-scoped.
    pub fn namespace(&self) -> &str {
        &self.metadata.namespace
    }

    /// The value of a label.
    pub fn label(&self, key: &str) -> Option<&str> {
        self.metadata.labels.get(key).map(String::as_str)
    }

    /// The value of an annotation.
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.get(key).map(String::as_str)
    }

    /// Whether its deletion has begun.
    pub fn is_deleting(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    /// Counts the changes of its spec, from 1.
    pub fn generation(&self) -> u64 {
        self.json()["metadata"]["generation"].as_u64().unwrap_or_default()
    }

    /// Its `spec.providerID`, if set.
    pub fn provider_id(&self) -> Option<&str> {
        self.stored["spec"]["providerID"].as_str().filter(|id| !id.is_empty())
    }

    /// Whether the host has ever marked it ready, in either contract's field.
    pub fn is_provisioned(&self) -> bool {
        let status = &self.stored["status"];
        status["initialization"]["provisioned"] == true || status["ready"] == true
    }

    /// A stored condition, from wherever the kind's schema keeps them.
    pub fn condition(&self, r#type: &str) -> Option<Condition> {
        let status = &self.stored["status"];
        let conditions = status["v1beta2"]["conditions"].as_array().or(status["conditions"].as_array())?;
        Condition::deserialize(conditions.iter().find(|condition| condition["type"] == r#type)?).ok()
    }

    /// The whole object as it was last read or written.
    pub fn json(&self) -> &Value {
        &self.stored
    }

    /// A reference that makes this object one owner among others.
    pub fn as_owner(&self) -> OwnerReference {
        OwnerReference {
            api_version: self.stored["apiVersion"].as_str().unwrap_or(K::API_VERSION).to_owned(),
            kind: self.stored["kind"].as_str().unwrap_or(K::KIND).to_owned(),
            name: self.metadata.name.clone(),
            uid: self.metadata.uid.clone(),
            ..OwnerReference::default()
        }
    }

    /// A reference that makes this object the controlling owner.
    pub fn as_controller(&self) -> OwnerReference {
        OwnerReference { controller: Some(true), block_owner_deletion: Some(true), ..self.as_owner() }
    }

    pub(crate) fn metadata_and_spec(&self) -> Value {
        without_unset(json!({"metadata": self.metadata, "spec": self.spec}))
    }

    /// The merge patch that leads to the other's metadata and spec, if they differ.
    pub(crate) fn patch_to(&self, changed: &Self) -> Option<Value> {
        let has_same_metadata = self.metadata == changed.metadata;
        let [before, after] = [self, changed].map(|object| {
            if has_same_metadata { without_unset(json!({"spec": object.spec})) } else { object.metadata_and_spec() }
        });
        merge::diff(&before, &after)
    }

    pub(crate) fn status_json(&self) -> Value {
        without_unset(json!(self.status))
    }
}

pub(crate) fn parse_json(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|error| Stop::transient("MalformedObject", error.to_string()))
}

pub(crate) fn section<T: DeserializeOwned>(object: &Value, name: &str) -> Result<T> {
    let read = |section: &Value| {
        // Tracking the path costs an allocation for each field, so it is done only to name one that has failed.
        T::deserialize(section).or_else(|_| serde_path_to_error::deserialize(section))
    };
    let given = object.get(name).filter(|value| !value.is_null());
    given.map_or_else(|| read(&Value::Object(Map::new())), read).map_err(|error| invalid(object, name, &error))
}

fn invalid(object: &Value, section: &str, error: &serde_path_to_error::Error<serde_json::Error>) -> Stop {
    let kind = object["kind"].as_str().unwrap_or_default();
    let name = object["metadata"]["name"].as_str().unwrap_or_default();
    let path = format!("{section}.{}", error.path());
    let problem = without_rust_types(error.inner());
    Stop::permanent("InvalidObject", format!("{kind} {name}: {}: {problem}", path.trim_end_matches('.')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Serialize, Deserialize)]
    pub struct Spec {
        sizes: Vec<u32>,
        zone: Option<String>,
    }

    crate::resource!(Disk, "a.io/v2", Spec, Empty, {
        fn apply_defaults(spec: &mut Spec) {
            spec.zone.get_or_insert("a".into());
        }
    });

    fn disk(spec: Value) -> Result<Object<Disk>> {
        Object::from_json(json!({"kind": "Disk", "metadata": {"name": "d", "uid": "new"}, "spec": spec}))
    }

    #[test]
    fn reading_applies_the_defaults() {
        assert_eq!(disk(json!({"sizes": []})).unwrap().spec.zone.as_deref(), Some("a"));
    }

    #[test]
    fn a_bad_field_is_named_with_its_object() {
        let stop = disk(json!({"sizes": [1, -2]})).err().unwrap();
        let problem = "invalid value: integer `-2`, expected a whole number from 0 to 4294967295";
        assert_eq!(stop.message, format!("Disk d: spec.sizes[1]: {problem}"));
        assert_eq!(disk(json!({})).err().unwrap().message, "Disk d: spec: missing field `sizes`");
    }

    #[test]
    fn a_patch_names_only_what_changed() {
        let before = disk(json!({"sizes": [1]})).unwrap();
        let mut after = before.clone();
        assert_eq!(before.patch_to(&after), None);
        after.spec.sizes.clear();
        assert_eq!(before.patch_to(&after), Some(json!({"spec": {"sizes": null}})));
        after.metadata.add_finalizer("f");
        assert_eq!(before.patch_to(&after), Some(json!({"metadata": {"finalizers": ["f"]}, "spec": {"sizes": null}})));
    }

    #[test]
    fn an_owner_of_an_old_version_and_uid_is_brought_up_to_date() {
        let owner = disk(json!({"sizes": []})).unwrap().as_owner();
        let old = OwnerReference { api_version: "a.io/v1".into(), uid: "old".into(), ..owner.clone() };
        let other = OwnerReference { api_version: "b.io/v2".into(), ..owner.clone() };
        let mut metadata = Metadata { owner_references: vec![old, other.clone()], ..Metadata::default() };
        metadata.set_owner(owner.clone());
        assert_eq!(metadata.owner_references, [owner, other]);
    }
}
