//! What `capwasm check` looks up for a ProxmoxMachine.

use super::{MachinePass, creation, hardware, placement};
use crate::api::DEFAULT_ZONE;
use crate::connection::Connection;
use capwasm_proxmox_common::{given, preflight::Preflight};
use capwasm_sdk::{Checklist, prelude::*};

pub fn machine(pass: &MachinePass, list: &mut Checklist) -> Result<()> {
    let (proxmox, inventory) = Connection::check(pass, &pass.infra_cluster()?, list)?;
    let (machine, spec) = (&pass.object, &pass.object.spec);
    if machine.provider_id().is_some() {
        return Ok(());
    }
    let mut check = Preflight::new(&proxmox.client, &inventory, list);
    if let Some(name) = given(&spec.network.zone) {
        let zones = proxmox.cluster.spec.zone_config.iter().map(|zone| zone.zone.as_str());
        check.list.among("spec.network.zone", "zone", name, zones.chain([DEFAULT_ZONE]));
    }
    check.nodes("spec.allowedNodes", &spec.allowed_nodes);
    check.pool("spec.pool", given(&spec.pool))?;
    check.disk_storage("spec.storage", given(&spec.storage))?;
    check.bridges(spec.network.devices().filter_map(|(field, one)| Some((field + ".bridge", given(&one.bridge)?))))?;
    check.vm_id(machine)?;
    check.list.attempt("spec.vmIDRange", creation::choose_id(machine, &proxmox, &[]))?;
    let templates = spec.source().map(|source| check.templates(&source)).transpose()?.flatten();
    check.further_vm_privileges.extend(match (spec.waits_for_cloud_init(), spec.waits_for_agent()) {
        (true, _) => Some("VM.GuestAgent.Unrestricted"),
        (false, waits) => waits.then_some("VM.GuestAgent.Audit"),
    });
    check.vm_privileges("spec", given(&spec.pool))?;
    let Some(templates) = templates else { return Ok(()) };
    for fault in templates.all().iter().flat_map(|template| hardware::faults(spec, template)) {
        let (field, problem) = fault.message.split_once(": ").unwrap_or(("spec", &fault.message));
        check.list.mistake(field, problem);
    }
    if check.knows_all_names
        && let Some(placement) =
            check.attempt("spec", placement::choose(machine, &proxmox, &inventory, &templates, &[]))?
    {
        check.storage_privileges("spec", &placement.disk_storage, &placement.seed_storage)?;
    }
    Ok(())
}
