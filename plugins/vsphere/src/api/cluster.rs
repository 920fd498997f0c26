use super::{API_VERSION, Deprecated, LegacyStatus, TemplateSpec, admission};
use capwasm_sdk::kinds::{ApiEndpoint, LabelSelector};
use capwasm_sdk::{Empty, Object, Violation, resource};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

resource!(VSphereCluster, API_VERSION, ClusterSpec, ClusterStatus);
resource!(VSphereClusterTemplate, API_VERSION, TemplateSpec<ClusterSpec>, Empty, {
    fn validate(object: &Object<Self>, old: Option<&Object<Self>>) -> Vec<Violation> {
        admission::unchanged(object, old)
    }
});

/// The vCenter that a cluster's machines live in, and how to log in to it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("required" = ["server"]))]
pub struct ClusterSpec {
    /// The vCenter: a host, host:port or URL.
    // A template that was written in v1beta1 may lack it.
    #[serde(default)]
    #[schemars(length(min = 1, max = 1024))]
    pub server: String,
    /// The SHA-1 or SHA-256 digest of the vCenter's certificate. Without one, the system's roots must vouch for it.
    #[schemars(length(min = 1, max = 1024))]
    pub thumbprint: Option<String>,
    /// Where the cluster's API server is reached. The provider makes no load balancer.
    pub control_plane_endpoint: Option<ApiEndpoint>,
    /// Where the credentials are. Defaults to the controller-wide ones.
    pub identity_ref: Option<IdentityReference>,
    /// The vCenter cluster modules that keep this cluster's VMs on different hosts.
    #[serde(default)]
    #[schemars(length(max = 512))]
    pub cluster_modules: Vec<ClusterModule>,
    /// Turns cluster modules off for this cluster.
    pub disable_cluster_module: Option<bool>,
    /// Selects the VSphereDeploymentZones that are the cluster's failure domains. Without it there are none.
    pub failure_domain_selector: Option<LabelSelector>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct IdentityReference {
    /// A Secret beside the cluster, with the keys username and password, or a VSphereClusterIdentity.
    pub kind: IdentityKind,
    /// That object's name.
    #[schemars(length(min = 1, max = 253))]
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum IdentityKind {
    VSphereClusterIdentity,
    Secret,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClusterModule {
    /// Whether the module is the control plane's rather than a MachineDeployment's.
    pub control_plane: bool,
    /// The name of that control plane or MachineDeployment.
    #[schemars(length(min = 1, max = 253))]
    pub target_object_name: String,
    /// The module's ID in vCenter.
    #[serde(rename = "moduleUUID")]
    #[schemars(length(min = 1, max = 2048))]
    pub module_uuid: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ClusterStatus {
    /// The version that the vCenter reports.
    #[serde(rename = "vCenterVersion")]
    pub vcenter_version: Option<String>,
    /// The IDs that spec.clusterModules last had, by which one that is edited away is noticed.
    #[serde(default, rename = "knownModules")]
    pub known_modules: Vec<String>,
    pub deprecated: Option<Deprecated<LegacyStatus>>,
}

impl ClusterSpec {
    /// The name in `identityRef`, if that is of this kind.
    pub fn identity(&self, kind: IdentityKind) -> Option<&str> {
        self.identity_ref.as_ref().filter(|reference| reference.kind == kind).map(|reference| reference.name.as_str())
    }
}
