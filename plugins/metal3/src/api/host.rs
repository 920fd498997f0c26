//! baremetal-operator's BareMetalHost. The provider writes its spec and metadata, never its status.

use super::Reference;
use super::machine::{CleaningMode, CustomDeploy, Metal3Machine};
use crate::names::{HOST_DETACHED, NODE_REUSE};
use capwasm_sdk::{Object, Resource, Stop, descriptor::GroupKind, kinds::Cluster, resource};
use serde::{Deserialize, Serialize};

resource!(BareMetalHost, "metal3.io/v1alpha1", HostSpec, HostStatus);

pub type Host = Object<BareMetalHost>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HostSpec {
    pub online: bool,
    pub consumer_ref: Option<Consumer>,
    pub image: Option<HostImage>,
    pub custom_deploy: Option<CustomDeploy>,
    pub user_data: Option<Reference>,
    pub meta_data: Option<Reference>,
    pub network_data: Option<Reference>,
    pub automated_cleaning_mode: Option<CleaningMode>,
    pub disable_power_off: bool,
    #[serde(rename = "bootMACAddress")]
    pub boot_mac_address: String,
    pub bmc: Bmc,
}

impl HostSpec {
    /// Its consumer, if that is a `K`.
    pub fn consumer<K: Resource>(&self) -> Option<&Consumer> {
        self.consumer_ref.as_ref().filter(|one| GroupKind::of(&one.api_version, &one.kind) == K::group_kind())
    }

    pub fn is_consumed_by<K: Resource>(&self, object: &Object<K>) -> bool {
        self.consumer::<K>().is_some_and(|one| one.name == object.name() && one.namespace == object.namespace())
    }

    /// Whether it has been told what to install.
    pub fn has_installation(&self) -> bool {
        self.image.is_some() || self.custom_deploy.is_some()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Consumer {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    /// Never set, but listed so that replacing another's reference removes it.
    pub uid: Option<String>,
}

impl Consumer {
    pub fn of(machine: &Object<Metal3Machine>) -> Self {
        Self {
            api_version: Metal3Machine::API_VERSION.to_owned(),
            kind: Metal3Machine::KIND.to_owned(),
            name: machine.name().to_owned(),
            namespace: machine.namespace().to_owned(),
            uid: None,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HostImage {
    pub url: String,
    pub checksum: Option<String>,
    pub checksum_type: Option<String>,
    pub format: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Bmc {
    pub credentials_name: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HostStatus {
    pub error_message: String,
    pub operational_status: String,
    pub powered_on: bool,
    pub provisioning: Provisioning,
    pub hardware: Hardware,
}

impl HostStatus {
    pub fn state(&self) -> &str {
        &self.provisioning.state
    }

    pub fn is_available(&self) -> bool {
        matches!(self.state(), "available" | "ready")
    }

    /// Whether its firmware is being updated or configured.
    pub fn is_being_serviced(&self) -> bool {
        self.operational_status == "servicing"
    }

    /// Whether baremetal-operator has yet to find out what the host is doing.
    pub fn is_unexamined(&self) -> bool {
        matches!(self.state(), "" | "registering" | "match profile" | "inspecting")
    }

    /// Whether nothing that a machine installed is running.
    pub fn is_at_rest(&self) -> bool {
        match self.state() {
            "unmanaged" => true,
            "externally provisioned" => !self.powered_on,
            _ => self.is_unexamined() || self.is_available(),
        }
    }
}

/// Says who has the host, unless nobody does. Upstream v1.14 points a host that is kept for reuse at its Cluster.
pub fn rival(host: &Host, cluster: &Object<Cluster>) -> Option<String> {
    let is_parked = host.spec.is_consumed_by(cluster) && host.label(NODE_REUSE).is_some();
    let rival = host.spec.consumer_ref.as_ref().filter(|_| !is_parked)?;
    Some(format!("BareMetalHost {} belongs to {} {}", host.name(), rival.kind, rival.name))
}

/// What a host is doing, for a condition's message.
pub fn describe(host: &Host) -> String {
    let state = Some(host.status.state()).filter(|state| !state.is_empty()).unwrap_or("not yet registered");
    let is_held_up = host.status.is_available() && host.spec.has_installation() && !host.spec.online;
    let power = if is_held_up { ", and is switched off (spec.online)" } else { "" };
    format!("BareMetalHost {} is {state}{power}{}", host.name(), obstacles(host))
}

/// The wait for a host to be installed or wiped. If it reports an error, that is a failure, with a Warning Event.
pub fn awaited(host: &Host, reason: &str) -> Stop {
    if host.status.error_message.is_empty() {
        return Stop::waiting(reason, describe(host));
    }
    let failure = Stop::transient("TaskFailed", describe(host));
    failure.warn();
    failure
}

/// What may keep baremetal-operator from doing as it is asked, as the end of a sentence.
pub fn obstacles(host: &Host) -> String {
    let mut text = String::new();
    if is_detached(host) {
        text += &format!(", and is detached ({HOST_DETACHED})");
    }
    if !host.status.error_message.is_empty() {
        text += &format!(", and reports: {}", host.status.error_message);
    }
    text
}

/// Such a host keeps its last state, but baremetal-operator does nothing with it.
pub fn is_detached(host: &Host) -> bool {
    host.annotation(HOST_DETACHED).is_some() || host.status.operational_status == "detached"
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Provisioning {
    pub state: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hardware {
    pub hostname: String,
    pub nics: Vec<Nic>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Nic {
    pub name: String,
    pub mac: String,
    pub ip: String,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{host, machine};
    use serde_json::json;

    #[test]
    fn a_consumer_is_matched_by_group_kind_name_and_namespace_in_any_version() {
        let is_ours = |api_version: &str, kind: &str, name: &str, namespace: &str| {
            let consumer = json!({"apiVersion": api_version, "kind": kind, "name": name, "namespace": namespace});
            host("h", json!({"spec": {"consumerRef": consumer}})).spec.is_consumed_by(&machine(json!({})))
        };
        let old_version = "infrastructure.cluster.x-k8s.io/v1beta1";
        assert!(is_ours(old_version, "Metal3Machine", "m", "ns"));
        assert!(!is_ours("other.io/v1beta1", "Metal3Machine", "m", "ns"));
        assert!(!is_ours(old_version, "Machine", "m", "ns"));
        assert!(!is_ours(old_version, "Metal3Machine", "other", "ns"));
        assert!(!is_ours(old_version, "Metal3Machine", "m", "other"));
    }

    #[test]
    fn a_host_is_at_rest_only_when_nothing_installed_runs() {
        let at_rest = |state: &str, powered_on| {
            let provisioning = Provisioning { state: state.to_owned() };
            HostStatus { powered_on, provisioning, ..HostStatus::default() }.is_at_rest()
        };
        for state in ["", "available", "ready", "registering", "match profile", "inspecting", "unmanaged"] {
            assert!(at_rest(state, true), "{state}");
        }
        for state in ["provisioning", "provisioned", "deprovisioning", "preparing", "deleting"] {
            assert!(!at_rest(state, false), "{state}");
        }
        assert!(at_rest("externally provisioned", false));
        assert!(!at_rest("externally provisioned", true));
    }
}
