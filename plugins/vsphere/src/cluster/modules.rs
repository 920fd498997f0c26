//! One cluster module per control plane and MachineDeployment. A module has no name, so the spec records its ID.
//!
//! A module lies on one compute cluster, so a control plane with failure domains gets one on each that it has VMs on.

use super::{ClusterPass, module_request};
use crate::api::{VSphereCluster, VSphereMachineTemplate, VSphereVM, condition::CLUSTER_MODULES_READY};
use crate::client::{COMPUTE_CLUSTER, VCenter, sdk_url};
use crate::connection::must_propagate;
use crate::inventory;
use crate::settings::NODE_ANTI_AFFINITY;
use capwasm_sdk::kinds::{CONTROL_PLANE_LABEL, ContractReference, cluster_selector};
use capwasm_sdk::prelude::*;
use serde::Deserialize;
use std::collections::BTreeSet;

resource!(KubeadmControlPlane, "controlplane.cluster.x-k8s.io/v1beta2", Empty, Empty);
resource!(MachineDeployment, "cluster.x-k8s.io/v1beta2", Empty, Empty);

const FIRST_VERSION_WITH_MODULES: u32 = 7;
const RETRY_SECONDS: u32 = 30;

/// A set of machines to keep apart.
struct Target {
    is_control_plane: bool,
    name: String,
    template: ContractReference,
}

pub fn are_enabled<K: Resource>(pass: &Pass<K>, cluster: &Object<VSphereCluster>) -> bool {
    pass.is_on(NODE_ANTI_AFFINITY) && cluster.spec.disable_cluster_module != Some(true)
}

/// The IDs of the modules for that control plane or MachineDeployment.
pub fn recorded(cluster: &Object<VSphereCluster>, is_control_plane: bool, name: &str) -> Vec<String> {
    let modules = cluster.spec.cluster_modules.iter();
    let own = modules.filter(|module| module.control_plane == is_control_plane && module.target_object_name == name);
    own.map(|module| module.module_uuid.clone()).collect()
}

/// Trouble with one module holds up neither the others nor the cluster.
pub fn reconcile(pass: &mut ClusterPass, vcenter: &VCenter) -> Result<()> {
    if !are_enabled(pass, &pass.object) {
        pass.clear_condition(CLUSTER_MODULES_READY);
        return Ok(());
    }
    let version = pass.object.status.vcenter_version.clone().unwrap_or_default();
    if version.split('.').next().and_then(|major| major.parse().ok()) < Some(FIRST_VERSION_WITH_MODULES) {
        let message = format!("vCenter {version} has no cluster modules");
        pass.mark_false(CLUSTER_MODULES_READY, "InvalidVCenterVersion", message);
        return Ok(());
    }
    if let Err(stop) = pass.object.check_installation(&vcenter.id()?) {
        pass.mark_false(CLUSTER_MODULES_READY, &stop.reason, stop.message);
        return Ok(());
    }
    let targets = targets(&pass.cluster()?)?;
    let mut problems = Vec::new();
    for target in &targets {
        match ensure(pass, vcenter, target) {
            Err(stop) if must_propagate(&stop) => return Err(stop),
            other => problems.extend(other.err().map(|stop| format!("for {}: {stop}", target.name))),
        }
    }
    match delete_unused(pass, vcenter, &targets) {
        Err(stop) if must_propagate(&stop) => return Err(stop),
        other => problems.extend(other.err().map(|stop| stop.message)),
    }
    warn_of_dropped(pass, vcenter)?;
    if problems.is_empty() {
        pass.mark_true(CLUSTER_MODULES_READY, "Ready");
    } else {
        pass.mark_false(CLUSTER_MODULES_READY, "NotReady", problems.join("; "));
        pass.recheck_after_seconds(RETRY_SECONDS);
    }
    Ok(())
}

/// A module has no name, so one whose ID has left the spec would stay without anybody knowing.
fn warn_of_dropped(pass: &mut ClusterPass, vcenter: &VCenter) -> Result<()> {
    let ids: Vec<_> = pass.object.spec.cluster_modules.iter().map(|module| module.module_uuid.clone()).collect();
    for id in pass.object.status.known_modules.iter().filter(|id| !ids.contains(id)) {
        if vcenter.module_members(id)?.is_some() {
            let message = format!("cluster module {id} is no longer in spec.clusterModules, so it stays in vCenter");
            log::warning_event("ClusterModuleLeft", &message);
        }
    }
    pass.object.status.known_modules = ids;
    Ok(())
}

/// The cluster's own VMs are gone by now. A module that still has some is another cluster's, whose spec was copied.
pub fn delete_all(pass: &mut ClusterPass, vcenter: &VCenter) -> Result<()> {
    pass.object.check_installation(&vcenter.current_id()?)?;
    module_request::recover(pass, vcenter)?;
    for module in pass.object.spec.cluster_modules.clone() {
        let id = &module.module_uuid;
        if is_empty(vcenter, id)? {
            delete(pass, vcenter, id)?;
        } else {
            Stop::not_owned(format_args!("cluster module {id}"), "it holds VMs that are not this cluster's").warn();
        }
    }
    Ok(())
}

