//! What a VSphereVM stores about its VM outside its status, which a move or a restore would lose.

use super::VmPass;
use crate::api::{CLONE_REQUESTED, INSTANCE_UUID, VSphereMachine, VSphereVM};
use crate::client::{self, Ref, Vm};
use capwasm_sdk::{jiff::Timestamp, prelude::*};

pub struct CloneRequested {
    pub at: Timestamp,
    /// What has the task: the template, or the resource pool into which an OVF package is deployed.
    pub source: Ref,
}

pub fn recorded_instance_uuid(vm: &Object<VSphereVM>) -> Option<&str> {
    vm.annotation(INSTANCE_UUID)
}

/// The instance UUIDs that its VM may have, the likelier first.
pub fn instance_uuids(vm: &Object<VSphereVM>) -> Vec<&str> {
    let mut uuids: Vec<_> = recorded_instance_uuid(vm).into_iter().chain([vm.metadata.uid.as_str()]).collect();
    uuids.dedup();
    uuids
}

pub fn has_instance_uuid(object: &Object<VSphereVM>, vm: &Vm) -> bool {
    instance_uuids(object).iter().any(|uuid| uuid.eq_ignore_ascii_case(&vm.instance_uuid))
}

pub fn has_uuid(object: &Object<VSphereVM>, vm: &Vm) -> bool {
    let bios_uuid = object.spec.bios_uuid.as_deref();
    bios_uuid.is_some_and(|uuid| uuid.eq_ignore_ascii_case(&vm.bios_uuid)) || has_instance_uuid(object, vm)
}

/// The machine's provider ID counts too, since a restore may bring back an older VSphereVM.
pub fn bios_uuid(pass: &VmPass) -> Result<Option<String>> {
    if let Some(uuid) = &pass.object.spec.bios_uuid {
        return Ok(Some(uuid.clone()));
    }
    Ok(pass.try_infra_machine::<VSphereMachine>()?.and_then(|machine| machine.spec.bios_uuid().map(str::to_owned)))
}

pub fn clone_requested(vm: &Object<VSphereVM>) -> Option<CloneRequested> {
    let (at, source) = CLONE_REQUESTED.subject(vm)?.split_once(' ')?;
    Some(CloneRequested { at: at.parse().ok()?, source: Ref::parse(source)? })
}

/// Notes the request before `send` makes it, so that whoever comes after a crash knows to look for its task.
pub fn request_clone<T>(
    pass: &mut VmPass,
    source: &Ref,
    vcenter: &str,
    send: impl FnOnce() -> client::Result<T>,
) -> Result<T> {
    let instance_uuid = instance_uuids(&pass.object)[0].to_owned();
    CLONE_REQUESTED.send(pass, &format!("{:.0} {source}", system::now()), |vm| locate(vm, vcenter, instance_uuid), send)
}

fn locate(object: &mut Object<VSphereVM>, vcenter: &str, instance_uuid: String) {
    object.record_installation(vcenter);
    object.metadata.annotations.insert(INSTANCE_UUID.to_owned(), instance_uuid);
}

pub fn note_clone_failure(pass: &mut VmPass) -> Result<()> {
    pass.update(|vm| {
        CLONE_REQUESTED.withdraw(vm);
        vm.metadata.annotations.remove(INSTANCE_UUID);
        vm.forget_installation();
    })?;
    (pass.object.status.clone_mode, pass.object.status.snapshot) = (None, None);
    Ok(())
}

/// Makes good the records of a VM that was adopted, or whose object has lost them.
pub fn note_found(pass: &mut VmPass, vm: &Vm, vcenter: &str) -> Result<()> {
    pass.update(|object| locate(object, vcenter, vm.instance_uuid.clone()))
}

pub fn note_bios_uuid(pass: &mut VmPass, vm: &Vm) -> Result<()> {
    pass.update(|object| {
        object.spec.bios_uuid.get_or_insert_with(|| vm.bios_uuid.clone());
        CLONE_REQUESTED.withdraw(object);
    })
}
