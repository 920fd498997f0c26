//! The Supervisor's kinds, with just the fields that the plugin uses. Items of lists that others write to as well
//! stay JSON, because a patch replaces a list whole.

use crate::api::supervisor::InterfaceStatus;
use capwasm_sdk::{Empty, kinds::Quantity, resource};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

const VM_OPERATOR: &str = "vmoperator.vmware.com/v1alpha5";
const TOPOLOGY: &str = "topology.tanzu.vmware.com/v1alpha1";

resource!(VirtualMachine, VM_OPERATOR, VmSpec, VmStatus);
resource!(VirtualMachineGroup, VM_OPERATOR, GroupSpec, Empty);
resource!(VirtualMachineService, VM_OPERATOR, ServiceSpec, Empty);
resource!(VirtualMachineSetResourcePolicy, VM_OPERATOR, PolicySpec, Empty);
resource!(VirtualMachineClass, VM_OPERATOR, ClassSpec, Empty);
resource!(ClusterVirtualMachineImage, VM_OPERATOR, Empty, ImageStatus);
resource!(VirtualMachineImage, VM_OPERATOR, Empty, Empty);
resource!(AvailabilityZone, TOPOLOGY, Empty, Empty);
resource!(Zone, TOPOLOGY, Empty, Empty);
resource!(Network, "netoperator.vmware.com/v1alpha1", Empty, Empty);
resource!(VirtualNetwork, "vmware.com/v1alpha1", VirtualNetworkSpec, Empty);
resource!(SubnetSet, "crd.nsx.vmware.com/v1alpha1", Empty, Empty);
resource!(Subnet, "crd.nsx.vmware.com/v1alpha1", Empty, Empty);
resource!(StorageClass, "storage.k8s.io/v1", Empty, Empty);
resource!(PersistentVolumeClaim, "v1", ClaimSpec, Empty);
resource!(ConfigMap, "v1", Empty, Empty);
resource!(Service, "v1", Value, Empty);
// It has no spec, and none must be sent.
resource!(Endpoints, "v1", Option<Empty>, Empty);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VmSpec {
    pub image_name: Option<String>,
    pub class_name: Option<String>,
    pub storage_class: Option<String>,
    pub min_hardware_version: Option<u16>,
    pub power_state: Option<String>,
    pub power_off_mode: Option<String>,
    pub reserved: Value,
    pub bootstrap: Value,
    pub readiness_probe: Value,
    pub network: Option<VmNetwork>,
    pub volumes: Vec<Value>,
    pub group_name: Option<String>,
    pub affinity: Value,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GroupSpec {
    pub boot_order: Vec<Value>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VmNetwork {
    pub interfaces: Vec<Value>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VmStatus {
    pub power_state: String,
    #[serde(rename = "biosUUID")]
    pub bios_uuid: String,
    pub zone: Option<String>,
    #[serde(alias = "host")]
    pub node_name: Option<String>,
    pub network: VmNetworkStatus,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VmNetworkStatus {
    #[serde(rename = "primaryIP4")]
    pub primary_ip4: String,
    #[serde(rename = "primaryIP6")]
    pub primary_ip6: String,
    pub interfaces: Vec<InterfaceStatus>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceSpec {
    pub r#type: String,
    pub ports: Vec<Value>,
    pub selector: BTreeMap<String, String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PolicySpec {
    pub resource_pool: ResourcePool,
    pub folder: String,
    pub cluster_module_groups: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourcePool {
    pub name: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClassSpec {
    pub hardware: ClassHardware,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClassHardware {
    pub cpus: Option<Quantity>,
    pub memory: Option<Quantity>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ImageStatus {
    pub vmware_system_properties: Vec<Property>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Property {
    pub key: String,
    pub value: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct VirtualNetworkSpec {
    pub whitelist_source_ranges: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSpec {
    pub access_modes: Vec<String>,
    pub resources: Value,
    pub storage_class_name: Option<String>,
}
