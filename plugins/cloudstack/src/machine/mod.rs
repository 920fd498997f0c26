//! CloudStackMachine: one VM.

mod affinity;
mod check;
mod creation;
mod data_disk;
mod deletion;
mod lookup;
mod nics;
mod placement;
mod quota;
mod record;
mod scrub;
mod user_data;

pub use check::template_and_offering;
pub use quota::Size;
pub use scrub::SETTING as REMOVES_BOOTSTRAP_DATA;

use crate::api::*;
use crate::client::{self, records::Vm};
use crate::kubernetes_service::{self, MACHINE_FINALIZER, drop_finalizer};
use crate::{connection::Site, family};
use crate::{names, origin};
use capwasm_sdk::jiff::{SignedDuration, Timestamp};
use capwasm_sdk::{Checklist, prelude::*, tasks::Progress};
use lookup::Found;

type MachinePass = Pass<CloudStackMachine>;

/// How long a busy server may take to begin a deployment's job.
const TIME_TO_BEGIN: SignedDuration = SignedDuration::from_mins(5);

impl Reconcile for CloudStackMachine {
    fn reconcile(pass: &mut MachinePass) -> Result<()> {
        drop_finalizer(pass, MACHINE_FINALIZER)?;
        if !pass.object.spec.ids_agree() {
            return Err(Stop::invalid_spec("spec.instanceID", IDS_DISAGREE));
        }
        let machine = pass.machine()?;
        let domain = placement::place(pass, &machine)?;
        await_bootstrap_secret(pass, &machine)?;
        let site = Site::open(pass, &domain)?;
        let mut vm = match find(pass, &site)? {
            Some(vm) => vm,
            None => creation::vm(pass, &site, &machine)?,
        };
        let has_halted = matches!(vm.state.as_str(), "Stopped" | "Error");
        let failure = match has_halted.then(|| site.client.deployment_progress(&vm)) {
            // A new VM is listed as Stopped until its job begins, and as Error just before a failed job ends.
            Some(Progress::Running) => {
                vm.state = "Starting".to_owned();
                None
            }
            Some(Progress::Failed(failure)) => Some(failure),
            _ => None,
        };
        if let Some(failure) = failure.as_ref().filter(|_| pass.object.status.instance_state.text() != vm.state) {
            creation::announce_failure(failure);
        }
        report(pass, &site, &vm)?;
        await_running(pass, &site, &machine, &vm, failure)?;
        join_load_balancer(pass, &site, &machine, &vm)?;
        ensure_state_checker(pass, &vm)?;
        affinity::keep_group(pass, &site)?;
        kubernetes_service::members::join(pass, &site, &machine, &vm)?;
        scrub::bootstrap_data(pass, &site, &machine, &vm)
    }

    fn delete(pass: &mut MachinePass) -> Result<()> {
        drop_finalizer(pass, MACHINE_FINALIZER)?;
        deletion::vm(pass)
    }

    fn check(pass: &mut MachinePass, list: &mut Checklist) -> Result<()> {
        check::machine(pass, list)
    }
}

fn await_bootstrap_secret(pass: &MachinePass, machine: &Object<Machine>) -> Result<()> {
    const REASON: &str = "WaitingForBootstrapData";
    if pass.object.spec.vm_id().or(machine.spec.bootstrap.data_secret_name.given()).is_some() {
        return Ok(());
    }
    if pass.object.condition("Ready").is_none_or(|ready| ready.reason != REASON) {
        log::event("Creating", "Bootstrap DataSecretName not yet available");
    }
    Err(Stop::waiting(REASON, "the Machine has no spec.bootstrap.dataSecretName yet"))
}

/// `None` means that a VM may be deployed.
fn find(pass: &mut MachinePass, site: &Site) -> Result<Option<Vm>> {
    let id = pass.object.spec.vm_id();
    let found = match id {
        Some(id) => lookup::by_id(pass, site, id)?,
        None => {
            let vm = lookup::namesake(pass, site).or_else(|error| explain_refusal(pass, site, error))?;
            lookup::judge_namesake(pass, vm)?
        }
    };
    match (found, id) {
        (Found::Own(vm), _) => lookup::let_the_host_compare(pass, &vm).map(|()| Some(*vm)),
        (Found::Foreign(why), _) => Err(why),
        (Found::Nothing, Some(id)) => Err(gone(pass, id)),
        (Found::Nothing, None) => Ok(None),
    }
}

/// A refusal may only mean that this is another installation, which does not know the zone's ID. That is checked first.
fn explain_refusal<T>(pass: &MachinePass, site: &Site, error: client::Error) -> Result<T> {
    if error.is_refusal() {
        origin::confirm_installation(&pass.object, site)?;
    }
    Err(error.into())
}

fn gone(pass: &MachinePass, id: &str) -> Stop {
    let message = match pass.object.spec.provider_id.given() {
        Some(_) => format!("VM {id} no longer exists, and is not deployed again: delete the Machine"),
        None => format!("spec.instanceID: the failure domain's account has no VM {id}; correct or remove the field"),
    };
    Stop::permanent("InstanceNotFound", message)
}

/// `also` goes into the same write.
fn record_id(pass: &mut MachinePass, id: &str, also: impl FnOnce(&mut Object<CloudStackMachine>)) -> Result<()> {
    let is_new = pass.object.spec.vm_id().is_none();
    pass.update(|object| {
        record::store_id(object, id);
        also(object);
    })?;
    if is_new {
        log::event("Created", "CloudStack instance Created");
    }
    pass.object.status.status = Some("Success".to_owned());
    Ok(())
}

