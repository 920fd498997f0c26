//! How the plugin's kinds appear to the host and to kubectl.

use crate::api::{self, VSphereCluster, VSphereClusterIdentity, VSphereClusterTemplate, VSphereDeploymentZone};
use crate::api::{VSphereFailureDomain, VSphereMachine, VSphereMachineTemplate, VSphereVM, supervisor, v1beta1};
use crate::cluster::modules::{KubeadmControlPlane, MachineDeployment};
use crate::connection::credentials::Namespace;
use crate::supervisor::foreign;
use crate::{identity, zone};
use capwasm_sdk::{descriptor::Move, kinds::ipam::IPAddressClaim, prelude::*};

const CLUSTER: &str = r".metadata.labels['cluster\.x-k8s\.io/cluster-name']";
const CLUSTER_CLASS: &str = r#".metadata.ownerReferences[?(@.kind=="ClusterClass")].name"#;
const OWNING_CLUSTER: &str = r#".metadata.ownerReferences[?(@.kind=="Cluster")].name"#;
const PAUSED: &str = r#".status.conditions[?(@.type=="Paused")].status"#;
const PROVISIONED: &str = ".status.initialization.provisioned";
const READY: &str = r#".status.conditions[?(@.type=="Ready")].status"#;
const REASON: &str = r#".status.conditions[?(@.type=="Ready")].reason"#;

fn shared_helper(kind: Kind, finalizer: &str) -> Kind {
    kind.version(v1beta1::helper).spec_required().cluster_scoped().finalizer(finalizer).moves(Move::Hierarchy)
}

pub fn of_govmomi_mode() -> [Kind; 8] {
    [
        Kind::cluster::<VSphereCluster>()
            .version(v1beta1::cluster)
            .spec_required()
            .woken_by::<Namespace>()
            .woken_by::<KubeadmControlPlane>()
            .woken_by::<MachineDeployment>()
            .column("Cluster", CLUSTER)
            .column("Server", ".spec.server")
            .column("ControlPlane Endpoint", ".spec.controlPlaneEndpoint.host")
            .wide_column("Paused", PAUSED)
            .column("Provisioned", PROVISIONED)
            .column("Reason", REASON),
        Kind::machine::<VSphereMachine>()
            .version(v1beta1::machine)
            .unique_id("spec.providerID")
            .spec_required()
            .wait_condition(api::condition::PROVISIONED)
            .column("Cluster", CLUSTER)
            .wide_column("Provider ID", ".spec.providerID")
            .wide_column("Template", ".spec.template")
            .wide_column("Paused", PAUSED)
            .column("Provisioned", PROVISIONED)
            .column("Reason", REASON),
        Kind::helper::<VSphereVM>()
            .version(v1beta1::vm)
            .unique_id("spec.biosUUID")
            .spec_required()
            .finalizer(api::VM_FINALIZER)
            .waits([Awaited::Cluster, Awaited::Machine])
            .woken_by::<IPAddressClaim>()
            .woken_by::<Namespace>()
            .column("Cluster", CLUSTER)
            .column("Ready", READY)
            .column("Reason", REASON)
            .column("Address", ".status.addresses[0]")
            .wide_column("Host", ".status.host"),
        shared_helper(Kind::helper::<VSphereClusterIdentity>(), identity::FINALIZER)
            .column("Secret", ".spec.secretName")
            .column("Ready", READY)
            .column("Reason", REASON),
        shared_helper(Kind::helper::<VSphereDeploymentZone>(), zone::FINALIZER)
            .column("Server", ".spec.server")
            .column("Failure domain", ".spec.failureDomain")
            .column("Ready", READY)
            .column("Reason", REASON),
        Kind::data::<VSphereFailureDomain>()
            .version(v1beta1::failure_domain)
            .spec_required()
            .cluster_scoped()
            .moves(Move::All)
            .column("Region", ".spec.region.name")
            .column("Zone", ".spec.zone.name"),
        Kind::template::<VSphereClusterTemplate>()
            .version(v1beta1::cluster_template)
            .column("ClusterClass", CLUSTER_CLASS),
        Kind::reconciled_template::<VSphereMachineTemplate>()
            .version(v1beta1::machine_template)
            .column("ClusterClass", CLUSTER_CLASS)
            .column("Cluster", OWNING_CLUSTER),
    ]
}

pub fn of_supervisor_mode() -> [Kind; 4] {
    [
        Kind::cluster::<supervisor::VSphereCluster>()
            .version(v1beta1::supervisor_cluster)
            .woken_by::<foreign::AvailabilityZone>()
            .woken_by::<foreign::Zone>()
            .woken_by::<foreign::VirtualMachineGroup>()
            .woken_by::<MachineDeployment>()
            .woken_by::<foreign::VirtualMachineService>()
            .woken_by::<foreign::VirtualMachineSetResourcePolicy>()
            .column("Cluster", CLUSTER)
            .column("ControlPlane Endpoint", ".spec.controlPlaneEndpoint.host")
            .wide_column("Paused", PAUSED)
            .column("Provisioned", PROVISIONED)
            .column("Reason", REASON),
        Kind::machine::<supervisor::VSphereMachine>()
            .version(v1beta1::supervisor_machine)
            .unique_id("spec.providerID")
            .spec_required()
            .finalizer("vspheremachine.infrastructure.cluster.x-k8s.io")
            .waits([Awaited::BootstrapData])
            .wait_condition(api::condition::PROVISIONED)
            .woken_by::<foreign::VirtualMachine>()
            .woken_by::<foreign::VirtualMachineGroup>()
            .column("Cluster", CLUSTER)
            .column("Class", ".spec.className")
            .wide_column("Provider ID", ".spec.providerID")
            .column("Failure domain", ".status.failureDomain")
            .wide_column("IP", r#".status.addresses[?(@.type=="InternalIP")].address"#)
            .wide_column("Image", ".spec.imageName")
            .wide_column("Paused", PAUSED)
            .column("Provisioned", PROVISIONED)
            .column("Phase", ".status.phase")
            .column("Reason", REASON),
        Kind::template::<supervisor::VSphereClusterTemplate>()
            .version(v1beta1::cluster_template)
            .column("ClusterClass", CLUSTER_CLASS),
        Kind::reconciled_template::<supervisor::VSphereMachineTemplate>()
            .version(v1beta1::supervisor_machine_template)
            .woken_by::<foreign::VirtualMachineClass>()
            .woken_by::<foreign::ClusterVirtualMachineImage>()
            .column("ClusterClass", CLUSTER_CLASS)
            .column("Cluster", OWNING_CLUSTER),
    ]
}
