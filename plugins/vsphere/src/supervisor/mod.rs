//! Supervisor mode: machines become objects for VM Operator and the network operators. It never calls vCenter.

mod capacity;
mod check;
mod cluster;
mod endpoint;
pub mod foreign;
pub mod group;
mod interfaces;
mod inventory;
mod machine;
mod network;
pub mod service_discovery;
mod virtual_machine;
mod volumes;

use crate::api::supervisor::{VSphereCluster, VSphereMachine};
use crate::settings::{self, SUPERVISOR_MODE, VM_OPERATOR_VERSION};
use capwasm_sdk::{OwnerReference, prelude::*};
pub use cluster::RETIRED_FINALIZER;
use foreign::VirtualMachine;
use std::collections::BTreeMap;
pub use volumes::REQUESTED_TOPOLOGY;

/// For operators whose kinds the host may not be watching, as in another API version.
const POLL_SECONDS: u32 = 10;

type ClusterPass = Pass<VSphereCluster>;
type MachinePass = Pass<VSphereMachine>;

/// One of VM Operator's kinds, in the version that the operator chose.
fn vm_operator<F: Resource>(pass: &Pass<impl Resource>) -> Api<F> {
    Api::local().of_kind(&format!("{}/{}", F::group_kind().group, pass.setting(VM_OPERATOR_VERSION)), F::KIND)
}

fn require_supervisor(pass: &Pass<impl Resource>) -> Result<()> {
    settings::require_mode(pass, SUPERVISOR_MODE)?;
    if vm_operator::<VirtualMachine>(pass).cached().is_served()? {
        return Ok(());
    }
    let message =
        format!("the cluster does not serve VM Operator's API in version {}", pass.setting(VM_OPERATOR_VERSION));
    Err(Stop::waiting("VMOperatorNotInstalled", message).after_seconds(60))
}

/// What a load balancer selects a cluster's VMs by.
fn role_labels(cluster: &str, is_control_plane: bool) -> BTreeMap<String, String> {
    let role = if is_control_plane { "controlplane" } else { "node" };
    let labels = ["capv", "capw"].into_iter().flat_map(|prefix| {
        [("name", cluster), ("role", role)]
            .map(|(key, value)| (format!("{prefix}.vmware.com/cluster.{key}"), value.to_owned()))
    });
    labels.collect()
}

/// The cluster module, of the cluster's resource policy, that keeps such VMs apart.
fn module_group(cluster: &str, is_control_plane: bool) -> String {
    if is_control_plane { "control-plane-group".to_owned() } else { format!("{cluster}-workers-0") }
}

/// Creates or updates an object that goes with its owner. One that has another such owner is left alone.
fn keep<F: Resource<Spec: Default>>(
    api: &Api<F>,
    name: &str,
    owner: OwnerReference,
    shape: impl FnOnce(&mut Object<F>),
) -> Result<Object<F>> {
    let existing = api.get(name)?;
    existing.iter().try_for_each(|object| refuse_foreign(object, &owner))?;
    store(api, existing, name, |object| {
        object.metadata.set_owner(owner);
        shape(object);
    })
}

fn store<F: Resource<Spec: Default>>(
    api: &Api<F>,
    existing: Option<Object<F>>,
    name: &str,
    shape: impl FnOnce(&mut Object<F>),
) -> Result<Object<F>> {
    match existing {
        Some(mut object) => api.update(&mut object, shape).map(|()| object),
        None => {
            let mut object = Object::new(name, F::Spec::default());
            shape(&mut object);
            api.create(&object)
        }
    }
}

fn refuse_foreign<F: Resource>(object: &Object<F>, owner: &OwnerReference) -> Result<()> {
    let mut owners = object.metadata.owner_references.iter();
    let problem = match owners.find(|other| other.group_kind() == owner.group_kind() && other.uid != owner.uid) {
        Some(other) => format!("belongs to another {} named {}", other.kind, other.name),
        None if object.is_deleting() => "is being deleted".to_owned(),
        None => return Ok(()),
    };
    Err(Stop::waiting("NotReady", format!("{} {} {problem}", F::KIND, object.name())).after_seconds(POLL_SECONDS))
}
