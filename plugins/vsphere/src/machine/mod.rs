//! VSphereMachine: keeps one VSphereVM, and passes on what that reports. Its passes never call vCenter.

mod check;
mod vm_object;

use crate::api::condition::{PROVISIONED, VCENTER_AVAILABLE};
use crate::api::{Deprecated, PROVIDER_ID_PREFIX, VSphereCluster, VSphereMachine, VSphereVM};
use crate::naming;
use crate::settings::{self, GOVMOMI_MODE};
use capwasm_sdk::{Checklist, prelude::*};

impl Reconcile for VSphereMachine {
    fn reconcile(pass: &mut Pass<Self>) -> Result<()> {
        settings::require_mode(pass, GOVMOMI_MODE)?;
        drop_cluster_owner(pass)?;
        let machine = pass.machine()?;
        let vm = pass.track(PROVISIONED, "Provisioned", |pass| {
            let vm = vm_object::ensure(pass, &machine)?;
            copy_failure(pass, &vm);
            await_vm(&vm)?;
            report_vm(pass, &vm)?;
            Ok(vm)
        })?;
        machine.spec.failure_domain.iter().for_each(|zone| pass.set_failure_domain(zone));
        naming::label_with_host(&machine, vm.status.host.as_deref())
    }

    fn delete(pass: &mut Pass<Self>) -> Result<()> {
        let Some(vm) = vm_object::find_for_deletion(pass)? else {
            warn_of_unaccounted_vm(pass);
            return Ok(());
        };
        Api::local().delete(&vm)?;
        let trouble = trouble(&vm).filter(|_| vm.is_deleting()).map(|stop| format!(": {stop}")).unwrap_or_default();
        let stop = Stop::waiting("Deleting", format!("waiting for VSphereVM {} to go{trouble}", vm.name()));
        pass.mark_false(PROVISIONED, &stop.reason, &stop.message);
        Err(stop)
    }

    fn check(pass: &mut Pass<Self>, list: &mut Checklist) -> Result<()> {
        check::machine(pass, list)
    }
}

/// Only a VSphereVM can destroy the VM. A deletion does not make a missing one again, since a terminating namespace
/// accepts no new object, so all that it can do is to warn.
fn warn_of_unaccounted_vm(pass: &Pass<VSphereMachine>) {
    let saw_it_go = pass.object.condition(PROVISIONED).is_some_and(|condition| condition.reason == "Deleting");
    if let Some(uuid) = pass.object.spec.bios_uuid().filter(|_| !saw_it_go) {
        let message = format!("it has no VSphereVM; if that was removed by force, the VM with BIOS UUID {uuid} stays");
        log::warning_event("VSphereVMNotFound", &message);
    }
}

/// Old releases left this reference, by which the VSphereCluster's deletion would take the machine along.
fn drop_cluster_owner(pass: &mut Pass<VSphereMachine>) -> Result<()> {
    if pass.object.metadata.owner::<VSphereCluster>().is_none() {
        return Ok(());
    }
    pass.update(|machine| machine.metadata.owner_references.retain(|owner| !owner.is::<VSphereCluster>()))
}

fn copy_failure(pass: &mut Pass<VSphereMachine>, vm: &Object<VSphereVM>) {
    let theirs = vm.status.deprecated.as_ref().and_then(|deprecated| deprecated.v1beta1.as_ref());
    if let Some(theirs) = theirs.filter(|status| status.failure_reason.is_some() || status.failure_message.is_some()) {
        let ours =
            pass.object.status.deprecated.get_or_insert_with(Deprecated::default).v1beta1.get_or_insert_default();
        ours.failure_reason.clone_from(&theirs.failure_reason);
        ours.failure_message.clone_from(&theirs.failure_message);
    }
}

/// A VM that is up stays so while vCenter is away, so then only its own condition counts.
fn await_vm(vm: &Object<VSphereVM>) -> Result<()> {
    if vm.status.ready == Some(true) && vm.condition(PROVISIONED).is_none_or(|condition| condition.is_true()) {
        return Ok(());
    }
    Err(trouble(vm).unwrap_or_else(|| Stop::waiting("NotProvisioned", format!("waiting for VSphereVM {}", vm.name()))))
}

fn trouble(vm: &Object<VSphereVM>) -> Option<Stop> {
    // The host does not call the plugin for these, so no other condition tells.
    let blocked = vm.condition("Ready").filter(|ready| ["Copy", "Unclaimed", "Abandoned"].contains(&&*ready.reason));
    if let Some(ready) = blocked {
        return Some(Stop::waiting("NotProvisioned", format!("VSphereVM {} is blocked: {}", vm.name(), ready.message)));
    }
    let mut conditions = [VCENTER_AVAILABLE, PROVISIONED].into_iter().filter_map(|condition| vm.condition(condition));
    conditions
        .find(|condition| !condition.is_true())
        .map(|condition| Stop::waiting(&condition.reason, condition.message))
}

fn report_vm(pass: &mut Pass<VSphereMachine>, vm: &Object<VSphereVM>) -> Result<()> {
    let waiting = || Stop::waiting("WaitingForBIOSUUID", format!("VSphereVM {} has no spec.biosUUID", vm.name()));
    let uuid = vm.spec.bios_uuid.as_deref().ok_or_else(waiting)?;
    if !pass.object.spec.bios_uuid().is_some_and(|stored| stored.eq_ignore_ascii_case(uuid)) {
        pass.set_provider_id(format!("{PROVIDER_ID_PREFIX}{uuid}"));
    }
    let ips = vm.status.addresses.iter().map(|ip| Address::new(AddressType::ExternalIp, ip));
    pass.set_addresses(ips.chain([Address::new(AddressType::InternalDns, vm.name())]).collect());
    pass.object.status.network.clone_from(&vm.status.network);
    Ok(())
}
