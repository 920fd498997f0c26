use super::{API_VERSION, CloneMode, CloneSpec, Deprecated, LegacyMachineStatus, NetworkStatus, admission};
use capwasm_sdk::{Intent, Object, Violation, jiff::Timestamp, resource, tasks::FailedTask};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const VM_FINALIZER: &str = "vspherevm.infrastructure.cluster.x-k8s.io";

/// The host's note on a machine of the VSphereCluster that it was made through. A VSphereVM gets a copy, by which the
/// host finds that VSphereCluster even when the machine was removed by force.
pub const CLUSTER_RECORD: &str = "wasm.cluster.x-k8s.io/infra-cluster";

/// The VM's instance UUID: the UID that the object had when it was cloned, or what an adopted VM has.
pub const INSTANCE_UUID: &str = "vspherevm.infrastructure.cluster.x-k8s.io/instance-uuid";

/// A time and a template or resource pool, from just before a clone is requested until its VM is up or its failure is certain.
pub const CLONE_REQUESTED: Intent = Intent("vspherevm.infrastructure.cluster.x-k8s.io/clone-requested");

resource!(VSphereVM, API_VERSION, VmSpec, VmStatus, {
    fn apply_defaults(spec: &mut VmSpec) {
        spec.vm.os.get_or_insert_with(|| "Linux".to_owned());
    }

    fn validate(object: &Object<Self>, old: Option<&Object<Self>>) -> Vec<Violation> {
        admission::vm(object, old)
    }
});

/// False only if nothing on the object says that a VM was ever asked for.
pub fn may_exist(vm: &Object<VSphereVM>) -> bool {
    let status = &vm.status;
    vm.spec.bios_uuid.is_some()
        || CLONE_REQUESTED.subject(vm).is_some()
        || vm.annotation(INSTANCE_UUID).is_some()
        || status.vm_ref.is_some()
        || status.clone_mode.is_some()
}

/// One VM in vCenter. The provider makes one of these for each VSphereMachine.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VmSpec {
    #[serde(flatten)]
    pub vm: CloneSpec,
    /// The Secret with the Machine's bootstrap data.
    pub bootstrap_ref: Option<BootstrapReference>,
    /// The VM's BIOS UUID. Once it is set, the VM is never cloned again.
    #[serde(rename = "biosUUID")]
    #[schemars(length(min = 1, max = 1024))]
    pub bios_uuid: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct BootstrapReference {
    /// The Secret's name.
    #[schemars(length(min = 1, max = 253))]
    pub name: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct VmStatus {
    /// Whether the VM has ever been up with an address.
    pub ready: Option<bool>,
    /// The ESXi host that runs it.
    pub host: Option<String>,
    /// The addresses of all its network cards.
    pub addresses: Vec<String>,
    /// Its network cards.
    pub network: Vec<NetworkStatus>,
    /// How it was cloned.
    pub clone_mode: Option<CloneMode>,
    /// The ID of the snapshot behind a linked clone.
    pub snapshot: Option<String>,
    /// The vCenter task that was last started for it, until that has been dealt with.
    pub task_ref: Option<String>,
    /// When the step whose task failed is tried again.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub retry_after: Option<Timestamp>,
    /// The last task that failed, until the VM is up.
    pub failed_task: Option<FailedTask>,
    /// After a clone request whose answer was lost: the tasks that it may have started.
    pub possible_clone_tasks: Vec<String>,
    /// The cluster module that it is in.
    #[serde(rename = "moduleUUID")]
    pub module_uuid: Option<String>,
    /// For a control-plane VM with failure domains: the ID of the compute cluster on which it needs a cluster module.
    pub compute_cluster: Option<String>,
    /// Its reference in vCenter, such as VirtualMachine:vm-42.
    pub vm_ref: Option<String>,
    pub deprecated: Option<Deprecated<LegacyMachineStatus>>,
}
