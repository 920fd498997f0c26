//! Finding, making and updating a supervisor machine's VirtualMachine.

use super::foreign::{VirtualMachine, VmNetwork, VmSpec};
use super::group::{self, ZONE_LABEL};
use super::{MachinePass, POLL_SECONDS, endpoint::API_SERVER_PORT, network::NetworkProvider};
use super::{interfaces, module_group, role_labels, store, vm_operator, volumes};
use crate::api::supervisor::{Phase, VSphereMachine};
use crate::api::{Naming, PROVIDER_ID_PREFIX, PowerOffMode, broken, hardware_version_number, refuse};
use crate::naming;
use capwasm_sdk::kinds::{CLUSTER_NAME_LABEL, DEPLOYMENT_NAME_LABEL};
use capwasm_sdk::{Metadata, prelude::*, tasks};
use serde_json::json;

pub type Vm = Object<VirtualMachine>;

pub fn find(pass: &MachinePass) -> Result<Option<Vm>> {
    let (vms, machine) = (vm_operator::<VirtualMachine>(pass), pass.try_machine()?);
    let is_own = |vm: &Vm| is_own(vm, &pass.object, machine.as_ref());
    let Some(machine_name) = naming::machine_name(pass)? else { return Ok(vms.list("")?.into_iter().find(is_own)) };
    for name in naming::candidates(&pass.object, &machine_name, &generated_name(pass, &machine_name)) {
        if let Some(vm) = vms.get(&name)?.filter(is_own) {
            return Ok(Some(vm));
        }
    }
    // Another controller may have named it with a template that this one cannot follow, or that has been removed.
    let may_have_another_name = pass.object.spec.naming.is_some() || pass.object.provider_id().is_some();
    if may_have_another_name { Ok(vms.list("")?.into_iter().find(is_own)) } else { Ok(None) }
}

/// A restore drops owner references. The BIOS UUID or the bootstrap Secret then shows whose VM it is.
fn is_own(vm: &Vm, object: &Object<VSphereMachine>, machine: Option<&Object<Machine>>) -> bool {
    if let Some(owner) = vm.metadata.owner::<VSphereMachine>() {
        return owner.name == object.name();
    }
    let secret = machine.and_then(|machine| machine.spec.bootstrap.data_secret_name.as_deref());
    object
        .provider_id()
        .is_some_and(|id| id.eq_ignore_ascii_case(&format!("{PROVIDER_ID_PREFIX}{}", vm.status.bios_uuid)))
        || secret.is_some_and(|secret| vm.spec.bootstrap["cloudInit"]["rawCloudConfig"]["name"] == secret)
}

pub fn generated_name(pass: &MachinePass, machine: &str) -> Result<String> {
    naming::vm_name(machine, pass.object.spec.naming.as_ref().and_then(Naming::template), false)
}

pub fn ensure(pass: &mut MachinePass) -> Result<Vm> {
    let (existing, machine) = (find(pass)?, pass.machine()?);
    let (name, mut spec) = match &existing {
        Some(vm) if vm.is_deleting() => {
            return Err(Stop::waiting("NotProvisioned", format!("VirtualMachine {} is being deleted", vm.name())));
        }
        Some(vm) => (vm.name().to_owned(), vm.spec.clone()),
        None => (claim_name(pass, &machine)?, first_spec(pass, &machine)?),
    };
    let is_new = existing.is_none();
    let zone = group::join(pass, &machine, &name, is_new, &mut spec)?;
    let attached = spec.network.take().unwrap_or_default().interfaces;
    let interfaces = interfaces::wanted(pass, attached, is_new)?;
    let had_network = existing.as_ref().is_some_and(|vm| vm.spec.network.is_some());
    spec.network = (had_network || !interfaces.is_empty()).then_some(VmNetwork { interfaces });
    spec.volumes = volumes::keep_claims(pass, spec.volumes)?;
    update_spec(pass, &machine, &mut spec)?;
    let vm = store(&vm_operator(pass), existing, &name, |vm| {
        vm.spec = spec;
        vm.metadata.set_owner(pass.object.as_controller());
        vm.metadata.labels.extend(zone.map(|zone| (ZONE_LABEL.to_owned(), zone)));
        describe(&machine, &mut vm.metadata);
    })?;
    if is_new {
        log::event(tasks::CREATING, &format!("creating VirtualMachine {name}"));
    }
    Ok(vm)
}

