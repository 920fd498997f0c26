//! A VirtualMachine's network interfaces.

use super::foreign::{Network, Subnet, SubnetSet};
use super::{MachinePass, network::NetworkProvider};
use crate::api::supervisor::{Interface, Interfaces, VSphereCluster};
use crate::api::{broken, refuse};
use crate::settings::MULTI_NETWORKS;
use capwasm_sdk::{Violation, descriptor::GroupKind, prelude::*};
use serde_json::{Value, json};

/// What a VM with these interfaces should have. VM Operator lets little about them change, so only NSX adds to any.
pub fn wanted(pass: &MachinePass, mut existing: Vec<Value>, is_new: bool) -> Result<Vec<Value>> {
    let provider = NetworkProvider::of(pass);
    if !is_new && provider != NetworkProvider::Nsx {
        return Ok(existing);
    }
    let cluster = pass.infra_cluster::<VSphereCluster>()?;
    let own = pass.object.spec.interfaces().filter(|_| is_new).cloned().unwrap_or_default();
    refuse(violations(&own, provider, cluster.spec.creates_subnet_set(), pass.is_on(MULTI_NETWORKS)))?;
    if let Some(network) = provider.cluster_network(&cluster)?
        && !existing
            .iter()
            .any(|other| other["network"]["name"] == network.name && other["network"]["kind"] == network.kind)
    {
        existing.push(json!({"name": format!("eth{}", existing.len()), "network": network}));
    }
    existing.extend(own.primary.iter().map(|primary| entry("eth0", primary, None)));
    existing.extend(own.secondary.iter().map(|secondary| entry(&secondary.name, &secondary.interface, Some("None"))));
    Ok(existing)
}

fn entry(name: &str, Interface { network_ref, mtu, routes }: &Interface, gateway: Option<&str>) -> Value {
    json!({"name": name, "network": network_ref, "mtu": mtu, "routes": routes, "gateway4": gateway, "gateway6": gateway})
}

pub fn violations(
    own: &Interfaces,
    provider: NetworkProvider,
    has_subnet_set: bool,
    is_allowed: bool,
) -> Vec<Violation> {
    const FIELD: &str = "spec.network.interfaces";
    let kind = |interface: &Interface| GroupKind::of(&interface.network_ref.api_version, &interface.network_ref.kind);
    let needs_primary = provider == NetworkProvider::NsxVpc && !has_subnet_set;
    let (primary, has_any) = (format!("{FIELD}.primary"), own.primary.is_some() || !own.secondary.is_empty());
    let is_on_other_kind = own.primary.iter().any(|primary| kind(primary) != SubnetSet::group_kind());
    let is_misplaced = own.primary.is_some() != needs_primary;
    let mut found = broken([
        (has_any && !is_allowed, FIELD, "needs the setting multiNetworks"),
        (is_misplaced, &primary, "must be set if, and only if, the cluster's createSubnetSet is false"),
        (is_on_other_kind, &primary, "must be on a SubnetSet"),
    ]);
    let (kinds, problem) = match provider {
        NetworkProvider::VSphereNetwork => (vec![Network::group_kind()], "must be a Network"),
        NetworkProvider::NsxVpc => {
            (vec![SubnetSet::group_kind(), Subnet::group_kind()], "must be a SubnetSet or a Subnet")
        }
        _ => (Vec::new(), "needs the network provider vsphere-network or NSX-VPC"),
    };
    found.extend(broken(own.secondary.iter().enumerate().flat_map(|(index, secondary)| {
        let is_taken =
            secondary.name == "eth0" || own.secondary[..index].iter().any(|other| other.name == secondary.name);
        [
            (is_taken, format!("{FIELD}.secondary[{index}].name"), "another interface has this name"),
            (!kinds.contains(&kind(&secondary.interface)), format!("{FIELD}.secondary[{index}].networkRef"), problem),
        ]
    })));
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use NetworkProvider::{Nsx, NsxVpc, VSphereNetwork};

    fn on(name: &str, kind: &str) -> Value {
        let api_version = if kind == "Network" { Network::API_VERSION } else { SubnetSet::API_VERSION };
        json!({"name": name, "networkRef": {"apiVersion": api_version, "kind": kind, "name": "n"}})
    }

    #[test]
    fn interfaces_must_suit_the_network_provider() {
        for (own, provider, has_subnet_set, field) in [
            (json!({"secondary": [on("eth1", "Network")]}), VSphereNetwork, true, ""),
            (json!({"primary": on("", "SubnetSet"), "secondary": [on("eth1", "Subnet")]}), NsxVpc, false, ""),
            (json!({}), NsxVpc, false, ".primary"),
            (json!({"primary": on("", "SubnetSet")}), NsxVpc, true, ".primary"),
            (json!({"primary": on("", "Subnet")}), NsxVpc, false, ".primary"),
            (json!({"secondary": [on("eth1", "Network")]}), NsxVpc, true, ".secondary[0].networkRef"),
            (json!({"secondary": [on("eth1", "Network")]}), Nsx, true, ".secondary[0].networkRef"),
            (json!({"secondary": [on("eth0", "Subnet")]}), NsxVpc, true, ".secondary[0].name"),
            (json!({"secondary": [on("eth1", "Subnet"), on("eth1", "Subnet")]}), NsxVpc, true, ".secondary[1].name"),
        ] {
            let refusal =
                refuse(violations(&serde_json::from_value(own.clone()).unwrap(), provider, has_subnet_set, true)).err();
            let message = refusal.map(|stop| stop.message).unwrap_or_default();
            assert_eq!(message.trim_start_matches("spec.network.interfaces").split(':').next(), Some(field), "{own}");
        }
    }
}
