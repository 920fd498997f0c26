//! Finding, making and updating a machine's VSphereVM.

use crate::api::{BootstrapReference, CLUSTER_RECORD, CloneSpec, Naming, VM_FINALIZER, VmSpec};
use crate::api::{VSphereCluster, VSphereMachine, VSphereVM, may_exist};
use crate::client::sdk_url;
use crate::naming;
use crate::zone::Placement;
use capwasm_sdk::kinds::{CLUSTER_NAME_LABEL, CONTROL_PLANE_LABEL};
use capwasm_sdk::prelude::*;

struct Owners<'a> {
    infra_machine: &'a Object<VSphereMachine>,
    machine: &'a Object<Machine>,
    cluster: Object<VSphereCluster>,
}

pub fn ensure(pass: &mut Pass<VSphereMachine>, machine: &Object<Machine>) -> Result<Object<VSphereVM>> {
    let owners = Owners { infra_machine: &pass.object, machine, cluster: pass.infra_cluster()? };
    let secret = machine.spec.bootstrap.data_secret_name.as_ref();
    let Some(mut vm) = find(&pass.object, Some(machine.name()), secret, Api::local().cached())? else {
        let vm = new_vm(&owners)?;
        naming::record(pass, machine.name(), vm.name())?;
        return Api::local().create(&vm);
    };
    let wanted = match owners.wanted_spec() {
        // A VM outlasts its zone.
        Err(stop) if stop.cause != Cause::Transient && may_exist(&vm) => None,
        other => Some(other?),
    };
    if !vm.is_deleting() {
        Api::local().update(&mut vm, |vm| owners.shape(vm, wanted))?;
    }
    Ok(vm)
}

pub fn find_for_deletion(pass: &Pass<VSphereMachine>) -> Result<Option<Object<VSphereVM>>> {
    let machine_name = naming::machine_name(pass)?;
    let secret = pass.try_machine()?.and_then(|owner| owner.spec.bootstrap.data_secret_name);
    let find_in = |vms| find(&pass.object, machine_name.as_deref(), secret.as_ref(), vms);
    match find_in(Api::local().cached())? {
        None => find_in(Api::local()),
        found => Ok(found),
    }
}

pub fn generated_name(machine: &Object<VSphereMachine>, machine_name: &str) -> Result<String> {
    naming::vm_name(machine_name, machine.spec.naming.as_ref().and_then(Naming::template), machine.spec.vm.is_windows())
}

fn find(
    machine: &Object<VSphereMachine>,
    machine_name: Option<&str>,
    secret: Option<&String>,
    vms: Api<VSphereVM>,
) -> Result<Option<Object<VSphereVM>>> {
    // A restore drops owner references. `None` means that nothing tells.
    let is_own = |vm: &Object<VSphereVM>| {
        let by_owner = vm.metadata.owner::<VSphereMachine>().map(|owner| owner.name == machine.name());
        let by_uuid =
            vm.spec.bios_uuid.as_deref().zip(machine.spec.bios_uuid()).map(|(a, b)| a.eq_ignore_ascii_case(b));
        let by_secret = vm.spec.bootstrap_ref.as_ref().map(|given| Some(&given.name) == secret);
        (by_owner.or(by_uuid), by_secret)
    };
    let names = machine_name.map(|name| naming::candidates(machine, name, &generated_name(machine, name)));
    for name in names.iter().flatten() {
        let may_be_own = |vm: &Object<VSphereVM>| matches!(is_own(vm), (Some(true), _) | (None, Some(true) | None));
        if let Some(vm) = vms.get(name)?.filter(may_be_own) {
            return Ok(Some(vm));
        }
    }
    // Another controller may have named it with a template that this one cannot follow.
    if names.is_some() && machine.spec.naming.is_none() {
        return Ok(None);
    }
    Ok(vms.list("")?.into_iter().find(|vm| is_own(vm).0 == Some(true)))
}

