//! Makes a VM for a machine that has none.

use super::{MachinePass, addresses, hardware, placement};
use crate::api::{ProxmoxMachine, validation};
use crate::connection::Connection;
use crate::seed::ignition_config;
use capwasm_proxmox_common::templates::Templates;
use capwasm_proxmox_common::{client::Vm, cloning, given, lookup, record, vm_ids::Ids};
use capwasm_sdk::prelude::*;
use std::ops::ControlFlow;

/// Returns a VM only if one turns up under the machine's name. Otherwise it takes the next step, and waits.
pub fn create(pass: &mut MachinePass, proxmox: &Connection, installation: &str, is_id_taken: bool) -> Result<Vm> {
    let (spec, client) = (pass.object.spec.clone(), &proxmox.client);
    validation::new_machine(&spec)?;
    // If another guest has taken an ID that the plugin chose, it chooses again. Only the user's own choice is an error.
    let taken_id = spec.vm_id().filter(|&id| is_id_taken && record::requested_id(&pass.object) != Some(id));
    // The upstream provider would take a namesake with that ID, so the ID is what its users need to hear about.
    let blame_id = |stop: Stop| match taken_id {
        Some(id) if stop.reason == lookup::NAME_IN_USE => lookup::id_in_use::<ProxmoxMachine>(id),
        _ => stop,
    };
    let inventory = match lookup::look_before_creating(pass, proxmox, taken_id).map_err(blame_id)? {
        ControlFlow::Break(vm) => return Ok(vm),
        ControlFlow::Continue(inventory) => inventory,
    };
    let source = placement::source(&spec)?;
    let templates = Templates::find(&source, client, &inventory)?;
    let neighbours = Vec::from_iter(record::neighbours(pass)?);
    let placement = placement::choose(&pass.object, proxmox, &inventory, &templates, &neighbours)?;
    if let Some(fault) = hardware::faults(&spec, placement.template).next() {
        return Err(fault);
    }
    ignition_config(&pass.bootstrap_data()?)?;
    addresses::require(pass, &proxmox.cluster)?;

    let id = match spec.vm_id().filter(|_| !is_id_taken) {
        Some(id) => id,
        None => choose_id(&pass.object, proxmox, &neighbours)?,
    };
    pass.update(|machine| record::place(machine, placement.node, installation, Some(id)))?;
    let order = cloning::Order {
        template: placement.template,
        node: placement.node,
        id,
        is_full: spec.full != Some(false),
        storage: given(&spec.storage),
        format: given(&spec.format),
        snapshot: source.snapshot,
    };
    Err(cloning::start(pass, proxmox, order))
}

pub fn choose_id(
    machine: &Object<ProxmoxMachine>,
    proxmox: &Connection,
    neighbours: &[Object<ProxmoxMachine>],
) -> Result<u64> {
    let range = machine.spec.vm_id_range.as_ref().map(|range| range.start..=range.end);
    let rule = if range.is_some() { ", which is spec.vmIDRange" } else { "" };
    Ids::survey(&proxmox.client, neighbours.iter().filter_map(|one| one.spec.vm_id()))?.lowest(range, |_| true, rule)
}
