//! VSphereVM: one VM in vCenter, from its clone to its destruction.

mod addresses;
mod affinity;
mod allocation;
mod bootstrap;
mod bootstrap_removal;
pub mod check;
mod creation;
mod deletion;
mod deployment;
mod disks;
mod error;
mod hardware;
mod lookup;
mod metadata;
mod node;
pub mod notes;
mod ownership;
mod record;
mod report;
mod storage;
mod tags;
mod tasks;
mod vapp;
mod vcenter;

use crate::api::{NetworkDevice, VSphereCluster, VSphereMachine, VSphereVM, condition::PROVISIONED, may_exist, refuse};
use crate::client::{Operation, Power, Reconfiguration, VCenter, Vm};
use crate::inventory;
pub use addresses::CLAIM_FINALIZER;
use addresses::Claimed;
use capwasm_sdk::{Checklist, prelude::*};
use error::Error;
use lookup::Lookup;
pub use node::Node;
use vcenter::with_vcenter;

type VmPass = Pass<VSphereVM>;

impl Reconcile for VSphereVM {
    fn reconcile(pass: &mut VmPass) -> Result<()> {
        // Its machine is about to delete it, and that pass reads the VM anyway.
        let is_next_to_go = pass.try_infra_machine::<VSphereMachine>()?.is_some_and(|machine| machine.is_deleting());
        let was_ready = pass.object.condition("Ready").is_some_and(|ready| ready.is_true());
        if !(is_next_to_go && was_ready) {
            with_vcenter(pass, &pass.infra_cluster()?, provision)?;
        }
        pass.mark_true(PROVISIONED, "Provisioned");
        Ok(())
    }

    fn delete(pass: &mut VmPass) -> Result<()> {
        let destroyed = cluster_of_deleted(pass)
            .map_err(Error::from)
            .and_then(|cluster| with_vcenter(pass, &cluster, deletion::destroy));
        let is_lasting = |error: &Error| matches!(error, Error::Forbidden(_)) || error.stop().cause == Cause::Permanent;
        let spared = match destroyed {
            // A mistyped server or a missing privilege must not keep an object that never asked for a VM.
            Err(error) if is_lasting(&error) && !may_exist(&pass.object) && record::bios_uuid(pass)?.is_none() => {
                Stop::from(error)
                    .context("it has no record of a VM, so it is deleted although vCenter could not be checked")
                    .warn();
                None
            }
            other => other?,
        };
        node::delete(pass);
        addresses::release(pass, spared.as_deref())
    }

    fn check(pass: &mut VmPass, list: &mut Checklist) -> Result<()> {
        let spec = &pass.object.spec;
        if spec.bios_uuid.is_some() { Ok(()) } else { check::new_vm(pass, &spec.vm, None, list) }
    }
}

/// Each step that starts a task ends the pass, unless the task is over at once.
fn provision(pass: &mut VmPass, vcenter: &VCenter) -> error::Result<()> {
    tasks::follow(pass, vcenter)?;
    let bios_uuid = record::bios_uuid(pass)?;
    // The pools can answer while the template is being cloned.
    let claimed = bios_uuid.is_none().then(|| addresses::claim(pass)).transpose()?;
    let vm = find_or_clone(pass, vcenter, bios_uuid.as_deref())?;
    let mut vm = deployment::finish(pass, vcenter, vm)?;
    hardware::upgrade(pass, vcenter, &vm)?;
    hardware::add_pci_devices(pass, vcenter, &vm)?;
    if let Some(devices) = network_devices(pass, &vm, claimed)? {
        configure(pass, vcenter, &vm, &devices)?;
    }
    let machine = pass.machine()?;
    affinity::join_vm_group(pass, vcenter, &vm, &machine)?;
    affinity::join_module(pass, vcenter, &vm, &machine)?;
    power_on(pass, vcenter, &mut vm)?;
    tasks::finish(pass);
    record::note_bios_uuid(pass, &vm)?;
    tags::attach(pass, vcenter, &vm)?;
    bootstrap_removal::remove_once_joined(pass, vcenter, &vm, &machine)?;
    Ok(report::host_and_addresses(pass, &vm)?)
}

fn find_or_clone(pass: &mut VmPass, vcenter: &VCenter, bios_uuid: Option<&str>) -> error::Result<Vm> {
    if let Some(vm) = usable(lookup::find(pass, vcenter, bios_uuid)?, bios_uuid)? {
        return Ok(vm);
    }
    refuse(pass.object.spec.vm.violations())?;
    addresses::check_static(&pass.object.spec.vm.network.devices)?;
    creation::create(pass, vcenter)?;
    Ok(usable(lookup::find(pass, vcenter, bios_uuid)?, bios_uuid)?
        .ok_or_else(|| tasks::wait_for(pass, Operation::Clone))?)
}

