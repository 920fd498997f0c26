//! The provider's kinds.

mod cloud_init;
mod cluster;
mod hardware;
mod image;
mod interfaces;
mod machine;
mod network;
mod network_device;
mod options;
mod status;
pub mod validation;

pub use capwasm_proxmox_common::given;
use capwasm_sdk::{Violation, kinds::TemplateSpec, prelude::*};
pub use {
    cloud_init::*, cluster::*, hardware::*, image::*, interfaces::*, machine::*, network::*, network_device::*,
    options::*, status::*,
};

const API_VERSION: &str = "infrastructure.cluster.x-k8s.io/v1beta1";

resource!(ProxmoxCluster, API_VERSION, ClusterSpec, ClusterStatus);
resource!(ProxmoxClusterTemplate, API_VERSION, TemplateSpec<ClusterSpec>, Empty);
resource!(ProxmoxMachine, API_VERSION, MachineSpec, MachineStatus, {
    fn validate(machine: &Object<Self>, old: Option<&Object<Self>>) -> Vec<Violation> {
        validation::violations("", &machine.spec, old.map(|old| &old.spec))
    }
});
resource!(ProxmoxMachineTemplate, API_VERSION, TemplateSpec<MachineSpec>, Empty, {
    fn validate(template: &Object<Self>, old: Option<&Object<Self>>) -> Vec<Violation> {
        validation::violations("spec.template.", &template.spec.template.spec, old.map(|old| &old.spec.template.spec))
    }
});

/// What is read from a spec, or its first fault.
pub type Checked<T> = std::result::Result<T, Violation>;

/// A field that cannot be acted on, by its path below `spec`.
pub fn invalid(field: &str, problem: impl std::fmt::Display) -> Violation {
    Violation::new(format!("spec.{field}"), problem.to_string())
}
