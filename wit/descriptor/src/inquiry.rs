//! The documents that `check` and `list-marked` return. Unlike the descriptor they may have fields that a host ignores.

use crate::{GroupKind, is_default};
use serde::{Deserialize, Serialize};

/// What `check` found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Checked {
    /// What would keep the object from working.
    pub mistakes: Vec<Remark>,
    /// What the plugin could not look up.
    pub unchecked: Vec<Remark>,
    /// The field that a verdict other than `done` is about. Its message is not used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_at: Option<Remark>,
    /// The plugin has no check for this kind.
    #[serde(skip_serializing_if = "is_default")]
    pub unsupported: bool,
}

/// Something to say about one field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remark {
    /// The object that has the field, if it is not the call's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<Subject>,
    /// Such as `spec.network.devices[0].networkName`.
    pub field: String,
    /// What is wrong with it.
    pub message: String,
    /// A name that was not found.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub given: String,
    /// The names that are there, of which the host suggests the nearest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
}

/// Names an object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    /// Written `Kind.group`.
    pub kind: GroupKind,
    /// Empty for a cluster-scoped object.
    pub namespace: String,
    /// Its name.
    pub name: String,
}

/// What `list-marked` found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listed {
    /// The resources that carry a mark.
    pub marked: Vec<MarkedResource>,
    /// What the plugin could not list, and why.
    pub unchecked: Vec<String>,
    /// The plugin cannot list its resources.
    #[serde(skip_serializing_if = "is_default")]
    pub unsupported: bool,
}

/// A resource in the infrastructure, and the object that its mark names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MarkedResource {
    /// What the service calls such a thing, such as `VM`.
    pub kind: String,
    /// The service's ID for it.
    pub id: String,
    /// Its name there.
    #[serde(default)]
    pub name: String,
    /// `<namespace>/<name>`.
    pub mark: String,
    /// The kind of the object that the mark names, written `Kind.group`: one of the plugin's, or core's Cluster.
    pub holder: GroupKind,
    /// What the holder of this very resource has in its unique ID, or else in `spec.providerID`. With it, a second
    /// resource with the same mark is found out.
    #[serde(default, rename = "uniqueID", skip_serializing_if = "Option::is_none")]
    pub unique_id: Option<String>,
}
