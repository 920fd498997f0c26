//! Gathers what the scheduler needs to know, and finds a node that has the machine's storages and template.

use super::{MachinePass, choices, clone, inventory::Inventory, record};
use crate::api::{ProxmoxMachine, given};
use crate::connection::Connection;
use crate::scheduler::{self, Candidate, Demand, IdRule, NODE_PATTERN_ANNOTATION, Neighbour, Plugins};
use capwasm_proxmox_common::templates::{Template, Templates, disk_storage};
use capwasm_proxmox_common::vm_ids::Ids;
use capwasm_sdk::prelude::*;
use regex_lite::Regex;

pub struct Placement {
    pub node: String,
    /// For the VM's disk.
    pub storage: String,
    /// The live nodes that see the same files in the cluster's storage, this one among them.
    pub sharing_nodes: Vec<String>,
    pub template: Option<Template>,
}

/// The cluster's other machines that have been given a node.
pub fn neighbours(pass: &MachinePass) -> Result<Vec<Neighbour>> {
    let neighbour = |other: Object<ProxmoxMachine>| Neighbour {
        node: other.spec.node.clone().unwrap_or_default(),
        vm_id: other.spec.vm_id(),
        has_same_role: record::has_same_role(&pass.object, &other),
        is_on_its_way: record::is_on_its_way(&other),
        cpus: other.spec.hardware.cores(),
        memory: other.spec.hardware.memory_bytes(),
    };
    Ok(record::neighbours(pass)?.map(neighbour).collect())
}

pub fn choose(
    pass: &MachinePass,
    proxmox: &Connection,
    inventory: &Inventory,
    neighbours: &[Neighbour],
) -> Result<Placement> {
    let (machine, owner) = (&pass.object, pass.machine()?);
    let plugins = Plugins::parse(pass.setting(scheduler::SETTING))?;
    let templates =
        clone::source(&machine.spec).map(|source| Templates::find(&source, &proxmox.client, inventory)).transpose()?;
    let demand = demand(machine, proxmox);
    let domain = given(&owner.spec.failure_domain).or(given(&machine.spec.failure_domain));

    let mut candidates: Vec<_> = inventory.live().map(|(node, vms)| Candidate::new(node, vms, neighbours)).collect();
    demand.rank(&mut candidates, &plugins);
    // An earlier choice stands while it can, since its node may be downloading the image.
    let is = |candidate: &Candidate, name: Option<&str>| Some(candidate.node.name.as_str()) == name;
    candidates.sort_by_key(|candidate| (!is(candidate, domain), !is(candidate, given(&machine.spec.node))));
    // Cluster API picks a control-plane Machine's failure domain without knowing what its template allows.
    let may_leave_domain = owner.is_control_plane()
        && domain != given(&machine.spec.failure_domain)
        && candidates.iter().any(|candidate| is(candidate, domain));

    let mut objections: Vec<_> = inventory.offline().map(|node| format!("{node} is offline")).collect();
    for candidate in &candidates {
        let (node, outside) = (&candidate.node.name, domain.filter(|_| !is(candidate, domain)));
        let objection = match (outside, demand.objection(candidate, &plugins)) {
            (Some(domain), _) if !may_leave_domain => format!("is not failure domain {domain}"),
            (_, Some(objection)) => objection.to_owned(),
            (_, None) => match fit(machine, proxmox, inventory, templates.as_ref(), node)? {
                Ok(placement) => {
                    let remark = outside.map(|domain| {
                        format!("using node {node}, because the scheduler's rules exclude the failure domain {domain}")
                    });
                    remark.inspect(|remark| log::warning_event("FailureDomainRuledOut", remark));
                    return Ok(placement);
                }
                Err(objection) => objection,
            },
        };
        objections.push(format!("{node} {objection}"));
    }
    objections.sort();
    Err(Stop::transient("NoNodeAvailable", format!("no nodes available to schedule qemus: {}", objections.join("; "))))
}

fn demand<'a>(machine: &'a Object<ProxmoxMachine>, proxmox: &'a Connection) -> Demand<'a> {
    let (spec, cluster) = (&machine.spec, &proxmox.cluster.spec);
    let ignore = |error: &_| log::warning_event("AnnotationIgnored", &format!("{NODE_PATTERN_ANNOTATION}: {error}"));
    Demand {
        cpus: spec.hardware.cores(),
        memory: spec.hardware.memory_bytes(),
        node: choices::user_choices(machine).node,
        pattern: machine.annotation(NODE_PATTERN_ANNOTATION).and_then(|text| Regex::new(text).inspect_err(ignore).ok()),
        allowed_nodes: if spec.allowed_nodes.is_empty() { &cluster.allowed_nodes } else { &spec.allowed_nodes },
        memory_percent: cluster.scheduler_hints.memory_adjustment.unwrap_or(0).into(),
    }
}

/// The machine's placement on that node, or what the node lacks.
fn fit(
    machine: &Object<ProxmoxMachine>,
    proxmox: &Connection,
    inventory: &Inventory,
    templates: Option<&Templates>,
    node: &str,
) -> Result<std::result::Result<Placement, String>> {
    let (storages, cluster_storage) = (proxmox.client.node_storages(node)?, proxmox.storage().id);
    let files = storages.iter().find(|storage| storage.id == cluster_storage && storage.active);
    // A check comes before the cluster has defined its storage, which every node will then have.
    if files.is_none() && proxmox.storage().definition()?.is_some() {
        return Ok(Err(format!("lacks the cluster's storage {cluster_storage}")));
    }
    let shares_files = files.is_some_and(|files| files.shared);
    let template = match templates.map(|templates| templates.for_node(node)).transpose() {
        Ok(template) => template,
        Err(objection) => return Ok(Err(objection)),
    };
    let wanted = choices::user_choices(machine).storage;
    if machine.spec.full == Some(false) && wanted.is_some_and(|id| template.is_none_or(|one| one.storage != id)) {
        return Ok(Err("would make the linked clone beside its template, not on spec.storage".to_owned()));
    }
    let disks = match disk_storage(node, &storages, wanted, template) {
        Ok(disks) => disks,
        Err(objection) => return Ok(Err(objection)),
    };
    let (storage, template) = (disks.id.clone(), template.cloned());
    let sharing_nodes =
        inventory.live().map(|(one, _)| one.name.clone()).filter(|one| shares_files || one == node).collect();
    Ok(Ok(Placement { node: node.to_owned(), storage, sharing_nodes, template }))
}

pub fn id_rule(pass: &MachinePass) -> Result<IdRule> {
    IdRule::of(&pass.object.metadata.annotations, &Plugins::parse(pass.setting(scheduler::SETTING))?)
}

pub fn choose_id(rule: &IdRule, proxmox: &Connection, neighbours: &[Neighbour]) -> Result<u64> {
    rule.choose(&Ids::survey(&proxmox.client, neighbours.iter().filter_map(|neighbour| neighbour.vm_id))?)
}