/// The spec's devices with their pools' addresses. `None` means that the VM's settings must stay as they are.
fn network_devices(pass: &mut VmPass, vm: &Vm, claimed: Option<Claimed>) -> Result<Option<Vec<NetworkDevice>>> {
    let devices = &pass.object.spec.vm.network.devices;
    match claimed {
        // Only while the VM is off: a guest that is booting has read its settings, even if no BIOS UUID is stored yet.
        Some(claimed) if vm.power == Power::Off => claimed.into_devices(pass).map(Some),
        // Without pools there is nothing to look up in the VM's metadata, which saves parsing it.
        _ if devices.iter().all(|device| device.addresses_from_pools.is_empty()) => Ok(Some(devices.clone())),
        _ => match metadata::stored(&vm.extra_config) {
            Some(stored) => addresses::keep(pass, &metadata::addresses(&stored)),
            None => addresses::claim(pass)?.into_devices(pass).map(Some),
        },
    }
}

/// `None` means that a VM may be cloned.
fn usable(lookup: Lookup, bios_uuid: Option<&str>) -> Result<Option<Vm>> {
    match (lookup, bios_uuid) {
        // Its Node's provider ID can never change.
        (Lookup::Found(vm), Some(uuid)) if !uuid.eq_ignore_ascii_case(&vm.bios_uuid) => {
            let change =
                format!("VM {} now has BIOS UUID {}; set it back, or delete the Machine", vm.name, vm.bios_uuid);
            Err(lookup::not_found(uuid).context(change))
        }
        (Lookup::Found(vm), _) => Ok(Some(*vm)),
        (Lookup::Absent, None) => Ok(None),
        (Lookup::Absent, Some(uuid)) => Err(lookup::not_found(uuid)),
        (Lookup::Foreign(stop, _), _) => Err(stop),
    }
}

/// The storage policy goes in the same task as the first metadata, so that neither can be applied without the other.
fn configure(pass: &mut VmPass, vcenter: &VCenter, vm: &Vm, devices: &[NetworkDevice]) -> Result<()> {
    let (spec, stored) = (&pass.object.spec, || metadata::stored(&vm.extra_config));
    let macs: Vec<_> = vm.nics.iter().map(|nic| nic.mac_address()).collect();
    // Other controllers and releases placed routes and gateways otherwise, and their VMs stay as they are.
    if spec.bios_uuid.is_some()
        && !ownership::has_mark(&pass.object, vm)
        && let Some(stored) = stored()
        && metadata::differs_in_routing_at_most(&metadata::document(pass.object.name(), devices, &macs, &[])?, &stored)
    {
        return Ok(());
    }
    if spec.bios_uuid.is_none() && vm.power == Power::Off {
        creation::check_cards(&spec.vm, vcenter, vm)?;
    }
    let wanted = metadata::document(pass.object.name(), devices, &macs, &spec.vm.network.routes)?;
    if metadata::is_stored(&wanted, &vm.extra_config) {
        return Ok(());
    }
    // Later, disks that others attach have policies of their own.
    let is_new = (spec.bios_uuid.is_none() || stored().is_none()) && vm.power == Power::Off;
    let policy = if is_new { inventory::storage_policy(&spec.vm, vcenter)? } else { None };
    let change = Reconfiguration {
        extra_config: metadata::extra_config(&wanted),
        storage_policy: policy.map(|id| (id, &vm.disks[..])),
        ..Reconfiguration::default()
    };
    tasks::run(pass, vcenter, vm, || vcenter.start_reconfiguration(&vm.object, &change))
}

/// Brings `vm` up to date, so that a guest that has its address at once needs no further pass.
fn power_on(pass: &mut VmPass, vcenter: &VCenter, vm: &mut Vm) -> Result<()> {
    match vm.power {
        Power::On => Ok(()),
        Power::Off => {
            let task = tasks::start(pass, vm, Operation::PowerOn, || vcenter.start_power_on(&vm.object))?;
            tasks::conclude(pass, vcenter.power_on_task(&task, vm)?.as_ref())
        }
        Power::Suspended => Err(Stop::transient("NotProvisioned", "the VM is suspended; resume it or power it off")),
    }
}

fn cluster_of_deleted(pass: &VmPass) -> Result<Object<VSphereCluster>> {
    let message = "its VSphereCluster is gone, and with it the credentials to destroy the VM";
    pass.try_infra_cluster()?.ok_or_else(|| Stop::permanent("VSphereClusterNotFound", message))
}
