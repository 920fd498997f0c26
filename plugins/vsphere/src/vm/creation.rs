//! From a VSphereVM's spec to a clone.

use super::disks::KIB_PER_GIB;
use super::{VmPass, allocation, bootstrap, deployment, disks, ownership, record, storage, tasks};
use crate::api::{CloneMode, CloneSpec, VSphereVM};
use crate::client::{
    CloneRequest, Configuration, Disk, FaultKind, Name, Network, NewVm, Operation, Ref, Template, VCenter, Vm,
};
use crate::inventory::{self, Source};
use capwasm_sdk::prelude::*;

/// `Ok` means that the VM is there already, or that the name is taken.
pub fn create(pass: &mut VmPass, vcenter: &VCenter) -> Result<()> {
    tasks::await_name(pass)?;
    tasks::await_turn(pass, Operation::Clone)?;
    match inventory::source(&pass.object.spec.vm, vcenter)? {
        Source::Template(template) => clone_template(pass, vcenter, &template),
        Source::Ovf(item) => deployment::deploy(pass, vcenter, &item),
    }
}

fn clone_template(pass: &mut VmPass, vcenter: &VCenter, template: &Template) -> Result<()> {
    let object = pass.object.clone();
    let spec = &object.spec.vm;
    let (pool, snapshot) = (inventory::pool(spec, vcenter)?, snapshot(spec, template)?);
    let folder = inventory::folder(spec, vcenter)?;
    let vm = NewVm { name: object.name(), folder: &folder, pool: &pool, template: Some(&template.object) };
    let request = CloneRequest {
        name: object.name(),
        datastore: storage::choose(spec, &vm, vcenter)?,
        configuration: configuration(pass, &object, template, snapshot.is_some(), vcenter)?,
        folder,
        pool,
        snapshot,
    };
    if request.snapshot.is_some() && resized_disks(spec, &template.disks).is_ok_and(|grown| !grown.is_empty()) {
        let message =
            "a linked clone's disks keep the template's sizes; for those in the spec, set cloneMode to fullClone";
        log::warning_event("DiskSizeIgnored", message);
    }
    send(pass, vcenter, &request)
}

/// Call it after the other lookups, so that a mistake elsewhere in the spec does not cost an encryption key at each try.
pub fn configuration<'a>(
    pass: &VmPass,
    object: &'a Object<VSphereVM>,
    template: &'a Template,
    is_linked: bool,
    vcenter: &VCenter,
) -> Result<Configuration<'a>> {
    let spec = &object.spec.vm;
    let (cpu_allocation, memory_allocation) = allocation::of(spec)?;
    let macs = spec.network.devices.iter().map(|device| device.mac_addr.as_deref());
    let encryption_policy = inventory::encryption_policy_name(spec);
    let mut extra_config = bootstrap::extra_config(&pass.bootstrap_data()?);
    extra_config.extend(spec.custom_vmx_keys.clone().unwrap_or_default());
    let new_disks = disks::additions(spec, template)?;
    extra_config.extend([ownership::mark(object), disks::record(&template.slots_with(&new_disks))]);
    Ok(Configuration {
        template,
        instance_uuid: record::instance_uuids(object)[0],
        resized_disks: if is_linked { Vec::new() } else { resized_disks(spec, &template.disks)? },
        new_disks,
        cpus: spec.cpus(),
        cores_per_socket: spec.num_cores_per_socket.filter(|&cores| cores > 0),
        memory_mib: spec.memory_mib(),
        nics: networks(spec, vcenter)?.into_iter().zip(macs).collect(),
        extra_config,
        cpu_allocation,
        memory_allocation,
        reserves_all_memory: !spec.pci_devices.is_empty(),
        nested_hypervisor: spec.nested_hv,
        migrate_encryption: spec.migrate_encryption.as_deref(),
        ft_encryption_mode: spec.ft_encryption_mode.as_deref(),
        encryption_policy: encryption_policy.map(|name| vcenter.storage_policy(name)).transpose()?,
        encryption_key: spec.crypto_key_id.as_deref().map(|provider| vcenter.generate_key(provider)).transpose()?,
    })
}

