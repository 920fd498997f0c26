//! From an OVF package in a content library to a VM that is as a clone would be.

use super::lookup::{self, Lookup};
use super::notes::{self, TOKEN_KEY};
use super::{VmPass, allocation, creation, record, storage, tasks, vapp};
use crate::api::{CloneMode, CloneSpec, broken, refuse};
use crate::client::{DeployRequest, Deployment, Detail, Name, NewVm, Operation, VCenter, Vm};
use crate::inventory;
use capwasm_sdk::{Violation, prelude::*};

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
    vapp::check_record(pass)?;
    note_silent_failure(pass, vcenter)?;
    let request = request(pass, vcenter, item)?;
    let is_first = record::clone_requested(&pass.object).is_none();
    // The record of an earlier request may have been edited away. With one, the lookup has read the notes already.
    if is_first {
        match lookup::by_notes(pass, vcenter)? {
            Lookup::Found(vm) => {
                pass.object.status.vm_ref = Some(vm.object.to_string());
                return Ok(());
            }
            Lookup::Foreign(stop, _) => return Err(stop),
            Lookup::Absent => vapp::check_record(pass)?,
        }
    }
    pass.save_status()?;
    let deployment = record::request_clone(pass, &request.pool, &vcenter.id()?, || vcenter.deploy(&request))?;
    pass.object.status.clone_mode = Some(CloneMode::FullClone);
    tasks::announce_creation(pass);
    match deployment {
        Deployment::Made(vm) if vm.is_vm() => pass.object.status.vm_ref = Some(vm.to_string()),
        Deployment::Made(other) => return vapp::remove(pass, vcenter, &other).and_then(|()| vapp::check_record(pass)),
        Deployment::Failed(error) => {
            // A repeated request may have failed only because the first has taken the name, so the record stays then.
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
    let summary = vcenter.ovf_summary(item, &pool)?;
    vapp::check_summary(&summary)?;
    let first_network = spec.network.devices.first().map(|device| Name::new(&field, &*device.network_name));
    let network = first_network.map(|name| vcenter.find_network(inventory::datacenter(spec), name)).transpose()?;
    let folder = inventory::folder(spec, vcenter)?;
    let vm = NewVm { name: object.name(), folder: &folder, pool: &pool, template: None };
    Ok(DeployRequest {
        item,
        name: object.name().to_owned(),
        notes: notes::write(object, &data),
        datastore: storage::choose(spec, &vm, vcenter)?,
        networks: (summary.networks, network),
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
    let finished = vcenter.vm(&vm.object, Detail::Operation)?.map(notes::recognize).filter(|vm| !vm.is_unfinished);
    finished.ok_or_else(|| tasks::wait_for(pass, Operation::Other))
}
