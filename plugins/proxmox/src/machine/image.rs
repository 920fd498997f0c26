//! Has a node download a machine's disk image into the cluster's storage.

use super::placement::Placement;
use super::{MachinePass, choices, record, tasks};
use crate::api::{ProxmoxMachine, given, invalid};
use crate::client::{Download, Task, Vm};
use crate::connection::Connection;
use capwasm_sdk::prelude::*;

/// The image's volume, once it is on the chosen node.
pub fn ensure(pass: &mut MachinePass, proxmox: &Connection, placement: &Placement) -> Result<String> {
    let image = pass.object.spec.image.clone().ok_or_else(|| invalid("image", "is not set"))?;
    let (client, storage, node) = (&proxmox.client, proxmox.storage(), &placement.node);
    let checksum = image.digest()?;
    let stem = checksum.as_ref().map_or_else(|| record::uuid(&pass.object), |(_, digest)| digest.clone());
    let names: Vec<_> = image.formats()?.iter().map(|format| proxmox.files().name(&stem, format)).collect();

    // Tasks before files, or a download that ends in between would be seen in neither.
    let mut downloads = Vec::new();
    for node in &placement.sharing_nodes {
        downloads.extend(client.downloads(node)?);
    }
    let present = client.volumes(node, &storage.id, None)?;
    if let Some(volume) = present.into_iter().find(|volume| names.iter().any(|name| name == volume.file_name())) {
        return Ok(volume.id);
    }
    let step =
        |name: &str| format!("downloading the image as {} on {node}", name.rsplit('.').next().unwrap_or_default());
    if let Some(task) = downloads.iter().find(|task| names.contains(&task.subject) && task.is_running()) {
        return Err(tasks::tracker(pass).join(tasks::DOWNLOADING, &step(&task.subject), task.upid.clone().into()));
    }
    let is_wrong_format = |name: &&String| {
        let mut attempts = downloads.iter().filter(|task| task.subject == **name);
        attempts.any(Task::found_wrong_format)
    };
    let file_name = names.iter().find(|name| !is_wrong_format(name)).unwrap_or(&names[names.len() - 1]);
    let checksum = checksum.as_ref().map(|(algorithm, digest)| (*algorithm, digest.as_str()));
    let download = Download { url: &image.url, file_name, checksum };
    Err(tasks::start(pass, tasks::DOWNLOADING, step(file_name), || client.download(node, &storage.id, &download)))
}

/// An image without a checksum may change at its URL, so each machine has a copy, which is of no use after the import.
pub fn remove_single_use_copy(machine: &Object<ProxmoxMachine>, proxmox: &Connection, vm: &Vm) -> Result<()> {
    let Some(image) = machine.spec.image.as_ref().filter(|_| choices::was_placed_here(machine)) else { return Ok(()) };
    if given(&image.checksum).is_none() {
        let (files, uuid) = (proxmox.files(), record::uuid(machine));
        files.remove(&vm.node, &["import"], |volume| files.machines_extension(volume.file_name(), &uuid).is_some())?;
    }
    Ok(())
}

/// The file names of a departing machine's image, if its cluster goes on with another and its node needs it no more.
/// Otherwise each upgrade would leave one more image on every node.
pub fn superseded(pass: &MachinePass, proxmox: &Connection) -> Result<Vec<String>> {
    let digest = |machine: &Object<ProxmoxMachine>| Some(machine.spec.image.as_ref()?.digest().ok()??.1);
    let machine = &pass.object;
    let (Some(own), Some(cluster)) = (digest(machine), machine.cluster_name()) else { return Ok(Vec::new()) };
    let staying = record::siblings(pass, cluster)?.filter(|other| !other.is_deleting());
    let (alike, others): (Vec<_>, Vec<_>) = staying.partition(|other| digest(other).as_ref() == Some(&own));
    let is_needed = alike.iter().any(|other| other.provider_id().is_none() || other.spec.node == machine.spec.node);
    let formats = machine.spec.image.iter().flat_map(|image| image.formats().unwrap_or_default());
    Ok(formats.filter(|_| !is_needed && !others.is_empty()).map(|format| proxmox.files().name(&own, format)).collect())
}
