//! What an operator allows a plugin: the spec of a `WasmProvider`, and its rules as pure functions.

mod brake;
mod endpoints;
mod limits;
mod objects;
mod reads;
mod request;
mod review;
mod schemas;
mod secrets;
pub mod signature;
mod trust;

pub use brake::{Applicant, Brake, BrakeRecord, Deletion};
pub use endpoints::{Endpoint, RateLimit, Scheme, is_bound_to};
pub use endpoints::{Endpoints, Route, Target, name_matches};
pub use limits::Limits;
pub use objects::{
    check_foreign_write, check_own_write, check_secret_edit, covers_namespace, is_controlled, ungrantable,
};
pub use reads::{METHODS, Sent};
pub use review::Review;
pub use secrets::{SecretScope, is_shared, protection_by_name, serves};
pub use secrets::{SecretUse, protection, readable_secrets, secret_uses};
pub use trust::{Trust, parse_certificates, parse_thumbprint};

use capwasm_contract::{LoadError, LoadReason, ObjectExt, did_you_mean, names};
use capwasm_descriptor::wording::without_rust_types;
use capwasm_descriptor::{ApiKind, Descriptor, GroupKind, ObjectRule, ReadRule, SecretRule};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

pub const API_GROUP: &str = "wasm.cluster.x-k8s.io";
pub const API_VERSION: &str = "wasm.cluster.x-k8s.io/v1alpha1";
pub const KIND: &str = "WasmProvider";

pub fn api_kind() -> ApiKind {
    ApiKind::new(API_VERSION, KIND)
}

/// The digest by which a grant pins a file.
pub fn digest(wasm: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(wasm)))
}

/// What the plugin whose file has this object's name may do. All else is denied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GrantSpec {
    /// Runs only the file with this digest.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(r"^sha256:[0-9a-f]{64}$"))]
    pub digest: Option<String>,
    /// Runs only a file that one of these PEM public keys has signed, in NAME.wasm.sig beside it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub public_keys: Vec<String>,
    /// The kinds that it may own, each written Kind.group.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<GroupKind>,
    /// Where it may send HTTP requests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub endpoints: Vec<Endpoint>,
    /// The requests that change nothing. `capwasm check`, `plan` and `orphans` send no others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<ReadRule>,
    /// The names that it may look up: exact, *.suffix or *.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lookups: Vec<String>,
    /// Foreign kinds in the management cluster, and its own kinds in other namespaces.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<ObjectRule>,
    /// Secrets, other than its machines' bootstrap data.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<SecretRule>,
    /// Kinds in its workload clusters.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub workload: Vec<ObjectRule>,
    /// The http URL of a proxy through which workload clusters are reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workload_proxy: Option<String>,
    /// Values for the settings that the plugin declares.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, SettingValue>,
    /// Replaces default limits.
    #[serde(skip_serializing_if = "Limits::is_default")]
    pub limits: Limits,
    /// Limits how many servers it destroys in a period. There is no limit by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub brake: Option<Brake>,
}

/// Text, or a YAML number or boolean that stands for its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct SettingValue(pub Value);

impl SettingValue {
    fn text(&self) -> String {
        self.0.as_str().map_or_else(|| self.0.to_string(), str::to_owned)
    }
}

impl GrantSpec {
    /// Reads the spec of a `WasmProvider`. An error names the field.
    pub fn of(provider: &impl ObjectExt) -> Result<Self, LoadError> {
        let Some(spec) = Some(provider.part("/spec")).filter(|spec| !spec.is_null()) else {
            return Ok(Self::default());
        };
        serde_path_to_error::deserialize(spec).map_err(|error| invalid(format!("spec.{}", without_rust_types(error))))
    }

    /// Whether its endpoints admit more than one server, so that shared credentials could be sent to the wrong one.
    pub fn allows_several_servers(&self) -> bool {
        endpoints::are_several(&self.endpoints)
    }

    /// The value of each of the plugin's settings. It fails for one that the plugin lacks, or a value that it refuses.
    pub fn settings_for(&self, plugin: &Descriptor) -> Result<Vec<(String, String)>, LoadError> {
        settings(self, plugin).map_err(invalid)
    }

    /// The checks that need no plugin.
    fn check_alone(&self) -> Result<Endpoints, LoadError> {
        objects::check_rules(self).map_err(invalid)?;
        reads::check_rules(&self.reads).map_err(invalid)?;
        secrets::check_rules(&self.secrets).map_err(invalid)?;
        self.limits.check().map_err(invalid)?;
        self.brake.iter().try_for_each(Brake::check).map_err(invalid)?;
        if let Some(proxy) = &self.workload_proxy {
            endpoints::parse_proxy(proxy).map_err(|problem| invalid(format!("spec.workloadProxy: {problem}")))?;
        }
        Endpoints::new(&self.endpoints).map_err(invalid)
    }

    /// Refuses a file that is not the pinned one. It needs no compiling.
    pub fn check_digest(&self, digest: &str) -> Result<(), LoadError> {
        match &self.digest {
            Some(pinned) if pinned != digest => {
                Err(LoadReason::DigestMismatch.because(format!("the file is {digest}, but spec.digest pins {pinned}")))
            }
            _ => Ok(()),
        }
    }
}

fn invalid(message: String) -> LoadError {
    LoadReason::InvalidGrant.because(message)
}

/// A grant that has been checked against its plugin.
#[derive(Debug)]
pub struct Grant {
    pub spec: GrantSpec,
    pub endpoints: Endpoints,
    pub settings: Vec<(String, String)>,
}

