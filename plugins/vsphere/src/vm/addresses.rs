//! Static addresses, from the spec and from IPAM pools.

use super::{VmPass, metadata};
use crate::api::{NetworkDevice, VSphereVM, condition::CLAIMS_FULFILLED, parse_cidr};
use crate::client::{Power, Vm};
use capwasm_sdk::kinds::ipam::{ClaimSet, IPAddress, IPAddressClaim, Lease};
use capwasm_sdk::{kinds::ContractReference, prelude::*};
use std::net::IpAddr;

pub const CLAIM_FINALIZER: &str = "vspherevm.infrastructure.cluster.x-k8s.io/ip-claim-protection";

const NOT_HELD: &str = "AddressNotHeld";

/// Each pool's address so far, in the spec's order.
pub struct Claimed(Vec<Option<Lease>>);

/// Refuses to clone a VM that could not get onto its networks.
pub fn check_static(devices: &[NetworkDevice]) -> Result<()> {
    for (index, device) in devices.iter().enumerate() {
        let needs_none = [device.dhcp4, device.dhcp6, device.skip_ip_allocation].contains(&Some(true));
        if !needs_none && device.ip_addrs.is_empty() && device.addresses_from_pools.is_empty() {
            let message = format!("spec.network.devices[{index}] has no DHCP, no ipAddrs and no addressesFromPools");
            return Err(Stop::waiting("WaitingForStaticIPAllocation", message));
        }
    }
    Ok(())
}

/// Asks every pool for its address. Cloning need not wait for the answers.
pub fn claim(pass: &mut VmPass) -> Result<Claimed> {
    let leases = claims(pass)?.ensure();
    match &leases {
        Ok(leases) if leases.iter().all(Option::is_some) => {}
        Ok(_) => pass.mark_false(CLAIMS_FULFILLED, "WaitingForIPAddress", waiting().message),
        Err(stop) if stop.is_contention() => {}
        Err(stop) => pass.mark_false(CLAIMS_FULFILLED, "NotFulfilled", &stop.message),
    }
    leases.map(Claimed)
}

/// Like [`claim`] and [`Claimed::into_devices`], for a guest that has booted with these addresses and would take no
/// others. `None` means that the claims no longer hold them, so that the VM's settings must stay as they are.
pub fn keep(pass: &mut VmPass, in_use: &[&str]) -> Result<Option<Vec<NetworkDevice>>> {
    let leases = claims(pass)?.keep()?;
    let is_in_use = |lease: &Lease| is_among(lease, in_use);
    let Some(lost) = leases.iter().position(|lease| !lease.as_ref().is_some_and(is_in_use)) else {
        return Claimed(leases).into_devices(pass).map(Some);
    };
    let message = format!(
        "IPAddressClaim {} holds none of the addresses that the VM booted with ({}), so its pool may give them to \
         another. Restore the claim and its IPAddress, or replace the Machine",
        wanted_claims(&pass.object)[lost].0,
        in_use.join(", ")
    );
    if pass.object.condition(CLAIMS_FULFILLED).is_none_or(|condition| condition.message != message) {
        log::warning_event(NOT_HELD, &message);
    }
    pass.mark_false(CLAIMS_FULFILLED, NOT_HELD, message);
    Ok(None)
}

fn claims(pass: &VmPass) -> Result<ClaimSet> {
    ClaimSet::new(pass, CLAIM_FINALIZER, wanted_claims(&pass.object))
}

fn waiting() -> Stop {
    Stop::waiting("WaitingForIPAddress", "an IPAddressClaim has no address yet")
}

impl Claimed {
    /// The spec's devices with their pools' addresses and gateways, or a wait for those.
    pub fn into_devices(self, pass: &mut VmPass) -> Result<Vec<NetworkDevice>> {
        let mut devices = pass.object.spec.vm.network.devices.clone();
        if self.0.is_empty() {
            return Ok(devices);
        }
        pass.track(CLAIMS_FULFILLED, "Fulfilled", |_| {
            let mut leases = self.0.into_iter();
            for (index, device) in devices.iter_mut().enumerate() {
                let own: Option<Vec<_>> = leases.by_ref().take(device.addresses_from_pools.len()).collect();
                let field = format!("spec.network.devices[{index}].addressesFromPools");
                apply_leases(device, &own.ok_or_else(waiting)?)
                    .map_err(|problem| Stop::transient("NotFulfilled", problem).context(field))?;
            }
            Ok(devices)
        })
    }
}

/// Gives the addresses back, also those of pools that have since left the spec. The object's own VM must be gone.
/// `spared` is one that its deletion left alone.
pub fn release(pass: &VmPass, spared: Option<&Vm>) -> Result<()> {
    let wanted = wanted_claims(&pass.object);
    if wanted.is_empty() && pass.object.condition(CLAIMS_FULFILLED).is_none() {
        return Ok(());
    }
    let mut unused = Vec::new();
    for (name, pool) in wanted {
        if !spared.map_or(Ok(false), |vm| leave_to(vm, &name, pass))? {
            unused.push((name, pool));
        }
    }
    ClaimSet::new(pass, CLAIM_FINALIZER, unused)?.release(|_| false)
}

