//! A machine's addresses: claiming them from pools, reporting them, and giving them back.

use super::MachinePass;
use crate::api::{self, ProxmoxMachine};
use crate::client::Vm;
use crate::connection::Connection;
use crate::seed::{Family, Interface, Source};
use capwasm_proxmox_common::claims::leave_to;
use capwasm_sdk::kinds::ipam::{ClaimSet, Lease};
use capwasm_sdk::{prelude::*, tasks::Polling};
use ipnet::IpNet;
use std::net::IpAddr;

pub const CLAIM_FINALIZER: &str = "proxmoxmachine.infrastructure.cluster.x-k8s.io/address";

fn claims(pass: &MachinePass, interfaces: &[Interface]) -> Result<ClaimSet> {
    let mut wanted = Vec::new();
    for (device, interface) in interfaces.iter().enumerate() {
        for subnet in &interface.subnets {
            let Source::Pool(pool) = &subnet.source else { continue };
            let name = format!("{}-net{device}-{}", pass.object.name(), subnet.family.name().to_lowercase());
            wanted.push((name, pool.clone()));
        }
    }
    ClaimSet::new(pass, CLAIM_FINALIZER, wanted)
}

/// The machine's interfaces, once every pool has given its address.
pub fn require_all(pass: &MachinePass) -> Result<Vec<Interface>> {
    let interfaces = api::interfaces(&pass.object.spec)?;
    let leases = claims(pass, &interfaces)?.require()?;
    with_leases(interfaces, leases.into_iter().map(Some))
}

/// `leases` are in the order of [`claims`]. Only the first device takes its pool's gateway, for one default route.
fn with_leases(
    mut interfaces: Vec<Interface>,
    mut leases: impl Iterator<Item = Option<Lease>>,
) -> Result<Vec<Interface>> {
    for (device, interface) in interfaces.iter_mut().enumerate() {
        for subnet in interface.subnets.iter_mut().filter(|subnet| matches!(subnet.source, Source::Pool(_))) {
            let Some(Lease { address, prefix, gateway }) = leases.next().flatten() else { continue };
            let parsed = address.parse().ok().filter(|&address| Family::of(address) == subnet.family);
            let network = parsed.and_then(|address| IpNet::new(address, prefix).ok()).ok_or_else(|| {
                let message = format!("the {} pool of net{device} gave {address}/{prefix}", subnet.family.name());
                Stop::permanent("InvalidIPAddress", message)
            })?;
            subnet.source = Source::Static(network);
            subnet.gateway = subnet.gateway.or(gateway.filter(|_| device == 0).and_then(|text| text.parse().ok()));
        }
    }
    Ok(interfaces)
}

/// Reports the host name and the addresses. A guest agent that does not answer leaves the machine ready.
pub fn report(pass: &mut MachinePass, proxmox: &Connection, vm: &Vm) -> Result<()> {
    let (mut known, mut awaited) = (Vec::new(), Vec::new());
    // A spec that would be refused today is no reason to fail a VM that runs.
    let interfaces = api::interfaces(&pass.object.spec).unwrap_or_default();
    let leases = claims(pass, &interfaces)?.keep_or_warn(pass)?;
    for subnet in with_leases(interfaces, leases.into_iter())?.into_iter().flat_map(|interface| interface.subnets) {
        match subnet.source {
            Source::Static(network) => known.push(network.addr()),
            _ => awaited.push(subnet.family),
        }
    }
    if !awaited.is_empty() {
        let leased = ask_guest(proxmox, vm)?.into_iter().filter(|&address| awaited.contains(&Family::of(address)));
        let leased: Vec<_> = leased.filter(|address| !known.contains(address)).collect();
        if leased.len() < awaited.len() {
            pass.recheck_after_seconds(seconds_until_next_look(&pass.object));
        }
        if leased.is_empty() && pass.object.status.addresses.is_some() {
            return Ok(());
        }
        known.extend(leased);
    }
    let host_name = Address::new(AddressType::Hostname, pass.object.name());
    let ips = known.iter().map(|address| Address::new(AddressType::InternalIp, address.to_string()));
    pass.set_addresses([host_name].into_iter().chain(ips).take(256).collect());
    Ok(())
}

fn ask_guest(proxmox: &Connection, vm: &Vm) -> Result<Vec<IpAddr>> {
    // The control plane's virtual address moves between machines, and belongs to none.
    let endpoint = proxmox.cluster.spec.control_plane_endpoint.as_ref().and_then(|endpoint| endpoint.host.parse().ok());
    let is_own = |address: &IpAddr| match address {
        _ if Some(*address) == endpoint => false,
        IpAddr::V4(address) => !address.is_link_local(),
        IpAddr::V6(address) => !address.is_unicast_link_local(),
    };
    match proxmox.client.guest_addresses(vm) {
        Ok(addresses) => Ok(addresses.into_iter().filter(is_own).collect()),
        Err(stop) if stop.cause == Cause::CredentialsRejected => Err(stop),
        Err(stop) => {
            log::debug("the guest agent did not answer", &[("error", &stop.message)]);
            Ok(Vec::new())
        }
    }
}

/// Soon while the machine is young, and seldom for one whose image has no agent.
fn seconds_until_next_look(machine: &Object<ProxmoxMachine>) -> u32 {
    const POLLING: Polling = Polling { age_divisor: 8, shortest_seconds: 3, longest_seconds: 300 };
    let now = system::now();
    POLLING.seconds(machine.metadata.creation_timestamp.unwrap_or(now), now)
}

/// Call it only once the machine's own VM has gone. `spared` is a running one that its deletion left alone.
pub fn release(pass: &MachinePass, spared: Option<&Vm>) -> Result<()> {
    let stem = format!("{}-net", pass.object.name());
    let is_own = |name: &str| {
        let suffix = name.strip_prefix(&stem).and_then(|rest| rest.split_once('-'));
        suffix.is_some_and(|(device, family)| device.parse::<u8>().is_ok() && matches!(family, "ipv4" | "ipv6"))
    };
    match spared {
        Some(vm) => leave_to(vm, pass, CLAIM_FINALIZER, is_own),
        None => claims(pass, &api::interfaces(&pass.object.spec).unwrap_or_default())?.release(is_own),
    }
}
