//! Kinds of Kubernetes, Cluster API and Metal3's address manager, as far as the provider uses them.

use super::Reference;
use capwasm_sdk::{Empty, resource};
use serde::{Deserialize, Serialize};
use serde_json::Value;

resource!(Node, "v1", NodeSpec, Empty);
resource!(Pod, "v1", Placement, Empty);
resource!(VolumeAttachment, "storage.k8s.io/v1", Placement, Empty);
resource!(MachineSet, "cluster.x-k8s.io/v1beta2", Empty, Empty);
resource!(KubeadmControlPlane, "controlplane.cluster.x-k8s.io/v1beta2", Empty, Empty);
resource!(IPPool, "ipam.metal3.io/v1alpha1", Empty, Empty);
resource!(IPClaim, "ipam.metal3.io/v1alpha1", IpClaimSpec, IpClaimStatus);
resource!(IPAddress, "ipam.metal3.io/v1alpha1", ClaimedAddress, Empty);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeSpec {
    #[serde(rename = "providerID")]
    pub provider_id: String,
    /// Untyped, since a write replaces the whole list.
    pub taints: Vec<Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Placement {
    pub node_name: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct IpClaimSpec {
    pub pool: Reference,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IpClaimStatus {
    pub address: Reference,
    pub error_message: String,
}

/// An address from a pool of either kind.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimedAddress {
    pub address: String,
    pub prefix: u8,
    pub gateway: String,
    pub dns_servers: Vec<String>,
}
