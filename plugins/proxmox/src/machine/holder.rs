//! Where a ProxmoxMachine keeps what the shared code needs.

use super::{record, seed};
use crate::api::{MachineSpec, MachineStatus, ProxmoxMachine, given};
use crate::client::Vm;
use crate::connection::{self, Connection};
use capwasm_proxmox_common::{Origin, VmHolder};
use capwasm_sdk::{prelude::*, tasks::Tracker};

impl VmHolder for ProxmoxMachine {
    type Connection = Connection;
    const ID_FIELD: &'static str = "spec.vmID";

    fn vm_id(machine: &Object<Self>) -> Option<u64> {
        machine.spec.vm_id()
    }

    fn node(machine: &Object<Self>) -> Option<&str> {
        given(&machine.spec.node)
    }

    fn set_place(machine: &mut Object<Self>, node: &str, id: Option<u64>) {
        machine.spec.node = Some(node.to_owned());
        machine.spec.vm_id = id.or(machine.spec.vm_id);
    }

    fn set_provider_id(spec: &mut MachineSpec, id: String) {
        spec.provider_id = Some(id);
    }

    fn origin(spec: &MachineSpec) -> Origin {
        if spec.image.is_some() { Origin::Image } else { Origin::Template(spec.template_id) }
    }

    fn asks_for_template(spec: &MachineSpec) -> bool {
        spec.options.template == Some(true)
    }

    fn pool<'a>(spec: &'a MachineSpec, proxmox: &'a Connection) -> Option<&'a str> {
        proxmox.pool(spec)
    }

    fn tracker(status: &mut MachineStatus) -> &mut Tracker {
        &mut status.tasks
    }

    fn note_state(status: &mut MachineStatus, state: &str) {
        (status.instance_status, status.failure_reason, status.failure_message) = (Some(state.to_owned()), None, None);
    }

    fn installation(machine: &Object<Self>, proxmox: &Connection) -> Result<String> {
        record::installation(machine, &proxmox.cluster, &proxmox.client)
    }

    fn has_local_secret(proxmox: &Connection) -> bool {
        connection::secret_namespace(&proxmox.cluster) == proxmox.cluster.namespace()
    }

    /// The upstream provider stores no UUID until the VM runs, but names the VM's snippet after the machine too.
    fn resembles_upstreams(machine: &Object<Self>, proxmox: &Connection, vm: &Vm) -> bool {
        seed::snippet(vm) == Some(&seed::snippet_volume(machine, proxmox))
    }
}
