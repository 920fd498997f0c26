//! Chooses a node for a VM: one with room for it, then with the fewest machines of its role, then with the most room.

use super::seed;
use crate::api::{MachineSpec, ONE_SOURCE, ProxmoxMachine};
use crate::connection::Connection;
use capwasm_proxmox_common::client::{Guest, Node};
use capwasm_proxmox_common::inventory::Inventory;
use capwasm_proxmox_common::templates::{self, Source, Template, Templates};
use capwasm_proxmox_common::{VmHolder, given, record};
use capwasm_sdk::prelude::*;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

type Subject = Object<ProxmoxMachine>;

pub struct Placement<'a> {
    pub node: &'a str,
    pub template: &'a Template,
    pub disk_storage: String,
    pub seed_storage: String,
}

pub fn source(spec: &MachineSpec) -> Result<Source<'_>> {
    spec.source().ok_or_else(|| Stop::invalid_spec("spec.templateID", ONE_SOURCE))
}

pub fn choose<'a>(
    machine: &Subject,
    proxmox: &Connection,
    inventory: &'a Inventory,
    templates: &'a Templates,
    neighbours: &[Subject],
) -> Result<Placement<'a>> {
    require_copies(templates)?;
    let (spec, cluster) = (&machine.spec, &proxmox.cluster.spec);
    let allowed = if spec.allowed_nodes.is_empty() { &cluster.allowed_nodes } else { &spec.allowed_nodes };
    let homes = Vec::from_iter(templates.all().iter().map(|template| template.node.clone()));
    let names = if allowed.is_empty() { &homes } else { allowed };
    let percent = cluster.scheduler_hints.as_ref().and_then(|hints| hints.memory_adjustment).unwrap_or(100);
    let guests = if allowed.is_empty() { Vec::new() } else { proxmox.client.guests()? };

    let (mut candidates, mut objections) = (Vec::new(), Vec::new());
    for name in names {
        let Some((node, vms)) = inventory.live().find(|(node, _)| node.name == *name) else {
            let exists = inventory.node_names().any(|known| known == name);
            objections.push(format!("{name} {}", if exists { "is offline" } else { "does not exist" }));
            continue;
        };
        let here = || neighbours.iter().filter(|one| ProxmoxMachine::node(one) == Some(name));
        let containers = guests.iter().filter(|guest| guest.kind == "lxc" && guest.node == *name);
        let coming = here()
            .filter(|one| record::is_on_its_way(one))
            .filter_map(|one| Some((one.spec.vm_id()?, memory(&one.spec))));
        let room = room(node, percent, vms.iter().chain(containers), coming);
        candidates.push((here().filter(|one| record::has_same_role(machine, one)).count(), Reverse(room), node));
    }
    candidates.sort_by_key(|&(peers, room, node)| (peers, room, &node.name));
    for (_, Reverse(room), node) in candidates {
        let fitted = match (allowed.is_empty() || room >= memory(spec), node.memory) {
            (true, _) => fit(spec, proxmox, templates, &node.name)?,
            (false, 0) => Err("hides its size without Sys.Audit".to_owned()),
            (false, _) => Err("has too little memory".to_owned()),
        };
        match fitted {
            Ok(placement) => return Ok(placement),
            Err(objection) => objections.push(format!("{} {objection}", node.name)),
        }
    }
    objections.sort();
    Err(Stop::transient("NoNodeAvailable", format!("no node can take the VM: {}", objections.join("; "))))
}

/// Several templates may match only if they are one node's copy each of the same.
fn require_copies(templates: &Templates) -> Result<()> {
    let tags = |template: &Template| BTreeSet::from_iter(template.config.tags().map(str::to_lowercase));
    match templates.all() {
        all @ [first, _, ..] if all.iter().any(|one| one.is_portable || tags(one) != tags(first)) => {
            let ids = Vec::from_iter(all.iter().map(|one| one.id.to_string())).join(", ");
            Err(templates::ambiguous(format!("spec.templateSelector: the templates {ids} all match")))
        }
        _ => Ok(()),
    }
}

fn memory(spec: &MachineSpec) -> u64 {
    u64::from(spec.memory().unwrap_or(0)) << 20
}

/// The bytes that a node has not promised. A clone that is `coming` counts with the size that it is yet to be given.
fn room<'a>(
    node: &Node,
    percent: u64,
    guests: impl Iterator<Item = &'a Guest>,
    coming: impl Iterator<Item = (u64, u64)>,
) -> u64 {
    if percent == 0 {
        return node.memory;
    }
    let mut promised =
        BTreeMap::from_iter(guests.filter(|guest| !guest.template).map(|guest| (guest.id, guest.memory)));
    promised.extend(coming.filter(|&(_, bytes)| bytes > 0));
    let offered = u128::from(node.memory) * u128::from(percent) / 100;
    u64::try_from(offered).unwrap_or(u64::MAX).saturating_sub(promised.values().sum())
}

/// The machine's placement on that node, or what the node lacks.
fn fit<'a>(
    spec: &MachineSpec,
    proxmox: &Connection,
    templates: &'a Templates,
    node: &'a str,
) -> Result<std::result::Result<Placement<'a>, String>> {
    let storages = proxmox.client.node_storages(node)?;
    Ok(templates.for_node(node).and_then(|template| {
        let disk_storage = templates::disk_storage(node, &storages, given(&spec.storage), Some(template))?.id.clone();
        let seed_storage = seed::storage(&storages).ok_or(seed::NO_STORAGE)?.to_owned();
        Ok(Placement { node, template, disk_storage, seed_storage })
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stopped_guests_and_clones_on_their_way_take_room_and_templates_do_not() {
        let guest = |id, memory, template| Guest { id, memory, template, status: "stopped".into(), ..Guest::default() };
        let (node, guests) =
            (Node { memory: 100, ..Node::default() }, [guest(1, 10, false), guest(2, 50, true), guest(3, 1, false)]);
        let with = |percent| room(&node, percent, guests.iter(), [(3, 20), (4, 30)].into_iter());
        assert_eq!([100, 200, 50, 0].map(with), [40, 140, 0, 100]);
    }
}
