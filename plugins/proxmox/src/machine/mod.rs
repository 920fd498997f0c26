//! A ProxmoxMachine is one QEMU VM.
//!
//! Its UUID, node and VM ID are stored before Proxmox is asked for anything. It gets its provider ID when the VM first
//! runs; from then on the VM is never built or set up again.

mod addresses;
mod check;
pub mod cloning;
mod creation;
mod deletion;
mod disk;
mod image;
pub mod inventory;
mod lookup;
mod parameters;
mod placement;
mod power;
pub mod record;
mod seed;
mod tasks;

use crate::api::{ConfigMirror, ProxmoxMachine};
use crate::client::Vm;
use crate::connection::Connection;
use crate::notes;
use crate::storage::was_connected;
use capwasm_sdk::{Checklist, prelude::*};
use lookup::Found;
pub use {addresses::CLAIM_FINALIZER, seed::EJECT_SETTING};

type MachinePass = Pass<ProxmoxMachine>;

impl Reconcile for ProxmoxMachine {
    fn reconcile(pass: &mut MachinePass) -> Result<()> {
        let proxmox = Connection::open(&pass.infra_cluster()?)?;
        tasks::follow(pass, &proxmox)?;
        let mut vm = find_or_create(pass, &proxmox)?;
        record::follow(pass, &proxmox, &vm)?;
        record::declare_unmarked(pass, &proxmox, &vm)?;
        let state = power::observe(pass, &proxmox, &vm)?;
        if record::is_unfinished(&pass.object) {
            prepare_first_boot(pass, &proxmox, &mut vm, &state)?;
        }
        seed::remove_after_join(pass, &proxmox, &mut vm)?;
        pass.object.status.config = Some(ConfigMirror::new(|key| vm.config.get(key)));
        power::ensure_running(pass, &proxmox, &vm, &state)?;
        record::note_finished(pass)?;
        announce(pass, &vm);
        addresses::report(pass, &proxmox, &vm)
    }

    fn delete(pass: &mut MachinePass) -> Result<()> {
        let is_connected = pass.try_infra_cluster()?.is_some_and(|cluster| was_connected(&cluster));
        if record::may_have_a_vm(&pass.object) || (is_connected && record::may_have_forgotten(pass)?) {
            deletion::dismantle(pass, &Connection::open(&pass.infra_cluster()?)?)?;
        }
        addresses::release(pass)
    }

    fn check(pass: &mut MachinePass, list: &mut Checklist) -> Result<()> {
        check::machine(pass, list)
    }
}

fn find_or_create(pass: &mut MachinePass, proxmox: &Connection) -> Result<Vm> {
    let found = match lookup::find(pass, proxmox) {
        Ok(Found::Own(vm)) => return Ok(vm),
        Err(stop) if stop.cause == Cause::CredentialsRejected => return Err(stop),
        found => found,
    };
    // Whatever else was found means nothing in another installation.
    let installation = proxmox.installation_for(&pass.object)?;
    match (found?, pass.object.provider_id()) {
        (Found::Hidden(why) | Found::Disputed(why), _) => Err(why),
        (_, Some(provider_id)) => {
            let message = format!("Proxmox no longer has the VM {provider_id}; delete the Machine to replace it");
            (pass.object.status.instance_status, pass.object.status.config) = (None, None);
            Err(Stop::permanent("VMGone", message))
        }
        (found, None) => creation::create(pass, proxmox, &installation, !matches!(found, Found::Nothing)),
    }
}

fn prepare_first_boot(pass: &mut MachinePass, proxmox: &Connection, vm: &mut Vm, state: &str) -> Result<()> {
    if state != power::STOPPED {
        // Somebody, or its node's reboot, may have started it before it had a seed.
        let is_early =
            notes::is_fresh_clone(vm, &record::uuid(&pass.object)) || seed::was_never_attached(&pass.object, vm);
        return if is_early { Err(power::stop(pass, proxmox, vm)) } else { Ok(()) };
    }
    power::require_unlocked(vm)?;
    cloning::finish(&pass.object, proxmox, vm)?;
    image::remove_single_use_copy(&pass.object, proxmox, vm)?;
    disk::grow(pass, proxmox, vm)?;
    seed::attach(pass, proxmox, vm)
}

fn announce(pass: &mut MachinePass, vm: &Vm) {
    if let (None, Some(uuid)) = (pass.object.provider_id(), vm.config.uuid()) {
        pass.set_provider_id(record::provider_id(&uuid));
    }
    pass.set_failure_domain(&vm.node);
    tasks::tracker(pass).finish();
}
