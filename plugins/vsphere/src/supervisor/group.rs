//! A cluster's VirtualMachineGroup, by which VM Operator picks one zone for each MachineDeployment that names none.
//!
//! VM Operator makes the group an owner of its members, so a VM that has no other owner goes with it. Garbage
//! collection must therefore never take the group: it is given no owner, and is deleted here once it holds no VM.

use super::foreign::{VirtualMachine, VirtualMachineGroup, VmSpec, Zone};
use super::{ClusterPass, MachinePass, POLL_SECONDS, store, vm_operator};
use crate::api::{Naming, supervisor::VSphereMachine};
use crate::cluster::modules::MachineDeployment;
use crate::naming;
use crate::settings::NODE_AUTO_PLACEMENT;
use capwasm_sdk::kinds::{CLUSTER_NAME_LABEL, DEPLOYMENT_NAME_LABEL, cluster_selector};
use capwasm_sdk::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// With a MachineDeployment's name, the annotation that holds its zone.
pub const ZONE_ANNOTATIONS: &str = "zone.vmware.infrastructure.cluster.x-k8s.io/";
pub const ZONE_LABEL: &str = "topology.kubernetes.io/zone";

type Group = Object<VirtualMachineGroup>;
type Deployment = Object<MachineDeployment>;
/// The name of each worker's VM, and that of its MachineDeployment.
type Workers = BTreeMap<String, String>;

/// The first workers are placed together. A later one joins once the zone of its MachineDeployment is known.
pub fn reconcile(pass: &ClusterPass) -> Result<()> {
    if !pass.is_on(NODE_AUTO_PLACEMENT) {
        return Ok(());
    }
    let cluster = pass.cluster()?;
    if cluster.is_deleting() || !cluster.status.initialization.control_plane_initialized {
        return Ok(());
    }
    let (groups, name) = (vm_operator::<VirtualMachineGroup>(pass), cluster.name());
    let (existing, deployments) = (groups.get(name)?, deployments(name)?);
    let machines = Api::<VSphereMachine>::local().cached().list(&cluster_selector(name))?;
    match &existing {
        Some(group) => refuse_foreign(group, name)?,
        None if !are_all_there(&deployments, &machines) => return Ok(()),
        None => {}
    }
    let (workers, only_zone) = (workers(pass, name, &machines)?, only_zone()?);
    let zone = |deployment| zone_of(deployment, existing.as_ref(), &workers, only_zone.as_deref());
    let zones: BTreeMap<_, _> = deployments.iter().filter_map(|one| Some((one.name(), zone(one)?))).collect();
    let joins = |(vm, deployment): &(&String, &String)| {
        existing.as_ref().is_none_or(|group| has_member(group, vm)) || zones.contains_key(deployment.as_str())
    };
    let members: Vec<_> =
        workers.iter().filter(joins).map(|(vm, _)| json!({"kind": VirtualMachine::KIND, "name": vm})).collect();
    let stored = store(&groups, existing, name, |group| {
        group.metadata.labels.insert(CLUSTER_NAME_LABEL.to_owned(), name.to_owned());
        let annotations = &mut group.metadata.annotations;
        annotations.retain(|key, _| !key.starts_with(ZONE_ANNOTATIONS));
        annotations
            .extend(zones.into_iter().map(|(deployment, zone)| (format!("{ZONE_ANNOTATIONS}{deployment}"), zone)));
        group.spec.boot_order.resize(1, json!({}));
        group.spec.boot_order[0]["members"] = json!(members);
    });
    stored.map(drop)
}

