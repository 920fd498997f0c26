//! Which disks are a VM's own. Destroying it deletes all that it has, so the others are taken off first.

use super::{VmPass, tasks};
use crate::api::CloneSpec;
use crate::client::{Detail, Disk, DiskAdditions, Error, NewDisk, Operation, Reconfiguration, Template, VCenter, Vm};
use crate::inventory::{self, Source};
use capwasm_sdk::prelude::*;

pub const KIB_PER_GIB: i64 = 1024 * 1024;

/// The slots of the disks that the clone made.
pub const SLOTS_KEY: &str = "capwasm.disks";

/// The entry for a clone's advanced configuration.
pub fn record(slots: &[String]) -> (String, String) {
    (SLOTS_KEY.to_owned(), slots.join(" "))
}

/// The data disks that a clone of this template gets.
pub fn additions(spec: &CloneSpec, template: &Template) -> Result<DiskAdditions> {
    let disks = spec.data_disks.iter().map(|disk| {
        let mode = disk.provisioning_mode.as_deref();
        let (thin, eagerly_zeroed) = (mode.map(|mode| mode == "Thin"), mode == Some("EagerlyZeroed"));
        NewDisk { size_kib: i64::from(disk.size_gib) * KIB_PER_GIB, thin, eagerly_zeroed }
    });
    let no_room =
        || Stop::invalid_spec("spec.dataDisks", "the controller of the template's first disk has no room for them");
    template.place_disks(&disks.collect::<Vec<_>>()).ok_or_else(no_room)
}

/// `Ok` means that the VM has none but its own.
pub fn detach_foreign(pass: &mut VmPass, vcenter: &VCenter, vm: &Vm) -> Result<()> {
    let slots = own_slots(pass, vcenter, vm)?;
    let disks = foreign(vm, slots.as_deref());
    if disks.is_empty() {
        return Ok(());
    }
    let change = Reconfiguration { detached_disks: &disks, ..Reconfiguration::default() };
    tasks::run(pass, vcenter, vm, || {
        let files = disks.iter().map(Disk::file).collect::<Vec<_>>().join(", ");
        log::warning_event("DiskKept", &format!("these disks were not made with VM {}, and stay: {files}", vm.name));
        vcenter.start_reconfiguration(&vm.object, &change)
    })?;
    // A task that vCenter has forgotten may have failed.
    let is_done = vcenter.vm(&vm.object, Detail::Teardown)?.is_none_or(|vm| foreign(&vm, slots.as_deref()).is_empty());
    if is_done { Ok(()) } else { Err(tasks::wait_for(pass, Operation::Other)) }
}

/// For a VM without the record, its template tells, if that is still there.
fn own_slots(pass: &VmPass, vcenter: &VCenter, vm: &Vm) -> Result<Option<Vec<String>>> {
    if let Some(slots) = vm.extra_config.get(SLOTS_KEY) {
        return Ok(Some(slots.split(' ').map(str::to_owned).collect()));
    }
    let spec = &pass.object.spec.vm;
    if vm.disks.len() <= 1 + spec.data_disks.len() {
        return Ok(None);
    }
    match inventory::source(spec, vcenter) {
        Ok(Source::Template(template)) => Ok(additions(spec, &template).ok().map(|added| template.slots_with(&added))),
        Ok(Source::Ovf(_)) | Err(Error::Unresolved(_)) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// A slot can be emptied and filled again, so a disk must also lie where a clone's do. The first disk may have been
/// moved to another controller.
fn foreign(vm: &Vm, slots: Option<&[String]>) -> Vec<Disk> {
    let is_own = |index: usize, disk: &Disk| {
        let is_in_own_slot = index == 0 || slots.is_none_or(|slots| slots.contains(&disk.slot()));
        is_in_own_slot && !disk.is_first_class() && directory(disk.file()) == directory(&vm.file)
    };
    vm.disks.iter().enumerate().filter(|(index, disk)| !is_own(*index, disk)).map(|(_, disk)| disk.clone()).collect()
}

/// Without the datastore, since a disk that is moved to another keeps its directory's name.
fn directory(file: &str) -> &str {
    let path = file.split_once("] ").map_or(file, |(_, path)| path);
    path.rsplit_once('/').map_or("", |(directory, _)| directory)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directory_is_the_same_on_any_datastore() {
        let files = ["[fast 1] m1/m1.vmx", "[slow] m1/m1_1.vmdk", "[slow] volumes/m1/a.vmdk", "[slow] a.vmdk"];
        assert_eq!(files.map(directory), ["m1", "m1", "volumes/m1", ""]);
    }
}
