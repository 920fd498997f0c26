//! Clones a VM template. Proxmox gives a clone a UUID of its own, so until that is replaced its description tells it.

use crate::client::{Client, Parameters, Vm};
use crate::templates::Template;
use crate::{VmHolder, notes, record, tasks};
use capwasm_sdk::prelude::*;

/// The clone to make.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub template: &'a Template,
    pub node: &'a str,
    pub id: u64,
    pub is_full: bool,
    pub storage: Option<&'a str>,
    pub format: Option<&'a str>,
    pub snapshot: Option<&'a str>,
}

/// The machine's place must have been stored.
pub fn start<M: VmHolder>(pass: &mut Pass<M>, proxmox: &M::Connection, order: Order) -> Stop {
    let (machine, Order { template, node, id, .. }) = (&pass.object, order);
    let mut request = Parameters::one("newid", id);
    request.set("name", machine.name());
    request.set("description", notes::for_fresh_clone(machine, &record::uuid(machine)));
    request.set("full", u8::from(order.is_full));
    request.set_if_some("target", Some(node).filter(|&node| node != template.node));
    request.set_if_some("storage", order.storage.filter(|_| order.is_full));
    request.set_if_some("format", order.format);
    request.set_if_some("snapname", order.snapshot);
    request.set_if_some("pool", M::pool(&machine.spec, proxmox));
    let step = format!("cloning template {} to VM {id} on {node}", template.id);
    tasks::start(pass, tasks::CREATING, step, || proxmox.as_ref().clone_vm(&template.node, template.id, &request))
}

/// Whether the VM is the machine's clone, and still has the UUID that Proxmox gave it.
pub fn is_fresh<M: VmHolder>(machine: &Object<M>, vm: &Vm) -> bool {
    notes::is_fresh_clone(vm, &record::uuid(machine))
}

/// A fresh clone has its template's protection, which would bar the removal of its drives and of itself.
pub fn lift_inherited_protection<M: VmHolder>(machine: &Object<M>, client: &Client, vm: &mut Vm) -> Result<()> {
    if is_fresh(machine, vm) && vm.config.is_protected() {
        client.configure(vm, Parameters::one("delete", "protection"))?;
    }
    Ok(())
}

/// Adds the settings that give a fresh clone the machine's UUID, and its notes with the user's in front.
pub fn add_identity<M: VmHolder>(settings: &mut Parameters, machine: &Object<M>, vm: &Vm, users_notes: Option<&str>) {
    settings.set("description", notes::description(machine, users_notes));
    let smbios = vm.config.get("smbios1").unwrap_or_default().split(',');
    let kept: String =
        smbios.filter(|part| !part.is_empty() && !part.starts_with("uuid=")).map(|part| format!(",{part}")).collect();
    settings.set("smbios1", format!("uuid={}{kept}", record::uuid(machine)));
}

/// Keeps the template's balloon within the clone's memory, in MiB. Proxmox compares the two before it deletes anything,
/// so the value has to be replaced.
pub fn fit_balloon(settings: &mut Parameters, vm: &Vm, memory: u32) {
    let exceeds_memory = |size: &str| size.parse().is_ok_and(|size: u32| size > memory);
    if !settings.has("balloon") && vm.config.get("balloon").is_some_and(exceeds_memory) {
        settings.set("balloon", memory);
    }
}
