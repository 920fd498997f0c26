use super::NetworkSpec;
use capwasm_sdk::kinds::Quantity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The fields that a VSphereMachine hands to its VSphereVM.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CloneSpec {
    /// The VM or template to clone: its name, inventory path, object ID or instance UUID. With contentLibrary, the name
    /// or ID of an item there.
    #[schemars(length(min = 1, max = 2048))]
    pub template: String,
    /// The name or ID of the content library that holds the template, as an OVF package or a VM template.
    #[schemars(length(min = 1, max = 1024))]
    pub content_library: Option<String>,
    /// linkedClone (the default) shares the disks of a snapshot, and falls back to fullClone if there is none.
    pub clone_mode: Option<CloneMode>,
    /// The snapshot behind a linked clone. Defaults to the template's current one. One that is named must exist.
    #[schemars(length(min = 1, max = 1024))]
    pub snapshot: Option<String>,
    /// The vCenter: a host, host:port or URL. Defaults to the VSphereCluster's.
    #[schemars(length(min = 1, max = 1024))]
    pub server: Option<String>,
    /// The SHA-1 or SHA-256 digest of the vCenter's certificate. Defaults to the VSphereCluster's.
    #[schemars(length(min = 1, max = 1024))]
    pub thumbprint: Option<String>,
    /// The datacenter's name, path or object ID. Defaults to the only one.
    #[schemars(length(min = 1, max = 2048))]
    pub datacenter: Option<String>,
    /// The name, path or object ID of the folder for the VM. Defaults to the datacenter's VM folder.
    #[schemars(length(min = 1, max = 2048))]
    pub folder: Option<String>,
    /// The datastore's name, path or object ID. Defaults to one that suits the storage policy, or else the only one.
    #[schemars(length(min = 1, max = 2048))]
    pub datastore: Option<String>,
    /// In place of datastore: the name, path or object ID of a datastore cluster, in which Storage DRS picks one.
    #[schemars(length(min = 1, max = 2048))]
    pub datastore_cluster: Option<String>,
    /// The storage policy for the VM and its disks.
    #[schemars(length(min = 1, max = 1024))]
    pub storage_policy_name: Option<String>,
    /// The resource pool's name, path or object ID. Defaults to the datacenter's only root pool.
    #[schemars(length(min = 1, max = 2048))]
    pub resource_pool: Option<String>,
    /// The VM's network cards, which replace the template's.
    pub network: NetworkSpec,
    /// The number of virtual CPUs. Defaults to 2.
    #[serde(rename = "numCPUs")]
    #[schemars(range(min = 2))]
    pub num_cpus: Option<i32>,
    /// How many of those CPUs share a socket.
    #[schemars(range(min = 0))]
    pub num_cores_per_socket: Option<i32>,
    /// Reservations, limits and shares of CPU and memory.
    pub resources: Option<Resources>,
    /// The memory size. Defaults to 2048.
    #[serde(rename = "memoryMiB")]
    #[schemars(range(min = 1))]
    pub memory_mib: Option<i64>,
    /// The size of a full clone's first disk, no less than the template's.
    #[serde(rename = "diskGiB")]
    #[schemars(range(min = 1))]
    pub disk_gib: Option<i32>,
    /// The sizes of a full clone's further disks, in the template's order. 0 keeps a size.
    #[serde(default, rename = "additionalDisksGiB")]
    #[schemars(length(max = 128))]
    pub additional_disks_gib: Vec<i32>,
    /// Further entries for the VM's advanced configuration. Keys that start with capwasm. are the provider's own.
    #[serde(rename = "customVMXKeys")]
    pub custom_vmx_keys: Option<BTreeMap<String, String>>,
    /// The URNs of tags to attach to the VM.
    #[serde(default, rename = "tagIDs")]
    #[schemars(length(max = 128), inner(length(min = 1, max = 1024)))]
    pub tag_ids: Vec<String>,
    /// PCI devices and vGPUs to pass through.
    #[serde(default)]
    #[schemars(length(max = 128))]
    pub pci_devices: Vec<PciDevice>,
    /// The guest's operating system, Linux or Windows. A Windows VM gets a name of at most 15 characters.
    #[schemars(length(min = 1, max = 128))]
    pub os: Option<String>,
    /// The least virtual hardware version, such as vmx-21.
    #[schemars(length(min = 1, max = 128))]
    pub hardware_version: Option<String>,
    /// Empty disks to add.
    #[serde(default)]
    #[schemars(length(max = 29), extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub data_disks: Vec<DataDisk>,
    /// Whether the guest may run a hypervisor of its own.
    #[serde(rename = "nestedHV")]
    pub nested_hv: Option<bool>,
    /// Whether Fault Tolerance traffic is encrypted.
    #[schemars(extend("enum" = ["ftEncryptionDisabled", "ftEncryptionOpportunistic", "ftEncryptionRequired"]))]
    pub ft_encryption_mode: Option<String>,
    /// Whether vMotion traffic is encrypted.
    #[schemars(extend("enum" = ["disabled", "opportunistic", "required"]))]
    pub migrate_encryption: Option<String>,
    /// The key provider from which the VM's encryption key is generated.
    #[serde(rename = "cryptoKeyID")]
    #[schemars(length(min = 1, max = 128))]
    pub crypto_key_id: Option<String>,
    /// The storage policy that encrypts the VM.
    #[schemars(length(min = 1, max = 128))]
    pub crypto_profile: Option<String>,
    /// How the VM is stopped before it is destroyed: hard (the default) cuts the power, soft asks the guest and waits,
    /// and trySoft asks first and cuts the power after a timeout.
    pub power_off_mode: Option<PowerOffMode>,
    /// How long trySoft waits for the guest. Defaults to 300.
    #[schemars(range(min = 1))]
    pub guest_soft_power_off_timeout_seconds: Option<i32>,
}

