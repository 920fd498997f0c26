//! Moves the machines out of a removed failure domain: one at a time, and only while everything else is healthy.

use super::DomainPass;
use crate::api::{CloudStackCluster, CloudStackFailureDomain, CloudStackMachine};
use crate::{family, names};
use capwasm_sdk::{OwnerReference, prelude::*};
use serde_json::Value;

/// A change to the status of an owner or a Cluster does not wake the failure domain, so it polls.
const POLL_SECONDS: u32 = 5;

// Stands for any kind that keeps a number of Machines.
resource!(MachineSet, "cluster.x-k8s.io/v1beta2", Empty, Empty);

pub fn machines_of(domain: &Object<CloudStackFailureDomain>) -> Result<Vec<Object<CloudStackMachine>>> {
    Api::local().list(&format!("{}={}", names::FAILURE_DOMAIN_LABEL, domain.name()))
}

/// The CloudStackCluster, unless it or its Cluster is going, or it is the successor of the failure domain's own.
pub fn living_cluster(pass: &DomainPass) -> Result<Option<Object<CloudStackCluster>>> {
    let lives = pass.try_cluster()?.is_some_and(|cluster| !cluster.is_deleting());
    let cluster = pass.try_infra_cluster::<CloudStackCluster>()?.filter(|cluster| lives && !cluster.is_deleting());
    Ok(cluster.filter(|cluster| !family::has_other_controller(&pass.object, &cluster.as_owner())))
}

/// `Ok` once the failure domain has no machine left.
pub fn machines(pass: &DomainPass) -> Result<()> {
    let remaining = machines_of(&pass.object)?;
    if remaining.is_empty() {
        return Ok(());
    }
    if living_cluster(pass)?.is_none() {
        let message = format!("waiting for Cluster API to delete {} machines", remaining.len());
        return Err(Stop::waiting("WaitingForMachines", message));
    }
    // Two failure domains that are removed together must take turns.
    lock::acquire(&format!("drain/{}/{}", pass.object.namespace(), pass.cluster_name()?))?;
    let all = family::in_cluster::<Machine, _>(pass)?;
    if let Some(leaving) = all.iter().find(|machine| machine.is_deleting()) {
        return Err(moving(leaving));
    }
    let machines = remaining.iter().map(|infra| machine_of(infra, &all)).collect::<Result<Vec<_>>>()?;
    await_healthy(&pass.cluster()?)?;
    for owner in owners(&remaining, &machines)? {
        await_all_replicas(owner, &all, &pass.object.spec.name)?;
    }
    log::info("deleting a Machine of a removed failure domain", &[("machine", machines[0].name())]);
    Api::local().delete(machines[0])?;
    Err(moving(machines[0]))
}

fn wait(reason: &str, message: String) -> Stop {
    Stop::waiting(reason, message).after_seconds(POLL_SECONDS)
}

fn moving(machine: &Object<Machine>) -> Stop {
    wait("MovingMachines", format!("waiting for Machine {} to go", machine.name()))
}

fn machine_of<'a>(infra: &Object<CloudStackMachine>, all: &'a [Object<Machine>]) -> Result<&'a Object<Machine>> {
    let owner = infra.metadata.owner::<Machine>();
    all.iter().find(|machine| owner.is_some_and(|owner| owner.name == machine.name())).ok_or_else(|| {
        wait("WaitingForMachines", format!("CloudStackMachine {} has no Machine to delete", infra.name()))
    })
}

/// Goes by the Cluster's old Ready condition for as long as Cluster API keeps that, and then by Available.
fn await_healthy(cluster: &Object<Cluster>) -> Result<()> {
    let status = &cluster.json()["status"];
    let places = [(&status["deprecated"]["v1beta1"]["conditions"], "Ready"), (&status["conditions"], "Available")];
    let summary = places.into_iter().find_map(|(list, name)| list.as_array()?.iter().find(|one| one["type"] == name));
    if summary.is_some_and(|summary| summary["status"] == "False") {
        return Err(wait("WaitingForCluster", format!("Cluster {} is not ready", cluster.name())));
    }
    Ok(())
}

