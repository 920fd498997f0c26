//! Destroys a machine's VM.

use crate::client::{Client, Vm};
use crate::lookup::{self, Found};
use crate::{Origin, VmHolder, cloning, power, record, tasks};
use capwasm_sdk::prelude::*;

/// False for a machine that can be deleted without asking Proxmox, and therefore even if its credentials are wrong.
pub fn needs_a_look<M: VmHolder>(pass: &Pass<M>, cluster_was_connected: bool) -> Result<bool> {
    Ok(record::may_have_a_vm(&pass.object) || (cluster_was_connected && record::may_have_forgotten(pass)?))
}

/// What a deletion leaves of the guests that it has looked at.
pub struct Remains {
    /// The machine's files may not go while a VM is disputed.
    pub may_remove_files: bool,
    /// A VM that was left alone and is not stopped, so that it may be using the machine's addresses.
    pub spared: Option<Vm>,
}

/// Succeeds once a lookup has shown that the machine has no VM. `once_stopped` runs just before that is destroyed.
pub fn dismantle<M: VmHolder>(
    pass: &mut Pass<M>,
    proxmox: &M::Connection,
    once_stopped: impl FnOnce(&Object<M>, &Vm) -> Result<()>,
) -> Result<Remains> {
    let client = proxmox.as_ref();
    M::installation(&pass.object, proxmox)?;
    // Do not wait for a download, which may take long and may serve other machines.
    tasks::tracker(pass).task.take_if(|task| task.reason == tasks::DOWNLOADING);
    tasks::follow(pass, client)?;
    let (may_remove_files, left_alone) = match find(pass, proxmox)? {
        Found::Own(mut vm) => {
            stop(pass, client, &mut vm)?;
            once_stopped(&pass.object, &vm)?;
            return Err(tasks::start(pass, tasks::DESTROYING, format!("destroying VM {}", vm.id), || {
                client.destroy(&vm)
            }));
        }
        Found::Hidden(why) => return Err(why),
        Found::Disputed(why, vm) => (false, Some((why, vm))),
        Found::Lookalike(why, vm) => (true, Some((why, vm))),
        Found::Nothing | Found::Foreign => (true, None),
    };
    let mut spared = None;
    if let Some((why, vm)) = left_alone {
        spared = (client.state(&vm)? != power::STOPPED).then_some(vm);
        why.warn();
    }
    if may_remove_files {
        warn_of_unseen_vms(&pass.object, client)?;
    }
    Ok(Remains { may_remove_files, spared })
}

fn find<M: VmHolder>(pass: &mut Pass<M>, proxmox: &M::Connection) -> Result<Found> {
    let was_destroyed = tasks::tracker(pass).has_succeeded(tasks::DESTROYING);
    let (machine, has_run) = (&pass.object, pass.object.provider_id().is_some());
    // A clone whose reply was lost may be yet to claim its ID.
    if let Some(id) = M::vm_id(machine).filter(|_| M::origin(&machine.spec) != Origin::Image && !has_run) {
        lookup::wait_for_creation(machine, proxmox, id)?;
    }
    Ok(match lookup::find(pass, proxmox)? {
        // Its ID was free for a moment, and somebody out of sight has taken it.
        Found::Hidden(_) if was_destroyed => Found::Nothing,
        // A backup from before the ID was stored knows only the UUID. Later, a VM elsewhere would be somebody's copy.
        Found::Nothing | Found::Foreign | Found::Lookalike(..) if !has_run => lookup::search(pass, proxmox)?.0,
        found => found,
    })
}

/// Succeeds once the VM is stopped, and may be destroyed.
fn stop<M: VmHolder>(pass: &mut Pass<M>, client: &Client, vm: &mut Vm) -> Result<()> {
    record::follow(pass, client, vm)?;
    record::declare_unmarked(pass, client, vm)?;
    power::require_unlocked(vm)?;
    cloning::lift_inherited_protection(&pass.object, client, vm)?;
    if vm.config.is_protected() {
        let message = format!("VM {} is protected; lift that in Proxmox to let it be destroyed", vm.id);
        return Err(Stop::waiting("VMProtected", message).after_seconds(30));
    }
    if power::observe(pass, client, vm)? != power::STOPPED {
        return Err(power::stop(pass, client, vm));
    }
    Ok(())
}

/// Without its ID a VM is looked for on every node, and an offline one tells nothing.
fn warn_of_unseen_vms<M: VmHolder>(machine: &Object<M>, client: &Client) -> Result<()> {
    if let (Some(provider_id), None) = (machine.provider_id(), M::vm_id(machine)) {
        for node in client.nodes()?.iter().filter(|node| !node.is_online()) {
            let message = format!("{} is offline, so the VM {provider_id} stays if it has moved there", node.name);
            log::warning_event("NodeSkipped", &message);
        }
    }
    Ok(())
}

/// Runs `remove` for each online node on which the machine may have files. Of the others, it says that `left` stays.
pub fn on_its_nodes<M: VmHolder>(
    machine: &Object<M>,
    client: &Client,
    left: Option<&str>,
    remove: impl Fn(&str) -> Result<()>,
) -> Result<()> {
    let nodes = record::nodes(machine);
    for node in client.nodes()?.iter().filter(|node| nodes.contains(node.name.as_str())) {
        if node.is_online() {
            remove(&node.name)?;
        } else if let Some(file) = left {
            log::warning_event("NodeSkipped", &format!("{} is offline, so any {file} stays there", node.name));
        }
    }
    Ok(())
}