impl CloneSpec {
    pub fn cpus(&self) -> i32 {
        self.num_cpus.unwrap_or_default().max(2)
    }

    pub fn memory_mib(&self) -> i64 {
        self.memory_mib.unwrap_or(2048)
    }

    pub fn is_windows(&self) -> bool {
        self.os.as_deref() == Some("Windows")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum CloneMode {
    FullClone,
    LinkedClone,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PowerOffMode {
    Hard,
    Soft,
    TrySoft,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("minProperties" = 1))]
pub struct Resources {
    /// What is reserved for the VM.
    pub requests: Option<ResourceAmounts>,
    /// The most that the VM may use.
    pub limits: Option<ResourceAmounts>,
    /// The VM's weight when resources are short.
    pub shares: Option<ResourceShares>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("minProperties" = 1))]
pub struct ResourceAmounts {
    /// CPU in hertz, such as 2G.
    pub cpu: Option<Quantity>,
    /// Memory in bytes, such as 4Gi.
    pub memory: Option<Quantity>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("minProperties" = 1))]
pub struct ResourceShares {
    /// Shares of CPU.
    #[schemars(range(min = 1))]
    pub cpu: Option<i32>,
    /// Shares of memory.
    #[schemars(range(min = 1))]
    pub memory: Option<i32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PciDevice {
    /// The PCI device ID; goes with vendorId.
    pub device_id: Option<i32>,
    /// The PCI vendor ID; goes with deviceId.
    pub vendor_id: Option<i32>,
    /// A vGPU profile, in place of the two IDs.
    #[serde(rename = "vGPUProfile")]
    #[schemars(length(min = 1, max = 1024))]
    pub vgpu_profile: Option<String>,
    /// The hardware label that the device must carry.
    #[schemars(length(min = 1, max = 1024))]
    pub custom_label: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DataDisk {
    /// Tells the disks in this list apart.
    #[schemars(length(min = 1, max = 1024))]
    pub name: String,
    /// The disk's size.
    #[serde(rename = "sizeGiB")]
    #[schemars(range(min = 1))]
    pub size_gib: i32,
    /// How its space is allocated. Defaults to what the datastore prefers.
    #[schemars(extend("enum" = ["Thin", "Thick", "EagerlyZeroed"]))]
    pub provisioning_mode: Option<String>,
}
