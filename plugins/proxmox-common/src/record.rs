//! What a machine stores about itself, in its spec and annotations, so that it outlives a crash, a move and a restore.

use crate::client::{Client, Vm};
use crate::{VmHolder, notes, power};
use capwasm_sdk::kinds::{CONTROL_PLANE_LABEL, cluster_selector};
use capwasm_sdk::{Intent, Marked, prelude::*};
use std::collections::BTreeSet;

const SCHEME: &str = "proxmox://";
/// The UUID that the VM is to have. It is the object's UID at that time, which a move changes.
pub(crate) const UUID_ANNOTATION: &str = "proxmox.infrastructure.cluster.x-k8s.io/uuid";
/// The VM ID that was last asked for, whatever the spec says now. It is never withdrawn, since the UUID decides.
const REQUESTED: Intent = Intent("proxmox.infrastructure.cluster.x-k8s.io/requested-id");
/// The nodes on which the machine may have files, separated by commas.
const NODES_ANNOTATION: &str = "proxmox.infrastructure.cluster.x-k8s.io/nodes";
/// The provider ID was stored for a stopped VM, which may be half made.
const UNFINISHED_ANNOTATION: &str = "proxmox.infrastructure.cluster.x-k8s.io/unfinished";

pub fn provider_id(uuid: &str) -> String {
    format!("{SCHEME}{uuid}")
}

/// The UUID that marks the machine's VM, once that is settled.
pub fn settled_uuid<M: VmHolder>(machine: &Object<M>) -> Option<String> {
    let from_provider_id = machine.provider_id().map(|id| id.trim_start_matches(SCHEME));
    from_provider_id.or(machine.annotation(UUID_ANNOTATION)).map(str::to_lowercase)
}

pub fn uuid<M: VmHolder>(machine: &Object<M>) -> String {
    settled_uuid(machine).unwrap_or_else(|| machine.metadata.uid.to_lowercase())
}

pub fn may_have_a_vm<M: VmHolder>(machine: &Object<M>) -> bool {
    settled_uuid(machine).is_some() || M::vm_id(machine).is_some()
}

/// Whether a machine without a record may have had one: it has been edited or replaced, or made again for its Machine.
pub fn may_have_forgotten<M: VmHolder>(pass: &Pass<M>) -> Result<bool> {
    let machine = &pass.object;
    let is_younger = |owner: Object<Machine>| owner.metadata.creation_timestamp < machine.metadata.creation_timestamp;
    Ok(settled_uuid(machine).is_none() && (machine.generation() > 1 || pass.try_machine()?.is_some_and(is_younger)))
}

pub fn requested_id<M: VmHolder>(machine: &Object<M>) -> Option<u64> {
    last_requested_id(machine).filter(|_| machine.provider_id().is_none())
}

/// Like [`requested_id`], but also once the VM has run.
pub fn last_requested_id<M: VmHolder>(machine: &Object<M>) -> Option<u64> {
    REQUESTED.subject(machine)?.parse().ok()
}

/// Where the VM was last seen. Its Machine still knows when the object has been made again.
pub fn last_node<M: VmHolder>(pass: &Pass<M>) -> Result<Option<String>> {
    let domain = |object: &serde_json::Value| object["status"]["failureDomain"].as_str().map(str::to_owned);
    let own = M::node(&pass.object).map(str::to_owned).or_else(|| domain(pass.object.json()));
    Ok(own.or(pass.try_machine()?.and_then(|owner| domain(owner.json()).or(owner.spec.failure_domain))))
}

/// The nodes that its VM is or was on.
pub fn nodes<M: VmHolder>(machine: &Object<M>) -> BTreeSet<&str> {
    let recorded = machine.annotation(NODES_ANNOTATION).into_iter().flat_map(|list| list.split(','));
    recorded.chain(M::node(machine)).collect()
}

fn move_to<M: VmHolder>(machine: &mut Object<M>, node: &str, id: Option<u64>, has_files_here: bool) {
    if has_files_here && M::node(machine).is_some_and(|old| old != node) {
        let list = Vec::from_iter(nodes(machine)).join(",");
        machine.metadata.annotations.insert(NODES_ANNOTATION.to_owned(), list);
    }
    M::set_place(machine, node, id);
}

/// Records where the VM is to be. Call it within the update that precedes any request for it.
pub fn place<M: VmHolder>(machine: &mut Object<M>, node: &str, installation: &str, id: Option<u64>) {
    let uuid = uuid(machine);
    machine.metadata.annotations.insert(UUID_ANNOTATION.to_owned(), uuid);
    machine.record_installation(installation);
    move_to(machine, node, id, M::vm_id(machine).is_some());
    id.inspect(|id| REQUESTED.note(machine, &id.to_string()));
}