/// The cluster's machines have gone by now, so a VM that is still in the group was abandoned or is somebody else's.
pub fn delete(pass: &ClusterPass) -> Result<()> {
    let groups = vm_operator::<VirtualMachineGroup>(pass);
    let Some(name) = pass.object.cluster_name() else { return Ok(()) };
    let existing = match groups.is_served().and_then(|is_served| if is_served { groups.get(name) } else { Ok(None) }) {
        // The setting may have been on once. If it never was, the grant need not allow the kind.
        Err(stop) if stop.cause != Cause::Transient && !pass.is_on(NODE_AUTO_PLACEMENT) => None,
        other => other?,
    };
    let Some(mut group) = existing else { return Ok(()) };
    let is_held = |vm: &Object<VirtualMachine>| {
        !vm.is_deleting() && (vm.spec.group_name.as_deref() == Some(name) || vm.metadata.has_owner(&group.as_owner()))
    };
    let why = if group.cluster_name() != Some(name) {
        "it is not this cluster's".to_owned()
    } else if let Some(vm) = vm_operator::<VirtualMachine>(pass).list("")?.into_iter().find(is_held) {
        // One that upstream made has the Cluster for its owner.
        groups.update(&mut group, |group| group.metadata.owner_references.retain(|owner| !owner.is::<Cluster>()))?;
        format!("deleting it would destroy VirtualMachine {}", vm.name())
    } else {
        return groups.delete(&group);
    };
    log::warning_event("GroupLeftAlone", &format!("VirtualMachineGroup {name} stays, since {why}"));
    Ok(())
}

/// Gives a worker's VM its group and, if it is new, its affinities. Returns its zone, if that is known.
pub fn join(
    pass: &MachinePass,
    machine: &Object<Machine>,
    name: &str,
    is_new: bool,
    spec: &mut VmSpec,
) -> Result<Option<String>> {
    let deployment = pass.object.label(DEPLOYMENT_NAME_LABEL).filter(|_| pass.is_on(NODE_AUTO_PLACEMENT));
    let Some(deployment) = deployment.filter(|_| spec.group_name.is_none()) else { return Ok(None) };
    let cluster = &machine.spec.cluster_name;
    let Some(group) = vm_operator(pass).get(cluster)?.filter(|group| has_member(group, name)) else {
        let message = format!("VirtualMachineGroup {cluster} does not have {name} as a member yet");
        let wait = Stop::waiting("WaitingForVirtualMachineGroup", message).after_seconds(POLL_SECONDS);
        // A VM that exists has its place.
        return if is_new { Err(wait) } else { Ok(None) };
    };
    spec.group_name = Some(cluster.clone());
    if !is_new {
        return Ok(None);
    }
    spec.affinity = affinity(deployment, &deployments(cluster)?);
    Ok(recorded_zone(&group, deployment).map(str::to_owned))
}

/// One zone with its own MachineDeployment and, where possible, another host than those and another zone than the rest.
fn affinity(own: &str, deployments: &[Deployment]) -> Value {
    let siblings = json!({"matchLabels": {DEPLOYMENT_NAME_LABEL: own}});
    let mut apart = vec![json!({"labelSelector": siblings, "topologyKey": "kubernetes.io/hostname"})];
    let others = deployments.iter().filter(|other| other.name() != own && named_zone(other).is_none());
    let others: Vec<_> = others.map(Object::name).collect();
    if !others.is_empty() {
        let selector =
            json!({"matchExpressions": [{"key": DEPLOYMENT_NAME_LABEL, "operator": "In", "values": others}]});
        apart.push(json!({"labelSelector": selector, "topologyKey": ZONE_LABEL}));
    }
    let together = [json!({"labelSelector": siblings, "topologyKey": ZONE_LABEL})];
    json!({
        "vmAffinity": {"requiredDuringSchedulingPreferredDuringExecution": together},
        "vmAntiAffinity": {"preferredDuringSchedulingPreferredDuringExecution": apart},
    })
}

fn refuse_foreign(group: &Group, cluster: &str) -> Result<()> {
    let problem = match group.cluster_name() == Some(cluster) {
        false => "is not this cluster's",
        true if group.is_deleting() => "is being deleted",
        true => return Ok(()),
    };
    Err(Stop::waiting("NameInUse", format!("VirtualMachineGroup {cluster} {problem}")).after_seconds(POLL_SECONDS))
}

fn deployments(cluster: &str) -> Result<Vec<Deployment>> {
    let mut deployments = Api::<MachineDeployment>::local().cached().list(&cluster_selector(cluster))?;
    deployments.retain(|deployment| !deployment.is_deleting());
    Ok(deployments)
}

