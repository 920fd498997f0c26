//! From an OVF package in a content library to a VM that is as a clone would be.
//!
//! A deployment can set neither an instance UUID nor the advanced configuration. So both the mark and that UUID go
//! into the VM's notes, and count from there until one reconfiguration has put them in their places. A digest
//! stands in for the bootstrap data in the same way.

use super::ownership::MARK_KEY;
use super::{VmPass, allocation, bootstrap, creation, disks, record, storage, tasks};
use crate::api::{CloneMode, CloneSpec, broken, refuse};
use crate::client::{DeployRequest, Deployment, Detail, Name, NewVm, Operation, VCenter, Vm};
use crate::inventory;
use capwasm_sdk::{Bootstrap, Mark, Violation, prelude::*};

/// In the notes from the start, and with the same value in the advanced configuration once the VM is finished.
const TOKEN_KEY: &str = "capwasm.deployment";
const BOOTSTRAP_KEY: &str = "capwasm.bootstrap";

/// What only a clone can have.
pub fn violations(spec: &CloneSpec) -> Vec<Violation> {
    const PROBLEM: &str = "needs a VM template, and the library item is an OVF package";
    broken([
        (spec.snapshot.is_some(), "spec.snapshot", PROBLEM),
        (spec.crypto_key_id.is_some(), "spec.cryptoKeyID", PROBLEM),
        (spec.crypto_profile.is_some(), "spec.cryptoProfile", PROBLEM),
    ])
}

/// `Ok` means that the deployment is over already.
pub fn deploy(pass: &mut VmPass, vcenter: &VCenter, item: &str) -> Result<()> {
    note_silent_failure(pass, vcenter)?;
    let request = request(pass, vcenter, item)?;
    let is_first = record::clone_requested(&pass.object).is_none();
    pass.save_status()?;
    let deployment = record::request_clone(pass, &request.pool, &vcenter.id()?, || vcenter.deploy(&request))?;
    pass.object.status.clone_mode = Some(CloneMode::FullClone);
    tasks::announce_creation(pass);
    match deployment {
        Deployment::Made(vm) if vm.is_vm() => pass.object.status.vm_ref = Some(vm.to_string()),
        Deployment::Made(other) => {
            let problem =
                format!("the OVF package holds several VMs. Remove the vApp {} ({other}) by hand", request.name);
            return Err(tasks::fail(pass, Operation::Clone, &problem));
        }
        Deployment::Failed(error) => {
            // Otherwise it may have failed because an earlier request has taken the name.
            if is_first {
                record::note_clone_failure(pass)?;
            }
            return Err(tasks::fail(pass, Operation::Clone, &error));
        }
        Deployment::Unanswered => return Err(tasks::wait_for(pass, Operation::Clone)),
    }
    Ok(())
}

fn request<'a>(pass: &VmPass, vcenter: &VCenter, item: &'a str) -> Result<DeployRequest<'a>> {
    let (object, spec) = (&pass.object, &pass.object.spec.vm);
    // What would keep the VM from being finished should keep it from being made.
    refuse(violations(spec))?;
    allocation::of(spec)?;
    creation::networks(spec, vcenter)?;
    let data = pass.bootstrap_data()?;
    let (pool, field) = (inventory::pool(spec, vcenter)?, inventory::network_field(0));
    let first_network = spec.network.devices.first().map(|device| Name::new(&field, &*device.network_name));
    let network = first_network.map(|name| vcenter.find_network(inventory::datacenter(spec), name)).transpose()?;
    let folder = inventory::folder(spec, vcenter)?;
    let vm = NewVm { name: object.name(), folder: &folder, pool: &pool, template: None };
    Ok(DeployRequest {
        item,
        name: object.name().to_owned(),
        notes: notes(Mark::of(object).as_str(), record::instance_uuids(object)[0], &data),
        datastore: storage::choose(spec, &vm, vcenter)?,
        networks: (vcenter.ovf_networks(item, &pool)?, network),
        folder,
        pool,
    })
}

/// A request that got no answer and has led to no VM counts as a failure, once, so that the next waits its turn.
fn note_silent_failure(pass: &mut VmPass, vcenter: &VCenter) -> Result<()> {
    let Some(request) = record::clone_requested(&pass.object) else { return Ok(()) };
    let failed = pass.object.status.failed_task.as_ref();
    if failed.is_some_and(|failed| failed.retry_at.as_second() > request.at.as_second()) {
        return Ok(());
    }
    let error = vcenter.last_error(&request.source)?;
    let hint = error.map(|error| format!(". The last error on its resource pool was: {error}")).unwrap_or_default();
    Err(tasks::fail(pass, Operation::Clone, &format!("vCenter gave no answer, and made no VM{hint}")))
}

fn notes(mark: &str, token: &str, data: &Bootstrap) -> String {
    format!("{MARK_KEY}={mark}\n{TOKEN_KEY}={token}\n{BOOTSTRAP_KEY}={}", digest(token, data))
}

fn noted(vm: &Vm, key: &str) -> Option<String> {
    vm.notes.lines().find_map(|line| Some(line.strip_prefix(key)?.strip_prefix('=')?.to_owned()))
}

/// The token keeps it from showing which VMs have the same data.
fn digest(token: &str, data: &Bootstrap) -> String {
    let entries = bootstrap::extra_config(data);
    cache::key(&Vec::from_iter(entries.iter().map(|(_, value)| value.as_str()).chain([token])))
}

/// Whether a VM that is not finished was deployed in order to get this data.
pub fn awaits(vm: &Vm, data: &Bootstrap) -> bool {
    noted(vm, BOOTSTRAP_KEY) == Some(digest(&vm.instance_uuid, data))
}

/// Gives a VM that is not finished the mark and instance UUID that its notes promise.
pub fn recognize(mut vm: Vm) -> Vm {
    if let (Some(mark), Some(token)) = (noted(&vm, MARK_KEY), noted(&vm, TOKEN_KEY))
        && vm.extra_config.get(TOKEN_KEY) != Some(&token)
    {
        // A package that was exported from a node brings that node's entries.
        vm.extra_config.remove(disks::SLOTS_KEY);
        vm.extra_config.insert(MARK_KEY.to_owned(), mark);
        (vm.instance_uuid, vm.is_unfinished) = (token, true);
    }
    vm
}

/// Gives the VM all that a clone gets with its request.
pub fn finish(pass: &mut VmPass, vcenter: &VCenter, vm: Vm) -> Result<Vm> {
    if !vm.is_unfinished {
        return Ok(vm);
    }
    // Its disks are still being filled.
    if vm.is_busy {
        return Err(tasks::wait_for(pass, Operation::Clone));
    }
    let (object, deployed) = (pass.object.clone(), vcenter.template_at(&vm.object)?);
    let mut configuration = creation::configuration(pass, &object, &deployed, false, vcenter)?;
    configuration.extra_config.push((TOKEN_KEY.to_owned(), vm.instance_uuid.clone()));
    tasks::run(pass, vcenter, &vm, || vcenter.start_configuration(&vm.object, &configuration))?;
    let finished = vcenter.vm(&vm.object, Detail::Operation)?.map(recognize).filter(|vm| !vm.is_unfinished);
    finished.ok_or_else(|| tasks::wait_for(pass, Operation::Other))
}