fn controller(machine: &Object<Machine>) -> Option<&OwnerReference> {
    machine.metadata.owner_references.iter().find(|owner| owner.controller == Some(true) && !owner.is::<Cluster>())
}

/// Everything that is to replace these machines, each once.
fn owners<'a>(
    infra: &'a [Object<CloudStackMachine>],
    machines: &[&'a Object<Machine>],
) -> Result<Vec<&'a OwnerReference>> {
    let mut owners: Vec<_> = infra
        .iter()
        .flat_map(|infra| &infra.metadata.owner_references)
        .filter(|owner| !owner.is::<Machine>())
        .collect();
    for machine in machines {
        owners.push(controller(machine).ok_or_else(|| {
            wait("MachineCannotMove", format!("nothing would replace Machine {}: delete it yourself", machine.name()))
        })?);
    }
    owners.sort_by_key(|owner| (&owner.kind, &owner.name));
    owners.dedup_by(|a, b| a.names_same_object(b));
    Ok(owners)
}

fn await_all_replicas(reference: &OwnerReference, all: &[Object<Machine>], domain: &str) -> Result<()> {
    let api = Api::<MachineSet>::local().of_kind(&reference.api_version, &reference.kind);
    let owner = api.get(&reference.name)?;
    let owned = all.iter().filter(|machine| controller(machine).is_some_and(|it| it.names_same_object(reference)));
    let joined = owned.filter(|machine| machine.status.node_ref.is_some()).count();
    can_spare_one(owner.as_ref().map_or(&Value::Null, Object::json), joined as u64, domain)
        .map_err(|stop| stop.context(format!("{} {}", reference.kind, reference.name)))
}

/// The owner's status may date from before the last deletion, so its Machines with a Node are counted too.
fn can_spare_one(owner: &Value, joined: u64, domain: &str) -> Result<()> {
    if owner["spec"]["template"]["spec"]["failureDomain"] == domain {
        return Err(wait("MachineCannotMove", "its template still names this failure domain".to_owned()));
    }
    let status = &owner["status"];
    let (Some(wanted), Some(present)) = (owner["spec"]["replicas"].as_u64(), status["replicas"].as_u64()) else {
        return Err(wait(
            "MachineCannotMove",
            "it lacks spec.replicas or status.replicas, so it may have no Machine to spare".to_owned(),
        ));
    };
    if wanted < 2 {
        return Err(wait("MachineCannotMove", "it needs at least 2 replicas to spare one".to_owned()));
    }
    let ready = status["readyReplicas"].as_u64().unwrap_or(present);
    if [present, ready, joined] != [wanted; 3] || status["ready"] == false {
        return Err(wait("WaitingForReplicas", format!("waiting for all {wanted} replicas to be ready")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_an_owner_with_two_or_more_replicas_all_ready_can_spare_one() {
        for (wanted, status, joined, verdict) in [
            (2, json!({"replicas": 2, "readyReplicas": 2, "ready": true}), 2, "yes"),
            (2, json!({"replicas": 2}), 2, "yes"),
            (1, json!({"replicas": 1}), 1, "MachineCannotMove"),
            (2, json!({}), 2, "MachineCannotMove"),
            (2, json!({"replicas": 3}), 2, "WaitingForReplicas"),
            (2, json!({"replicas": 2, "readyReplicas": 1}), 2, "WaitingForReplicas"),
            (2, json!({"replicas": 2, "ready": false}), 2, "WaitingForReplicas"),
            (2, json!({"replicas": 2, "readyReplicas": 2}), 1, "WaitingForReplicas"),
        ] {
            let result = can_spare_one(&json!({"spec": {"replicas": wanted}, "status": status}), joined, "a");
            assert_eq!(result.map_or_else(|stop| stop.reason, |()| "yes".into()), verdict, "{status}");
        }
    }
}
