//! What the plugin asks the operator for.

use crate::api::{VSphereCluster, VSphereClusterIdentity, VSphereVM, supervisor};
use crate::cluster::modules::{KubeadmControlPlane, MachineDeployment};
use crate::connection::credentials::{Namespace, SECRET_FINALIZER, SHARED_SECRET};
use crate::settings::DEFAULT_CREDENTIALS_NAMESPACE;
use crate::supervisor::{REQUESTED_TOPOLOGY, RETIRED_FINALIZER, foreign, group, service_discovery};
use crate::{naming, vm};
use Verb::{Create, Delete, Get, List, Patch};
use capwasm_sdk::kinds::{CLUSTER_NAME_LABEL, DEPLOYMENT_NAME_LABEL};
use capwasm_sdk::{descriptor::GroupKind, prelude::*};

fn rule<K: Resource>(verbs: &[Verb]) -> ObjectRule {
    ObjectRule::new(K::group_kind(), verbs)
}

pub fn of_govmomi_mode(provider: Provider) -> Provider {
    // The edits only undo what upstream and release 0.1.0 put on a Secret.
    let login = |reference| {
        SecretRule::referenced(reference, &[SecretVerb::Read, SecretVerb::EditMetadata]).finalizers(&[SECRET_FINALIZER])
    };
    let of_cluster = SecretReference::new(VSphereCluster::group_kind(), "spec.identityRef.name").when("kind", "Secret");
    let of_identity = SecretReference::new(VSphereClusterIdentity::group_kind(), "spec.secretName");
    provider
        .endpoint("Each vCenter that a cluster, machine or zone names", None)
        .secrets(login(of_cluster.clone()))
        // A zone is in no namespace, and borrows a cluster's credentials.
        .secrets(SecretRule::referenced(of_cluster, &[SecretVerb::Read]).namespaces(&["*"]))
        // An identity has its own list of the namespaces that it serves.
        .secrets(login(of_identity).in_namespace(DEFAULT_CREDENTIALS_NAMESPACE).used_by(&["*"]))
        .secrets(SecretRule::named(SHARED_SECRET, &[SecretVerb::Read]).in_namespace(DEFAULT_CREDENTIALS_NAMESPACE))
        .objects(rule::<Machine>(&[Patch]).labels(&[naming::HOST_LABEL]))
        .objects(rule::<Namespace>(&[Get]))
        // To see who uses a zone or an identity before it goes, and who holds a VM that has no mark.
        .objects(rule::<Machine>(&[List]).namespaces(&["*"]))
        .objects(rule::<VSphereCluster>(&[List]).namespaces(&["*"]))
        .objects(rule::<VSphereVM>(&[List]).namespaces(&["*"]))
        .objects(rule::<KubeadmControlPlane>(&[Get]))
        .objects(rule::<MachineDeployment>(&[List]))
        .ip_address_claims(vm::CLAIM_FINALIZER)
        .workload(rule::<vm::Node>(&[Get, Delete]))
}

pub fn of_supervisor_mode(provider: Provider) -> Provider {
    let provider = supervisor_rules().into_iter().fold(provider, Provider::objects);
    supervisor_workload_rules().into_iter().fold(provider, Provider::workload)
}

/// The kinds that only supervisor mode asks for.
pub fn supervisor_kinds() -> impl Iterator<Item = GroupKind> {
    supervisor_rules().into_iter().chain(supervisor_workload_rules()).map(|rule| rule.kind)
}

fn supervisor_workload_rules() -> [ObjectRule; 2] {
    let namespaces = [service_discovery::NAMESPACE];
    [
        rule::<foreign::Service>(&[Get, Create]).namespaces(&namespaces).fields(&["spec"]),
        rule::<foreign::Endpoints>(&[Get, Create, Patch]).namespaces(&namespaces).fields(&["subsets"]),
    ]
}

fn supervisor_rules() -> Vec<ObjectRule> {
    const OWNED: [&str; 2] = ["spec", "metadata.ownerReferences"];
    let kept = [Get, Create, Patch];
    let vm_labels =
        ["capv.vmware.com/", "capw.vmware.com/", CLUSTER_NAME_LABEL, DEPLOYMENT_NAME_LABEL, group::ZONE_LABEL];
    vec![
        rule::<foreign::VirtualMachine>(&[Get, List, Create, Patch, Delete])
            .fields(&OWNED)
            .labels(&vm_labels)
            .annotations(&["vsphere-tag", "vsphere-cluster-module-group"]),
        rule::<foreign::VirtualMachineService>(&kept).fields(&OWNED).annotations(&[
            "netoperator.vmware.com/",
            "ncp.vmware.com/",
            "lb.iaas.vmware.com/",
        ]),
        rule::<foreign::VirtualMachineSetResourcePolicy>(&kept).fields(&OWNED),
        rule::<foreign::VirtualMachineClass>(&[Get]),
        rule::<foreign::ClusterVirtualMachineImage>(&[Get]),
        rule::<foreign::AvailabilityZone>(&[Get, List]),
        rule::<foreign::Zone>(&[Get, List]),
        rule::<foreign::Network>(&[List]),
        rule::<foreign::VirtualNetwork>(&kept).fields(&OWNED),
        rule::<foreign::SubnetSet>(&kept).fields(&OWNED),
        rule::<foreign::PersistentVolumeClaim>(&kept)
            .fields(&OWNED)
            .labels(&[CLUSTER_NAME_LABEL])
            .annotations(&[REQUESTED_TOPOLOGY]),
        rule::<foreign::ConfigMap>(&[Get]).namespaces(&["vmware-system-nsx"]),
        rule::<foreign::VirtualMachineGroup>(&[Get, Create, Patch, Delete])
            .fields(&OWNED)
            .labels(&[CLUSTER_NAME_LABEL])
            .annotations(&[group::ZONE_ANNOTATIONS]),
        rule::<foreign::Service>(&[Get]).namespaces(&[service_discovery::LOAD_BALANCER_NAMESPACE]),
        rule::<foreign::ConfigMap>(&[Get]).namespaces(&[service_discovery::CLUSTER_INFO_NAMESPACE]),
        // For `capwasm check`.
        rule::<foreign::VirtualMachineClass>(&[List]),
        rule::<foreign::ClusterVirtualMachineImage>(&[List]),
        rule::<foreign::VirtualMachineImage>(&[List]),
        rule::<foreign::StorageClass>(&[List]),
        rule::<foreign::SubnetSet>(&[List]),
        rule::<foreign::Subnet>(&[List]),
        rule::<supervisor::VSphereCluster>(&[Patch]).finalizers(&[RETIRED_FINALIZER]),
    ]
}
