//! `capwasm orphans` in supervisor mode: the namespace's VirtualMachines that were made for a Machine.

use super::foreign::VirtualMachine;
use super::{ClusterPass, require_supervisor, vm_operator};
use crate::api::{PROVIDER_ID_PREFIX, supervisor::VSphereMachine};
use capwasm_sdk::{Inventory, prelude::*};

const ROLE_LABEL: &str = "capv.vmware.com/cluster.role";

/// The owner reference serves as the mark. A VM that has lost it belongs to the machine with its provider ID.
pub fn list_marked(pass: &ClusterPass, inventory: &mut Inventory) -> Result<()> {
    require_supervisor(pass)?;
    let vms = vm_operator::<VirtualMachine>(pass).list(ROLE_LABEL)?;
    let machines = Api::<VSphereMachine>::local().list("")?;
    for vm in vms.iter().filter(|vm| !vm.is_deleting()) {
        let uuid = Some(&vm.status.bios_uuid).filter(|uuid| !uuid.is_empty());
        let id = uuid.map(|uuid| format!("{PROVIDER_ID_PREFIX}{uuid}"));
        let by_id = || machines.iter().find(|machine| id.is_some() && machine.provider_id() == id.as_deref());
        let owner = vm.metadata.owner::<VSphereMachine>().map(|owner| owner.name.as_str());
        let mark = format!("{}/{}", vm.namespace(), owner.or_else(|| by_id().map(Object::name)).unwrap_or(vm.name()));
        inventory.add::<VSphereMachine>(VirtualMachine::KIND, &vm.metadata.uid, vm.name(), &mark, id);
    }
    Ok(())
}
