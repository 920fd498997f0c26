//! What the operator chooses in the grant's `spec.settings`.

use capwasm_sdk::prelude::*;

pub const GOVMOMI_MODE: &str = "govmomiMode";
pub const SUPERVISOR_MODE: &str = "supervisorMode";
pub const CREDENTIALS_NAMESPACE: &str = "credentialsNamespace";
pub const NODE_ANTI_AFFINITY: &str = "nodeAntiAffinity";
pub const NETWORK_PROVIDER: &str = "networkProvider";
pub const VM_OPERATOR_VERSION: &str = "vmOperatorVersion";
pub const MULTI_NETWORKS: &str = "multiNetworks";
pub const NAMESPACE_SCOPED_ZONES: &str = "namespaceScopedZones";
pub const NODE_AUTO_PLACEMENT: &str = "nodeAutoPlacement";

pub const DEFAULT_CREDENTIALS_NAMESPACE: &str = "capv-system";

pub fn declare(provider: Provider) -> Provider {
    let network_providers = ["none", "vsphere-network", "NSX", "NSX-VPC", "DummyLBNetworkProvider"];
    provider
        .switch(GOVMOMI_MODE, true, "Acts on the kinds that stand for VMs in a vCenter.")
        .switch(SUPERVISOR_MODE, true, "Acts on the kinds in group vmware.infrastructure.cluster.x-k8s.io.")
        .setting(
            CREDENTIALS_NAMESPACE,
            DEFAULT_CREDENTIALS_NAMESPACE,
            "The namespace of identities' Secrets and of the controller-wide credentials. Change it in the grant's secrets too.",
        )
        .switch(NODE_ANTI_AFFINITY, false, "Keeps the VMs of a control plane or MachineDeployment on different hosts.")
        .choice(NETWORK_PROVIDER, "none", &network_providers, "The Supervisor's networking.")
        .choice(VM_OPERATOR_VERSION, "v1alpha5", &["v1alpha2", "v1alpha5"], "The version of VM Operator's API to use.")
        .switch(MULTI_NETWORKS, false, "Lets a supervisor machine name networks of its own.")
        .switch(NAMESPACE_SCOPED_ZONES, false, "Takes failure domains from Zones rather than AvailabilityZones.")
        .switch(NODE_AUTO_PLACEMENT, false, "Has VM Operator pick a zone for each MachineDeployment that names none.")
}

/// Also holds up a deletion, since what the object stands for would be left behind.
pub fn require_mode<K: Resource>(pass: &Pass<K>, mode: &str) -> Result<()> {
    if pass.is_on(mode) {
        return Ok(());
    }
    Err(Stop::permanent("ModeDisabled", format!("spec.settings.{mode} is off in the WasmProvider")))
}
