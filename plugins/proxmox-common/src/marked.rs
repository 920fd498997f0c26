//! For `capwasm orphans`: the VMs that carry a mark. No list shows a VM's notes, so each takes a request.

use crate::client::Client;
use crate::{VmHolder, notes, record};
use capwasm_sdk::{Inventory, prelude::*};
use std::collections::{BTreeMap, BTreeSet};

/// A call may make only so many requests.
pub const MAX_VMS_READ: usize = 600;

pub fn list<M: VmHolder>(client: &Client, inventory: &mut Inventory) -> Result<()> {
    let (online, mut vms) = (client.online_nodes()?, client.guests()?);
    vms.retain(|guest| guest.kind == "qemu" && !guest.template);
    let machines = Api::<M>::local().cached().scan("")?.flatten();
    let held: BTreeSet<_> = machines.map(|machine| (M::vm_id(&machine), machine.metadata.name)).collect();
    // Those that a machine of this namespace names are no orphans, and so are the ones to leave out.
    let (named, mut others): (Vec<_>, Vec<_>) =
        vms.into_iter().partition(|vm| held.contains(&(Some(vm.id), vm.name.clone())));
    others.sort_by_key(|vm| vm.id);
    if let Some(first) = others.get(MAX_VMS_READ) {
        inventory
            .unchecked(format_args!("there are too many VMs to read, so those from ID {} on were left out", first.id));
    }
    let mut unread = BTreeMap::<_, Vec<_>>::new();
    for guest in others.iter().chain(&named).take(MAX_VMS_READ) {
        let vm = if online.contains(&guest.node) { client.try_vm(&guest.node, guest.id)? } else { None };
        let Some(vm) = vm else {
            unread.entry(&guest.node).or_default().push(guest.id.to_string());
            continue;
        };
        if let Some(mark) = notes::mark(&vm) {
            let uuid = notes::future_uuid(&vm).map(str::to_owned).or_else(|| vm.config.uuid());
            let (name, id) = (vm.config.get("name").unwrap_or_default(), uuid.as_deref().map(record::provider_id));
            inventory.add::<M>("VM", vm.id, name, mark, id);
        }
    }
    for (node, ids) in unread {
        inventory.unchecked(format_args!("node {node} is offline or does not show these VMs: {}", ids.join(", ")));
    }
    Ok(())
}