/// Lets the claim outlast its owner if a running VM has its address, or the pool would give that to a second VM.
fn leave_to(vm: &Vm, name: &str, pass: &VmPass) -> Result<bool> {
    let Some(settings) = metadata::stored(&vm.extra_config).filter(|_| vm.power != Power::Off) else {
        return Ok(false);
    };
    let claims = Api::<IPAddressClaim>::local();
    let is_bound = |claim: &Object<IPAddressClaim>| !claim.is_deleting() && !claim.status.address_ref.name.is_empty();
    let Some(mut claim) = claims.get(name)?.filter(is_bound) else { return Ok(false) };
    let address = Api::<IPAddress>::local().get(&claim.status.address_ref.name)?.map(|found| found.spec);
    let Some(lease) = address.filter(|lease| is_among(lease, &metadata::addresses(&settings))) else {
        return Ok(false);
    };
    let message = format!(
        "VM {} still uses {}, so IPAddressClaim {name} stays. Delete it once that VM is gone",
        vm.name, lease.address
    );
    log::warning_event("AddressKept", &message);
    // A claim of that name may be another object's.
    if claim.metadata.owner::<VSphereVM>().is_none_or(|owner| owner.name == pass.object.name()) {
        claims.update(&mut claim, |claim| {
            claim.metadata.remove_owner(&pass.object.as_owner());
            claim.metadata.remove_finalizer(CLAIM_FINALIZER);
        })?;
    }
    Ok(true)
}

fn is_among(lease: &Lease, cidrs: &[&str]) -> bool {
    cidrs.iter().any(|cidr| parse_cidr(cidr) == lease.address.parse().ok())
}

/// Each claim's name and pool.
fn wanted_claims(vm: &Object<VSphereVM>) -> Vec<(String, ContractReference)> {
    let claims = vm.spec.vm.network.devices.iter().enumerate().flat_map(|(device, spec)| {
        spec.addresses_from_pools.iter().cloned().enumerate().map(move |(index, pool)| {
            let pool = ContractReference { api_group: pool.api_group, kind: pool.kind, name: pool.name };
            (format!("{}-{device}-{index}", vm.name()), pool)
        })
    });
    claims.collect()
}

fn apply_leases(device: &mut NetworkDevice, leases: &[Lease]) -> std::result::Result<(), String> {
    for lease in leases {
        let cidr = format!("{}/{}", lease.address, lease.prefix);
        let address = parse_cidr(&cidr).ok_or_else(|| format!("{cidr:?} is not an address"))?;
        if device.ip_addrs.iter().any(|other| parse_cidr(other) == Some(address)) {
            return Err(format!("the device has {address} twice"));
        }
        device.ip_addrs.push(cidr);
        let Some(text) = lease.gateway.as_deref().filter(|text| !text.is_empty()) else { continue };
        let gateway = text.parse::<IpAddr>().ok().filter(|gateway| gateway.is_ipv4() == address.is_ipv4());
        let gateway = gateway.ok_or_else(|| format!("gateway {text:?} does not suit {address}"))?;
        let slot = if address.is_ipv4() { &mut device.gateway4 } else { &mut device.gateway6 };
        if let Some(other) = slot.as_ref().filter(|other| other.parse() != Ok(gateway)) {
            return Err(format!("gateway {gateway} of {address} disagrees with {other}"));
        }
        *slot = Some(text.to_owned());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lease(address: &str, gateway: &str) -> Lease {
        Lease { address: address.into(), prefix: 24, gateway: Some(gateway.into()) }
    }

    fn device() -> NetworkDevice {
        NetworkDevice {
            ip_addrs: vec!["192.0.2.5/24".into()],
            gateway4: Some("192.0.2.1".into()),
            ..Default::default()
        }
    }

    #[test]
    fn pools_add_addresses_and_gateways_and_keep_the_specs() {
        let mut device = device();
        apply_leases(&mut device, &[lease("192.0.2.6", ""), lease("2001:db8::6", "2001:db8::1")]).unwrap();
        assert_eq!(device.ip_addrs, ["192.0.2.5/24", "192.0.2.6/24", "2001:db8::6/24"]);
        assert_eq!((device.gateway4.as_deref(), device.gateway6.as_deref()), (Some("192.0.2.1"), Some("2001:db8::1")));
    }

    #[test]
    fn addresses_that_do_not_fit_together_are_refused() {
        for (leases, problem) in [
            (vec![lease("nonsense", "")], r#""nonsense/24" is not an address"#),
            (vec![lease("192.0.2.5", "")], "the device has 192.0.2.5 twice"),
            (vec![lease("192.0.2.6", "2001:db8::1")], r#"gateway "2001:db8::1" does not suit 192.0.2.6"#),
            (vec![lease("192.0.2.6", "192.0.2.2")], "gateway 192.0.2.2 of 192.0.2.6 disagrees with 192.0.2.1"),
            (
                vec![lease("2001:db8::6", "2001:db8::1"), lease("2001:db8::7", "2001:db8::2")],
                "gateway 2001:db8::2 of 2001:db8::7 disagrees with 2001:db8::1",
            ),
        ] {
            assert_eq!(apply_leases(&mut device(), &leases).unwrap_err(), problem);
        }
    }

    #[test]
    fn a_device_needs_some_way_to_an_address() {
        let reason = |device| check_static(&[device]).err().map(|stop| stop.reason);
        let bare = NetworkDevice::default;
        assert_eq!(reason(bare()).as_deref(), Some("WaitingForStaticIPAllocation"));
        assert_eq!(reason(NetworkDevice { skip_ip_allocation: Some(true), ..bare() }), None);
        assert_eq!(reason(device()), None);
    }
}