fn report(pass: &mut MachinePass, site: &Site, vm: &Vm) -> Result<()> {
    let disk = data_disk::unrecorded(pass, site, vm);
    record_id(pass, &vm.id, |object| {
        origin::record(object, site, &vm.domainid, &vm.account);
        data_disk::record(object, disk);
    })?;
    pass.set_provider_id(pass.object.spec.provider_id.text().to_owned());
    pass.set_failure_domain(&site.domain.name);
    let addresses = vm.nic.iter().filter_map(|nic| nic.ipaddress.given());
    pass.set_addresses(addresses.map(|ip| Address::new(AddressType::InternalIp, ip)).collect());
    if pass.object.status.instance_state.text() != vm.state {
        pass.object.status.instance_state = Some(vm.state.clone());
        pass.object.status.instance_state_last_updated = Some(format!("{:.0}", system::now()));
        announce_state(vm);
    }
    Ok(())
}

fn announce_state(vm: &Vm) {
    match vm.state.as_str() {
        "Running" => log::event("Running", "Machine instance is Running..."),
        "Error" => log::warning_event("Error", "CloudStackMachine VM in error state. Deleting associated Machine"),
        state => log::warning_event(state, &format!("Instance not ready, is {state}")),
    }
}

/// `failure` is that of the VM's deployment.
fn await_running(
    pass: &MachinePass,
    site: &Site,
    machine: &Object<Machine>,
    vm: &Vm,
    failure: Option<String>,
) -> Result<()> {
    match (vm.state.as_str(), failure) {
        ("Running", _) => return Ok(()),
        ("Migrating", _) if pass.object.is_provisioned() => return Ok(()),
        ("Error", failure) => {
            Api::local().delete(machine)?;
            let cause = failure.map(|failure| format!(": {failure}")).unwrap_or_default();
            return Err(Stop::permanent("InstanceFailed", format!("the VM failed, so its Machine is deleted{cause}")));
        }
        (_, Some(failure)) => {
            return Err(Stop::transient("InstanceNotRunning", format!("the VM is Stopped: {failure}")));
        }
        ("Stopped", _) if has_never_begun(pass, machine, vm) => site.client.start(vm)?,
        _ => {}
    }
    let seconds = if pass.object.is_provisioned() { 30 } else { 5 };
    Err(Stop::waiting("InstanceNotRunning", format!("the VM is {}", vm.state)).after_seconds(seconds))
}

/// Whether the job that deploys the VM was lost, as when a management server restarts. That is ruled out if the VM has
/// ever run for this Machine, because somebody has then stopped it.
fn has_never_begun(pass: &MachinePass, machine: &Object<Machine>, vm: &Vm) -> bool {
    let since = pass.object.status.instance_state_last_updated.text().parse::<Timestamp>();
    !pass.object.is_provisioned()
        && machine.provider_id().is_none()
        && lookup::judge_mark(pass, vm) == capwasm_sdk::Marked::Own
        && since.is_ok_and(|since| system::now().duration_since(since) > TIME_TO_BEGIN)
}

/// The failure domain's CloudStackIsolatedNetwork, once that has been ready, or `None` on other networks.
fn isolated_network(pass: &MachinePass, site: &Site) -> Result<Option<Object<CloudStackIsolatedNetwork>>> {
    let network = &site.domain.zone.network;
    let cluster = pass.infra_cluster::<CloudStackCluster>()?;
    if !network.is_isolated() || placement::is_externally_managed(&cluster) {
        return Ok(None);
    }
    let name = names::isolated_network(cluster.name(), &network.name);
    let isolated = family::isolated_network(pass, &name, site.network_id())?.filter(Object::is_provisioned);
    let waiting = Stop::waiting("WaitingForIsolatedNetwork", format!("CloudStackIsolatedNetwork {name} is not ready"));
    isolated.ok_or(waiting).map(Some)
}

fn join_load_balancer(pass: &mut MachinePass, site: &Site, machine: &Object<Machine>, vm: &Vm) -> Result<()> {
    if !machine.is_control_plane() {
        return Ok(());
    }
    let Some(rule) = isolated_network(pass, site)?.and_then(|network| network.status.load_balancer_rule_id) else {
        return Ok(());
    };
    pass.track("LoadBalancerMember", "Assigned", |_| {
        let is_member = site.client.balancer_members(&rule)?.iter().any(|member| member.id == vm.id);
        if is_member { Ok(()) } else { Ok(site.client.add_balancer_member(&rule, &vm.id)?) }
    })
}

fn ensure_state_checker(pass: &MachinePass, vm: &Vm) -> Result<()> {
    const REASON: &str = "Machine State Checker";
    let spec = StateCheckerSpec { instance_id: Some(vm.id.clone()) };
    let checker = family::child::<CloudStackMachineStateChecker, _>(pass, &vm.id.to_lowercase(), spec)?;
    let existed = Api::<CloudStackMachineStateChecker>::local().cached().get(checker.name())?.is_some();
    let result = family::ensure_child(&checker).map(drop);
    match &result {
        Ok(()) if !existed => log::event(REASON, "CloudStackMachineStateChecker created"),
        Err(stop) if !existed && !stop.is_contention() => {
            log::warning_event(REASON, "error encountered when creating CloudStackMachineStateChecker");
        }
        _ => {}
    }
    result
}
