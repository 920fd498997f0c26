use super::{Disk, RequestRecord, Zone};
use capwasm_sdk::kinds::LegacyCondition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const FAILOVER_IP: &str = r"^(AUTO|((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d))$";

fn immutable() -> Value {
    json!([{"rule": "self == oldSelf", "message": "cannot change"}])
}

fn network_id_stays() -> Value {
    json!({"rule": "has(self.networkID) || !has(oldSelf.networkID)", "message": "networkID cannot be removed"})
}

fn vcpu_has_no_family() -> Value {
    json!({"rule": "!(self.type == 'VCPU' && has(self.cpuFamily))", "message": "type VCPU takes no cpuFamily"})
}

/// One server. Changing this does not change a server that exists.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [network_id_stays(), vcpu_has_no_family()]))]
pub struct MachineSpec {
    /// Identifies the server, as its Node does. The provider sets it.
    #[serde(rename = "providerID")]
    pub provider_id: Option<String>,
    /// The datacenter, which must exist.
    #[serde(rename = "datacenterID")]
    #[schemars(extend("format" = "uuid", "x-kubernetes-validations" = immutable()))]
    pub datacenter_id: String,
    /// Dedicated cores (ENTERPRISE) or shared ones (VCPU).
    #[serde(default)]
    #[schemars(extend("x-kubernetes-validations" = immutable()))]
    pub r#type: ServerType,
    /// How many cores it has.
    #[serde(default = "default_cores")]
    #[schemars(range(min = 1))]
    pub num_cores: u32,
    /// The processor of an ENTERPRISE server, such as AMD_EPYC. By default the cloud chooses.
    pub cpu_family: Option<String>,
    /// Its memory, in whole GiB.
    #[serde(rename = "memoryMB", default = "default_memory")]
    #[schemars(range(min = 2048), extend("multipleOf" = 1024))]
    pub memory_mb: u32,
    /// The zone that runs it. AUTO leaves that to the cluster's failureDomains or, without any, to the cloud.
    #[serde(default)]
    pub availability_zone: ServerZone,
    /// Its boot volume.
    pub disk: Disk,
    /// An existing public LAN for the primary NIC, in place of the cluster's own.
    #[serde(rename = "networkID")]
    #[schemars(length(min = 1), extend("x-kubernetes-validations" = immutable()))]
    pub network_id: Option<String>,
    /// The pools of the primary NIC.
    #[serde(flatten)]
    pub pools: Pools,
    /// Further NICs, in order.
    #[serde(default)]
    pub additional_networks: Vec<Network>,
    /// A reserved address that a worker shares with others, or AUTO to reserve one for its MachineDeployment.
    #[serde(rename = "failoverIP")]
    #[schemars(extend("pattern" = FAILOVER_IP, "x-kubernetes-validations" = immutable()))]
    pub failover_ip: Option<String>,
}

fn default_cores() -> u32 {
    1
}

fn default_memory() -> u32 {
    3072
}

pub(super) fn on() -> bool {
    true
}

/// One server. A ClusterClass may yet patch its type, so that is not checked against cpuFamily here.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [network_id_stays()]))]
pub struct TemplateMachineSpec(pub MachineSpec);

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum ServerType {
    #[default]
    Enterprise,
    Vcpu,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub enum ServerZone {
    #[default]
    #[serde(rename = "AUTO")]
    Auto,
    #[serde(rename = "ZONE_1")]
    One,
    #[serde(rename = "ZONE_2")]
    Two,
}

impl ServerZone {
    pub fn fixed(self) -> Option<Zone> {
        match self {
            Self::Auto => None,
            Self::One => Some(Zone::One),
            Self::Two => Some(Zone::Two),
        }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Network {
    /// The LAN, which must exist.
    #[serde(rename = "networkID")]
    #[schemars(range(min = 1))]
    pub network_id: u32,
    /// Whether the NIC is configured by DHCP.
    #[serde(default = "on")]
    pub dhcp: bool,
    /// The cloud's vnet for the NIC.
    pub vnet: Option<String>,
    /// The NIC's pools.
    #[serde(flatten)]
    pub pools: Pools,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pools {
    /// Takes the NIC's IPv4 address from this pool rather than from the cloud.
    pub ipv4_pool_ref: Option<PoolReference>,
    /// Takes the NIC's IPv6 address from this pool rather than from the cloud.
    pub ipv6_pool_ref: Option<PoolReference>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend(
    "x-kubernetes-map-type" = "atomic",
    "x-kubernetes-validations" = [{"rule": "has(self.apiGroup)", "message": "needs apiGroup ipam.cluster.x-k8s.io"}],
))]
pub struct PoolReference {
    /// Always ipam.cluster.x-k8s.io.
    #[serde(default)]
    #[schemars(extend("pattern" = r"^ipam\.cluster\.x-k8s\.io$"))]
    pub api_group: String,
    /// InClusterIPPool or GlobalInClusterIPPool.
    #[schemars(extend("pattern" = "^(InClusterIPPool|GlobalInClusterIPPool)$"))]
    pub kind: String,
    /// The pool's name.
    #[schemars(length(min = 1))]
    pub name: String,
}

/// What is known of a server.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MachineStatus {
    /// Whether the server has been ready.
    ready: Option<bool>,
    /// The machine's state.
    conditions: Option<Vec<LegacyCondition>>,
    /// The datacenter's location, once it was needed.
    pub location: Option<String>,
    /// The last write for this machine.
    pub current_request: Option<RequestRecord>,
    /// The server's NICs, as last seen.
    pub machine_network_info: Option<NetworkInfo>,
    /// If set, the machine is left alone until it is deleted. The provider never sets it.
    pub failure_reason: Option<String>,
    /// The same, in full.
    pub failure_message: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NetworkInfo {
    /// One entry for each NIC.
    #[serde(default)]
    pub nic_info: Vec<NicInfo>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NicInfo {
    /// Its IPv4 addresses.
    #[serde(default)]
    pub ipv4_addresses: Vec<String>,
    /// Its IPv6 addresses.
    #[serde(default)]
    pub ipv6_addresses: Vec<String>,
    /// Its LAN; 0 until the server exists.
    #[serde(rename = "networkID")]
    pub network_id: u32,
    /// Whether it is the primary NIC.
    pub primary: bool,
}