fn new_vm(owners: &Owners) -> Result<Object<VSphereVM>> {
    // Its credentials may be gone before the VM could be destroyed.
    if owners.cluster.is_deleting() && owners.infra_machine.provider_id().is_none() {
        let message = format!("VSphereCluster {} is being deleted", owners.cluster.name());
        return Err(Stop::waiting("NotProvisioned", message));
    }
    let name = naming::to_create(owners.infra_machine, generated_name(owners.infra_machine, owners.machine.name()))?;
    let wanted = owners.wanted_spec()?;
    if Api::<VSphereVM>::local().cached().get(&name)?.is_some() {
        return Err(Stop::waiting("NameInUse", format!("VSphereVM {name} belongs to another VSphereMachine")));
    }
    let mut vm = Object::new(&name, VmSpec { vm: CloneSpec::default(), bootstrap_ref: None, bios_uuid: None });
    vm.metadata.add_finalizer(VM_FINALIZER);
    owners.shape(&mut vm, Some(wanted));
    Ok(vm)
}

/// The machine's spec, under its zone's overrides.
pub fn placed_spec(machine: &Object<VSphereMachine>, placement: Option<&Placement>) -> CloneSpec {
    let mut spec = machine.spec.vm.clone();
    placement.into_iter().for_each(|placement| placement.apply(&mut spec));
    spec
}

impl Owners<'_> {
    fn wanted_spec(&self) -> Result<CloneSpec> {
        let mut spec = placed_spec(self.infra_machine, Placement::of(self.machine)?.as_ref());
        spec.server.get_or_insert_with(|| self.cluster.spec.server.clone());
        Ok(spec)
    }

    fn shape(&self, vm: &mut Object<VSphereVM>, wanted: Option<CloneSpec>) {
        vm.metadata.set_owner(self.infra_machine.as_owner());
        let labels = [
            (CLUSTER_NAME_LABEL, Some(self.machine.spec.cluster_name.as_str())),
            (CONTROL_PLANE_LABEL, self.machine.label(CONTROL_PLANE_LABEL)),
        ];
        vm.metadata
            .labels
            .extend(labels.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.to_owned()))));
        let record = self.infra_machine.annotation(CLUSTER_RECORD);
        vm.metadata.annotations.extend(record.map(|record| (CLUSTER_RECORD.to_owned(), record.to_owned())));
        self.copy_spec(vm, wanted);
        if let Some(name) = self.machine.spec.bootstrap.data_secret_name.clone() {
            vm.spec.bootstrap_ref = Some(BootstrapReference { name });
        }
        if vm.spec.bios_uuid.is_none() {
            vm.spec.bios_uuid = self.infra_machine.spec.bios_uuid().map(str::to_owned);
        }
        VSphereVM::apply_defaults(&mut vm.spec);
    }

    /// Once there may be a VM, the fields that say where it is stay as they are, or it would be lost. The
    /// VSphereVM itself follows its vCenter to a new address.
    fn copy_spec(&self, vm: &mut Object<VSphereVM>, wanted: Option<CloneSpec>) {
        let may_exist = may_exist(vm);
        match wanted {
            Some(wanted) if may_exist => vm.spec.vm.network.devices = wanted.network.devices,
            Some(wanted) => vm.spec.vm = wanted,
            None => {}
        }
        let (spec, own) = (&mut vm.spec.vm, &self.infra_machine.spec.vm);
        let cluster = &self.cluster.spec;
        let source = own.server.as_ref().filter(|_| own.thumbprint.is_some()).unwrap_or(&cluster.server);
        // Another vCenter's thumbprint would cut the VM off from its own.
        if !may_exist || spec.server.as_deref().is_none_or(|server| sdk_url(server) == sdk_url(source)) {
            spec.thumbprint = own.thumbprint.clone().or_else(|| cluster.thumbprint.clone());
        }
        spec.power_off_mode = own.power_off_mode;
        spec.guest_soft_power_off_timeout_seconds = own.guest_soft_power_off_timeout_seconds;
    }
}
