use super::{API_VERSION, Deprecated, DhcpOverrides, LegacyStatus, PoolReference, admission};
use capwasm_sdk::{Empty, Object, Violation, resource};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

resource!(VSphereDeploymentZone, API_VERSION, ZoneSpec, ZoneStatus, {
    fn apply_defaults(spec: &mut ZoneSpec) {
        spec.control_plane.get_or_insert(true);
    }
});
resource!(VSphereFailureDomain, API_VERSION, FailureDomainSpec, Empty, {
    fn validate(object: &Object<Self>, old: Option<&Object<Self>>) -> Vec<Violation> {
        admission::failure_domain(object, old)
    }
});

/// A place for machines. Its name is what a Machine's spec.failureDomain holds.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ZoneSpec {
    /// The vCenter. Only clusters with the same server use the zone.
    #[schemars(length(min = 1, max = 1024))]
    pub server: Option<String>,
    /// The VSphereFailureDomain that describes it.
    #[schemars(length(min = 1, max = 253))]
    pub failure_domain: String,
    /// Whether control-plane machines may go there. Defaults to true.
    pub control_plane: Option<bool>,
    /// Where in the failure domain its VMs go.
    pub placement_constraint: Option<PlacementConstraint>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlacementConstraint {
    /// Replaces a machine's resourcePool.
    #[schemars(length(min = 1, max = 2048))]
    pub resource_pool: Option<String>,
    /// Replaces a machine's folder.
    #[schemars(length(min = 1, max = 2048))]
    pub folder: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ZoneStatus {
    /// Whether vCenter matches the zone. It is absent until vCenter has been asked.
    pub ready: Option<bool>,
    pub deprecated: Option<Deprecated<LegacyStatus>>,
}

/// A part of a vCenter that fails independently of others.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FailureDomainSpec {
    /// The tag that marks its region.
    pub region: TopologyTag,
    /// The tag that marks its zone.
    pub zone: TopologyTag,
    /// What it consists of.
    pub topology: Topology,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TopologyTag {
    /// The tag's name.
    #[schemars(length(min = 1, max = 1024))]
    pub name: String,
    /// The name of the tag's category.
    #[schemars(length(min = 1, max = 1024))]
    pub tag_category: String,
    /// What carries the tag: the datacenter, the compute cluster, or each host of the host group.
    pub r#type: ZoneType,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum ZoneType {
    Datacenter,
    ComputeCluster,
    HostGroup,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Topology {
    /// Replaces a machine's datacenter.
    #[schemars(length(min = 1, max = 2048))]
    pub datacenter: String,
    /// The compute cluster, which must own the zone's resource pool.
    #[schemars(length(min = 1, max = 2048))]
    pub compute_cluster: Option<String>,
    /// Confines VMs to some of the compute cluster's hosts.
    pub hosts: Option<HostAffinity>,
    /// Replace the networks of a machine's cards, in order. Further entries add cards.
    #[serde(default)]
    #[schemars(length(max = 128), inner(length(min = 1, max = 2048)))]
    pub networks: Vec<String>,
    /// Like networks, with each card's addressing.
    #[serde(default)]
    #[schemars(length(max = 128), extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["networkName"]))]
    pub network_configurations: Vec<NetworkConfiguration>,
    /// Replaces a machine's datastore or datastore cluster.
    #[schemars(length(min = 1, max = 2048))]
    pub datastore: Option<String>,
    /// Replaces a machine's datastore with a datastore cluster.
    #[schemars(length(min = 1, max = 2048))]
    pub datastore_cluster: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HostAffinity {
    /// The VM group that each VM joins before it is powered on.
    #[schemars(length(min = 1, max = 2048))]
    pub vm_group_name: String,
    /// The host group that a rule ties that VM group to.
    #[schemars(length(min = 1, max = 2048))]
    pub host_group_name: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NetworkConfiguration {
    /// The card's network.
    #[schemars(length(min = 1, max = 2048))]
    pub network_name: String,
    /// Replaces the card's dhcp4.
    pub dhcp4: Option<bool>,
    /// Replaces the card's dhcp6.
    pub dhcp6: Option<bool>,
    /// Replaces the card's dhcp4Overrides.
    pub dhcp4_overrides: Option<DhcpOverrides>,
    /// Replaces the card's dhcp6Overrides.
    pub dhcp6_overrides: Option<DhcpOverrides>,
    /// Replace the card's DNS servers.
    #[serde(default)]
    #[schemars(length(max = 128), inner(length(min = 1, max = 64)))]
    pub nameservers: Vec<String>,
    /// Replace the card's DNS search domains.
    #[serde(default)]
    #[schemars(length(max = 128), inner(length(min = 1, max = 1024)))]
    pub search_domains: Vec<String>,
    /// Replace the card's IPAM pools.
    #[serde(default)]
    #[schemars(length(max = 128))]
    pub addresses_from_pools: Vec<PoolReference>,
}

impl Topology {
    /// Its networks, in whichever of the two forms they are given.
    pub fn cards(&self) -> Vec<NetworkConfiguration> {
        let bare = |name: &String| NetworkConfiguration { network_name: name.clone(), ..Default::default() };
        self.networks.iter().map(bare).chain(self.network_configurations.iter().cloned()).collect()
    }
}
