//! Tells what the scheduler has put into a machine's spec from what the user has.

use super::{MachinePass, record};
use crate::api::{ProxmoxMachine, given};
use crate::client::property;
use capwasm_sdk::prelude::*;

/// The fields that the scheduler filled in and may change, such as `node=pve1,vmID=103`.
const CHOSEN_ANNOTATION: &str = "proxmox.infrastructure.cluster.x-k8s.io/chosen";

type Subject = Object<ProxmoxMachine>;

/// False for a machine whose VM the upstream provider made.
pub fn was_placed_here(machine: &Subject) -> bool {
    machine.annotation(CHOSEN_ANNOTATION).is_some()
}

/// Where the user wants the VM. A field that the user has edited since the scheduler filled it in is theirs.
pub struct UserChoices<'a> {
    pub node: Option<&'a str>,
    pub storage: Option<&'a str>,
    pub vm_id: Option<u64>,
}

pub fn user_choices(machine: &Subject) -> UserChoices<'_> {
    let chosen = |field| property(machine.annotation(CHOSEN_ANNOTATION)?, field);
    UserChoices {
        node: given(&machine.spec.node).filter(|&node| chosen("node") != Some(node)),
        storage: given(&machine.spec.storage).filter(|&storage| chosen("storage") != Some(storage)),
        vm_id: machine.spec.vm_id().filter(|id| chosen("vmID") != Some(&id.to_string())),
    }
}

/// Stores the UUID and the scheduler's choices. Nothing may be created until this has succeeded.
pub fn store_placement(
    pass: &mut MachinePass,
    node: &str,
    storage: &str,
    installation: &str,
    vm_id: Option<u64>,
) -> Result<()> {
    let wanted = user_choices(&pass.object);
    let chosen = [
        (wanted.node != Some(node)).then(|| format!("node={node}")),
        (wanted.storage != Some(storage)).then(|| format!("storage={storage}")),
        vm_id.filter(|_| wanted.vm_id.is_none()).map(|id| format!("vmID={id}")),
    ];
    let chosen = chosen.into_iter().flatten().collect::<Vec<_>>().join(",");
    pass.update(|machine| {
        machine.metadata.annotations.insert(CHOSEN_ANNOTATION.to_owned(), chosen);
        record::place(machine, node, installation, vm_id);
        machine.spec.storage = Some(storage.to_owned());
    })
}
