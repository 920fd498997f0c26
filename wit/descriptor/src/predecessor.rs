//! What `capwasm adopt` cannot see for itself about the controller that a plugin replaces.

use crate::GroupKind;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The controller whose objects a plugin can take over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Predecessor {
    /// Its oldest release whose objects the plugin understands, such as `v1.16.0`.
    pub oldest: String,
    /// Where it is usually installed. Secrets that the plugin asks for there are granted where it really is.
    pub namespace: String,
    /// The Lease that it holds while it runs.
    pub lease: String,
    /// The plugin's setting that says where those Secrets are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace_setting: Option<String>,
    /// Where it takes each of the plugin's settings from.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, Knob>,
    /// Switches for features that the plugin lacks. They must be off.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unsupported: Vec<Knob>,
    /// Finalizers of its own that the plugin would never remove.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub finalizers: Vec<String>,
    /// Where its objects name the services to call.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub endpoints: Vec<EndpointSource>,
    /// Fields that the plugin has and it lacks. It cannot take back an object that sets one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown_fields: Vec<UnknownField>,
    /// The finalizer that the plugin puts on IPAddressClaims, if that controller would never remove it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown_claim_finalizer: Option<String>,
    /// Parts of the plugin that only some of its installations have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modes: Vec<Mode>,
}

/// A part of a plugin that an adopted fleet needs only if it has CRDs in one API group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Mode {
    /// The plugin's setting that turns it off with `false`.
    pub setting: String,
    /// The API group of its own kinds.
    pub group: String,
    /// The foreign kinds that nothing else in the plugin uses, in the management cluster or in workload clusters.
    pub uses: Vec<GroupKind>,
}

/// A field that a plugin has added to its predecessor's schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct UnknownField {
    /// The kind, written Kind.group.
    pub kind: GroupKind,
    /// A dotted path, such as `spec.template.spec.pool`. Where it meets a list, it goes on in every item.
    pub path: String,
}

/// One way in which a controller is configured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Knob {
    /// A flag, without its dashes.
    Flag(String),
    /// An entry of `--feature-gates`.
    Gate(String),
    /// An environment variable.
    Variable(String),
    /// The content of the file that this flag names, mounted from a ConfigMap.
    File(String),
}

/// Where the objects of a kind name a service. A *place* is a dotted path that starts with `spec.`, or else a key of
/// a Secret that the object names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EndpointSource {
    /// The kind, written Kind.group.
    pub kind: GroupKind,
    /// The place of the URL or host.
    pub url: String,
    /// The scheme of a URL that has none, if not https.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scheme: Option<String>,
    /// The certificate goes unchecked if, for one of these, each place has that value. An absent value is empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked_when: Vec<BTreeMap<String, String>>,
}

impl Predecessor {
    /// A controller of that release or later, which holds that Lease in that namespace.
    pub fn new(oldest: &str, namespace: &str, lease: &str) -> Self {
        Self { oldest: oldest.into(), namespace: namespace.into(), lease: lease.into(), ..Self::default() }
    }

    /// Takes a setting from there.
    pub fn setting(mut self, name: &str, knob: Knob) -> Self {
        self.settings.insert(name.to_owned(), knob);
        self
    }

    /// Finds services there.
    pub fn endpoint(mut self, source: EndpointSource) -> Self {
        self.endpoints.push(source);
        self
    }

    /// Does not know the field at that dotted path in objects of that kind. A template is a kind of its own.
    pub fn unknown_field(mut self, kind: impl Into<GroupKind>, path: &str) -> Self {
        self.unknown_fields.push(UnknownField { kind: kind.into(), path: path.to_owned() });
        self
    }

    /// If it has no CRD in that group, the grant turns that setting off and has no rule for those foreign kinds.
    pub fn mode(mut self, setting: &str, group: &str, uses: impl IntoIterator<Item = GroupKind>) -> Self {
        self.modes.push(Mode { setting: setting.to_owned(), group: group.to_owned(), uses: Vec::from_iter(uses) });
        self
    }
}

impl EndpointSource {
    /// The URL at that place, for objects of that kind.
    pub fn new(kind: impl Into<GroupKind>, url: &str) -> Self {
        Self { kind: kind.into(), url: url.to_owned(), ..Self::default() }
    }

    /// Its certificate goes unchecked if each of these places has that value.
    pub fn unchecked_when(mut self, values: &[(&str, &str)]) -> Self {
        self.unchecked_when.push(values.iter().map(|&(place, value)| (place.into(), value.into())).collect());
        self
    }
}
