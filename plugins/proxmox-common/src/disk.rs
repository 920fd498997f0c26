//! Grows a new VM's disk.

use crate::client::{Client, Drive, Vm, bytes};
use crate::{VmHolder, tasks};
use capwasm_sdk::prelude::*;

/// The disk's size in bytes before it grew. With it, a growth is applied once however often the request is sent.
const ORIGINAL_SIZE_ANNOTATION: &str = "proxmox.infrastructure.cluster.x-k8s.io/original-disk-size";
/// The VM's ID and the size that Proxmox has confirmed, although the VM's configuration still says less.
const GROWN_ANNOTATION: &str = "proxmox.infrastructure.cluster.x-k8s.io/grown-disk-size";

/// In bytes.
#[derive(Clone, Copy)]
pub enum DiskSize {
    Total(u64),
    Growth(u64),
}

impl DiskSize {
    /// What a disk of the `original` size is to become. `field` is the one that asks for it.
    pub fn applied_to(self, original: u64, field: &str) -> Result<u64> {
        match self {
            Self::Total(total) if total < original => {
                let problem = format!("is less than the disk's {}M, and disks cannot shrink", original >> 20);
                Err(Stop::invalid_spec(field, problem))
            }
            Self::Total(total) => Ok(total),
            Self::Growth(growth) => Ok(original.saturating_add(growth)),
        }
    }
}

pub fn grow<M: VmHolder>(
    pass: &mut Pass<M>,
    client: &Client,
    vm: &Vm,
    disk: Option<Drive>,
    wanted: DiskSize,
    field: &str,
) -> Result<()> {
    let disk = disk.and_then(|disk| Some((disk.key, bytes(disk.size()?)?)));
    let (key, size) =
        disk.ok_or_else(|| Stop::transient("NoBootDisk", format!("VM {} has no disk of known size", vm.id)))?;
    let recorded = pass.object.annotation(ORIGINAL_SIZE_ANNOTATION).and_then(|text| text.parse().ok());
    let original: u64 = recorded.unwrap_or(size);
    let wanted = wanted.applied_to(original, field)?;
    // Storages round sizes up.
    if size >= wanted || pass.object.annotation(GROWN_ANNOTATION) == Some(&format!("{}:{wanted}", vm.id)) {
        return Ok(());
    }
    let size = format!("{}K", wanted.div_ceil(1024));
    let step = format!("growing the disk of VM {} to {size}", vm.id);
    // A task that times out may have grown the disk, and then no later one writes the new size down.
    if tasks::tracker(pass).task.as_ref().is_some_and(|task| task.succeeded && task.step == step) {
        return pass.update(|machine| {
            machine.metadata.annotations.insert(GROWN_ANNOTATION.to_owned(), format!("{}:{wanted}", vm.id));
        });
    }
    pass.update(|machine| {
        machine.metadata.annotations.insert(ORIGINAL_SIZE_ANNOTATION.to_owned(), original.to_string());
    })?;
    Err(tasks::start(pass, "Resizing", step, || client.resize(vm, key, &size)))
}
