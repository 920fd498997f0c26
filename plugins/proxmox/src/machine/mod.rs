//! A ProxmoxMachine is one QEMU VM.
//!
//! Its UUID, node and VM ID are stored before Proxmox is asked for anything. It gets its provider ID when the VM first
//! runs; from then on the VM is never built or set up again.

mod addresses;
mod check;
mod choices;
mod clone;
mod creation;
mod holder;
mod image;
mod leftovers;
mod parameters;
mod placement;
mod seed;

use crate::api::{ConfigMirror, ProxmoxMachine};
use crate::client::Vm;
use crate::connection::Connection;
use crate::storage::was_connected;
use capwasm_proxmox_common::{cloning, deletion, disk, inventory, lookup, power, record, tasks};
use capwasm_sdk::{Checklist, prelude::*};
pub use {addresses::CLAIM_FINALIZER, seed::EJECT_SETTING};

type MachinePass = Pass<ProxmoxMachine>;

impl Reconcile for ProxmoxMachine {
    fn reconcile(pass: &mut MachinePass) -> Result<()> {
        let proxmox = Connection::open(&pass.infra_cluster()?)?;
        tasks::follow(pass, &proxmox.client)?;
        let mut vm = find_or_create(pass, &proxmox)?;
        record::follow(pass, &proxmox.client, &vm)?;
        record::declare_unmarked(pass, &proxmox.client, &vm)?;
        let state = power::observe(pass, &proxmox.client, &vm)?;
        if record::is_unfinished(&pass.object) {
            prepare_first_boot(pass, &proxmox, &mut vm, &state)?;
        }
        seed::remove_after_join(pass, &proxmox, &mut vm)?;
        pass.object.status.config = Some(ConfigMirror::new(|key| vm.config.get(key)));
        ensure_running(pass, &proxmox, &vm, &state)?;
        record::note_finished(pass)?;
        announce(pass, &vm);
        addresses::report(pass, &proxmox, &vm)
    }

    fn delete(pass: &mut MachinePass) -> Result<()> {
        let is_connected = pass.try_infra_cluster()?.is_some_and(|cluster| was_connected(&cluster));
        let mut spared = None;
        if deletion::needs_a_look(pass, is_connected)? {
            let proxmox = Connection::open(&pass.infra_cluster()?)?;
            let remains = deletion::dismantle(pass, &proxmox, |_, _| Ok(()))?;
            if remains.may_remove_files {
                leftovers::remove(pass, &proxmox)?;
            }
            spared = remains.spared;
        }
        addresses::release(pass, spared.as_ref())
    }

    fn check(pass: &mut MachinePass, list: &mut Checklist) -> Result<()> {
        check::machine(pass, list)
    }
}

fn find_or_create(pass: &mut MachinePass, proxmox: &Connection) -> Result<Vm> {
    let create = |pass: &mut MachinePass, installation: &str, is_id_taken| {
        creation::create(pass, proxmox, installation, is_id_taken)
    };
    let found = lookup::find_or_create(pass, proxmox, create);
    if found.as_ref().is_err_and(|stop| stop.reason == lookup::VM_GONE) {
        (pass.object.status.instance_status, pass.object.status.config) = (None, None);
    }
    found
}

fn ensure_running(pass: &mut MachinePass, proxmox: &Connection, vm: &Vm, state: &str) -> Result<()> {
    power::ensure_running(pass, &proxmox.client, vm, state).inspect_err(|stop| {
        if stop.reason == power::UNEXPECTED_STATE {
            pass.object.status.failure_reason = Some("UpdateError".to_owned());
            pass.object.status.failure_message = Some(stop.message.clone());
        }
    })
}

fn prepare_first_boot(pass: &mut MachinePass, proxmox: &Connection, vm: &mut Vm, state: &str) -> Result<()> {
    if state != power::STOPPED {
        // Somebody, or its node's reboot, may have started it before it had a seed.
        let is_early = cloning::is_fresh(&pass.object, vm) || seed::was_never_attached(&pass.object, vm);
        return if is_early { Err(power::stop(pass, &proxmox.client, vm)) } else { Ok(()) };
    }
    power::require_unlocked(vm)?;
    clone::finish(&pass.object, proxmox, vm)?;
    image::remove_single_use_copy(&pass.object, proxmox, vm)?;
    let size = pass.object.spec.hardware.disk_size()?;
    disk::grow(pass, &proxmox.client, vm, vm.config.boot_disk(), size, "spec.hardware.disk")?;
    seed::attach(pass, proxmox, vm)
}

fn announce(pass: &mut MachinePass, vm: &Vm) {
    if let (None, Some(uuid)) = (pass.object.provider_id(), vm.config.uuid()) {
        pass.set_provider_id(record::provider_id(&uuid));
    }
    pass.set_failure_domain(&vm.node);
    tasks::tracker(pass).finish();
}