/// The installation, if it is the one that the machine was made in or, failing a record of that, its cluster.
pub fn installation<M: VmHolder>(
    machine: &Object<M>,
    cluster: &Object<impl Resource>,
    client: &Client,
) -> Result<String> {
    let installation = client.installation()?;
    machine.check_installation(&installation)?;
    if machine.installation().is_none() {
        let name = format!("ProxmoxCluster {}", cluster.name());
        cluster.check_installation(&installation).map_err(|stop| stop.context(name))?;
    }
    Ok(installation)
}

/// The cluster's other machines.
pub fn siblings<M: VmHolder>(pass: &Pass<M>, cluster: &str) -> Result<impl Iterator<Item = Object<M>> + use<M>> {
    let (name, all) = (pass.object.name().to_owned(), Api::<M>::local().cached().scan(&cluster_selector(cluster))?);
    Ok(all.flatten().filter(move |other| other.name() != name))
}

/// Those of them that have been given a node.
pub fn neighbours<M: VmHolder>(pass: &Pass<M>) -> Result<impl Iterator<Item = Object<M>> + use<M>> {
    Ok(siblings(pass, &pass.cluster_name()?)?.filter(|other| settled_uuid(other).is_some()))
}

/// Whether a neighbour's VM is yet to run.
pub fn is_on_its_way<M: VmHolder>(machine: &Object<M>) -> bool {
    !machine.is_deleting() && machine.provider_id().is_none()
}

/// Whether a neighbour stays, and both are in the control plane or both are workers.
pub fn has_same_role<M: VmHolder>(machine: &Object<M>, neighbour: &Object<M>) -> bool {
    let is_control_plane = |one: &Object<M>| one.label(CONTROL_PLANE_LABEL).is_some();
    !neighbour.is_deleting() && is_control_plane(machine) == is_control_plane(neighbour)
}

/// A VM without a mark is the machine's only by a UUID that anybody could have written down. The provider ID is
/// therefore stored first, so that the host sees who else holds it before anything is changed.
pub fn declare_unmarked<M: VmHolder>(pass: &mut Pass<M>, client: &Client, vm: &Vm) -> Result<()> {
    let machine = &pass.object;
    let is_in_doubt =
        machine.provider_id().is_none() && may_be_out_of_date(machine) && notes::judge(machine, vm) == Marked::Unmarked;
    if !is_in_doubt || notes::is_fresh_clone(vm, &uuid(machine)) {
        return Ok(());
    }
    let (id, is_stopped) = (provider_id(&uuid(machine)), client.state(vm)? == power::STOPPED);
    pass.update(|machine| {
        M::set_provider_id(&mut machine.spec, id);
        machine.metadata.annotations.extend(is_stopped.then(|| (UNFINISHED_ANNOTATION.to_owned(), String::new())));
    })?;
    Err(Stop::waiting("Adopting", format!("VM {} has no mark, and is taken over", vm.id)).after_seconds(1))
}

/// Whether its VM may never have been started, and so may still need setting up.
pub fn is_unfinished<M: VmHolder>(machine: &Object<M>) -> bool {
    machine.provider_id().is_none() || machine.annotation(UNFINISHED_ANNOTATION).is_some()
}

pub fn note_finished<M: VmHolder>(pass: &mut Pass<M>) -> Result<()> {
    pass.update(|machine| drop(machine.metadata.annotations.remove(UNFINISHED_ANNOTATION)))
}

/// Whether the object has been moved or restored since it was placed, and so may be older than what it has made.
pub fn may_be_out_of_date<M: VmHolder>(machine: &Object<M>) -> bool {
    uuid(machine) != machine.metadata.uid.to_lowercase()
}

/// Keeps the machine pointing at a VM that has been found, wherever it has migrated to.
pub fn follow<M: VmHolder>(pass: &mut Pass<M>, client: &Client, vm: &Vm) -> Result<()> {
    let installation = pass.object.installation().is_none().then(|| client.installation()).transpose()?;
    // A fresh clone's own UUID is about to be replaced.
    let expected = Some(uuid(&pass.object)).filter(|uuid| notes::is_fresh_clone(vm, uuid));
    let adopted_uuid = expected.or(vm.config.uuid()).filter(|_| settled_uuid(&pass.object).is_none());
    pass.update(|machine| {
        machine.metadata.annotations.extend(adopted_uuid.map(|uuid| (UUID_ANNOTATION.to_owned(), uuid)));
        installation.inspect(|installation| machine.record_installation(installation));
        move_to(machine, &vm.node, Some(vm.id), true);
    })
}
