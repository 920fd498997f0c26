//! The provider's kinds. The types are those of the stored version.

mod admission;
mod clone_spec;
mod cluster;
mod identity;
mod machine;
mod network;
mod rules;
pub mod supervisor;
pub mod v1beta1;
mod vm;
mod zone;

use capwasm_sdk::kinds::{LegacyCondition, Template};
pub use clone_spec::*;
pub use cluster::*;
pub use identity::*;
pub use machine::*;
pub use network::*;
pub use rules::{broken, hardware_version_number, parse_cidr, refuse};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use vm::*;
pub use zone::*;

const API_VERSION: &str = "infrastructure.cluster.x-k8s.io/v1beta2";

/// The types of the conditions that the plugin sets.
pub mod condition {
    pub const AVAILABLE: &str = "Available";
    pub const CLAIMS_FULFILLED: &str = "IPAddressClaimsFulfilled";
    pub const CLUSTER_MODULES_READY: &str = "ClusterModulesReady";
    pub const FAILURE_DOMAINS_READY: &str = "FailureDomainsReady";
    pub const FAILURE_DOMAIN_VALIDATED: &str = "FailureDomainValidated";
    pub const LOAD_BALANCER_READY: &str = "LoadBalancerReady";
    pub const NETWORK_READY: &str = "NetworkReady";
    pub const PCI_DEVICES_DETACHED: &str = "PCIDevicesDetached";
    pub const PLACEMENT_READY: &str = "PlacementConstraintReady";
    pub const RESOURCE_POLICY_READY: &str = "ResourcePolicyReady";
    pub const PROVISIONED: &str = "VirtualMachineProvisioned";
    pub const SERVICE_DISCOVERY_READY: &str = "ServiceDiscoveryReady";
    pub const SOFT_POWER_OFF: &str = "GuestSoftPowerOffSucceeded";
    pub const TAGS_ATTACHED: &str = "TagsAttached";
    pub const VCENTER_AVAILABLE: &str = "VCenterAvailable";
}

/// The pattern from which Cluster API makes objects. A ClusterClass may leave all of it to its patches.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(bound = "S: JsonSchema + Serialize")]
pub struct TemplateSpec<S> {
    /// What each new object starts as.
    #[serde(default = "Template::<Option<S>>::default")]
    pub template: Template<Option<S>>,
}

/// Status in the shape of older API versions.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Deprecated<S> {
    /// What v1beta1 had.
    pub v1beta1: Option<S>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct LegacyStatus {
    /// Conditions in their old form.
    #[serde(default)]
    pub conditions: Vec<LegacyCondition>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LegacyMachineStatus {
    /// Conditions in their old form.
    #[serde(default)]
    pub conditions: Vec<LegacyCondition>,
    /// A terminal failure that an older controller recorded, in one word.
    pub failure_reason: Option<String>,
    /// That failure in full.
    pub failure_message: Option<String>,
}