impl Grant {
    pub fn new(spec: GrantSpec, plugin: &Descriptor) -> Result<Self, LoadError> {
        let ungranted = spec.missing_kinds(plugin);
        if !ungranted.is_empty() {
            let list = ungranted.iter().map(GroupKind::to_string).collect::<Vec<_>>().join(", ");
            return Err(LoadReason::KindNotGranted.because(format!("spec.kinds lacks {list}")));
        }
        let endpoints = spec.check_alone()?;
        schemas::check(&spec.secrets, plugin).map_err(|message| LoadReason::UnsafeSchema.because(message))?;
        let settings = spec.settings_for(plugin)?;
        Ok(Self { spec, endpoints, settings })
    }

    /// Whether the plugin may see objects of a foreign kind at all, and so be woken by them.
    pub fn mentions(&self, kind: &GroupKind) -> bool {
        !names::is_secret(kind) && self.spec.objects.iter().any(|rule| rule.kind == *kind)
    }
}

fn settings(spec: &GrantSpec, plugin: &Descriptor) -> Result<Vec<(String, String)>, String> {
    let declared: Vec<_> = plugin.settings.iter().map(|setting| setting.name.as_str()).collect();
    if let Some(unknown) = spec.settings.keys().find(|name| !declared.contains(&name.as_str())) {
        let (list, hint) = (declared.join(", "), did_you_mean(unknown, declared.iter().copied()));
        return Err(format!("spec.settings.{unknown}: no such setting; the plugin has [{list}]{hint}"));
    }
    let resolve = |setting: &capwasm_descriptor::Setting| {
        let value = spec.settings.get(&setting.name).map_or_else(|| setting.default.clone(), SettingValue::text);
        if setting.values.is_empty() || setting.values.contains(&value) {
            return Ok((setting.name.clone(), value));
        }
        let hint = did_you_mean(&value, setting.values.iter().map(String::as_str));
        Err(format!("spec.settings.{}: {value:?} is not one of {:?}{hint}", setting.name, setting.values))
    };
    plugin.settings.iter().map(resolve).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use capwasm_contract::merge::applied;
    use serde_json::json;

    pub const TOY: &str = "Toy.infrastructure.cluster.x-k8s.io";

    pub fn plugin() -> Descriptor {
        let kind = |name| {
            json!({"group": names::INFRASTRUCTURE_GROUP, "kind": name, "role": "helper", "reconciled": true,
                "finalizer": "toy.infrastructure.cluster.x-k8s.io", "versions": [{"name": "v1", "schema": {}}]})
        };
        let settings = json!([{"name": "fast", "description": "", "default": "false", "values": ["true", "false"]}]);
        let kinds = [kind("Toy"), kind("ToyTemplate")];
        serde_json::from_value(json!({"name": "toy", "version": "1", "kinds": kinds, "settings": settings})).unwrap()
    }

    fn grant(patch: Value) -> Result<Grant, LoadError> {
        let spec = applied(&json!({"kinds": [TOY, "ToyTemplate.infrastructure.cluster.x-k8s.io"]}), &patch);
        Grant::new(GrantSpec::of(&json!({"spec": spec}))?, &plugin())
    }

    #[test]
    fn a_setting_has_the_operators_value_or_its_default() {
        let value = |patch| grant(patch).unwrap().settings.remove(0).1;
        assert_eq!(value(json!({})), "false");
        assert_eq!(value(json!({"settings": {"fast": true}})), "true");
        assert_eq!(value(json!({"settings": {"fast": "true"}})), "true");
    }

    #[test]
    fn a_mistake_is_named_by_its_field() {
        let reference = |path| json!({"secrets": [{"referencedBy": {"kind": TOY, "path": path}, "verbs": ["read"]}]});
        for (patch, expected) in [
            (json!({"kinds": [TOY]}), "spec.kinds lacks ToyTemplate."),
            (json!({"endpoint": []}), "unknown field `endpoint`"),
            (json!({"endpoints": [{"host": "a", "port": "x"}]}), "spec.endpoints[0].port: invalid type"),
            (json!({"endpoints": [{"host": "a", "port": 70000}]}), "`70000`, expected a whole number from 0 to 65535"),
            (json!({"endpoints": [{"host": "https://a/b"}]}), "spec.endpoints[0].host"),
            (json!({"endpoints": [{"host": "a", "thumbprint": "AB:CD"}]}), "spec.endpoints[0].thumbprint"),
            (json!({"endpoints": [{"host": "a", "caBundle": "x"}]}), "spec.endpoints[0].caBundle"),
            (json!({"endpoints": [{"host": "a", "proxy": "a:3128"}]}), "spec.endpoints[0].proxy"),
            (json!({"settings": {"fats": "true"}}), "spec.settings.fats: no such setting; the plugin has [fast]"),
            (json!({"settings": {"fast": "yes"}}), "spec.settings.fast: \"yes\" is not one of"),
            (json!({"limits": {"concurrentCalls": 0}}), "spec.limits.concurrentCalls"),
            (json!({"objects": [{"kind": "Secret", "verbs": ["get"]}]}), "spec.objects[0].kind"),
            (json!({"workload": [{"kind": "Secret", "verbs": ["get"]}]}), "spec.workload[0].kind"),
            (json!({"objects": [{"kind": "WasmProvider.wasm.cluster.x-k8s.io", "verbs": ["get"]}]}), "spec.objects[0]"),
            (json!({"secrets": [{"verbs": ["read"]}]}), "spec.secrets[0] needs exactly one"),
            (json!({"secrets": [{"name": "s", "verbs": [], "usedBy": ["a, b"]}]}), "spec.secrets[0].usedBy: \"a, b\""),
            (reference("status.secret"), "spec.secrets[0].referencedBy.path"),
            (reference("spec.providerID"), "spec.secrets[0].referencedBy.path"),
        ] {
            let message = grant(patch).unwrap_err().message;
            assert!(message.contains(expected), "{message}");
        }
    }
}
