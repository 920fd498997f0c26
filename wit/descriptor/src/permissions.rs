//! A plugin asks in the same words that a grant answers in.

use crate::{GroupKind, ReadRule, is_default, strings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a plugin asks for beyond its own kinds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Permissions {
    /// The services it talks to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub endpoints: Vec<EndpointRequest>,
    /// Those of its requests that change nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<ReadRule>,
    /// Names it looks up, such as `*`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lookups: Vec<String>,
    /// Foreign kinds in the management cluster.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<ObjectRule>,
    /// Secrets, other than its machines' bootstrap data.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<SecretRule>,
    /// Kinds in its workload clusters.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub workload: Vec<ObjectRule>,
}

/// A service that a plugin talks to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EndpointRequest {
    /// What it is, such as "Each vCenter that a cluster names".
    pub description: String,
    /// Its origin, if that is the same for every operator.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

/// Access to one kind that is not the plugin's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ObjectRule {
    /// The kind, written Kind.group.
    pub kind: GroupKind,
    /// What the plugin may do.
    pub verbs: Vec<Verb>,
    /// Namespaces besides that of the object being reconciled; * stands for all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,
    /// Dotted paths that a write may change, with all below them, such as spec.image or metadata.ownerReferences.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
    /// The labels, annotations and finalizers that a write may change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prefixes: MetadataPrefixes,
}

/// The beginnings of the keys that a write may add, change or remove.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MetadataPrefixes {
    /// Prefixes of label keys.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// Prefixes of annotation keys.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub annotations: Vec<String>,
    /// Prefixes of finalizers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub finalizers: Vec<String>,
}

/// An action on an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "named after the functions of the objects import")]
pub enum Verb {
    Get,
    List,
    Create,
    Patch,
    PatchStatus,
    Delete,
}

/// Access to the Secrets that exactly one of referencedBy, name and controlled selects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SecretRule {
    /// The Secrets named by objects that the call was handed or has read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub referenced_by: Option<SecretReference>,
    /// The Secret of this name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The Secrets whose controlling owner is of one of the plugin's kinds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub controlled: bool,
    /// Where the Secrets are, if not beside the object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// Other namespaces that a reference may point into; * stands for all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,
    /// The namespaces whose objects may use a Secret outside their own namespace; * stands for all. None by default.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub used_by: Vec<String>,
    /// What the plugin may do.
    pub verbs: Vec<SecretVerb>,
    /// The labels, annotations and finalizers that editMetadata may change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prefixes: MetadataPrefixes,
}

/// Where the objects of a kind name Secrets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SecretReference {
    /// The kind, written Kind.group.
    pub kind: GroupKind,
    /// The field under spec that holds the name, such as spec.zones[].credentials.name.
    pub path: String,
    /// The field beside it that may hold a namespace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace_field: Option<String>,
    /// Values that the fields beside it must have, such as kind: Secret.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub when: BTreeMap<String, String>,
}

/// An action on a Secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum SecretVerb {
    /// See its values.
    Read,
    /// Change the granted labels, annotations and finalizers, and non-controlling references to the plugin's objects.
    EditMetadata,
    /// Make it, controlled by one of the plugin's objects.
    Create,
    /// Remove it.
    Delete,
}

macro_rules! builders {
    ($rule:ty) => {
        impl $rule {
            /// Also in these namespaces.
            pub fn namespaces(self, namespaces: &[&str]) -> Self {
                Self { namespaces: strings(namespaces), ..self }
            }

            /// Writing labels with these prefixes.
            pub fn labels(mut self, prefixes: &[&str]) -> Self {
                self.prefixes.labels = strings(prefixes);
                self
            }

            /// Writing annotations with these prefixes.
            pub fn annotations(mut self, prefixes: &[&str]) -> Self {
                self.prefixes.annotations = strings(prefixes);
                self
            }

            /// Writing finalizers with these prefixes.
            pub fn finalizers(mut self, prefixes: &[&str]) -> Self {
                self.prefixes.finalizers = strings(prefixes);
                self
            }
        }
    };
}
builders!(ObjectRule);
builders!(SecretRule);

impl ObjectRule {
    /// These verbs on that kind.
    pub fn new(kind: impl Into<GroupKind>, verbs: &[Verb]) -> Self {
        Self { kind: kind.into(), verbs: verbs.to_vec(), ..Self::default() }
    }

    /// Writing these paths.
    pub fn fields(self, paths: &[&str]) -> Self {
        Self { fields: strings(paths), ..self }
    }
}

impl SecretRule {
    /// The Secrets named at that reference.
    pub fn referenced(reference: SecretReference, verbs: &[SecretVerb]) -> Self {
        Self { referenced_by: Some(reference), verbs: verbs.to_vec(), ..Self::default() }
    }

    /// The Secret of that name.
    pub fn named(name: &str, verbs: &[SecretVerb]) -> Self {
        Self { name: Some(name.to_owned()), verbs: verbs.to_vec(), ..Self::default() }
    }

    /// The Secrets that the plugin's objects control.
    pub fn controlled(verbs: &[SecretVerb]) -> Self {
        Self { controlled: true, verbs: verbs.to_vec(), ..Self::default() }
    }

    /// In that namespace rather than the object's.
    pub fn in_namespace(self, namespace: &str) -> Self {
        Self { namespace: Some(namespace.to_owned()), ..self }
    }

    /// For objects in these namespaces. Ask for `*` only if the plugin itself checks who may use the Secret.
    pub fn used_by(self, namespaces: &[&str]) -> Self {
        Self { used_by: strings(namespaces), ..self }
    }
}

impl SecretReference {
    /// The name at `path` in objects of that kind.
    pub fn new(kind: impl Into<GroupKind>, path: &str) -> Self {
        Self { kind: kind.into(), path: path.to_owned(), ..Self::default() }
    }

    /// With the namespace in this field beside the name.
    pub fn namespace_field(self, field: &str) -> Self {
        Self { namespace_field: Some(field.to_owned()), ..self }
    }

    /// Only where this field beside the name has that value.
    pub fn when(mut self, field: &str, value: &str) -> Self {
        self.when.insert(field.to_owned(), value.to_owned());
        self
    }
}
