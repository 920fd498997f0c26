use capwasm_sdk::kinds::ContractReference;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const IPAM_GROUP: &str = "ipam.cluster.x-k8s.io";

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("required" = ["networkDevices"]))]
pub struct Network {
    /// The devices net0, net1 and so on. In the guest they are eth0, eth1 and so on, in the order of this list.
    #[serde(default)]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub network_devices: Vec<Device>,
    /// Virtual routing and forwarding domains in the guest.
    #[serde(default)]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub vrfs: Vec<Vrf>,
    /// The entry of the ProxmoxCluster's zoneConfig that gives the default addresses.
    #[schemars(pattern(r"^[a-z0-9A-Z](?:[a-z0-9A-Z-_.]{0,61}[a-z0-9A-Z])?$"))]
    pub zone: Option<String>,
}

impl Network {
    /// The first device takes the cluster's addresses, unless another does or it declines them.
    pub fn choose_default_devices(&mut self) {
        let is_taken =
            |flag: fn(&Device) -> Option<bool>| self.network_devices.iter().any(|one| flag(one) == Some(true));
        let (has_ipv4, has_ipv6) = (is_taken(|one| one.default_ipv4), is_taken(|one| one.default_ipv6));
        if let Some(first) = self.network_devices.first_mut() {
            first.default_ipv4 = first.default_ipv4.or((!has_ipv4).then_some(true));
            first.default_ipv6 = first.default_ipv6.or((!has_ipv6).then_some(true));
        }
    }

    /// Each with its field.
    pub fn devices(&self) -> impl Iterator<Item = (String, &Device)> {
        self.network_devices
            .iter()
            .enumerate()
            .map(|(index, one)| (format!("spec.network.networkDevices[{index}]"), one))
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Device {
    /// Its key in the VM's configuration.
    #[serde(default = "first_device")]
    #[schemars(pattern(r"^net[0-9]+$"))]
    pub name: String,
    /// The bridge or SDN VNet that it is plugged into. By default, the template's.
    #[schemars(length(min = 1))]
    pub bridge: Option<String>,
    /// The emulated card.
    #[serde(default = "virtio")]
    #[schemars(extend("enum" = ["e1000", "virtio", "rtl8139", "vmxnet3"]))]
    pub model: String,
    /// Its MTU in Proxmox: at least 1280, or 1 to take the bridge's.
    #[schemars(extend("x-kubernetes-validations" = [mtu_rule()]))]
    pub mtu: Option<u32>,
    /// Its VLAN.
    #[schemars(range(min = 1, max = 4094))]
    pub vlan: Option<u32>,
    /// Packet queues.
    #[schemars(range(min = 1, max = 65535))]
    pub queues: Option<u32>,
    /// Whether it gets an address from the cluster's IPv4 pool. By default, the first device does.
    #[serde(rename = "defaultIPv4")]
    pub default_ipv4: Option<bool>,
    /// Whether it gets an address from the cluster's IPv6 pool. By default, the first device does.
    #[serde(rename = "defaultIPv6")]
    pub default_ipv6: Option<bool>,
    /// Further pools, each of which gives it one address.
    #[serde(default)]
    pub ip_pool_ref: Vec<PoolRef>,
    /// Its name servers. By default, the zone's or the cluster's.
    #[serde(default)]
    #[schemars(length(min = 1), extend("x-kubernetes-list-type" = "set"))]
    pub dns_servers: Vec<String>,
    /// Its MTU in the guest, at least 1280.
    #[schemars(extend("x-kubernetes-validations" = [mtu_rule()]))]
    pub link_mtu: Option<u32>,
    #[serde(flatten)]
    pub routing: Routing,
}

impl Device {
    /// The number in its name.
    pub fn number(&self) -> Option<usize> {
        self.name.strip_prefix("net")?.parse().ok()
    }

    pub fn is_default_for(&self, ip_version: u8) -> bool {
        (if ip_version == 4 { self.default_ipv4 } else { self.default_ipv6 }) == Some(true)
    }
}

pub fn first_device() -> String {
    "net0".to_owned()
}

fn virtio() -> String {
    "virtio".to_owned()
}

fn mtu_rule() -> Value {
    json!({"rule": "self == 1 || (self >= 576 && self <= 65520)", "message": "this is no valid MTU"})
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-map-type" = "atomic"))]
pub struct PoolRef {
    /// Always ipam.cluster.x-k8s.io.
    #[schemars(pattern(r"^ipam\.cluster\.x-k8s\.io$"))]
    pub api_group: Option<String>,
    /// InClusterIPPool or GlobalInClusterIPPool.
    #[schemars(pattern(r"^(Global)?InClusterIPPool$"))]
    pub kind: String,
    /// The pool's name.
    pub name: String,
}

impl PoolRef {
    pub fn reference(&self) -> ContractReference {
        ContractReference { api_group: IPAM_GROUP.to_owned(), kind: self.kind.clone(), name: self.name.clone() }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Vrf {
    /// The name of its device in the guest.
    #[schemars(length(min = 3))]
    pub name: String,
    /// Its routing table.
    #[schemars(range(min = 1), extend("x-kubernetes-validations" = [
    {"rule": "self < 254 || self > 255", "message": "tables 254 and 255 belong to the kernel"},
]))]
    pub table: u32,
    /// The network devices that belong to it, such as net1.
    #[serde(default)]
    #[schemars(inner(pattern(r"^net[0-9]+$")))]
    pub interfaces: Vec<String>,
    #[serde(flatten)]
    pub routing: Routing,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Routing {
    /// Static routes.
    #[serde(default)]
    #[schemars(length(min = 1))]
    pub routes: Vec<RouteSpec>,
    /// Rules that choose a routing table.
    #[serde(default)]
    #[schemars(length(min = 1))]
    pub routing_policy: Vec<RuleSpec>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RouteSpec {
    /// The destination: an address, a CIDR block, or default or all for every address.
    pub to: Option<String>,
    /// The next hop.
    pub via: Option<String>,
    /// Lower is preferred.
    pub metric: Option<u32>,
    /// The routing table. By default, the VRF's or the main one.
    pub table: Option<u32>,
    /// Whether default or all means IPv6. It is needed if there is no via.
    pub is6: Option<bool>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RuleSpec {
    /// The destinations that it covers: an address, a CIDR block, or default or all for every address.
    pub to: Option<String>,
    /// The sources that it covers, in the same form.
    pub from: Option<String>,
    /// Lower comes first.
    #[schemars(range(max = 4_294_967_295_u64), extend("x-kubernetes-validations" = [
    {"rule": "self > 0 && self != 32765 && self != 32766", "message": "this priority belongs to the kernel"},
]))]
    pub priority: Option<u64>,
    /// The routing table to use. A VRF's rules use its own.
    pub table: Option<u32>,
    /// Whether default or all means IPv6. It is needed if the rule has no other address.
    pub is6: Option<bool>,
}
