//! What a spec says about its template, and about the clone of it.

use super::{MachinePass, choices, cloning, parameters};
use crate::api::{self, MachineSpec, ProxmoxMachine, given};
use crate::client::Vm;
use crate::connection::Connection;
use capwasm_proxmox_common::templates::{FurtherTags, Selector, Source, Template};
use capwasm_sdk::prelude::*;

/// `None` for a machine that imports an image.
pub fn source(spec: &MachineSpec) -> Option<Source<'_>> {
    let by_tags = || Some(Selector::Tags(&spec.template_selector.as_ref()?.match_tags, FurtherTags::Any));
    let selector = spec.template_id.map(Selector::Id).or_else(by_tags)?;
    Some(Source { selector, node: given(&spec.source_node), snapshot: given(&spec.snap_name) })
}

pub fn start(pass: &mut MachinePass, proxmox: &Connection, template: &Template, node: &str, id: u64) -> Stop {
    let machine = pass.object.clone();
    let (spec, storage) = (&machine.spec, choices::user_choices(&machine).storage);
    let (is_full, format, snapshot) = (spec.full != Some(false), given(&spec.format), given(&spec.snap_name));
    cloning::start(pass, proxmox, cloning::Order { template, node, id, is_full, storage, format, snapshot })
}

/// Gives a fresh clone the machine's UUID and hardware, in one change. It does nothing to any other VM.
pub fn finish(machine: &Object<ProxmoxMachine>, proxmox: &Connection, vm: &mut Vm) -> Result<()> {
    if !cloning::is_fresh(machine, vm) {
        return Ok(());
    }
    cloning::lift_inherited_protection(machine, &proxmox.client, vm)?;
    let mut settings = parameters::from_spec(&machine.spec)?;
    cloning::add_identity(&mut settings, machine, vm, given(&machine.spec.options.description));
    cloning::fit_balloon(&mut settings, vm, machine.spec.hardware.memory);
    settings.set_if_some("tags", parameters::tags(&machine.spec));

    let devices = api::devices(&machine.spec).count();
    let spare_devices = vm.config.numbered("net").filter(|&(_, index)| index >= devices).map(|(key, _)| key);
    let mut unwanted = vec!["sockets", "vcpus"];
    unwanted.retain(|key| vm.config.get(key).is_some() && !settings.has(key));
    settings.delete(unwanted.into_iter().chain(spare_devices).chain(vm.config.cloud_init_drives()));
    proxmox.client.configure(vm, settings).map_err(|stop| stop.context("setting the clone up"))
}
