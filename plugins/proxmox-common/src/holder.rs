use crate::client::{Client, Vm};
use capwasm_sdk::{prelude::*, tasks::Tracker};

/// Where a VM's disk comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Image,
    /// With its ID, unless tags select it.
    Template(Option<u64>),
}

/// A kind of machine that is one QEMU VM.
pub trait VmHolder: Resource {
    /// The installation that the machine's cluster names, opened.
    type Connection: AsRef<Client>;
    /// The field that has the VM's ID.
    const ID_FIELD: &'static str;

    fn vm_id(machine: &Object<Self>) -> Option<u64>;

    /// Where the VM is to be made, or was last seen.
    fn node(machine: &Object<Self>) -> Option<&str>;

    /// Changes what [`VmHolder::node`] and, given an ID, [`VmHolder::vm_id`] return. Status is not stored with it.
    fn set_place(machine: &mut Object<Self>, node: &str, id: Option<u64>);

    fn set_provider_id(spec: &mut Self::Spec, id: String);

    fn origin(spec: &Self::Spec) -> Origin;

    /// Whether the spec itself makes the VM a template, for a kind that can.
    fn asks_for_template(_spec: &Self::Spec) -> bool {
        false
    }

    /// The resource pool that the VM joins.
    fn pool<'a>(spec: &'a Self::Spec, proxmox: &'a Self::Connection) -> Option<&'a str>;

    fn tracker(status: &mut Self::Status) -> &mut Tracker;

    /// Shows the VM's state, for a kind whose status has a place for it.
    fn note_state(_status: &mut Self::Status, _state: &str) {}

    /// See [`record::installation`](crate::record::installation).
    fn installation(machine: &Object<Self>, proxmox: &Self::Connection) -> Result<String>;

    /// Whether the cluster logs in with a Secret of its own namespace, which lends it nobody else's rights.
    fn has_local_secret(proxmox: &Self::Connection) -> bool;

    /// Whether a VM with the machine's ID and name has what else the upstream provider would have given it.
    fn resembles_upstreams(_machine: &Object<Self>, _proxmox: &Self::Connection, _vm: &Vm) -> bool {
        true
    }

    /// Whether the upstream provider has noted that VM in the status, which the machine's author cannot write.
    fn is_noted_by_upstream(_machine: &Object<Self>, _vm: &Vm) -> bool {
        false
    }
}
