//! What a schema cannot say about a spec. Admission checks these, and so does a pass before it makes anything.

use super::{CloneSpec, FailureDomainSpec, PowerOffMode, ZoneType};
use capwasm_sdk::{Result, Stop, Violation};
use std::net::IpAddr;

/// The start of the keys under which the plugin keeps its own records in a VM's advanced configuration.
const RESERVED_VMX_KEYS: &str = "capwasm.";
const MAX_NETWORK_CARDS: usize = 10;

/// The broken ones among rules, each given as whether it is broken, its field and the problem.
pub fn broken<F: Into<String>>(rules: impl IntoIterator<Item = (bool, F, &'static str)>) -> Vec<Violation> {
    let broken = rules.into_iter().filter(|(is_broken, ..)| *is_broken);
    broken.map(|(_, field, problem)| Violation::new(field, problem)).collect()
}

/// Ends a pass at the first violation.
pub fn refuse(violations: Vec<Violation>) -> Result<()> {
    violations.into_iter().next().map(Stop::from).map_or(Ok(()), Err)
}

/// The 21 of `vmx-21`.
pub fn hardware_version_number(version: &str) -> Option<u16> {
    version.strip_prefix("vmx-").filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

pub fn parse_cidr(text: &str) -> Option<IpAddr> {
    let (address, prefix) = text.split_once('/')?;
    let address: IpAddr = address.parse().ok()?;
    (prefix.parse::<u8>().ok()? <= if address.is_ipv4() { 32 } else { 128 }).then_some(address)
}

fn is_unfit_for_xml(character: char) -> bool {
    character < ' ' && !"\t\n\r".contains(character) || matches!(character, '\u{fffe}' | '\u{ffff}')
}

impl CloneSpec {
    pub fn violations(&self) -> Vec<Violation> {
        let has_idle_timeout =
            self.guest_soft_power_off_timeout_seconds.is_some() && self.power_off_mode != Some(PowerOffMode::TrySoft);
        let has_bad_version =
            self.hardware_version.as_deref().is_some_and(|text| hardware_version_number(text).is_none());
        let has_two_places = self.datastore.is_some() && self.datastore_cluster.is_some();
        let mut found = broken([
            (has_two_places, "spec.datastoreCluster", "cannot be used beside datastore"),
            (has_idle_timeout, "spec.guestSoftPowerOffTimeoutSeconds", "needs powerOffMode trySoft"),
            (has_bad_version, "spec.hardwareVersion", "must have the form vmx-21"),
            (self.network.devices.len() > MAX_NETWORK_CARDS, "spec.network.devices", "a VM can have at most 10 cards"),
        ]);
        found.extend(broken(self.custom_vmx_keys.iter().flatten().flat_map(|(key, value)| {
            let field = format!("spec.customVMXKeys[{key:?}]");
            // A .vmx file's keys know no case.
            let is_reserved = key.trim().to_lowercase().starts_with(RESERVED_VMX_KEYS);
            let is_unfit = key.contains(char::is_control) || value.contains(is_unfit_for_xml);
            [
                (is_reserved, field.clone(), "keys that start with capwasm. are the provider's own"),
                (is_unfit, field, "cannot hold a control character"),
            ]
        })));
        found.extend(broken(self.network.devices.iter().enumerate().map(|(index, device)| {
            let is_bad = device.ip_addrs.iter().any(|address| parse_cidr(address).is_none());
            (is_bad, format!("spec.network.devices[{index}].ipAddrs"), "each must be an address with a prefix length")
        })));
        found.extend(broken(self.tag_ids.iter().enumerate().map(|(index, id)| {
            (!id.starts_with("urn:"), format!("spec.tagIDs[{index}]"), "must be a tag's ID, which starts with urn:")
        })));
        found.extend(broken(self.pci_devices.iter().enumerate().map(|(index, device)| {
            let ids = [device.vendor_id, device.device_id].iter().flatten().count();
            let is_bad = ids != if device.vgpu_profile.is_some() { 0 } else { 2 };
            (is_bad, format!("spec.pciDevices[{index}]"), "needs either vendorId and deviceId, or vGPUProfile")
        })));
        found
    }
}

impl FailureDomainSpec {
    pub fn violations(&self) -> Vec<Violation> {
        let topology = &self.topology;
        let needs_cluster =
            topology.hosts.is_some() || [self.region.r#type, self.zone.r#type].contains(&ZoneType::ComputeCluster);
        let lacks_cluster = needs_cluster && topology.compute_cluster.is_none();
        let lacks_hosts = self.zone.r#type == ZoneType::HostGroup && topology.hosts.is_none();
        let has_both_forms = !topology.networks.is_empty() && !topology.network_configurations.is_empty();
        let has_two_places = topology.datastore.is_some() && topology.datastore_cluster.is_some();
        broken([
            (has_two_places, "spec.topology.datastoreCluster", "cannot be used beside datastore"),
            (topology.cards().len() > MAX_NETWORK_CARDS, "spec.topology", "a VM can have at most 10 cards"),
            (self.region.r#type == ZoneType::HostGroup, "spec.region.type", "a region cannot be a HostGroup"),
            (lacks_hosts, "spec.topology.hosts", "a zone of type HostGroup needs it"),
            (lacks_cluster, "spec.topology.computeCluster", "hosts and the type ComputeCluster need it"),
            (has_both_forms, "spec.topology.networks", "cannot be used beside networkConfigurations"),
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde::de::DeserializeOwned;
    use serde_json::{Value, json};

    fn blamed<S: DeserializeOwned>(mut spec: Value, more: Value, check: fn(&S) -> Vec<Violation>) -> String {
        spec.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        check(&serde_json::from_value(spec).unwrap()).into_iter().map(|violation| violation.field).collect()
    }

    #[test]
    fn a_bad_field_of_a_vm_is_named() {
        for (more, field) in [
            (
                json!({"hardwareVersion": "vmx-21", "pciDevices": [{"vendorId": 1, "deviceId": 2}, {"vGPUProfile": "a"}]}),
                "",
            ),
            (json!({"guestSoftPowerOffTimeoutSeconds": 5}), "spec.guestSoftPowerOffTimeoutSeconds"),
            (json!({"datastore": "a", "datastoreCluster": "b"}), "spec.datastoreCluster"),
            (json!({"hardwareVersion": "21"}), "spec.hardwareVersion"),
            (
                json!({"network": {"devices": [{"networkName": "a", "ipAddrs": ["192.0.2.5"]}]}}),
                "spec.network.devices[0].ipAddrs",
            ),
            (json!({"customVMXKeys": {"a.capwasm.b": "two\nlines"}}), ""),
            (json!({"customVMXKeys": {"Capwasm.Owner": "prod/m1"}}), r#"spec.customVMXKeys["Capwasm.Owner"]"#),
            (json!({"customVMXKeys": {"a": "\u{1}"}}), r#"spec.customVMXKeys["a"]"#),
            (json!({"network": {"devices": vec![json!({"networkName": "a"}); 11]}}), "spec.network.devices"),
            (json!({"tagIDs": ["urn:a", "blue"]}), "spec.tagIDs[1]"),
            (json!({"pciDevices": [{"vendorId": 1}]}), "spec.pciDevices[0]"),
            (json!({"pciDevices": [{"vendorId": 1, "deviceId": 2, "vGPUProfile": "a"}]}), "spec.pciDevices[0]"),
        ] {
            assert_eq!(
                blamed(json!({"template": "t", "network": {"devices": []}}), more, CloneSpec::violations),
                field
            );
        }
    }

    #[test]
    fn a_bad_field_of_a_failure_domain_is_named() {
        let of_type = |name| json!({"name": "a", "tagCategory": "b", "type": name});
        let both = json!({"datacenter": "dc", "networks": ["a"], "networkConfigurations": [{"networkName": "a"}]});
        for (more, field) in [
            (json!({}), ""),
            (json!({"region": of_type("HostGroup")}), "spec.region.type"),
            (json!({"zone": of_type("HostGroup")}), "spec.topology.hosts"),
            (json!({"zone": of_type("ComputeCluster")}), "spec.topology.computeCluster"),
            (json!({"topology": {"datacenter": "dc", "networks": vec!["a"; 11]}}), "spec.topology"),
            (
                json!({"topology": {"datacenter": "dc", "datastore": "a", "datastoreCluster": "b"}}),
                "spec.topology.datastoreCluster",
            ),
            (json!({"topology": both}), "spec.topology.networks"),
        ] {
            let spec = json!({"region": of_type("Datacenter"), "zone": of_type("Datacenter"), "topology": {"datacenter": "dc"}});
            assert_eq!(blamed(spec, more, FailureDomainSpec::violations), field);
        }
    }
}
