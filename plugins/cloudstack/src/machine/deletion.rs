//! Destroys the VM of a machine that is being deleted.

use super::lookup::{self, Found};
use super::{MachinePass, data_disk, placement, record};
use crate::api::{CloudStackCluster, CloudStackIsolatedNetwork};
use crate::client::{self, records::Vm};
use crate::{connection::Site, family};
use crate::{kubernetes_service, origin};
use capwasm_sdk::{prelude::*, tasks::DESTROYING};

/// The reason of the upstream controller's Events.
const REASON: &str = "Deleting";
/// Records that CloudStack refused to expunge, for a role that may not ask beforehand whether it would.
const EXPUNGE_REFUSED: &str = "cloudstack.wasm.cluster.x-k8s.io/expunge-refused";

pub fn vm(pass: &mut MachinePass) -> Result<()> {
    let Some((site, found)) = find(pass)? else { return Ok(()) };
    match (found, pass.object.spec.vm_id()) {
        (Found::Own(vm), _) => destroy(pass, &site, &vm)?,
        (Found::Foreign(why), _) => {
            why.warn();
            return Ok(());
        }
        (Found::Nothing, None) => return await_late_deployment(pass),
        (Found::Nothing, Some(id)) => {
            if pass.object.installation().is_none() {
                let message = format!("VM {id} is left alone: it is gone, or is not of the failure domain's account");
                log::warning_event("InstanceNotFound", &message);
            }
            site.client.with_own_keys().await_destruction(id)?;
        }
    }
    data_disk::remove(pass, &site)
}

fn destroy(pass: &mut MachinePass, site: &Site, vm: &Vm) -> Result<()> {
    lookup::let_the_host_compare(pass, vm)?;
    pass.update(|object| {
        record::store_id(object, &vm.id);
        origin::record(object, site, &vm.domainid, &vm.account);
    })?;
    // An administrator may expunge where the account that owns the VM may not.
    let client = site.client.with_own_keys();
    client.await_destruction(&vm.id).or_else(|error| give_up_expunging(pass, error))?;
    let expunge = pass.object.annotation(EXPUNGE_REFUSED).is_none() && client.may_expunge();
    if matches!(vm.state.as_str(), "Expunging" | "Expunged") || vm.state == "Destroyed" && !expunge {
        return Ok(());
    }
    kubernetes_service::members::leave(pass, site, vm)?;
    if !expunge {
        leave_load_balancer(pass, site, vm)?;
    }
    let volume_ids = Vec::from_iter(data_disk::claim(pass, site, vm)?);
    if !client.has_tried_to_destroy(vm) {
        log::event(REASON, &format!("Deleting CloudStack Machine {}", pass.object.name()));
    }
    client.destroy(vm, expunge, &volume_ids).or_else(|error| give_up_expunging(pass, error))
}

/// Passes any other error on.
fn give_up_expunging(pass: &mut MachinePass, error: client::Error) -> Result<()> {
    if !error.is_expunge_refusal() || pass.object.annotation(EXPUNGE_REFUSED).is_some() {
        return Err(error.into());
    }
    pass.update(|object| drop(object.metadata.annotations.insert(EXPUNGE_REFUSED.into(), "true".into())))?;
    Err(Stop::waiting(DESTROYING, "the VM may not be expunged, so it is only destroyed").after_seconds(1))
}

/// CloudStack drops a VM from its rules only when it is expunged. A refusal must not keep the VM running.
fn leave_load_balancer(pass: &MachinePass, site: &Site, vm: &Vm) -> Result<()> {
    let networks = family::in_cluster::<CloudStackIsolatedNetwork, _>(pass)?;
    for rule in networks.iter().filter_map(|network| network.status.load_balancer_rule_id.as_deref()) {
        let left = site.client.balancer_members(rule).and_then(|members| {
            let is_member = members.iter().any(|member| member.id == vm.id);
            if is_member { site.client.remove_balancer_member(rule, &vm.id) } else { Ok(()) }
        });
        match left {
            Err(error) if error.is_refusal() || error.is_job_failure() => {
                let cause = error.into_message();
                log::warn("the VM stays in its load balancer rule until it is expunged", &[("cause", &cause)]);
            }
            left => left?,
        }
    }
    Ok(())
}

fn await_late_deployment(pass: &MachinePass) -> Result<()> {
    if !record::may_yet_appear(&pass.object) {
        return Ok(());
    }
    let message = "a deployment got no reply, and its VM may yet appear";
    Err(Stop::waiting("WaitingForDeployment", message).after_seconds(20))
}

/// `None` if there is no place to look.
fn find(pass: &mut MachinePass) -> Result<Option<(Site, Found)>> {
    if let Some(id) = pass.object.spec.vm_id() {
        let site = Site::open(pass, &placement::to_search(pass)?.unwrap_or_default())?;
        return lookup::by_id(pass, &site, id).map(|found| Some((site, found)));
    }
    // A failure domain outlasts the machines that are labelled with it, so without one nothing was deployed.
    let by_name = placement::to_search(pass).and_then(|domain| {
        let Some(site) = domain.map(|name| Site::try_open(pass, &name)).transpose()?.flatten() else { return Ok(None) };
        lookup::by_name(pass, &site).map(|found| Some((site, found)))
    });
    if by_name.is_err() && has_surely_not_asked(pass)? {
        return Ok(None);
    }
    let failure = by_name.as_ref().err().map(|stop| stop.message.clone());
    if failure.is_some() {
        log::warning_event(REASON, &format!("Deleting CloudStack Machine {} instanceID not found", pass.object.name()));
    }
    pass.object.status.status = failure.as_ref().map(|_| "Failure".to_owned());
    pass.object.status.reason = failure;
    by_name
}

/// Whether the machine cannot have asked for a VM, going by its records. Its deletion still looks for one, since the
/// records may be from an older backup, but bad credentials do not hold it up.
fn has_surely_not_asked(pass: &MachinePass) -> Result<bool> {
    let has_cluster = pass.try_infra_cluster::<CloudStackCluster>()?.is_some_and(|cluster| cluster.is_provisioned());
    Ok(record::was_never_made(&pass.object) || !record::may_have_vm(&pass.object) && !has_cluster)
}
