//! Which hosts a VM may run on: those of its zone, and none that runs one of its siblings.

use super::{VmPass, ownership, tasks};
use crate::api::VSphereCluster;
use crate::client::{Operation, Power, VCenter, Vm, sdk_url};
use crate::cluster::modules;
use crate::connection::must_propagate;
use crate::settings::NODE_ANTI_AFFINITY;
use crate::zone::Placement;
use capwasm_sdk::{kinds::DEPLOYMENT_NAME_LABEL, prelude::*};

pub fn join_vm_group(pass: &mut VmPass, vcenter: &VCenter, vm: &Vm, machine: &Object<Machine>) -> Result<()> {
    let placement = match Placement::of(machine) {
        // A VM outlasts its zone.
        Err(stop) if stop.cause != Cause::Transient && pass.object.spec.bios_uuid.is_some() => None,
        other => other?,
    };
    let Some((placement, hosts)) = placement.as_ref().and_then(|found| Some((found, found.topology().hosts.as_ref()?)))
    else {
        return Ok(());
    };
    let Some(cluster) = placement.compute_cluster(vcenter)? else { return Ok(()) };
    if vm.power == Power::On && vcenter.recent_group_members(&cluster, &hosts.vm_group_name)?.contains(&vm.object.id) {
        return Ok(());
    }
    // Two VMs that each wrote the list that they had read would drop one another.
    lock::acquire(&format!("groups of {} in {}", cluster.id, vcenter.url()))?;
    let groups = vcenter.groups(&cluster)?;
    let group = groups.vm_group(&hosts.vm_group_name).ok_or_else(|| {
        let message = format!("spec.topology.hosts.vmGroupName: there is no VM group {:?}", hosts.vm_group_name);
        placement.blame(Stop::transient("HostsMisconfigured", message))
    })?;
    if group.members().contains(&vm.object.id) {
        Ok(())
    } else if groups.are_changing {
        Err(tasks::wait_for(pass, Operation::Other))
    } else {
        tasks::run(pass, vcenter, vm, || vcenter.start_joining_group(&groups, group, &vm.object))
    }
}

/// Anti-affinity is only a preference, so a VM does not wait for a module, and runs although one refuses it.
pub fn join_module(pass: &mut VmPass, vcenter: &VCenter, vm: &Vm, machine: &Object<Machine>) -> Result<()> {
    if pass.is_on(NODE_ANTI_AFFINITY) { try_to_join(pass, vcenter, vm, machine).or_else(tolerate) } else { Ok(()) }
}

fn tolerate(stop: Stop) -> Result<()> {
    if must_propagate(&stop) {
        return Err(stop);
    }
    log::warning_event("ClusterModuleFailed", &stop.message);
    Ok(())
}

fn try_to_join(pass: &mut VmPass, vcenter: &VCenter, vm: &Vm, machine: &Object<Machine>) -> Result<()> {
    let wanted = wanted_module(pass, vcenter, vm, machine)?;
    let Some(module) = wanted.filter(|id| Some(id) != pass.object.status.module_uuid.as_ref()) else { return Ok(()) };
    let Some(members) = vcenter.module_members(&module)? else { return Ok(()) };
    if members.contains(&vm.object.id) || vcenter.join_module(&module, &vm.object)? {
        pass.object.status.module_uuid = Some(module);
    } else {
        log::warning_event(
            "ClusterModuleRefused",
            "the VM cannot join its cluster module, which may be on another compute cluster",
        );
    }
    Ok(())
}

pub fn leave_module(pass: &mut VmPass, vcenter: &VCenter, vm: &Vm) -> Result<()> {
    if let Some(module) = &pass.object.status.module_uuid {
        vcenter.leave_module(module, &vm.object).or_else(tolerate)?;
    }
    pass.object.status.module_uuid = None;
    Ok(())
}

fn wanted_module(pass: &mut VmPass, vcenter: &VCenter, vm: &Vm, machine: &Object<Machine>) -> Result<Option<String>> {
    let cluster = pass.infra_cluster::<VSphereCluster>()?;
    if !modules::are_enabled(pass, &cluster) || sdk_url(&cluster.spec.server) != vcenter.url() {
        return Ok(None);
    }
    let control_plane = pass.cluster()?.spec.control_plane_ref.map(|reference| reference.name);
    let target =
        if machine.is_control_plane() { control_plane.as_deref() } else { machine.label(DEPLOYMENT_NAME_LABEL) };
    let mut recorded =
        target.map(|name| modules::recorded(&cluster, machine.is_control_plane(), name)).unwrap_or_default();
    let has_zones = machine.spec.failure_domain.is_some() || cluster.spec.failure_domain_selector.is_some();
    if !machine.is_control_plane() || !has_zones && recorded.len() <= 1 {
        return Ok(recorded.pop());
    }
    let Some(compute_cluster) = vcenter.compute_cluster_of(&vm.object)? else { return Ok(None) };
    // This has the cluster make a module there. Another controller's VM does not ask, so that adoption changes nothing.
    if ownership::has_mark(&pass.object, vm) {
        pass.object.status.compute_cluster = Some(compute_cluster.clone());
    }
    if recorded.is_empty() {
        return Ok(None);
    }
    Ok(vcenter.modules_on(&compute_cluster)?.into_iter().find(|id| recorded.contains(id)))
}
