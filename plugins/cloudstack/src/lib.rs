//! The Apache CloudStack provider.
//!
//! A CloudStackCluster makes one CloudStackFailureDomain per entry, and a failure domain on an isolated network makes a
//! CloudStackIsolatedNetwork. A CloudStackMachine makes its CloudStackAffinityGroup and CloudStackMachineStateChecker.

mod affinity_group;
mod api;
mod capacity;
mod check;
mod client;
mod cluster;
mod connection;
mod failure_domain;
mod family;
mod isolated_network;
mod kubernetes_service;
mod machine;
mod names;
mod origin;
mod predecessor;
mod state_checker;

use api::*;
use capwasm_sdk::prelude::*;

const CLUSTER_COLUMN: &str = r".metadata.labels.cluster\.x-k8s\.io/cluster-name";
const REASON_COLUMN: &str = r#".status.conditions[?(@.type=="Ready")].reason"#;

fn provider() -> Provider {
    let provider = Provider::new("cloudstack", env!("CARGO_PKG_VERSION"))
        .replaces(predecessor::upstream())
        .endpoint("Each CloudStack management server that a failure domain's Secret names", None)
        .reads(client::reads)
        .secrets(credentials::<CloudStackCluster>("spec.failureDomains[].acsEndpoint.name"))
        .secrets(credentials::<CloudStackFailureDomain>("spec.acsEndpoint.name"))
        .objects(ObjectRule::new(Machine::group_kind(), &[Verb::List, Verb::Delete]))
        .objects(ObjectRule::new("MachineSet.cluster.x-k8s.io", &[Verb::Get]))
        .objects(ObjectRule::new("KubeadmControlPlane.controlplane.cluster.x-k8s.io", &[Verb::Get]))
        .objects(ObjectRule::new("EtcdadmCluster.etcdcluster.cluster.x-k8s.io", &[Verb::Get]))
        .objects(finalizer::<CloudStackCluster>(kubernetes_service::CLUSTER_FINALIZER))
        .objects(finalizer::<CloudStackMachine>(kubernetes_service::MACHINE_FINALIZER))
        .switch(kubernetes_service::SETTING, true, "List each cluster with spec.syncWithACS in the Kubernetes service")
        .switch(machine::REMOVES_BOOTSTRAP_DATA, true, "Replace a new VM's user data once its Node has joined")
        .switch(state_checker::SETTING, false, "Delete each Machine whose VM stops, or runs but does not join");
    kinds().into_iter().fold(provider, Provider::kind)
}

/// The usual templates keep their Secret in `default`. The operator's `usedBy` says which namespaces may use those.
fn credentials<K: Resource>(path: &str) -> SecretRule {
    let reference = SecretReference::new(K::group_kind(), path).namespace_field("namespace");
    SecretRule::referenced(reference, &[SecretVerb::Read]).namespaces(&["default"])
}

fn finalizer<K: Resource>(name: &str) -> ObjectRule {
    ObjectRule::new(K::group_kind(), &[Verb::Patch]).finalizers(&[name])
}

fn kinds() -> [Kind; 8] {
    [
        with_columns(Kind::cluster::<CloudStackCluster>(), "Endpoint", ".spec.controlPlaneEndpoint.host")
            .version(versions::v1beta2)
            .version(versions::cluster_v1beta4),
        Kind::template::<CloudStackClusterTemplate>().version(versions::cluster_template_v1beta4),
        helper(Kind::helper::<CloudStackFailureDomain>(), "Domain", ".spec.name")
            .finalizer("cloudstackfailuredomain.infrastructure.cluster.x-k8s.io")
            .spec_required(),
        helper(Kind::helper::<CloudStackIsolatedNetwork>(), "Network", ".spec.name")
            .finalizer("cloudstackisolatednetwork.infrastructure.cluster.x-k8s.io"),
        helper(Kind::helper::<CloudStackAffinityGroup>(), "Type", ".spec.type")
            .finalizer("affinitygroup.infrastructure.cluster.x-k8s.io"),
        // It waits for bootstrap data itself, in order to record an event.
        Kind::machine::<CloudStackMachine>()
            .waits([Awaited::ClusterInfrastructure])
            .unique_id("spec.providerID")
            .version(versions::v1beta2)
            .short_name("csm")
            .column("Cluster", CLUSTER_COLUMN)
            .column("InstanceState", ".status.instanceState")
            .column("Ready", ".status.ready")
            .column("ProviderID", ".spec.providerID")
            .column("Machine", r#".metadata.ownerReferences[?(@.kind=="Machine")].name"#)
            .wide_column("Reason", REASON_COLUMN),
        Kind::reconciled_template::<CloudStackMachineTemplate>().waits([Awaited::Cluster]).version(versions::v1beta2),
        helper(Kind::helper::<CloudStackMachineStateChecker>(), "Machine", ".metadata.ownerReferences[0].name"),
    ]
}

fn helper(kind: Kind, heading: &str, path: &str) -> Kind {
    with_columns(kind, heading, path).waits([Awaited::Cluster]).version(versions::v1beta2)
}

fn with_columns(kind: Kind, heading: &str, path: &str) -> Kind {
    let kind = kind.column("Cluster", CLUSTER_COLUMN).column(heading, path);
    kind.column("Ready", ".status.ready").column("Reason", REASON_COLUMN)
}

capwasm_sdk::plugin!(provider);
