use capwasm_sdk::tasks::Tracker;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the provider has found out.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterStatus {
    /// The pools that were made from the spec.
    #[serde(rename = "inClusterIPPoolRef")]
    pub pools: Vec<Named>,
    /// The same by zone.
    #[serde(rename = "inClusterZoneRef")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["zone"]))]
    pub zones: Vec<ZonePools>,
    /// Where the cluster's VMs are.
    pub node_locations: Option<NodeLocations>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Named {
    /// The object's name.
    #[schemars(extend("x-default" = ""))]
    pub name: String,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ZonePools {
    /// The zone's name.
    #[schemars(extend("x-default" = "default"))]
    pub zone: String,
    /// Its IPv4 pool.
    #[serde(rename = "inClusterIPPoolRefV4")]
    pub ipv4: Option<Named>,
    /// Its IPv6 pool.
    #[serde(rename = "inClusterIPPoolRefV6")]
    pub ipv6: Option<Named>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeLocations {
    /// The machines of the control plane.
    pub control_plane: Vec<NodeLocation>,
    /// The others.
    pub workers: Vec<NodeLocation>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct NodeLocation {
    /// The ProxmoxMachine.
    pub machine: Named,
    /// The node that has its VM.
    pub node: String,
    /// The zone of its addresses.
    pub zone: Option<String>,
}

/// What the provider has found out. All of it can be lost without harm.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineStatus {
    /// pending or ready.
    pub vm_status: Option<String>,
    /// The node that has the VM.
    pub proxmox_node: Option<String>,
    /// Whether the VM has been given its seed ISO.
    pub bootstrap_data_provided: Option<bool>,
    /// The addresses of each network device and, under default, those from the cluster's pools.
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["net"]))]
    pub ip_addresses: Vec<DeviceAddresses>,
    /// Not used.
    network: Vec<DeviceState>,
    /// A task that the upstream provider has left running.
    pub task_ref: Option<String>,
    /// When the upstream provider would have tried a task again.
    #[schemars(extend("format" = "date-time"))]
    pub retry_after: Option<String>,
    #[serde(flatten)]
    pub tasks: Tracker,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct DeviceAddresses {
    /// The device's name, or default.
    pub net: String,
    /// Its IPv4 addresses.
    #[serde(default)]
    pub ipv4: Vec<String>,
    /// Its IPv6 addresses.
    #[serde(default)]
    pub ipv6: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct DeviceState {
    /// Whether it is plugged in.
    connected: Option<bool>,
    /// Its addresses.
    ip_addrs: Vec<String>,
    /// Its MAC address.
    mac_addr: Option<String>,
    /// Its name.
    network_name: Option<String>,
}