fn is_empty(vcenter: &VCenter, id: &str) -> Result<bool> {
    Ok(vcenter.module_members(id)?.is_none_or(|members| members.is_empty()))
}

fn targets(cluster: &Object<Cluster>) -> Result<Vec<Target>> {
    fn target<K: Resource>(object: &Object<K>, machine_template: &str) -> Option<Target> {
        let template =
            ContractReference::deserialize(&object.json()["spec"][machine_template]["spec"]["infrastructureRef"]);
        let is_control_plane = K::KIND == KubeadmControlPlane::KIND;
        Some(Target { is_control_plane, name: object.name().to_owned(), template: template.ok()? })
            .filter(|_| !object.is_deleting())
    }
    let reference = cluster.spec.control_plane_ref.as_ref().filter(|found| found.kind == KubeadmControlPlane::KIND);
    let control_plane =
        reference.map(|found| Api::<KubeadmControlPlane>::local().cached().get(&found.name)).transpose()?;
    let selector = cluster_selector(cluster.name());
    let deployments = Api::<MachineDeployment>::local().cached().list(&selector)?;
    let control_plane = control_plane.flatten().and_then(|object| target(&object, "machineTemplate"));
    Ok(control_plane.into_iter().chain(deployments.iter().filter_map(|object| target(object, "template"))).collect())
}

/// Only vCenter's word that a recorded module is gone leads to another.
fn ensure(pass: &mut ClusterPass, vcenter: &VCenter, target: &Target) -> Result<()> {
    module_request::recover(pass, vcenter)?;
    let (mut present, mut lost) = (Vec::new(), Vec::new());
    for id in recorded(&pass.object, target.is_control_plane, &target.name) {
        if vcenter.module_members(&id)?.is_some() { present.push(id) } else { lost.push(id) }
    }
    if !present.is_empty() {
        pass.bind_installation(&vcenter.id()?)?;
    }
    let mut wanted = if target.is_control_plane { compute_clusters_of_control_plane(pass)? } else { BTreeSet::new() };
    // With failure domains, the template does not say where the VMs will be.
    let awaits_vms = target.is_control_plane && pass.object.spec.failure_domain_selector.is_some() && lost.is_empty();
    if wanted.is_empty() && present.is_empty() && !awaits_vms {
        wanted.extend(compute_cluster_of_template(target, vcenter)?);
    }
    for compute_cluster in wanted {
        if present.is_empty() || !vcenter.modules_on(&compute_cluster)?.iter().any(|id| present.contains(id)) {
            module_request::create(pass, vcenter, target.is_control_plane, &target.name, &compute_cluster)?;
        }
    }
    lost.iter().try_for_each(|id| forget(pass, id))
}

fn compute_clusters_of_control_plane(pass: &ClusterPass) -> Result<BTreeSet<String>> {
    let selector = format!("{},{CONTROL_PLANE_LABEL}", cluster_selector(&pass.cluster_name()?));
    let vms = Api::<VSphereVM>::local().cached().list(&selector)?;
    Ok(vms.into_iter().filter(|vm| !vm.is_deleting()).filter_map(|vm| vm.status.compute_cluster).collect())
}

/// `None` for a template of another kind or vCenter.
fn compute_cluster_of_template(target: &Target, vcenter: &VCenter) -> Result<Option<String>> {
    let kind = VSphereMachineTemplate::group_kind();
    if (&target.template.api_group, &target.template.kind) != (&kind.group, &kind.kind) {
        return Ok(None);
    }
    let template = Api::<VSphereMachineTemplate>::local().cached().require(&target.template.name)?;
    let Some(spec) = template.spec.template.spec.map(|machine| machine.vm) else { return Ok(None) };
    if spec.server.as_deref().is_some_and(|server| sdk_url(server) != vcenter.url()) {
        return Ok(None);
    }
    let owner = vcenter.pool_owner(&inventory::pool(&spec, vcenter)?)?;
    if owner.kind != COMPUTE_CLUSTER {
        return Err(Stop::permanent("NotReady", "its resource pool is on a host outside any compute cluster"));
    }
    Ok(Some(owner.id))
}

/// A module stays while it has VMs: in a restore, its MachineDeployment may just not be back yet.
fn delete_unused(pass: &mut ClusterPass, vcenter: &VCenter, targets: &[Target]) -> Result<()> {
    for module in pass.object.spec.cluster_modules.clone() {
        let is_for = |target: &Target| {
            (target.is_control_plane, &target.name) == (module.control_plane, &module.target_object_name)
        };
        if targets.iter().any(is_for) {
            continue;
        }
        if is_empty(vcenter, &module.module_uuid)? {
            delete(pass, vcenter, &module.module_uuid)?;
        } else {
            pass.recheck_after_seconds(RETRY_SECONDS);
        }
    }
    Ok(())
}

fn delete(pass: &mut ClusterPass, vcenter: &VCenter, id: &str) -> Result<()> {
    vcenter.delete_module(id)?;
    forget(pass, id)
}

fn forget(pass: &mut ClusterPass, id: &str) -> Result<()> {
    pass.update(|cluster| {
        cluster.spec.cluster_modules.retain(|module| module.module_uuid != id);
        if cluster.spec.cluster_modules.is_empty() {
            cluster.forget_installation();
        }
    })
}