fn send(pass: &mut VmPass, vcenter: &VCenter, request: &CloneRequest) -> Result<()> {
    // After a crash, an earlier attempt's tasks must not be taken for this one's.
    pass.save_status()?;
    let sent = record::request_clone(pass, &request.configuration.template.object, &vcenter.id()?, || {
        match vcenter.start_clone(request) {
            // An earlier request may have taken the name, so the record stays.
            Err(error) if error.fault_kind() == Some(FaultKind::DuplicateName) => Ok(None),
            other => other.map(Some),
        }
    });
    if record::clone_requested(&pass.object).is_some() {
        let status = &mut pass.object.status;
        status.clone_mode =
            Some(if request.snapshot.is_some() { CloneMode::LinkedClone } else { CloneMode::FullClone });
        status.snapshot = request.snapshot.as_ref().map(|snapshot| snapshot.id.clone());
    }
    match sent? {
        Some(task) => tasks::note_started(pass, Operation::Clone, task),
        None => tasks::note_name_in_use(pass),
    }
    Ok(tasks::follow(pass, vcenter).map(drop)?)
}

pub fn networks(spec: &CloneSpec, vcenter: &VCenter) -> Result<Vec<Network>> {
    let networks = spec.network.devices.iter().enumerate().map(|(index, device)| {
        let field = inventory::network_field(index);
        Ok(vcenter.network(inventory::datacenter(spec), Name::new(&field, &*device.network_name))?)
    });
    networks.collect()
}

/// A clone that has kept its template's cards would boot on a network that nobody chose for it.
pub fn check_cards(spec: &CloneSpec, vcenter: &VCenter, vm: &Vm) -> Result<()> {
    let wanted = networks(spec, vcenter)?;
    let problem = match wanted.iter().zip(&vm.nics).position(|(network, nic)| !nic.is_on(network)) {
        Some(index) => format!("spec.network.devices[{index}]: the new VM's card is on another network"),
        None if wanted.len() == vm.nics.len() => return Ok(()),
        None => format!("spec.network.devices: the new VM has {} cards, not {}", vm.nics.len(), wanted.len()),
    };
    Err(Stop::transient("NetworkCardsDiffer", format!("{problem}. Correct that in vCenter, or delete the Machine")))
}

/// Without one, the clone is a full one.
pub fn snapshot(spec: &CloneSpec, template: &Template) -> Result<Option<Ref>> {
    if spec.clone_mode == Some(CloneMode::FullClone) {
        return Ok(None);
    }
    let mut snapshots = template.snapshots(spec.snapshot.as_deref());
    if snapshots.len() > 1 {
        let message = "spec.snapshot: the template has several snapshots of that name; give a path or an ID";
        return Err(Stop::transient("AmbiguousName", message));
    }
    if let Some(name) = spec.snapshot.as_ref().filter(|_| snapshots.is_empty()) {
        return Err(Stop::transient(
            "SnapshotNotFound",
            format!("spec.snapshot: the template has none named {name:?}"),
        ));
    }
    Ok(snapshots.pop())
}

pub fn resized_disks(spec: &CloneSpec, disks: &[Disk]) -> Result<Vec<Disk>> {
    let first = ("spec.diskGiB".to_owned(), spec.disk_gib.unwrap_or_default());
    let others =
        spec.additional_disks_gib.iter().enumerate().map(|(i, &gib)| (format!("spec.additionalDisksGiB[{i}]"), gib));
    let mut resized = Vec::new();
    for ((field, gib), disk) in [first].into_iter().chain(others).zip(disks).filter(|((_, gib), _)| *gib != 0) {
        let kib = i64::from(gib) * KIB_PER_GIB;
        if kib < disk.size_kib() {
            let message = format!("{gib} GiB is less than the template's {} MiB", disk.size_kib() / 1024);
            return Err(Stop::invalid_spec(field, message));
        }
        resized.extend((kib > disk.size_kib()).then(|| disk.clone().resized(kib)));
    }
    Ok(resized)
}
