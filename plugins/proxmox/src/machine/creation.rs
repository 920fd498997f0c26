//! Makes a VM for a machine that has none.

use super::{MachinePass, addresses, choices, clone, image, lookup, parameters, placement, record, seed, tasks};
use crate::api::{ProxmoxMachine, given, validation};
use crate::client::{Parameters, Vm};
use crate::connection::Connection;
use crate::notes;
use capwasm_sdk::prelude::*;
use std::ops::ControlFlow;

/// Returns a VM only if one turns up under the machine's name. Otherwise it takes the next step, and waits.
pub fn create(pass: &mut MachinePass, proxmox: &Connection, installation: &str, is_id_taken: bool) -> Result<Vm> {
    validation::check(&pass.object.spec)?;
    parameters::check_privilege(&parameters::from_spec(&pass.object.spec)?, proxmox.client.is_root())?;
    let taken_id = choices::user_choices(&pass.object).vm_id.filter(|_| is_id_taken);
    let inventory = match lookup::look_before_creating(pass, proxmox, taken_id)? {
        ControlFlow::Break(vm) => return Ok(vm),
        ControlFlow::Continue(inventory) => inventory,
    };
    let id_rule = placement::id_rule(pass)?;
    seed::user_data(pass)?;
    addresses::require_all(pass)?;

    let is_import = pass.object.spec.image.is_some();
    proxmox.storage().make_accept(if is_import { &["iso", "import"] } else { &["iso"] })?;
    let neighbours = placement::neighbours(pass)?;
    let placement = placement::choose(pass, proxmox, &inventory, &neighbours)?;
    let mut volume = String::new();
    if is_import {
        choices::store_placement(pass, &placement.node, &placement.storage, installation, pass.object.spec.vm_id())?;
        volume = image::ensure(pass, proxmox, &placement)?;
    }

    if pass.object.spec.vm_id().is_some() || record::requested_id(&pass.object).is_some() {
        // The seed of an earlier attempt has the MAC addresses of a VM that has gone.
        seed::remove_file(&pass.object, proxmox, &placement.node)?;
    }
    // Chosen only now, since nothing holds an ID while an image downloads.
    let id = match pass.object.spec.vm_id().filter(|_| !is_id_taken) {
        Some(id) => id,
        None => placement::choose_id(&id_rule, proxmox, &neighbours)?,
    };
    choices::store_placement(pass, &placement.node, &placement.storage, installation, Some(id))?;
    if let Some(template) = &placement.template {
        return Err(clone::start(pass, proxmox, template, &placement.node, id));
    }
    let settings = for_import(&pass.object, proxmox, id, &format!("{}:0,import-from={volume}", placement.storage))?;
    let step = format!("creating VM {id} on {}", placement.node);
    Err(tasks::start(pass, tasks::CREATING, step, || proxmox.client.create_vm(&placement.node, &settings)))
}

/// The settings of a VM whose `disk` is imported.
fn for_import(machine: &Object<ProxmoxMachine>, proxmox: &Connection, id: u64, disk: &str) -> Result<Parameters> {
    let mut settings = parameters::from_spec(&machine.spec)?;
    settings.set("vmid", id);
    settings.set("name", machine.name());
    settings.set("description", notes::description(machine, given(&machine.spec.options.description)));
    settings.set("smbios1", format!("uuid={}", record::uuid(machine)));
    settings.set_if_some("pool", proxmox.pool(&machine.spec));
    settings.set("scsi0", disk);
    settings.set("scsihw", "virtio-scsi-pci");
    settings.set("boot", "order=scsi0");
    settings.set("serial0", "socket");
    settings.set("vga", "serial0");
    Ok(settings)
}
