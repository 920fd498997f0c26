use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Disk {
    /// Not used: the volume is named after the machine.
    pub name: Option<String>,
    /// The kind of storage.
    #[serde(default)]
    pub disk_type: DiskType,
    /// Its size.
    #[serde(rename = "sizeGB", default = "default_size")]
    #[schemars(range(min = 10))]
    pub size_gb: u64,
    /// The zone that stores it. With AUTO, an HDD follows a server that is placed by the cluster's failureDomains.
    #[serde(default)]
    pub availability_zone: DiskZone,
    /// What it starts as a copy of.
    pub image: ImageSource,
}

fn default_size() -> u64 {
    20
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub enum DiskType {
    #[default]
    #[serde(rename = "HDD")]
    Hdd,
    #[serde(rename = "SSD Standard")]
    SsdStandard,
    #[serde(rename = "SSD Premium")]
    SsdPremium,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub enum DiskZone {
    #[default]
    #[serde(rename = "AUTO")]
    Auto,
    #[serde(rename = "ZONE_1")]
    One,
    #[serde(rename = "ZONE_2")]
    Two,
    #[serde(rename = "ZONE_3")]
    Three,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "has(self.selector) || (has(self.id) && size(self.id) > 0)",
    "message": "needs an id or a selector",
}]))]
pub struct ImageSource {
    /// An image's ID. It wins over the selector.
    pub id: Option<String>,
    /// Finds an image by its labels, in the datacenter's location.
    pub selector: Option<ImageSelector>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImageSelector {
    /// Labels that the image must all have.
    #[schemars(extend("minProperties" = 1))]
    pub match_labels: BTreeMap<String, String>,
    /// Whether several matches are an error (Exact), or the latest is taken (Newest).
    #[serde(default)]
    pub resolution_policy: ResolutionPolicy,
    /// Whether the image's name must contain the Machine's Kubernetes version.
    #[serde(default = "super::machine::on")]
    pub use_machine_version: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum ResolutionPolicy {
    #[default]
    Exact,
    Newest,
}
