//! Finds the entry of a cluster that has lost both the entry's ID and the UID in its name.
//!
//! A cluster of the same name in another management cluster has an entry with the same description, so only the VMs in
//! an entry tell whose it is.

use super::Identity;
use crate::api::{CloudStackCluster, CloudStackMachine};
use crate::client::{Entry, records::is_destroyed};
use crate::{connection::Site, family, names};
use capwasm_sdk::prelude::*;

/// The reason for an entry that may or may not be the cluster's.
pub const UNCLEAR: &str = "NameTaken";

pub enum Recognition {
    Own(Entry),
    Unclear(Stop),
    Absent,
}

pub fn by_members(pass: &Pass<CloudStackCluster>, identity: &Identity, site: &Site) -> Result<Recognition> {
    let is_marked = |entry: &Entry| entry.description == identity.description;
    let mut entries = site.client.all_entries()?;
    // One that the upstream controller made names no cluster in its description.
    entries.retain(|entry| {
        entry.name.starts_with(&identity.stem)
            && (is_marked(entry) || names::described_cluster(&entry.description).is_none())
    });
    if entries.is_empty() {
        return Ok(Recognition::Absent);
    }
    // Anybody can type a VM's ID, so it proves something only once its machine has accepted the VM.
    let (proven, unproven): (Vec<_>, Vec<_>) =
        family::in_cluster::<CloudStackMachine, _>(pass)?.into_iter().partition(Object::is_provisioned);
    let lists_any = |entry: &Entry, machines: &[Object<CloudStackMachine>]| {
        let mut ids = machines.iter().filter_map(|machine| machine.spec.vm_id());
        ids.any(|id| entry.virtualmachines.iter().any(|vm| vm.id == id))
    };
    if let Some(own) = entries.iter().position(|entry| lists_any(entry, &proven)) {
        return Ok(Recognition::Own(entries.swap_remove(own)));
    }
    // While the cluster has no VM, those in the entry may be of machines that a restore has yet to bring back.
    let is_anothers =
        |entry: &Entry| !proven.is_empty() && entry.virtualmachines.iter().any(|vm| !is_destroyed(&vm.state));
    let unclear = entries.iter().find(|entry| lists_any(entry, &unproven) || is_marked(entry) && !is_anothers(entry));
    Ok(unclear.map_or(Recognition::Absent, |entry| {
        let message = format!(
            "entry {} was made for a cluster of this name, and no VM in it shows yet whether that is this one. If it \
             is, delete the entry without its VMs, or put its ID into status.cloudStackClusterId",
            entry.id
        );
        Recognition::Unclear(Stop::transient(UNCLEAR, message))
    }))
}
