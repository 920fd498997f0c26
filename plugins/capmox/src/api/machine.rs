use super::Network;
use capwasm_proxmox_common::given;
use capwasm_proxmox_common::templates::{FurtherTags, Selector, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// One QEMU VM, cloned from a template. A change to it does not reach a VM that has run.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [source_rule(), linked_clone_rule()]))]
pub struct MachineSpec {
    /// proxmox:// and the UUID in the VM's SMBIOS settings. The provider sets it.
    #[serde(rename = "providerID")]
    #[schemars(pattern(r"^proxmox://[a-fA-F0-9]{8}(-[a-fA-F0-9]{4}){3}-[a-fA-F0-9]{12}$"))]
    pub provider_id: Option<String>,
    /// The VM's ID. The provider sets it. If you do, a VM with that ID and the machine's name is taken over.
    #[serde(rename = "virtualMachineID")]
    pub vm_id: Option<i64>,
    /// The IDs to choose the lowest free one from. By default, the VM gets Proxmox's next.
    #[serde(rename = "vmIDRange")]
    pub vm_id_range: Option<IdRange>,
    /// The nodes that the scheduler may choose from. Replaces the ProxmoxCluster's list.
    #[serde(default)]
    #[schemars(extend("x-kubernetes-list-type" = "set"))]
    pub allowed_nodes: Vec<String>,

    /// The ID of the VM template to clone. It goes with sourceNode.
    #[serde(rename = "templateID")]
    pub template_id: Option<u32>,
    /// The node that has that template.
    #[schemars(length(min = 1))]
    pub source_node: Option<String>,
    /// Finds the VM template by its tags instead.
    pub template_selector: Option<TemplateSelector>,
    /// The snapshot to clone.
    pub snap_name: Option<String>,
    /// Whether the clone gets disks of its own. False makes a linked clone.
    #[schemars(extend("x-default" = true))]
    pub full: Option<bool>,
    /// The format of a full clone's disks.
    #[schemars(extend("enum" = ["raw", "qcow2", "vmdk"]))]
    pub format: Option<String>,
    /// The storage for a full clone's disks. By default, the template's.
    pub storage: Option<String>,
    /// The resource pool that the VM joins.
    pub pool: Option<String>,
    /// The notes that Proxmox shows for the VM. The provider adds a last line that names the machine.
    pub description: Option<String>,
    /// Tags for the VM, besides the template's. They cannot be changed.
    #[serde(default)]
    #[schemars(length(min = 1), inner(pattern(r"^(?i)[a-z0-9_][a-z0-9_\-\+\.]*$")), extend("x-kubernetes-list-type" = "set"))]
    pub tags: Vec<String>,

    /// Processor sockets. By default, the template's.
    #[schemars(range(min = 1))]
    pub num_sockets: Option<u32>,
    /// Cores in each socket. By default, the template's.
    #[schemars(range(min = 1))]
    pub num_cores: Option<u32>,
    /// Memory in MiB. By default, the template's.
    #[serde(rename = "memoryMiB")]
    #[schemars(extend("multipleOf" = 8))]
    pub memory: Option<u32>,
    /// The disks to grow.
    pub disks: Option<Disks>,
    /// The network devices, and the guest's addresses and routes.
    pub network: Network,
    /// What the guest is told about itself.
    pub metadata_settings: Option<MetadataSettings>,
    /// What the machine waits for before it is ready.
    pub checks: Option<Checks>,
}

/// What each machine starts as. It may leave the VM template to the patches of a ClusterClass.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [linked_clone_rule()]))]
pub struct MachinePattern {
    #[serde(flatten)]
    pub machine: MachineSpec,
}

pub const ONE_SOURCE: &str = "set either templateID and sourceNode, or templateSelector";

fn source_rule() -> Value {
    let rule = "has(self.templateID) == has(self.sourceNode) && has(self.templateID) != has(self.templateSelector)";
    json!({"rule": rule, "message": ONE_SOURCE})
}

fn linked_clone_rule() -> Value {
    json!({"rule": "self.full || !(has(self.format) || has(self.storage))", "message": "format and storage need full: true"})
}

impl MachineSpec {
    /// The upstream provider writes -1 for none.
    pub fn vm_id(&self) -> Option<u64> {
        self.vm_id.and_then(|id| id.try_into().ok()).filter(|&id| id != 0)
    }

    pub fn memory(&self) -> Option<u32> {
        self.memory.filter(|&size| size != 0)
    }

    pub fn boot_volume(&self) -> Option<&BootVolume> {
        self.disks.as_ref()?.boot_volume.as_ref()
    }

    pub fn source(&self) -> Option<Source<'_>> {
        let by_tags = || self.template_selector.as_ref().map(TemplateSelector::selector);
        let selector = self.template_id.map(|id| Selector::Id(id.into())).or_else(by_tags)?;
        Some(Source { selector, node: given(&self.source_node), snapshot: given(&self.snap_name) })
    }

    pub fn waits_for_agent(&self) -> bool {
        self.checks.as_ref().is_none_or(|checks| checks.skip_qemu_guest_agent != Some(true))
    }

    pub fn waits_for_cloud_init(&self) -> bool {
        self.waits_for_agent() && self.checks.as_ref().is_none_or(|checks| checks.skip_cloud_init_status != Some(true))
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [
    {"rule": "self.end >= self.start", "message": "end must not be less than start"},
]))]
pub struct IdRange {
    /// The first ID.
    #[schemars(range(min = 100, max = 999_999_999))]
    pub start: u64,
    /// The last ID.
    #[schemars(range(min = 100, max = 999_999_999))]
    pub end: u64,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TemplateSelector {
    /// Tags that the template must all have, in any letter case.
    #[schemars(length(min = 1), inner(pattern(r"^(?i)[a-z0-9_][a-z0-9_\-\+\.]*$")), extend("x-kubernetes-list-type" = "set"))]
    pub match_tags: Vec<String>,
    /// exact allows the template no further tags, uniqueSubset any, and bestSubset takes the one with the fewest.
    #[schemars(extend("enum" = ["exact", "uniqueSubset", "bestSubset"], "x-default" = "exact"))]
    pub match_policy: Option<String>,
}

impl TemplateSelector {
    fn selector(&self) -> Selector<'_> {
        let further = match given(&self.match_policy) {
            Some("uniqueSubset") => FurtherTags::Any,
            Some("bestSubset") => FurtherTags::Fewest,
            _ => FurtherTags::None,
        };
        Selector::Tags(&self.match_tags, further)
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Disks {
    /// The disk that the guest boots from. It cannot be changed.
    pub boot_volume: Option<BootVolume>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BootVolume {
    /// Its key in the template, such as scsi0.
    #[schemars(length(min = 1))]
    pub disk: String,
    /// Its size in GiB. That must not be less than the template's.
    #[schemars(range(min = 5))]
    pub size_gb: u32,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("required" = ["providerIDInjection"]))]
pub struct MetadataSettings {
    /// Adds provider-id to the guest's meta-data.
    #[serde(rename = "providerIDInjection")]
    pub provider_id_injection: Option<bool>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Checks {
    /// Does not wait for cloud-init to finish. Guests without cloud-init, such as Flatcar and Talos, need this.
    pub skip_cloud_init_status: Option<bool>,
    /// Waits neither for the QEMU guest agent nor for cloud-init.
    pub skip_qemu_guest_agent: Option<bool>,
}
