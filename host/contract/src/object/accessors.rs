//! The fields that Cluster API's rules read, in an [`Object`](super::Object) and in a tree that is being edited.

use super::ObjectKey;
use capwasm_descriptor::{ApiKind, GroupKind};
use jiff::Timestamp;
use serde_json::Value;
use std::collections::BTreeMap;

/// An entry of `metadata.ownerReferences`, less what never decides anything: its version and UID.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnerRef<'a> {
    pub kind: GroupKind,
    pub name: &'a str,
    pub controller: bool,
}

impl<'a> OwnerRef<'a> {
    pub fn of(entry: &'a Value) -> Self {
        Self { kind: entry.group_kind(), name: text(&entry["name"]), controller: entry["controller"] == true }
    }
}

/// The text, or an empty one for anything else.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a list, or none for anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Reads the usual fields of a Kubernetes object. An absent one reads as empty.
pub trait ObjectExt {
    fn api_version(&self) -> &str;

    fn kind(&self) -> &str;

    fn name(&self) -> &str;

    fn namespace(&self) -> &str;

    fn uid(&self) -> &str;

    fn resource_version(&self) -> &str;

    fn generation(&self) -> u64;

    fn created(&self) -> Option<Timestamp>;

    fn is_deleting(&self) -> bool;

    /// When its deletion began.
    fn deleted(&self) -> Option<Timestamp> {
        self.is_deleting().then(|| self.part("/metadata/deletionTimestamp").as_str()?.parse().ok()).flatten()
    }

    fn label(&self, key: &str) -> Option<&str>;

    fn annotation(&self, key: &str) -> Option<&str>;

    fn finalizers(&self) -> Vec<&str>;

    fn owners(&self) -> Vec<OwnerRef<'_>>;

    fn provider_id(&self) -> Option<&str>;

    /// `spec.clusterName`.
    fn cluster_name(&self) -> Option<&str>;

    /// The object that a Cluster or Machine is backed by.
    fn infrastructure_ref(&self) -> Option<ObjectKey>;

    /// Whether it has ever been ready, in either contract's field.
    fn is_provisioned(&self) -> bool;

    /// A copy of the part at a JSON pointer, for the paths that only a plugin or a grant knows. Null if it is absent.
    fn part(&self, pointer: &str) -> Value;

    fn group_kind(&self) -> GroupKind {
        GroupKind::of(self.api_version(), self.kind())
    }

    fn api_kind(&self) -> ApiKind {
        ApiKind::new(self.api_version(), self.kind())
    }

    fn key(&self) -> ObjectKey {
        ObjectKey::new(self.group_kind(), self.namespace(), self.name())
    }

    /// The `resourceVersion` as a number, which orders the versions of one kind.
    fn version(&self) -> u64 {
        self.resource_version().parse().unwrap_or(0)
    }
}

/// Further fields of a tree.
pub trait TreeExt {
    /// The text at a JSON pointer, unless it is absent or empty.
    fn text_at(&self, pointer: &str) -> Option<&str>;

    fn labels(&self) -> BTreeMap<String, String>;

    /// A condition, from wherever the kind's schema keeps the standard ones.
    fn condition(&self, r#type: &str) -> Option<&Value>;
}

impl TreeExt for Value {
    fn text_at(&self, pointer: &str) -> Option<&str> {
        self.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
    }

    fn labels(&self) -> BTreeMap<String, String> {
        let labels = self["metadata"]["labels"].as_object().into_iter().flatten();
        labels.map(|(key, value)| (key.clone(), text(value).to_owned())).collect()
    }

    fn condition(&self, r#type: &str) -> Option<&Value> {
        let status = &self["status"];
        let conditions = status["v1beta2"]["conditions"].as_array().or(status["conditions"].as_array())?;
        conditions.iter().find(|condition| condition["type"] == r#type)
    }
}

impl ObjectExt for Value {
    fn api_version(&self) -> &str {
        text(&self["apiVersion"])
    }

    fn kind(&self) -> &str {
        text(&self["kind"])
    }

    fn name(&self) -> &str {
        text(&self["metadata"]["name"])
    }

    fn namespace(&self) -> &str {
        text(&self["metadata"]["namespace"])
    }

    fn uid(&self) -> &str {
        text(&self["metadata"]["uid"])
    }

    fn resource_version(&self) -> &str {
        text(&self["metadata"]["resourceVersion"])
    }

    fn generation(&self) -> u64 {
        self["metadata"]["generation"].as_u64().unwrap_or(0)
    }

    fn created(&self) -> Option<Timestamp> {
        text(&self["metadata"]["creationTimestamp"]).parse().ok()
    }

    fn is_deleting(&self) -> bool {
        !self["metadata"]["deletionTimestamp"].is_null()
    }

    fn label(&self, key: &str) -> Option<&str> {
        self["metadata"]["labels"][key].as_str()
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self["metadata"]["annotations"][key].as_str()
    }

    fn finalizers(&self) -> Vec<&str> {
        items(&self["metadata"]["finalizers"]).iter().map(text).collect()
    }

    fn owners(&self) -> Vec<OwnerRef<'_>> {
        items(&self["metadata"]["ownerReferences"]).iter().map(OwnerRef::of).collect()
    }

    fn provider_id(&self) -> Option<&str> {
        self["spec"]["providerID"].as_str().filter(|id| !id.is_empty())
    }

    fn cluster_name(&self) -> Option<&str> {
        self["spec"]["clusterName"].as_str().filter(|name| !name.is_empty())
    }

    fn infrastructure_ref(&self) -> Option<ObjectKey> {
        let field = |name| self["spec"]["infrastructureRef"][name].as_str();
        Some(ObjectKey::new(GroupKind::new(field("apiGroup")?, field("kind")?), self.namespace(), field("name")?))
    }

    fn is_provisioned(&self) -> bool {
        self["status"]["initialization"]["provisioned"] == true || self["status"]["ready"] == true
    }

    fn part(&self, pointer: &str) -> Value {
        self.pointer(pointer).cloned().unwrap_or_default()
    }
}
