//! What the SDK and the host share: the document that a plugin's `describe` export returns, label selectors and
//! merge patches.
//!
//! Unknown fields of the document are refused: a plugin that relies on something this host does not know must not half work.
#![warn(missing_docs)]

mod group_kind;
pub mod inquiry;
mod kind;
pub mod merge;
mod permissions;
mod predecessor;
mod reads;
mod schema;
mod selector;
pub mod syntax;
pub mod wording;

pub use group_kind::{ApiKind, GroupKind};
pub use kind::{Awaited, Column, Kind, Move, Role, Scope, Version, Wait};
pub use permissions::{
    EndpointRequest, MetadataPrefixes, ObjectRule, Permissions, SecretReference, SecretRule, SecretVerb, Verb,
};
pub use predecessor::{EndpointSource, Knob, Mode, Predecessor, UnknownField};
pub use reads::ReadRule;
pub use schema::Schema;
pub use selector::{LabelTest, Selector};
use serde::{Deserialize, Serialize};

/// All that the host knows about a plugin.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Descriptor {
    /// The provider's name as clusterctl knows it: lower-case letters, digits and hyphens.
    pub name: String,
    /// The plugin's own version.
    pub version: String,
    /// The kinds it defines.
    pub kinds: Vec<Kind>,
    /// What it asks for beyond its own kinds.
    #[serde(default)]
    pub permissions: Permissions,
    /// What an operator may configure.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<Setting>,
    /// The controller that it can take a fleet over from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<Predecessor>,
}

impl Descriptor {
    /// The plugin's kind of that group and name.
    pub fn kind(&self, group_kind: &GroupKind) -> Option<&Kind> {
        self.kinds.iter().find(|kind| kind.group == group_kind.group && kind.kind == group_kind.kind)
    }
}

/// One value under a grant's `settings`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    /// Its key.
    pub name: String,
    /// What it does, for the operator.
    pub description: String,
    /// Its value when the grant has none.
    #[serde(default)]
    pub default: String,
    /// The values it takes; empty means any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
