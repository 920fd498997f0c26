//! Where a ProxmoxMachine keeps what the shared code needs.

use crate::api::{MachineSpec, MachineStatus, ProxmoxMachine};
use crate::connection::{self, Connection};
use capwasm_proxmox_common::{Origin, VmHolder, client::Vm, given, record};
use capwasm_sdk::{prelude::*, tasks::Tracker};

/// The spec has no field for it, and the status does not outlive a move.
const NODE_ANNOTATION: &str = "proxmox.infrastructure.cluster.x-k8s.io/node";

impl VmHolder for ProxmoxMachine {
    type Connection = Connection;
    const ID_FIELD: &'static str = "spec.virtualMachineID";

    fn vm_id(machine: &Object<Self>) -> Option<u64> {
        machine.spec.vm_id()
    }

    fn node(machine: &Object<Self>) -> Option<&str> {
        machine.annotation(NODE_ANNOTATION).filter(|node| !node.is_empty()).or(given(&machine.status.proxmox_node))
    }

    fn set_place(machine: &mut Object<Self>, node: &str, id: Option<u64>) {
        machine.metadata.annotations.insert(NODE_ANNOTATION.to_owned(), node.to_owned());
        machine.spec.vm_id = id.and_then(|id| id.try_into().ok()).or(machine.spec.vm_id);
    }

    fn set_provider_id(spec: &mut MachineSpec, id: String) {
        spec.provider_id = Some(id);
    }

    fn origin(spec: &MachineSpec) -> Origin {
        Origin::Template(spec.template_id.map(u64::from))
    }

    fn pool<'a>(spec: &'a MachineSpec, _: &'a Connection) -> Option<&'a str> {
        given(&spec.pool)
    }

    fn tracker(status: &mut MachineStatus) -> &mut Tracker {
        &mut status.tasks
    }

    fn installation(machine: &Object<Self>, proxmox: &Connection) -> Result<String> {
        record::installation(machine, &proxmox.cluster, &proxmox.client)
    }

    fn has_local_secret(proxmox: &Connection) -> bool {
        connection::reference(&proxmox.cluster).is_some_and(|(namespace, _)| namespace == proxmox.cluster.namespace())
    }

    fn is_noted_by_upstream(machine: &Object<Self>, vm: &Vm) -> bool {
        given(&machine.status.proxmox_node) == Some(&vm.node)
    }
}
