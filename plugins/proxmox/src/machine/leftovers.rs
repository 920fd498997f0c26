//! Removes the files of a machine whose VM has gone.

use super::{MachinePass, choices, deletion, image, inventory::Inventory, record, seed};
use crate::api::ProxmoxMachine;
use crate::client::Volume;
use crate::connection::Connection;
use capwasm_proxmox_common::seed::is_removed;
use capwasm_sdk::prelude::*;

pub fn remove(pass: &MachinePass, proxmox: &Connection) -> Result<()> {
    let (machine, images) = (&pass.object, image::superseded(pass, proxmox)?);
    let (files, uuid, snippet) = (proxmox.files(), record::uuid(machine), unused_snippet(machine, proxmox)?);
    let contents: &[_] = if snippet.is_some() { &["iso", "import", "snippets"] } else { &["iso", "import"] };
    let is_own = |volume: &Volume| {
        let name = volume.file_name();
        files.machines_extension(name, &uuid).is_some()
            || images.iter().any(|image| image == name)
            || Some(&volume.id) == snippet.as_ref()
    };
    let seed = (!is_removed(machine)).then(|| files.name(&uuid, "iso"));
    deletion::on_its_nodes(machine, &proxmox.client, seed.as_deref(), |node| {
        files.remove(node, contents, is_own).map(drop)
    })
}

/// The upstream provider's user data for this machine. It is named after no namespace, so a namesake may need it.
fn unused_snippet(machine: &Object<ProxmoxMachine>, proxmox: &Connection) -> Result<Option<String>> {
    if choices::was_placed_here(machine) || record::settled_uuid(machine).is_none() {
        return Ok(None);
    }
    let volume = seed::snippet_volume(machine, proxmox);
    let inventory = Inventory::take(&proxmox.client)?;
    if let Some(node) = inventory.silent().find(|node| record::nodes(machine).contains(node)) {
        return Err(Stop::transient(
            "NodeUnreachable",
            format!("node {node} does not answer, and a VM there may need {volume}"),
        ));
    }
    for (node, id) in inventory.vms_named(machine.name()) {
        if seed::snippet(&proxmox.client.vm(node, id)?) == Some(&volume) {
            return Ok(None);
        }
    }
    Ok(Some(volume))
}
