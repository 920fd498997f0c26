//! The supervisor VSphereMachine: keeps one VirtualMachine, and passes on what VM Operator reports of it.

use super::foreign::VirtualMachine;
use super::virtual_machine::{self, Vm};
use super::{MachinePass, POLL_SECONDS, check, require_supervisor, vm_operator, volumes};
use crate::api::supervisor::{MachineNetworkStatus, Phase, VSphereMachine};
use crate::api::{PROVIDER_ID_PREFIX, condition::PROVISIONED};
use crate::naming;
use capwasm_sdk::{Checklist, prelude::*, tasks};

/// What VM Operator needs before it creates a VM, in the order in which it checks.
const PREREQUISITES: [&str; 7] = [
    "VirtualMachineClassReady",
    "VirtualMachineImageReady",
    "VirtualMachineConditionVMSetResourcePolicyReady",
    "VirtualMachineBootstrapReady",
    "VirtualMachineStorageReady",
    "VirtualMachineNetworkReady",
    "VirtualMachineConditionPlacementReady",
];

impl Reconcile for VSphereMachine {
    fn reconcile(pass: &mut MachinePass) -> Result<()> {
        require_supervisor(pass)?;
        pass.object.status.phase.get_or_insert(Phase::Pending);
        let vm = pass.track(PROVISIONED, "Provisioned", |pass| {
            let vm = virtual_machine::ensure(pass)?;
            let (phase, wait) = progress(&vm);
            pass.object.status.phase = Some(phase);
            wait.map_or(Ok(vm), |stop| Err(stop.after_seconds(POLL_SECONDS)))
        })?;
        report(pass, &vm);
        naming::label_with_host(&pass.machine()?, vm.status.node_name.as_deref())
    }

    fn delete(pass: &mut MachinePass) -> Result<()> {
        let never_asked_for_a_vm = pass.object.status.phase.is_none() && pass.object.provider_id().is_none();
        match require_supervisor(pass) {
            Err(stop) if stop.cause != Cause::Transient && never_asked_for_a_vm => return Ok(()),
            other => other?,
        }
        let remaining = delete_vm(pass);
        if let (Ok(None), Some(id)) = (&remaining, pass.object.provider_id())
            && pass.object.status.phase != Some(Phase::Deleting)
        {
            let message = format!("it has no VirtualMachine, so whatever has the provider ID {id} is left alone");
            log::warning_event("NotFoundByBIOSUUID", &message);
        }
        pass.object.status.phase = Some(match &remaining {
            Ok(Some(_)) => Phase::Deleting,
            Ok(None) => Phase::NotFound,
            Err(_) => Phase::Error,
        });
        let Some(vm) = remaining? else { return volumes::name_claims_that_stay(pass) };
        let stop = Stop::waiting("Deleting", format!("waiting for VirtualMachine {} to go", vm.name()));
        pass.mark_false(PROVISIONED, &stop.reason, &stop.message);
        Err(stop.after_seconds(POLL_SECONDS))
    }

    fn check(pass: &mut MachinePass, list: &mut Checklist) -> Result<()> {
        check::machine(pass, list)
    }
}

fn delete_vm(pass: &MachinePass) -> Result<Option<Vm>> {
    let vm = virtual_machine::find(pass)?;
    if let Some(vm) = vm.as_ref().filter(|vm| !vm.is_deleting()) {
        vm_operator::<VirtualMachine>(pass).delete(vm)?;
        log::event(tasks::DESTROYING, &format!("destroying VirtualMachine {}", vm.name()));
    }
    Ok(vm)
}

/// The phase, and what is awaited in it.
fn progress(vm: &Vm) -> (Phase, Option<Stop>) {
    let waiting = |reason, what| Some(Stop::waiting(reason, format!("VirtualMachine {} {what}", vm.name())));
    if !vm.condition("VirtualMachineCreated").is_some_and(|created| created.is_true()) {
        let mut conditions = PREREQUISITES.iter().filter_map(|name| vm.condition(name));
        let unmet = conditions.find(|condition| condition.status == "False").map(|condition| {
            let is_word = !condition.reason.is_empty() && condition.reason.chars().all(|c| c.is_ascii_alphanumeric());
            let reason = if is_word { &condition.reason } else { "NotProvisioned" };
            Stop::waiting(reason, format!("{}: {}", condition.r#type, condition.message))
        });
        (Phase::Pending, unmet.or(waiting("Provisioning", "has not been created yet")))
    } else if vm.status.power_state != "PoweredOn" {
        (Phase::Created, waiting("PoweringOn", "is not powered on"))
    } else if address(vm).is_none() {
        (Phase::PoweredOn, waiting("WaitingForNetworkAddress", "has no address"))
    } else if vm.status.bios_uuid.is_empty() {
        (Phase::PoweredOn, waiting("WaitingForBIOSUUID", "has no BIOS UUID"))
    } else {
        (Phase::Ready, None)
    }
}

fn address(vm: &Vm) -> Option<&String> {
    [&vm.status.network.primary_ip4, &vm.status.network.primary_ip6].into_iter().find(|address| !address.is_empty())
}

fn report(pass: &mut MachinePass, vm: &Vm) {
    pass.set_provider_id(format!("{PROVIDER_ID_PREFIX}{}", vm.status.bios_uuid));
    let internal = |address: &String| Address::new(AddressType::InternalIp, address);
    pass.set_addresses(Vec::from_iter(address(vm).map(internal)));
    vm.status.zone.iter().filter(|zone| !zone.is_empty()).for_each(|zone| pass.set_failure_domain(zone));
    let (status, interfaces) = (&mut pass.object.status, vm.status.network.interfaces.clone());
    status.bios_uuid = Some(vm.status.bios_uuid.clone());
    status.network = (!interfaces.is_empty()).then_some(MachineNetworkStatus { interfaces });
}
