//! Puts the seed ISO into a new VM, and takes it out once the machine has joined its cluster.
//!
//! The file's name, its drive and the VM's tags are the upstream provider's, so that either can finish the other's work.

use super::{MachinePass, addresses};
use crate::api::{DEFAULT_ZONE, ProxmoxMachine};
use crate::connection::Connection;
use crate::network::Assigned;
use crate::seed::Guest;
use capwasm_proxmox_common::client::{Client, NodeStorage, Parameters, Vm};
use capwasm_proxmox_common::seed::{self as common, Destination};
use capwasm_proxmox_common::{deletion, files, given, record, tasks};
use capwasm_sdk::prelude::*;
use std::collections::BTreeMap;

pub const DRIVE: &str = "ide0";
pub const NO_STORAGE: &str = "has no active storage for ISO images";
/// On the VM from the time that the ISO is attached until its file has gone.
const SEED_TAG: &str = "go-proxmox+cloud-init";
const ADDRESS_TAG: &str = "ip_net0_";
const FILE_PREFIX: &str = "user-data-";

type Subject = Object<ProxmoxMachine>;

fn file_name(id: u64) -> String {
    format!("{FILE_PREFIX}{id}.iso")
}

/// The first of a node's storages that takes ISOs.
pub fn storage(storages: &[NodeStorage]) -> Option<&str> {
    storages.iter().find(|storage| storage.holds("iso")).map(|storage| storage.id.as_str())
}

fn in_drive(vm: &Vm) -> Option<&str> {
    vm.config.drive(DRIVE).map(|drive| drive.volume())
}

pub fn is_inserted(vm: &Vm) -> bool {
    in_drive(vm).is_some_and(|volume| volume.ends_with(&format!(":iso/{}", file_name(vm.id))))
}

pub fn is_drive_empty(vm: &Vm) -> bool {
    in_drive(vm) == Some("none")
}

fn boots_from_drive(vm: &Vm) -> bool {
    vm.config.boot_order().is_some_and(|order| order.split(';').any(|key| key == DRIVE))
}

/// Whether the VM has the traces that a seed leaves behind.
pub fn seems_ejected(vm: &Vm) -> bool {
    boots_from_drive(vm) && (is_drive_empty(vm) || vm.config.tags().any(|tag| tag.starts_with(ADDRESS_TAG)))
}

pub fn attach(pass: &mut MachinePass, proxmox: &Connection, vm: &mut Vm) -> Result<()> {
    common::require_no_disk(vm.id, &vm.config, DRIVE)?;
    let (client, file_name) = (&proxmox.client, file_name(vm.id));
    let (iso, addresses) = build(pass, proxmox, vm)?;
    let storages = client.node_storages(&vm.node)?;
    let storage =
        storage(&storages).ok_or_else(|| Stop::transient("StorageNotFound", format!("{} {NO_STORAGE}", vm.node)))?;
    let volume = format!("{storage}:iso/{file_name}");
    let stored = client.volumes(&vm.node, storage, Some("iso"))?.into_iter().find(|found| found.id == volume);
    let destination =
        Destination { node: &vm.node, storage, file_name: &file_name, stored_size: stored.map(|found| found.size) };
    // An older file of this name holds the secrets of whichever machine had the ID before.
    common::upload(pass, client, &destination, &iso, |_| remove_from(client, &vm.node, vm.id))?;

    let address = addresses.iter().find(|one| one.is_default && one.address.addr().is_ipv4());
    let address_tag = address.map(|one| format!("{ADDRESS_TAG}{}", one.address.addr()));
    let own_tags = || [SEED_TAG].into_iter().chain(address_tag.as_deref());
    if in_drive(vm) == Some(&volume) && own_tags().all(|tag| vm.config.tags().any(|held| held == tag)) {
        return Ok(());
    }
    let other_tags = vm.config.tags().filter(|&tag| tag != SEED_TAG && !tag.starts_with(ADDRESS_TAG));
    let mut changes = Parameters::one(DRIVE, format!("{volume},media=cdrom"));
    changes.set("tags", Vec::from_iter(other_tags.chain(own_tags())).join(";"));
    changes.set_if_some(
        "boot",
        vm.config.boot_order().filter(|_| !boots_from_drive(vm)).map(|order| format!("order={order};{DRIVE}")),
    );
    client.configure(vm, changes)
}