fn claim_name(pass: &mut MachinePass, machine: &Object<Machine>) -> Result<String> {
    if pass.object.provider_id().is_some() {
        pass.object.status.phase = Some(Phase::NotFound);
        return Err(Stop::transient("NotFoundByBIOSUUID", "its VirtualMachine is gone, and is not made again"));
    }
    if machine.spec.version.is_none() {
        return Err(Stop::waiting("NotProvisioned", format!("Machine {} has no spec.version", machine.name())));
    }
    let name = naming::to_create(&pass.object, generated_name(pass, machine.name()))?;
    if vm_operator::<VirtualMachine>(pass).get(&name)?.is_some() {
        let message = format!("VirtualMachine {name} is not this machine's");
        return Err(Stop::waiting("NameInUse", message).after_seconds(POLL_SECONDS));
    }
    naming::record(pass, machine.name(), &name).map(|()| name)
}

/// The fields that are set once.
pub fn first_spec(pass: &MachinePass, machine: &Object<Machine>) -> Result<VmSpec> {
    let spec = &pass.object.spec;
    let version = spec.min_hardware_version.as_deref().map(|text| hardware_version_number(text).or(text.parse().ok()));
    refuse(broken([(version == Some(None), "spec.minHardwareVersion", "must have the form vmx-21")]))?;
    Ok(VmSpec {
        image_name: Some(spec.image_name.clone()),
        class_name: Some(spec.class_name.clone()),
        storage_class: spec.storage_class.clone(),
        min_hardware_version: version.flatten(),
        reserved: json!({"resourcePolicyName": machine.spec.cluster_name}),
        ..VmSpec::default()
    })
}

fn update_spec(pass: &MachinePass, machine: &Object<Machine>, spec: &mut VmSpec) -> Result<()> {
    let power_off_mode = match pass.object.spec.power_off_mode {
        None | Some(PowerOffMode::Hard) => "Hard",
        Some(PowerOffMode::Soft) => "Soft",
        Some(PowerOffMode::TrySoft) => "TrySoft",
    };
    (spec.power_state, spec.power_off_mode) = (Some("PoweredOn".to_owned()), Some(power_off_mode.to_owned()));
    if let Some(secret) = &machine.spec.bootstrap.data_secret_name {
        spec.bootstrap["cloudInit"]["rawCloudConfig"] = json!({"name": secret, "key": "user-data"});
    }
    // The first machine must be behind the load balancer before its API server is up, and a VPC cannot be probed.
    let may_be_probed = machine.is_control_plane() && NetworkProvider::of(pass) != NetworkProvider::NsxVpc;
    if may_be_probed && pass.cluster()?.status.initialization.control_plane_initialized {
        spec.readiness_probe["tcpSocket"]["port"] = json!(API_SERVER_PORT);
    }
    Ok(())
}

fn describe(machine: &Object<Machine>, metadata: &mut Metadata) {
    let (cluster, is_control_plane) = (&machine.spec.cluster_name, machine.is_control_plane());
    let labels = [
        (CLUSTER_NAME_LABEL, Some(cluster.as_str())),
        (DEPLOYMENT_NAME_LABEL, machine.label(DEPLOYMENT_NAME_LABEL)),
        (ZONE_LABEL, machine.spec.failure_domain.as_deref()),
    ];
    metadata.labels.extend(labels.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.to_owned()))));
    metadata.labels.extend(role_labels(cluster, is_control_plane));
    let tag = if is_control_plane { "CtrlVmVmAATag" } else { "WorkerVmVmAATag" };
    metadata.annotations.insert("vsphere-tag".to_owned(), tag.to_owned());
    metadata.annotations.insert("vsphere-cluster-module-group".to_owned(), module_group(cluster, is_control_plane));
}
