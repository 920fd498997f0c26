use capwasm_sdk::kinds::ApiEndpoint;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One Kubernetes cluster on one Proxmox VE installation.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClusterSpec {
    /// Where the cluster's API server is reached. You supply this address, with kube-vip for instance.
    #[schemars(extend("x-kubernetes-validations" = [
    {"rule": "has(self.port) && self.port > 0 && self.port < 65536", "message": "port must be from 1 to 65535"},
]))]
    pub control_plane_endpoint: Option<ApiEndpoint>,
    /// Whether another controller runs the control plane, and sets its endpoint later.
    #[schemars(extend("x-default" = false))]
    pub external_managed_control_plane: Option<bool>,
    /// The Secret with the keys url, token and secret. By default, the one that all clusters share.
    pub credentials_ref: Option<CredentialsRef>,
    /// The nodes that machines may be placed on. Without any, each VM stays on its template's node.
    #[serde(default)]
    #[schemars(extend("x-kubernetes-list-type" = "set"))]
    pub allowed_nodes: Vec<String>,
    /// Limits on placement.
    pub scheduler_hints: Option<SchedulerHints>,
    #[serde(flatten)]
    pub default_zone: Addressing,
    /// Further sets of addresses, of which a machine chooses one by network.zone.
    #[serde(default)]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["zone"]))]
    pub zone_config: Vec<Zone>,
}

impl ClusterSpec {
    pub fn zone(&self, name: &str) -> Option<&Zone> {
        self.zone_config.iter().find(|zone| zone.zone == name)
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-map-type" = "atomic"))]
pub struct CredentialsRef {
    /// The Secret's name.
    pub name: Option<String>,
    /// Its namespace; this object's by default.
    pub namespace: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SchedulerHints {
    /// The percentage of a node's memory that its guests may be given; 100 by default. With 0, other guests do not count.
    pub memory_adjustment: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Zone {
    /// Its name.
    #[schemars(pattern(r"^[a-z0-9A-Z](?:[a-z0-9A-Z-_.]{0,61}[a-z0-9A-Z])?$"))]
    pub zone: String,
    #[serde(flatten)]
    pub addressing: Addressing,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Addressing {
    /// The IPv4 addresses for machines. They become an InClusterIPPool.
    pub ipv4_config: Option<IpConfig>,
    /// The IPv6 addresses for machines. They become an InClusterIPPool.
    pub ipv6_config: Option<IpConfig>,
    /// The name servers of each network device that names none itself.
    #[schemars(length(min = 1), extend("x-kubernetes-list-type" = "set"))]
    pub dns_servers: Vec<String>,
}

impl Addressing {
    /// Each with the number of its version of IP.
    pub fn configs(&self) -> impl Iterator<Item = (u8, &IpConfig)> {
        [(4, &self.ipv4_config), (6, &self.ipv6_config)]
            .into_iter()
            .filter_map(|(version, config)| Some((version, config.as_ref()?)))
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("required" = ["addresses", "gateway", "prefix"]))]
pub struct IpConfig {
    /// Addresses, ranges such as 192.0.2.10-192.0.2.50, or CIDR blocks.
    #[schemars(length(min = 1), extend("x-kubernetes-list-type" = "set"))]
    pub addresses: Vec<String>,
    /// The length of their network's prefix.
    #[schemars(range(min = 1, max = 128))]
    pub prefix: u32,
    /// The gateway of the default route.
    // The older version may leave it out.
    #[schemars(length(min = 1))]
    pub gateway: Option<String>,
    /// The metric of that route. Lower is preferred.
    #[schemars(extend("x-default" = 100))]
    pub metric: Option<u32>,
}
