//! Gets a seed ISO to its VM's node, and removes it once the machine has joined its cluster.

use crate::client::{Client, Config, Vm};
use crate::{VmHolder, record, tasks};
use capwasm_sdk::{Intent, prelude::*};
use sha2::{Digest, Sha256};

/// What a drive holds once its seed is ejected.
pub const EMPTY_DRIVE: &str = "none,media=cdrom";
const REMOVED_CONDITION: &str = "SeedRemoved";
const UPLOADS: Intent = Intent("proxmox.infrastructure.cluster.x-k8s.io/seed-digest");

/// Where a seed belongs on a node.
pub struct Destination<'a> {
    pub node: &'a str,
    pub storage: &'a str,
    pub file_name: &'a str,
    /// That of the file that is there now.
    pub stored_size: Option<u64>,
}

/// Succeeds once this very ISO is there in full. `remove_old` gets rid of any other file of its name.
pub fn upload<M: VmHolder>(
    pass: &mut Pass<M>,
    client: &Client,
    to: &Destination,
    iso: &[u8],
    remove_old: impl FnOnce(&Object<M>) -> Result<()>,
) -> Result<()> {
    // An address or the spec may have changed since the upload. The old file goes before its digest does.
    let digest = hex::encode(&Sha256::digest(iso)[..8]);
    let is_current = UPLOADS.covers(&pass.object, &digest);
    if !is_current && to.stored_size.is_some() {
        remove_old(&pass.object)?;
    }
    // A file is listed from the moment that its copying begins.
    if is_current && to.stored_size == Some(iso.len() as u64) {
        return Ok(());
    }
    UPLOADS.record(pass, &digest)?;
    let step = format!("uploading the seed ISO to {}", to.node);
    Err(tasks::start(pass, "Uploading", step, || client.upload_iso(to.node, to.storage, to.file_name, iso)))
}

/// Whether the machine has a record of an upload.
pub fn was_uploaded<M: VmHolder>(machine: &Object<M>) -> bool {
    UPLOADS.subject(machine).is_some()
}

pub fn require_no_disk(id: u64, config: &Config, drive: &str) -> Result<()> {
    if config.drive(drive).is_some_and(|drive| !drive.is_cdrom()) {
        return Err(Stop::permanent("DriveInUse", format!("VM {id} has a disk on {drive}, where its seed ISO goes")));
    }
    Ok(())
}

/// The MAC address by which the guest knows a network device.
pub fn mac_address(vm: &Vm, index: usize) -> Result<String> {
    let missing = || Stop::transient("NoNetworkDevice", format!("VM {} has no net{index}", vm.id));
    vm.config.mac_address(index).ok_or_else(missing)
}

pub fn is_removed<M: VmHolder>(machine: &Object<M>) -> bool {
    machine.condition(REMOVED_CONDITION).is_some_and(|condition| condition.is_true())
}

pub fn has_failed_removal<M: VmHolder>(machine: &Object<M>) -> bool {
    machine.condition(REMOVED_CONDITION).is_some_and(|condition| !condition.is_true())
}

/// Runs `remove` for the VM's node and its former ones, since it may have migrated after the ISO was uploaded.
pub fn remove_everywhere<M: VmHolder>(
    machine: &Object<M>,
    client: &Client,
    vm: &Vm,
    remove: impl Fn(&str) -> Result<()>,
) -> Result<()> {
    remove(&vm.node)?;
    let mut former = record::nodes(machine);
    former.remove(vm.node.as_str());
    let known = if former.is_empty() { Vec::new() } else { client.nodes()? };
    known.iter().filter(|node| former.contains(node.name.as_str())).try_for_each(|node| remove(&node.name))
}

/// The ISO holds secrets, and bars migration if its storage is local. A failure to `remove` it shows in a condition,
/// and leaves the machine ready.
pub fn track_removal<M: VmHolder>(pass: &mut Pass<M>, remove: impl FnOnce(&Object<M>) -> Result<()>) -> Result<()> {
    match pass.track(REMOVED_CONDITION, "Removed", |pass| remove(&pass.object)) {
        Err(stop) if stop.cause == Cause::CredentialsRejected => return Err(stop),
        Err(_) => pass.recheck_after_seconds(30),
        Ok(()) => {}
    }
    Ok(())
}
