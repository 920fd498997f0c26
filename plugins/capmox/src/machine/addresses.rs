//! A machine's addresses: claiming them from pools, reporting them, and giving them back.

use super::MachinePass;
use crate::api::{Device, DeviceAddresses, ProxmoxCluster, ProxmoxMachine, ZONE_LABEL};
use crate::network::{Assigned, Layout};
use crate::pools::{self, DefaultPool};
use capwasm_proxmox_common::{claims::leave_to, client::Vm, given};
use capwasm_sdk::kinds::ContractReference;
use capwasm_sdk::kinds::ipam::{ClaimSet, IPAddressClaim, Lease};
use capwasm_sdk::{Metadata, prelude::*};
use ipnet::IpNet;

pub const CLAIM_FINALIZER: &str = "proxmoxmachine.infrastructure.cluster.x-k8s.io/address";
const POSITION: &str = "ipam.capmox.cluster.x-k8s.io/pool-ref-counter";
const IS_DEFAULT: &str = "ipam.capmox.cluster.x-k8s.io/default-gateway";
/// How the upstream provider ended its claims' names until v0.7.
const OLDER_ENDINGS: [&str; 2] = ["inet", "inet6"];
const DEFAULT_ENTRY: &str = "default";

type Subject = Object<ProxmoxMachine>;

struct Claim {
    name: String,
    device: String,
    pool: ContractReference,
    is_default: bool,
}

fn name(machine: &Subject, device: &Device, ending: &str) -> String {
    format!("{}-{}-{ending}", machine.name(), device.name)
}

fn ending(position: usize) -> String {
    format!("{position:02}-inet")
}

/// What the spec asks for on one device, in order.
fn wanted(machine: &Subject, device: &Device, defaults: &[DefaultPool]) -> Vec<Claim> {
    let defaults =
        defaults.iter().filter(|pool| device.is_default_for(pool.ip_version)).map(|pool| (pool.reference(), true));
    let pools = defaults.chain(device.ip_pool_ref.iter().map(|pool| (pool.reference(), false)));
    let claim = |(position, (pool, is_default))| Claim {
        name: name(machine, device, &ending(position)),
        device: device.name.clone(),
        pool,
        is_default,
    };
    pools.enumerate().map(claim).collect()
}

/// The claims that a device has. The cluster's pools may have changed since they were made.
fn existing(machine: &Subject, device: &Device, defaults: &[DefaultPool]) -> Result<Vec<Claim>> {
    let endings = OLDER_ENDINGS.map(str::to_owned).into_iter().chain((0..device.ip_pool_ref.len() + 2).map(ending));
    let mut found = Vec::new();
    for ending in endings {
        let Some(claim) = Api::<IPAddressClaim>::local().cached().get(&name(machine, device, &ending))? else {
            continue;
        };
        let is_default = claim.annotation(IS_DEFAULT) == Some("true")
            || defaults.iter().any(|pool| pool.reference() == claim.spec.pool_ref);
        found.push(Claim {
            name: claim.metadata.name,
            device: device.name.clone(),
            pool: claim.spec.pool_ref,
            is_default,
        });
    }
    Ok(found)
}

fn set(pass: &MachinePass, claims: &[Claim]) -> Result<ClaimSet> {
    ClaimSet::new(pass, CLAIM_FINALIZER, claims.iter().map(|claim| (claim.name.clone(), claim.pool.clone())))
}

fn assigned(claim: &Claim, lease: &Lease, metric: Option<u32>) -> Result<Assigned> {
    let Lease { address, prefix, gateway } = lease;
    let invalid =
        || Stop::permanent("InvalidIPAddress", format!("IPAddressClaim {} was given {address}/{prefix}", claim.name));
    let address = address.parse().ok().and_then(|address| IpNet::new(address, *prefix).ok()).ok_or_else(invalid)?;
    let gateway = given(gateway).and_then(|text| text.parse().ok());
    Ok(Assigned { device: claim.device.clone(), address, gateway, metric, is_default: claim.is_default })
}

