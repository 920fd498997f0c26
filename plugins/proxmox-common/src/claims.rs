//! The IPAddressClaims of a machine whose deletion has left a running VM alone.

use crate::client::Vm;
use capwasm_sdk::kinds::ipam::{self, IPAddressClaim};
use capwasm_sdk::prelude::*;

/// Lets the machine's claims outlast it, or their pools would give the VM's addresses to a second one. Proxmox does not
/// show which addresses a guest was given, so every claim that has one stays. `is_own` tells those without an owner.
pub fn leave_to<K: Resource>(vm: &Vm, pass: &Pass<K>, finalizer: &str, is_own: impl Fn(&str) -> bool) -> Result<()> {
    let (claims, owner) = (Api::<IPAddressClaim>::local(), pass.object.as_controller());
    for claim in Api::<IPAddressClaim>::local().cached().scan("")? {
        let mut claim = claim?;
        let is_stray = claim.metadata.owner::<K>().is_none() && is_own(claim.name());
        if !is_stray && !claim.metadata.has_owner(&owner) {
            continue;
        }
        if claim.is_deleting() || claim.status.address_ref.name.is_empty() {
            ipam::release(claim.name(), &owner, finalizer)?;
            continue;
        }
        let name = claim.name();
        let message = format!(
            "{vm} may still use the address of IPAddressClaim {name}, which stays. Delete it once that VM is gone"
        );
        log::warning_event("AddressKept", &message);
        claims.update(&mut claim, |claim| {
            claim.metadata.remove_owner(&owner);
            claim.metadata.remove_finalizer(finalizer);
        })?;
    }
    Ok(())
}
