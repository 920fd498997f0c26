use super::{OptionalText, ReadyStatus, VERSION, admission};
use capwasm_sdk::{Empty, Object, Violation, kinds::TemplateSpec, resource};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

resource!(CloudStackCluster, VERSION, ClusterSpec, ClusterStatus, {
    fn validate(new: &Object<Self>, old: Option<&Object<Self>>) -> Vec<Violation> {
        admission::cluster(&new.spec, old.map(|old| &old.spec))
    }
});
resource!(CloudStackClusterTemplate, VERSION, TemplateSpec<ClusterSpec>, Empty);
resource!(CloudStackFailureDomain, VERSION, FailureDomainSpec, ReadyStatus, {
    fn validate(new: &Object<Self>, old: Option<&Object<Self>>) -> Vec<Violation> {
        admission::frozen(&["name", "account", "domain", "project"], &new.spec, old.map(|old| &old.spec))
    }
});

/// The places in CloudStack where a cluster's machines may run.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClusterSpec {
    /// The places. Removing one moves its machines to the others, one at a time.
    pub failure_domains: Vec<FailureDomainSpec>,
    /// Where the API server is reached. On an isolated network, an empty host is given a free public address.
    #[serde(default)]
    pub control_plane_endpoint: Endpoint,
    /// Whether to list the cluster in CloudStack's Kubernetes service, with its VMs. It needs CloudStack 4.19.
    #[serde(rename = "syncWithACS")]
    pub sync_with_acs: Option<bool>,
}

impl ClusterSpec {
    pub fn entry(&self, name: &str) -> Option<&FailureDomainSpec> {
        self.failure_domains.iter().find(|entry| entry.name == name)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["ready"]))]
pub struct ClusterStatus {
    /// Whether machines can be created.
    pub ready: bool,
    /// The failure domains, by name.
    pub failure_domains: Option<BTreeMap<String, FailureDomainStatus>>,
    /// The cluster's ID in CloudStack's Kubernetes service.
    pub cloud_stack_cluster_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailureDomainStatus {
    /// Whether control-plane machines may run there.
    pub control_plane: Option<bool>,
    /// MetaHashName is the name of its CloudStackFailureDomain.
    pub attributes: Option<BTreeMap<String, String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Endpoint {
    /// Its address. On an isolated network, one of the zone's public addresses.
    pub host: String,
    /// Its port. On an isolated network, 0 stands for 6443.
    pub port: u16,
}

/// A zone and a network, with the credentials to use there.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailureDomainSpec {
    /// Its name, unique in the cluster.
    pub name: String,
    /// The zone and its network.
    pub zone: Zone,
    /// The Secret with the keys api-url, api-key, secret-key and, optionally, verify-ssl.
    pub acs_endpoint: SecretName,
    /// The account to act as, with the keys of one of its users. By default the Secret's own.
    pub account: Option<String>,
    /// The path of that account's domain, such as ROOT/tenants.
    pub domain: Option<String>,
    /// The name of the project that holds the resources.
    pub project: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-map-type" = "atomic"))]
pub struct SecretName {
    /// The Secret's name.
    pub name: Option<String>,
    /// Its namespace. By default the object's own.
    pub namespace: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Zone {
    /// The zone's name.
    pub name: Option<String>,
    /// The zone's ID, if it has no name or the name is not found.
    pub id: Option<String>,
    /// The machines' first network.
    pub network: NetworkSpec,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NetworkSpec {
    /// The network's name. If the zone has none of that name, an isolated network is created.
    pub name: String,
    /// The network's ID, if the name is empty, not found or ambiguous.
    pub id: Option<String>,
    /// Its type as CloudStack reports it, such as Isolated or Shared.
    pub r#type: Option<String>,
    /// Its routing mode as CloudStack reports it: Static or Dynamic for a routed network.
    pub routing_mode: Option<String>,
    #[serde(flatten)]
    pub layout: NetworkLayout,
}

impl NetworkSpec {
    pub fn is_isolated(&self) -> bool {
        self.r#type.text() == "Isolated"
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NetworkLayout {
    /// The gateway of a network that is created.
    pub gateway: Option<String>,
    /// The netmask of a network that is created.
    pub netmask: Option<String>,
    /// The name of the offering for a network that is created. By default CloudStack's own for such networks.
    pub offering: Option<String>,
    /// The VPC in which the network is created as a tier.
    pub vpc: Option<VpcSpec>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct VpcSpec {
    /// The ID of an existing VPC.
    pub id: Option<String>,
    /// The VPC's name. If the zone has none of that name, it is created.
    pub name: Option<String>,
    /// The address range of a VPC that is created.
    pub cidr: Option<String>,
    /// The name of the offering for a VPC that is created. By default "Default VPC offering".
    pub offering: Option<String>,
}