/// For a VM that is yet to run: its network and its addresses, once every pool has answered.
pub fn require(pass: &MachinePass, cluster: &Object<ProxmoxCluster>) -> Result<(Layout, Vec<Assigned>)> {
    let (machine, network) = (&pass.object, &pass.object.spec.network);
    let zone = pools::zone(cluster, given(&network.zone))?;
    let (mut claims, mut metadata, mut metrics) = (Vec::<Claim>::new(), Vec::new(), Vec::new());
    for device in &network.network_devices {
        let held = existing(machine, device, &zone.pools)?;
        for (position, mut claim) in wanted(machine, device, &zone.pools).into_iter().enumerate() {
            let is_free = |one: &&Claim| !claims.iter().any(|taken| taken.name == one.name);
            if let Some(same) = held.iter().filter(is_free).find(|one| one.pool == claim.pool) {
                claim.name.clone_from(&same.name);
            } else if let Some(other) = held.iter().find(|one| one.name == claim.name) {
                let (name, pool) = (&claim.name, &claim.pool.name);
                let message = format!(
                    "IPAddressClaim {name} draws from {}, and not from {pool}; replace the Machine",
                    other.pool.name
                );
                return Err(Stop::waiting("IPAddressClaimInUse", message));
            }
            let (traits, mut own) = (pools::traits(&claim.pool)?, Metadata::default());
            own.labels.extend(traits.zone.map(|zone| (ZONE_LABEL.to_owned(), zone)));
            own.annotations.insert(POSITION.to_owned(), position.to_string());
            own.annotations.extend(claim.is_default.then(|| (IS_DEFAULT.to_owned(), "true".to_owned())));
            claims.push(claim);
            metadata.push(own);
            metrics.push(traits.metric);
        }
    }
    let leases = set(pass, &claims)?.with_metadata(metadata).require()?;
    let all = claims.iter().zip(&leases).zip(metrics).map(|((claim, lease), metric)| assigned(claim, lease, metric));
    let all: Vec<_> = all.collect::<Result<_>>()?;
    let layout = Layout::new(network, &zone.addressing.dns_servers, &all)?;
    layout.require_default_route()?;
    Ok((layout, all))
}

/// For a VM that has run. No claim is made, since the guest would not take its address.
pub fn report(pass: &mut MachinePass, cluster: &Object<ProxmoxCluster>) -> Result<()> {
    let (machine, mut claims) = (&pass.object, Vec::new());
    let defaults = pools::zone(cluster, given(&machine.spec.network.zone)).map(|zone| zone.pools).unwrap_or_default();
    for device in &machine.spec.network.network_devices {
        let mut held = existing(machine, device, &defaults)?;
        let reported = machine.status.ip_addresses.iter().find(|entry| entry.net == device.name);
        if held.is_empty() || reported.is_some_and(|entry| entry.ipv4.len() + entry.ipv6.len() > held.len()) {
            let mut lost = wanted(machine, device, &defaults);
            lost.retain(|claim| !held.iter().any(|one| one.pool == claim.pool));
            held.extend(lost);
        }
        claims.extend(held);
    }
    let leases = set(pass, &claims)?.keep_or_warn(pass)?;
    // The guest still has the address of a claim that is lost.
    if leases.contains(&None) && !pass.object.status.ip_addresses.is_empty() {
        return Ok(());
    }
    let known = claims.iter().zip(&leases).filter_map(|(claim, lease)| Some(assigned(claim, lease.as_ref()?, None)));
    publish(pass, &known.collect::<Result<Vec<_>>>()?);
    Ok(())
}

fn publish(pass: &mut MachinePass, all: &[Assigned]) {
    let entry = |net: &str, is_in_it: &dyn Fn(&Assigned) -> bool| {
        let addresses = || all.iter().filter(|one| is_in_it(one)).map(|one| one.address.addr());
        let of_family =
            |is_ipv4| addresses().filter(|one| one.is_ipv4() == is_ipv4).map(|one| one.to_string()).collect();
        addresses().next().map(|_| DeviceAddresses {
            net: net.to_owned(),
            ipv4: of_family(true),
            ipv6: of_family(false),
        })
    };
    let devices = pass
        .object
        .spec
        .network
        .network_devices
        .iter()
        .map(|device| entry(&device.name, &|one| one.device == device.name));
    let entries = Vec::from_iter([entry(DEFAULT_ENTRY, &|one| one.is_default)].into_iter().chain(devices).flatten());
    let ips = entries.iter().take(1).flat_map(|first| first.ipv4.iter().chain(&first.ipv6));
    let host_name = Address::new(AddressType::Hostname, pass.object.name());
    pass.set_addresses(
        [host_name].into_iter().chain(ips.map(|ip| Address::new(AddressType::InternalIp, ip))).collect(),
    );
    pass.object.status.ip_addresses = entries;
}

/// Call it only once the machine's own VM has gone. `spared` is a running one that its deletion left alone.
pub fn release(pass: &MachinePass, spared: Option<&Vm>) -> Result<()> {
    let stem = format!("{}-net", pass.object.name());
    let is_number = |text: &str| text.parse::<u8>().is_ok();
    let is_own = |name: &str| match Vec::from_iter(name.strip_prefix(&stem).unwrap_or_default().split('-'))[..] {
        [device, ending] => is_number(device) && OLDER_ENDINGS.contains(&ending),
        [device, position, "inet"] => is_number(device) && is_number(position),
        _ => false,
    };
    if let Some(vm) = spared {
        return leave_to(vm, pass, CLAIM_FINALIZER, is_own);
    }
    // The search for further claims goes by their label, which somebody may have removed.
    let mut claims = Vec::new();
    for device in &pass.object.spec.network.network_devices {
        claims.extend(existing(&pass.object, device, &[])?);
    }
    set(pass, &claims)?.release(is_own)
}
