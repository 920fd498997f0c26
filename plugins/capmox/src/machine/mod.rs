//! A ProxmoxMachine is one QEMU VM.
//!
//! Its addresses, UUID, node and VM ID are settled before Proxmox is asked for anything. Each step is then chosen by what
//! the VM looks like, since status is lost in a move. A VM that has run is never rebuilt, set up or started again.

mod addresses;
mod check;
mod creation;
mod guest;
mod hardware;
mod holder;
mod placement;
mod seed;
mod stage;

use crate::api::{DEFAULT_ZONE, ProxmoxCluster, ProxmoxMachine, ZONE_LABEL};
use crate::connection::Connection;
use capwasm_proxmox_common::client::{Client, Vm};
use capwasm_proxmox_common::{deletion, given, lookup, power, record, tasks};
use capwasm_sdk::{Checklist, prelude::*, tasks::Progress};
use stage::Stage;

pub use addresses::CLAIM_FINALIZER;
pub const PROVISIONED: &str = "VirtualMachineProvisioned";

type MachinePass = Pass<ProxmoxMachine>;

impl Reconcile for ProxmoxMachine {
    fn reconcile(pass: &mut MachinePass) -> Result<()> {
        let result = pass.track(PROVISIONED, "Provisioned", provision);
        if !result.as_ref().is_err_and(Stop::is_contention) {
            pass.object.status.vm_status = Some(if result.is_ok() { "ready" } else { "pending" }.to_owned());
        }
        result
    }

    fn delete(pass: &mut MachinePass) -> Result<()> {
        let was_connected =
            |cluster: Object<ProxmoxCluster>| cluster.is_provisioned() || cluster.installation().is_some();
        let mut spared = None;
        if deletion::needs_a_look(pass, pass.try_infra_cluster()?.is_some_and(was_connected))? {
            let proxmox = Connection::open(pass, &pass.infra_cluster()?)?;
            await_upstreams_task(pass, &proxmox.client)?;
            // The ISO goes first, since its name is free for another's as soon as the VM's ID is.
            let remains =
                deletion::dismantle(pass, &proxmox, |machine, vm| seed::remove(machine, &proxmox.client, vm.id))?;
            if remains.may_remove_files {
                seed::remove_if_left(pass, &proxmox.client)?;
            }
            spared = remains.spared;
        }
        addresses::release(pass, spared.as_ref())
    }

    fn check(pass: &mut MachinePass, list: &mut Checklist) -> Result<()> {
        check::machine(pass, list)
    }
}

fn provision(pass: &mut MachinePass) -> Result<()> {
    let proxmox = Connection::open(pass, &pass.infra_cluster()?)?;
    let client = &proxmox.client;
    await_upstreams_task(pass, client)?;
    tasks::follow(pass, client)?;
    let create = |pass: &mut MachinePass, installation: &str, is_id_taken| {
        creation::create(pass, &proxmox, installation, is_id_taken)
    };
    let mut vm = lookup::find_or_create(pass, &proxmox, create)?;
    record::follow(pass, client, &vm)?;
    record::declare_unmarked(pass, client, &vm)?;

    let state = client.state(&vm)?;
    let stage = Stage::of(pass, &vm, &state)?;
    match stage {
        Stage::StartedEarly => return Err(power::stop(pass, client, &vm)),
        Stage::Unfinished => prepare_first_boot(pass, &proxmox, &mut vm)?,
        Stage::Seeded | Stage::HasRun => {}
    }
    pass.object.status.bootstrap_data_provided = Some(true);
    if stage != Stage::HasRun {
        power::ensure_running(pass, client, &vm, &state)?;
    }
    announce(pass, &vm)?;
    addresses::report(pass, &proxmox.cluster)?;
    if state != power::RUNNING {
        let message = format!("VM {} is {state}; start it in Proxmox, or delete the Machine to replace it", vm.id);
        return Err(Stop::waiting("VMNotRunning", message).after_seconds(30));
    }
    guest::await_readiness(pass, client, &vm)?;
    seed::remove_after_join(pass, client, &mut vm)
}

fn await_upstreams_task(pass: &mut MachinePass, client: &Client) -> Result<()> {
    let status = &mut pass.object.status;
    if given(&status.task_ref).map(|id| client.progress(id)).transpose()? == Some(Progress::Running) {
        return Err(Stop::waiting("WaitingForTask", "a task that the upstream provider began is still running")
            .after_seconds(5));
    }
    (status.task_ref, status.retry_after) = (None, None);
    Ok(())
}

fn prepare_first_boot(pass: &mut MachinePass, proxmox: &Connection, vm: &mut Vm) -> Result<()> {
    power::require_unlocked(vm)?;
    hardware::configure(&pass.object, &proxmox.client, vm)?;
    hardware::grow_disk(pass, &proxmox.client, vm)?;
    seed::attach(pass, proxmox, vm)
}

fn announce(pass: &mut MachinePass, vm: &Vm) -> Result<()> {
    record::note_finished(pass)?;
    let zone = given(&pass.object.spec.network.zone).unwrap_or(DEFAULT_ZONE).to_owned();
    pass.update(|machine| drop(machine.metadata.labels.insert(ZONE_LABEL.to_owned(), zone)))?;
    if let (None, Some(uuid)) = (pass.object.provider_id(), vm.config.uuid()) {
        pass.set_provider_id(record::provider_id(&uuid));
    }
    // Set only now. On a machine without a provider ID, this field counts as proof that the upstream provider made the
    // VM.
    pass.object.status.proxmox_node = Some(vm.node.clone());
    tasks::tracker(pass).finish();
    Ok(())
}
