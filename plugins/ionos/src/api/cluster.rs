use super::RequestRecord;
use capwasm_sdk::kinds::LegacyCondition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a cluster's machines share.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "has(self.location) || !has(self.loadBalancerProviderRef)",
    "message": "loadBalancerProviderRef needs a location",
}]))]
pub struct ClusterSpec {
    /// A Secret with the key token, and optionally apiURL and caBundle.
    #[schemars(extend("x-kubernetes-validations" = [{"rule": "size(self.name) > 0", "message": "needs a name"}]))]
    pub credentials_ref: LocalReference,
    /// Where the API server is reached: a reserved IPv4 address, or a name for one.
    pub control_plane_endpoint: Option<Endpoint>,
    /// Where the endpoint's IP block is, such as de/txl.
    #[schemars(length(min = 1))]
    #[schemars(extend("x-kubernetes-validations" = [{"rule": "self == oldSelf", "message": "cannot change"}]))]
    pub location: Option<String>,
    /// If present, an endpoint without a host gets a newly reserved address. The name is not used.
    pub load_balancer_provider_ref: Option<LocalReference>,
    /// The availability zones to spread new machines over. Without any, only a machine's own availabilityZone counts.
    #[serde(default)]
    #[schemars(length(max = 2), extend("x-kubernetes-list-type" = "set"))]
    pub failure_domains: Vec<Zone>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Zone {
    #[serde(rename = "ZONE_1")]
    One,
    #[serde(rename = "ZONE_2")]
    Two,
}

impl Zone {
    pub fn name(self) -> &'static str {
        match self {
            Self::One => "ZONE_1",
            Self::Two => "ZONE_2",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::One, Self::Two].into_iter().find(|zone| zone.name() == name)
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-map-type" = "atomic"))]
pub struct LocalReference {
    /// The name of an object in this namespace.
    #[serde(default)]
    #[schemars(extend("x-default" = ""))]
    pub name: String,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "self.port > 0 || self.host == ''",
    "message": "a host needs a port from 1 to 65535",
}]))]
pub struct Endpoint {
    /// Its name or address.
    pub host: String,
    /// Its port.
    pub port: u16,
}

/// What is known of a cluster's resources.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClusterStatus {
    /// Whether machines can be made.
    ready: Option<bool>,
    /// The cluster's state.
    conditions: Option<Vec<LegacyCondition>>,
    /// The IP block that holds the endpoint's address.
    #[serde(rename = "controlPlaneEndpointIPBlockID")]
    pub ip_block_id: Option<String>,
    /// The last write to that block.
    pub current_cluster_request: Option<RequestRecord>,
    /// An earlier controller's last write to the cluster's LAN, by datacenter. It is cleared.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub current_request: BTreeMap<String, RequestRecord>,
}
