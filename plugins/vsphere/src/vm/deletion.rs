//! Stopping and destroying a VM.

use super::lookup::{self, Lookup};
use super::{VmPass, affinity, disks, error, record, tasks};
use crate::api::{PowerOffMode, condition::SOFT_POWER_OFF};
use crate::client::{Error, Operation, Power, Task, VCenter, Vm};
use capwasm_sdk::prelude::*;

const DEFAULT_SOFT_TIMEOUT_SECONDS: i32 = 300;
const POLL_SECONDS: u32 = 3;
const IN_PROGRESS: &str = "InProgress";

/// `Ok` means that the object has no VM any more. It holds any other VM that has the object's name or one of its IDs,
/// and was left alone.
pub fn destroy(pass: &mut VmPass, vcenter: &VCenter) -> error::Result<Option<Box<Vm>>> {
    let earlier = tasks::follow(pass, vcenter)?;
    if has_left_nothing(pass, vcenter, earlier)? {
        // Between two passes, another vCenter may have taken over the address.
        return lookup::confirm_installation(pass, vcenter).map(|()| None);
    }
    let vm = match find(pass, vcenter)? {
        Lookup::Found(vm) => vm,
        Lookup::Absent => return Ok(None),
        Lookup::Foreign(stop, spared) => {
            stop.warn();
            return Ok(Some(spared));
        }
    };
    // The clone has arrived, so once the VM is gone there is no request left to wait for.
    record::note_bios_uuid(pass, &vm)?;
    power_off(pass, vcenter, &vm)?;
    disks::detach_foreign(pass, vcenter, &vm)?;
    affinity::leave_module(pass, vcenter, &vm)?;
    tasks::start(pass, &vm, Operation::Destroy, || vcenter.start_destroy(&vm.object))?;
    log::info("asked for the VM's destruction", &[("vm", &vm.object.id), ("biosUUID", &vm.bios_uuid)]);
    let task = tasks::follow(pass, vcenter)?;
    if !has_left_nothing(pass, vcenter, task)? && matches!(find(pass, vcenter)?, Lookup::Found(_)) {
        return Err(tasks::wait_for(pass, Operation::Destroy).into());
    }
    Ok(None)
}

fn find(pass: &mut VmPass, vcenter: &VCenter) -> error::Result<Lookup> {
    let bios_uuid = record::bios_uuid(pass)?;
    lookup::find(pass, vcenter, bios_uuid.as_deref())
}

/// Whether the task has destroyed the object's VM. A second one, from a late clone, would share its instance UUID.
fn has_left_nothing(pass: &VmPass, vcenter: &VCenter, task: Option<Task>) -> error::Result<bool> {
    let destroyed = task.as_ref().and_then(Task::destroyed);
    let is_own = destroyed.is_some_and(|vm| pass.object.status.vm_ref == Some(vm.to_string()));
    Ok(is_own && lookup::by_instance_uuid(pass, vcenter)?.is_none())
}

fn power_off(pass: &mut VmPass, vcenter: &VCenter, vm: &Vm) -> Result<()> {
    let asked = pass.object.condition(SOFT_POWER_OFF).filter(|condition| condition.reason == IN_PROGRESS);
    if vm.power != Power::On {
        asked.into_iter().for_each(|_| pass.mark_true(SOFT_POWER_OFF, "Succeeded"));
        return Ok(());
    }
    let spec = &pass.object.spec.vm;
    let mode = spec.power_off_mode.unwrap_or(PowerOffMode::Hard);
    let timeout = spec.guest_soft_power_off_timeout_seconds.unwrap_or(DEFAULT_SOFT_TIMEOUT_SECONDS);
    let waited =
        asked.map(|asked| system::now().duration_since(asked.last_transition_time.unwrap_or_default()).as_secs());
    let has_failed = pass.object.condition(SOFT_POWER_OFF).is_some_and(|condition| condition.reason == "Failed");
    let failure = match (mode, waited) {
        (PowerOffMode::Hard, _) => None,
        (PowerOffMode::TrySoft, None) if has_failed => None,
        (PowerOffMode::TrySoft, Some(waited)) if waited >= timeout.into() => {
            Some(format!("the guest did not shut down within {timeout} seconds"))
        }
        (_, Some(_)) => return Err(wait_for_guest(pass)),
        (_, None) => Some(ask_guest(pass, vcenter, vm)?),
    };
    if let Some(failure) = failure {
        pass.mark_false(SOFT_POWER_OFF, "Failed", &failure);
        if mode == PowerOffMode::Soft {
            return Err(
                Stop::waiting("Deleting", format!("spec.powerOffMode is soft, and {failure}")).after_seconds(20)
            );
        }
    }
    tasks::run(pass, vcenter, vm, || vcenter.start_power_off(&vm.object))
}

/// Ends the pass if the guest was asked; otherwise says why it could not be.
fn ask_guest(pass: &mut VmPass, vcenter: &VCenter, vm: &Vm) -> Result<String> {
    if !vm.can_shut_down {
        return Ok("VMware Tools is not running in the guest, or cannot shut it down".to_owned());
    }
    match vcenter.shut_down_guest(&vm.object) {
        Err(Error::Fault(fault)) => return Ok(fault.message),
        other => other?,
    }
    let stop = wait_for_guest(pass);
    pass.mark_false(SOFT_POWER_OFF, IN_PROGRESS, &stop.message);
    Err(stop)
}

fn wait_for_guest(pass: &VmPass) -> Stop {
    Stop::waiting("Deleting", "the guest is shutting down").after_seconds(tasks::poll_seconds(pass, POLL_SECONDS))
}
