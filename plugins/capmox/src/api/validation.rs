//! What can be seen to be wrong with a spec without asking Proxmox.

use super::{Addressing, Checked, ClusterSpec, MachineSpec, Network, ONE_SOURCE};
use crate::network::{self, Layout};
use capwasm_proxmox_common::client::{VALID_IDS, is_name};
use capwasm_proxmox_common::{given, notes};
use capwasm_sdk::{Findings, Violation, names};
use ipnet::IpNet;
use std::net::IpAddr;
use std::ops::RangeInclusive;

/// The least that IPv6 allows.
const MIN_MTU: u32 = 1280;

pub fn cluster(spec: &ClusterSpec, old: Option<&ClusterSpec>) -> Vec<Violation> {
    let check = |spec: &ClusterSpec| {
        let (mut found, is_external) = (addresses(spec), spec.external_managed_control_plane == Some(true));
        let message = "must be set, unless externalManagedControlPlane is true";
        found.require(is_external || host(spec).is_some(), "spec.controlPlaneEndpoint.host", message);
        found
    };
    Findings::new_since(spec, old, check).into()
}

/// A ClusterClass may leave the endpoint to its patches.
pub fn cluster_template(spec: &ClusterSpec, old: Option<&ClusterSpec>) -> Vec<Violation> {
    in_template(Findings::new_since(spec, old, addresses))
}

pub fn machine(spec: &MachineSpec, old: Option<&MachineSpec>) -> Vec<Violation> {
    // The upstream provider admits more, and a machine that has a VM must be able to move.
    let check = |spec: &MachineSpec| {
        Findings::from(Vec::from_iter(spec.provider_id.is_none().then(|| new_machine(spec).err()).flatten()))
    };
    let mut found = Findings::new_since(spec, old, check);
    if let Some(old) = old {
        found.freeze("spec", &["tags"], spec, old);
        if let Some(volume) = spec.boot_volume() {
            found.unchanged("spec.disks.bootVolume", volume, old.boot_volume());
        }
        let keeps_id = old.provider_id.is_none() || old.vm_id().zip(spec.vm_id()).is_none_or(|(old, new)| old == new);
        let message = "cannot change once the VM has run; remove it to have the VM looked for by name";
        found.require(keeps_id, "spec.virtualMachineID", message);
    }
    found.into()
}

pub fn machine_template(spec: &MachineSpec, old: Option<&MachineSpec>) -> Vec<Violation> {
    let mut found = Findings::new_since(spec, old, |spec| {
        let mut found = Findings::from(Vec::from_iter(settings(spec).err()));
        found.require(spec.provider_id.is_none(), "spec.providerID", "cannot be set in a template");
        found
    });
    found.unchanged("spec", spec, old);
    in_template(found)
}

/// The first fault. It is looked for at admission, and again before anything is claimed or cloned.
pub fn new_machine(spec: &MachineSpec) -> Checked<()> {
    let has_id = spec.template_id.is_some();
    require(
        has_id == spec.source_node.is_some() && has_id != spec.template_selector.is_some(),
        "spec.templateID",
        ONE_SOURCE,
    )?;
    settings(spec)
}

fn in_template(found: Findings) -> Vec<Violation> {
    let moved = |found: Violation| Violation::new(format!("spec.template.{}", found.field), found.message);
    Vec::from(found).into_iter().map(moved).collect()
}

fn require(holds: bool, field: impl Into<String>, message: impl Into<String>) -> Checked<()> {
    if holds { Ok(()) } else { Err(Violation::new(field, message)) }
}

fn settings(spec: &MachineSpec) -> Checked<()> {
    let is_valid_id = spec.vm_id().is_none_or(|id| VALID_IDS.contains(&id));
    require(is_valid_id, "spec.virtualMachineID", "must be from 100 to 999999999")?;
    notes::check(given(&spec.description)).map_err(|problem| Violation::new("spec.description", problem))?;
    devices(&spec.network)?;
    Layout::new(&spec.network, &[], &[]).map(drop)
}