fn build(pass: &MachinePass, proxmox: &Connection, vm: &Vm) -> Result<(Vec<u8>, Vec<Assigned>)> {
    let (machine, owner, (layout, addresses)) =
        (&pass.object, pass.machine()?, addresses::require(pass, &proxmox.cluster)?);
    let macs: Vec<_> =
        layout.interfaces.iter().map(|one| common::mac_address(vm, one.number)).collect::<Result<_>>()?;
    let guest = Guest {
        name: machine.name(),
        uuid: &record::uuid(machine),
        node: &vm.node,
        zone: given(&machine.spec.network.zone).unwrap_or(DEFAULT_ZONE),
        kubernetes_version: given(&owner.spec.version),
        tells_provider_id: machine
            .spec
            .metadata_settings
            .as_ref()
            .is_some_and(|one| one.provider_id_injection == Some(true)),
        addresses: &addresses,
        layout: &layout,
        macs: &macs,
    };
    Ok((guest.iso(&pass.bootstrap_data()?)?, addresses))
}

fn remove_from(client: &Client, node: &str, id: u64) -> Result<()> {
    files::remove(client, node, &["iso"], |volume| volume.file_name() == file_name(id)).map(drop)
}

pub fn remove_after_join(pass: &mut MachinePass, client: &Client, vm: &mut Vm) -> Result<()> {
    let (owner, is_tagged) = (pass.machine()?, vm.config.tags().any(|tag| tag == SEED_TAG));
    // The last step of a removal may have succeeded unseen.
    let has_failed = common::has_failed_removal(&pass.object);
    if !(is_tagged || is_inserted(vm) || has_failed) || owner.status.node_ref.is_none() {
        return Ok(());
    }
    // A guest may read its seed again until its Node is healthy. That change does not wake the machine.
    if owner.condition("Available").is_some_and(|available| !available.is_true()) {
        pass.recheck_after_seconds(10);
        return Ok(());
    }
    common::track_removal(pass, |machine| {
        if is_inserted(vm) {
            client.configure(vm, Parameters::one(DRIVE, common::EMPTY_DRIVE))?;
        }
        common::remove_everywhere(machine, client, vm, |node| remove_from(client, node, vm.id))?;
        let others = Vec::from_iter(vm.config.tags().filter(|&tag| tag != SEED_TAG)).join(";");
        let change =
            if others.is_empty() { Parameters::one("delete", "tags") } else { Parameters::one("tags", others) };
        if is_tagged { client.configure(vm, change) } else { Ok(()) }
    })
}

/// For a machine that is being deleted, while no other guest can have that ID.
pub fn remove(machine: &Subject, client: &Client, id: u64) -> Result<()> {
    let left = (!common::is_removed(machine)).then(|| file_name(id));
    deletion::on_its_nodes(machine, client, left.as_deref(), |node| remove_from(client, node, id))
}

/// For a machine whose VM has gone. If somebody else has destroyed that, its ISO may still be there.
pub fn remove_if_left(pass: &mut MachinePass, client: &Client) -> Result<()> {
    let was_destroyed_here = tasks::tracker(pass).has_succeeded(tasks::DESTROYING);
    let machine = &pass.object;
    if was_destroyed_here || common::is_removed(machine) || record::settled_uuid(machine).is_none() {
        return Ok(());
    }
    let Some(id) = record::requested_id(machine).or(machine.spec.vm_id()).or(record::last_requested_id(machine)) else {
        return warn_of_strays(client);
    };
    if client.is_id_free(id)? {
        return remove(machine, client, id);
    }
    if common::was_uploaded(machine) {
        log::warning_event(
            "FileLeftAlone",
            &format!("any {} stays, because another guest has that ID now", file_name(id)),
        );
    }
    Ok(())
}

/// Without the VM's ID, nothing tells the machine's ISO from the others that have outlasted their VMs.
fn warn_of_strays(client: &Client) -> Result<()> {
    let guests = client.guests()?;
    let is_stray = |name: &str| {
        let id = name.strip_prefix(FILE_PREFIX).and_then(|rest| rest.strip_suffix(".iso")?.parse::<u64>().ok());
        id.is_some_and(|id| guests.iter().all(|guest| guest.id != id))
    };
    let mut strays = BTreeMap::new();
    for node in client.online_nodes()? {
        let volumes = files::list(client, &node, &["iso"])?.into_iter().filter(|volume| is_stray(volume.file_name()));
        strays.extend(volumes.map(|volume| (volume.id, node.clone())));
    }
    if !strays.is_empty() {
        let list = Vec::from_iter(strays.iter().map(|(volume, node)| format!("{volume} on {node}"))).join(", ");
        let message = format!(
            "the machine has lost its VM ID, so its ISO cannot be identified. These ISOs have no VM, and were left: {list}"
        );
        log::warning_event("FileLeftAlone", &message);
    }
    Ok(())
}
