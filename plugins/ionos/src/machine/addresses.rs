//! Addresses from pools, for the NICs that name one.

use super::MachinePass;
use crate::api::{IonosCloudMachine, NetworkInfo, NicInfo, PoolReference};
use crate::names::{self, MACHINE_FINALIZER};
use capwasm_sdk::kinds::{ContractReference, ipam::ClaimSet};
use capwasm_sdk::prelude::*;
use std::collections::BTreeSet;

/// One address of one NIC.
struct Need<'a> {
    claim: String,
    pool: &'a PoolReference,
    /// 0 is the primary NIC.
    nic: usize,
    is_ipv6: bool,
}

fn needs(machine: &Object<IonosCloudMachine>) -> Vec<Need<'_>> {
    let additional = machine.spec.additional_networks.iter().map(|network| (Some(network.network_id), &network.pools));
    let mut needs = Vec::new();
    for (nic, (network, pools)) in [(None, &machine.spec.pools)].into_iter().chain(additional).enumerate() {
        for (family, pool) in [("ipv4", &pools.ipv4_pool_ref), ("ipv6", &pools.ipv6_pool_ref)] {
            let claim = names::claim(machine.name(), network, family);
            needs.extend(pool.as_ref().map(|pool| Need { claim, pool, nic, is_ipv6: family == "ipv6" }));
        }
    }
    needs
}

pub fn claims(pass: &MachinePass) -> Result<ClaimSet> {
    let wanted = needs(&pass.object).into_iter().map(|need| {
        let PoolReference { api_group, kind, name } = need.pool.clone();
        (need.claim, ContractReference { api_group, kind, name })
    });
    ClaimSet::new(pass, MACHINE_FINALIZER, wanted)
}

/// Makes every claim, and returns the addresses of each NIC once all have come.
pub fn lease(pass: &mut MachinePass) -> Result<Vec<NicInfo>> {
    refuse_shared_claims(&pass.object)?;
    let needs = needs(&pass.object);
    let mut nics = vec![NicInfo::default(); 1 + pass.object.spec.additional_networks.len()];
    nics[0].primary = true;
    let leases = claims(pass)?.require();
    for (need, lease) in needs.iter().zip(leases.iter().flatten()) {
        let nic = &mut nics[need.nic];
        if need.is_ipv6 { &mut nic.ipv6_addresses } else { &mut nic.ipv4_addresses }.push(lease.address.clone());
    }
    if !needs.is_empty() {
        pass.object.status.machine_network_info = Some(NetworkInfo { nic_info: nics.clone() });
    }
    leases.map(|_| nics)
}

/// A claim is named after its LAN, so two NICs there would get the same address.
pub fn refuse_shared_claims(machine: &Object<IonosCloudMachine>) -> Result<()> {
    let (needs, mut claims) = (needs(machine), BTreeSet::new());
    match needs.iter().find(|need| !claims.insert(&need.claim)) {
        Some(need) => {
            let field = format!("spec.additionalNetworks[{}]", need.nic - 1);
            Err(Stop::invalid_spec(field, "only one NIC on a LAN can draw from a pool"))
        }
        None => Ok(()),
    }
}