fn devices(network: &Network) -> Checked<()> {
    let all = &network.network_devices;
    require(!all.is_empty(), "spec.network.networkDevices", "must have at least one device")?;
    for (index, (field, device)) in network.devices().enumerate() {
        let is_in_sequence = (0..all.len()).any(|number| device.name == format!("net{number}"));
        require(is_in_sequence, format!("{field}.name"), "devices must be named net0, net1 and so on, without gaps")?;
        for version in [4, 6] {
            let is_second =
                device.is_default_for(version) && all[..index].iter().any(|one| one.is_default_for(version));
            require(!is_second, format!("{field}.defaultIPv{version}"), "may be true for only one device")?;
        }
        require(given(&device.bridge).is_none_or(is_name), format!("{field}.bridge"), "is not the name of a bridge")?;
        let is_large = |mtu: Option<u32>| mtu.is_none_or(|mtu| mtu >= MIN_MTU);
        let message = format!("must be at least {MIN_MTU}");
        require(is_large(device.mtu) || device.mtu == Some(1), format!("{field}.mtu"), format!("{message}, or 1"))?;
        require(is_large(device.link_mtu), format!("{field}.linkMtu"), message)?;
    }
    Ok(())
}

fn host(spec: &ClusterSpec) -> Option<&str> {
    spec.control_plane_endpoint.as_ref().map(|endpoint| endpoint.host.as_str()).filter(|host| !host.is_empty())
}

fn addresses(spec: &ClusterSpec) -> Findings {
    let host = host(spec).filter(|_| spec.external_managed_control_plane != Some(true));
    let endpoint = host.and_then(|host| host.parse().ok());
    let zones = spec
        .zone_config
        .iter()
        .enumerate()
        .map(|(index, zone)| (format!("spec.zoneConfig[{index}]"), &zone.addressing));
    let zones = [("spec".to_owned(), &spec.default_zone)].into_iter().chain(zones);
    let mut found = Findings::from(Vec::from_iter(zones.filter_map(|(field, one)| zone(&field, one, endpoint).err())));
    found.require(
        spec.default_zone.configs().next().is_some(),
        "spec.ipv4Config",
        "set ipv4Config, ipv6Config or both",
    );
    let is_host_name = |host: &str| {
        names::is_object_name(&host.to_lowercase())
            && host.rsplit('.').next().is_some_and(|last| last.parse::<u64>().is_err())
    };
    let is_valid = endpoint.is_some() || host.is_none_or(is_host_name);
    found.require(is_valid, "spec.controlPlaneEndpoint.host", "must be a host name or an IP address");
    found
}

fn zone(field: &str, zone: &Addressing, endpoint: Option<IpAddr>) -> Checked<()> {
    network::name_servers(field, &zone.dns_servers)?;
    for (version, config) in zone.configs() {
        let (field, is_of_version) =
            (format!("{field}.ipv{version}Config"), |one: &IpAddr| one.is_ipv4() == (version == 4));
        for (index, entry) in config.addresses.iter().enumerate() {
            let (field, range) =
                (format!("{field}.addresses[{index}]"), range(entry).filter(|range| is_of_version(range.start())));
            require(range.is_some(), &field, format!("{entry:?} is not an IPv{version} address, range or CIDR block"))?;
            let has_endpoint = range.zip(endpoint).is_some_and(|(range, endpoint)| range.contains(&endpoint));
            require(!has_endpoint, field, "must not contain the address of the control-plane endpoint")?;
        }
        let is_valid = given(&config.gateway).is_none_or(|text| text.parse().is_ok_and(|one| is_of_version(&one)));
        require(is_valid, format!("{field}.gateway"), format!("is not an IPv{version} address"))?;
        require(version == 6 || config.prefix <= 32, format!("{field}.prefix"), "must be at most 32")?;
    }
    Ok(())
}

/// An address, `first-last` or a CIDR block.
fn range(text: &str) -> Option<RangeInclusive<IpAddr>> {
    if let Ok(block) = text.parse::<IpNet>() {
        return Some(block.network()..=block.broadcast());
    }
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let (first, last): (IpAddr, IpAddr) = (first.parse().ok()?, last.parse().ok()?);
    (first.is_ipv4() == last.is_ipv4() && first <= last).then_some(first..=last)
}

#[cfg(test)]
mod tests;
