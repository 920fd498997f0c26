//! The provider's kinds.

mod cluster;
mod machine;
mod network;
mod status;
pub mod v1alpha1;
pub mod validation;

use capwasm_sdk::{Violation, kinds::TemplateSpec, prelude::*};
pub use {cluster::*, machine::*, network::*, status::*};

const API_VERSION: &str = "infrastructure.cluster.x-k8s.io/v1alpha2";
pub const ZONE_LABEL: &str = "topology.kubernetes.io/proxmox-zone";
pub const DEFAULT_ZONE: &str = "default";

resource!(ProxmoxCluster, API_VERSION, ClusterSpec, ClusterStatus, {
    fn validate(cluster: &Object<Self>, old: Option<&Object<Self>>) -> Vec<Violation> {
        validation::cluster(&cluster.spec, old.map(|old| &old.spec))
    }
});
resource!(ProxmoxClusterTemplate, API_VERSION, TemplateSpec<ClusterSpec>, Empty, {
    fn validate(template: &Object<Self>, old: Option<&Object<Self>>) -> Vec<Violation> {
        validation::cluster_template(&template.spec.template.spec, old.map(|old| &old.spec.template.spec))
    }
});
resource!(ProxmoxMachine, API_VERSION, MachineSpec, MachineStatus, {
    fn apply_defaults(spec: &mut MachineSpec) {
        spec.network.choose_default_devices();
    }

    fn validate(machine: &Object<Self>, old: Option<&Object<Self>>) -> Vec<Violation> {
        validation::machine(&machine.spec, old.map(|old| &old.spec))
    }
});
resource!(ProxmoxMachineTemplate, API_VERSION, TemplateSpec<MachinePattern>, Empty, {
    fn validate(template: &Object<Self>, old: Option<&Object<Self>>) -> Vec<Violation> {
        validation::machine_template(
            &template.spec.template.spec.machine,
            old.map(|old| &old.spec.template.spec.machine),
        )
    }
});

/// What is read from a spec, or its first fault.
pub type Checked<T> = std::result::Result<T, Violation>;