fn are_all_there(deployments: &[Deployment], machines: &[Object<VSphereMachine>]) -> bool {
    let replicas = |deployment: &Deployment| deployment.json()["spec"]["replicas"].as_u64().unwrap_or_default();
    let is_complete = |deployment: &Deployment| {
        let own = machines.iter().filter(|machine| machine.label(DEPLOYMENT_NAME_LABEL) == Some(deployment.name()));
        own.filter(|machine| !machine.is_deleting()).count() as u64 >= replicas(deployment)
    };
    deployments.iter().any(|deployment| replicas(deployment) > 0) && deployments.iter().all(is_complete)
}

fn workers(pass: &ClusterPass, cluster: &str, machines: &[Object<VSphereMachine>]) -> Result<Workers> {
    // Another controller may have named a VM with a template that this one cannot follow.
    let has_naming = machines.iter().any(|machine| machine.spec.naming.is_some());
    let vms =
        if has_naming { vm_operator::<VirtualMachine>(pass).list(&cluster_selector(cluster))? } else { Vec::new() };
    let vm_name = |machine: &Object<VSphereMachine>| {
        let is_own = |vm: &&Object<VirtualMachine>| vm.metadata.has_owner(&machine.as_owner());
        let core_name = machine.metadata.owner::<Machine>().map_or(machine.name(), |owner| &owner.name);
        let generated = naming::vm_name(core_name, machine.spec.naming.as_ref().and_then(Naming::template), false);
        vms.iter().find(is_own).map(|vm| vm.name().to_owned()).or(naming::to_create(machine, generated).ok())
    };
    let live = machines.iter().filter(|machine| !machine.is_deleting());
    Ok(live.filter_map(|machine| Some((vm_name(machine)?, machine.label(DEPLOYMENT_NAME_LABEL)?.to_owned()))).collect())
}

fn only_zone() -> Result<Option<String>> {
    let zones = Api::<Zone>::local().cached();
    let zones = if zones.is_served()? { zones.list("")? } else { Vec::new() };
    Ok(if let [only] = &zones[..] { Some(only.name().to_owned()) } else { None })
}

/// `None` means that VM Operator has yet to decide.
fn zone_of(
    deployment: &Deployment,
    group: Option<&Group>,
    workers: &Workers,
    only_zone: Option<&str>,
) -> Option<String> {
    let mut own = workers.iter().filter(|(_, name)| *name == deployment.name()).map(|(vm, _)| vm);
    let decided = group.and_then(|group| {
        recorded_zone(group, deployment.name()).or_else(|| own.clone().find_map(|vm| placed_zone(group, vm)))
    });
    let is_being_placed = group.is_some_and(|group| own.any(|vm| has_member(group, vm)));
    named_zone(deployment).or(decided).or(only_zone.filter(|_| !is_being_placed)).map(str::to_owned)
}

fn named_zone(deployment: &Deployment) -> Option<&str> {
    text(&deployment.json()["spec"]["template"]["spec"]["failureDomain"])
}

fn recorded_zone<'a>(group: &'a Group, deployment: &str) -> Option<&'a str> {
    group.annotation(&format!("{ZONE_ANNOTATIONS}{deployment}")).filter(|zone| !zone.is_empty())
}

fn placed_zone<'a>(group: &'a Group, vm: &str) -> Option<&'a str> {
    let member = group.json()["status"]["members"].as_array()?.iter().find(|member| member["name"] == vm)?;
    let is_placed = |condition: &&Value| condition["type"] == "PlacementReady" && condition["status"] == "True";
    let placed = member["conditions"].as_array()?.iter().find(is_placed)?;
    // For a VM that was there before it joined, the message is the zone.
    text(&member["placement"]["zoneID"]).or(text(&placed["message"]).filter(|_| placed["reason"] == "AlreadyPlaced"))
}

fn has_member(group: &Group, vm: &str) -> bool {
    let members = group.spec.boot_order.iter().filter_map(|step| step["members"].as_array());
    members.flatten().any(|member| member["name"] == vm)
}

fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}
