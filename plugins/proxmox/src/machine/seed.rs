//! Puts the seed ISO into a new VM, and takes it out once the machine has joined its cluster.

use super::{MachinePass, addresses, choices, parameters, record};
use crate::api::{ProxmoxMachine, given};
use crate::client::{Parameters, Vm, property};
use crate::connection::Connection;
use crate::notes;
use crate::seed::{self, NetworkConfig, UserData};
use capwasm_proxmox_common::seed as common;
use capwasm_sdk::{Marked, prelude::*};

pub const EJECT_SETTING: &str = "ejectSeed";
const DRIVE: &str = "ide2";

/// The volume from which a VM of the upstream provider's takes its user data.
pub fn snippet(vm: &Vm) -> Option<&str> {
    property(vm.config.get("cicustom")?, "user")
}

pub fn snippet_volume(machine: &Object<ProxmoxMachine>, proxmox: &Connection) -> String {
    proxmox.storage().volume("snippets", &format!("{}-user.yml", machine.name()))
}

pub fn user_data(pass: &MachinePass) -> Result<UserData> {
    UserData::new(pass.object.name(), pass.object.spec.cloud_init.cloud_config(), pass.bootstrap_data()?)
}

/// Whether a volume is the machine's ISO, on whichever storage.
fn is_seed(machine: &Object<ProxmoxMachine>, proxmox: &Connection, volume: &str) -> bool {
    proxmox.files().machines_extension(volume.rsplit('/').next().unwrap_or_default(), &record::uuid(machine))
        == Some("iso")
}

fn was_made_here(machine: &Object<ProxmoxMachine>, vm: &Vm) -> bool {
    choices::was_placed_here(machine) || notes::judge(machine, vm) == Marked::Own
}

/// An ejected seed leaves its empty drive behind.
pub fn was_never_attached(machine: &Object<ProxmoxMachine>, vm: &Vm) -> bool {
    was_made_here(machine, vm) && vm.config.drive(DRIVE).is_none()
}

pub fn remove_file(machine: &Object<ProxmoxMachine>, proxmox: &Connection, node: &str) -> Result<()> {
    proxmox.files().remove(node, &["iso"], |volume| is_seed(machine, proxmox, &volume.id)).map(drop)
}

pub fn attach(pass: &mut MachinePass, proxmox: &Connection, vm: &mut Vm) -> Result<()> {
    let (client, storage) = (&proxmox.client, proxmox.storage());
    let file_name = proxmox.files().name(&record::uuid(&pass.object), "iso");
    let volume = storage.volume("iso", &file_name);
    storage.make_accept(&["iso"])?;
    let stored_size = storage.size_of(&vm.node, &volume)?;
    let is_inserted = vm.config.drive(DRIVE).is_some_and(|drive| drive.volume() == volume);
    let is_in_place = is_inserted && stored_size.is_some();
    if (is_in_place && !common::was_uploaded(&pass.object)) || has_snippet(&pass.object, proxmox, vm)? {
        return Ok(());
    }
    common::require_no_disk(vm.id, &vm.config, DRIVE)?;
    let iso = build(pass, proxmox, vm)?;
    let destination = common::Destination { node: &vm.node, storage: &storage.id, file_name: &file_name, stored_size };
    common::upload(pass, client, &destination, &iso, |machine| remove_file(machine, proxmox, &vm.node))?;
    if is_inserted {
        return Ok(());
    }
    if vm.config.drive(DRIVE).is_some_and(|drive| drive.is_cloud_init()) {
        client.configure(vm, Parameters::one("delete", format!("{DRIVE},cicustom")))?;
    }
    let mut changes = Parameters::one(DRIVE, format!("{volume},media=cdrom"));
    // A creation checks the right to set tags before the VM has joined its pool, so they come only now.
    changes.set_if_some("tags", parameters::tags(&pass.object.spec).filter(|_| vm.config.get("tags").is_none()));
    client.configure(vm, changes)
}

/// Whether the upstream provider got as far as writing the user data, so that its VM can boot as it is.
fn has_snippet(machine: &Object<ProxmoxMachine>, proxmox: &Connection, vm: &Vm) -> Result<bool> {
    let Some(volume) = snippet(vm).filter(|_| !choices::was_placed_here(machine)) else { return Ok(false) };
    Ok(proxmox.storage().size_of(&vm.node, volume)?.is_some())
}

fn build(pass: &MachinePass, proxmox: &Connection, vm: &Vm) -> Result<Vec<u8>> {
    let (machine, user_data) = (&pass.object, user_data(pass)?);
    if !user_data.is_merged && machine.spec.cloud_init.user.is_some() {
        let message = "spec.cloudInit has no effect, since the bootstrap data is not cloud-config";
        log::warning_event("CloudInitIgnored", message);
    }
    let interfaces = addresses::require_all(pass)?;
    let interfaces =
        interfaces.iter().enumerate().map(|(index, interface)| Ok((common::mac_address(vm, index)?, interface)));
    let (name_servers, search_domains) = resolver(machine, proxmox, vm)?;
    let network = NetworkConfig { interfaces: interfaces.collect::<Result<_>>()?, name_servers, search_domains };
    let uuid = record::uuid(machine);
    Ok(seed::build(machine.name(), &uuid, &record::provider_id(&uuid), &user_data.bytes, &network))
}

/// Name servers and search domains. Each falls back to the node's own, as in Proxmox's cloud-init drive.
fn resolver(machine: &Object<ProxmoxMachine>, proxmox: &Connection, vm: &Vm) -> Result<(Vec<String>, Vec<String>)> {
    let words = |text: &str| text.split([' ', ',', ';']).filter(|word| !word.is_empty()).map(str::to_owned).collect();
    let network = &machine.spec.network;
    let (servers, domains) = (given(&network.name_server).map(words), given(&network.search_domain).map(words));
    let own = (servers.is_none() || domains.is_none()).then(|| proxmox.client.resolver(&vm.node)).transpose()?;
    let servers = servers.or_else(|| Some(own.as_ref()?.servers()));
    let domains = domains.or_else(|| own.as_ref()?.search.as_deref().map(words));
    Ok((servers.unwrap_or_default(), domains.unwrap_or_default()))
}

pub fn remove_after_join(pass: &mut MachinePass, proxmox: &Connection, vm: &mut Vm) -> Result<()> {
    let (machine, volume) = (&pass.object, vm.config.drive(DRIVE).map(|drive| drive.volume()));
    let is_in_drive = volume.is_some_and(|volume| is_seed(machine, proxmox, volume));
    // On an adopted VM, the empty drive is all that tells of a seed that was ejected and is yet to be deleted.
    let has_seed = is_in_drive || volume == Some("none") || was_made_here(machine, vm);
    if common::is_removed(machine)
        || !has_seed
        || !pass.is_on(EJECT_SETTING)
        || pass.machine()?.status.node_ref.is_none()
    {
        return Ok(());
    }
    common::track_removal(pass, |machine| {
        if is_in_drive {
            proxmox.client.configure(vm, Parameters::one(DRIVE, common::EMPTY_DRIVE))?;
        }
        common::remove_everywhere(machine, &proxmox.client, vm, |node| remove_file(machine, proxmox, node))
    })
}
