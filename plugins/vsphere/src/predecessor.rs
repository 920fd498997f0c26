//! cluster-api-provider-vsphere, for `capwasm adopt`.

use crate::api::{
    VSphereCluster, VSphereDeploymentZone, VSphereFailureDomain, VSphereMachine, VSphereMachineTemplate, VSphereVM,
    supervisor,
};
use crate::permissions;
use crate::settings::*;
use capwasm_sdk::Resource;
use capwasm_sdk::descriptor::{EndpointSource, Knob, Predecessor};

pub fn upstream() -> Predecessor {
    let vcenter = |kind| EndpointSource::new(kind, "spec.server").unchecked_when(&[("spec.thumbprint", "")]);
    let predecessor = Predecessor {
        namespace_setting: Some(CREDENTIALS_NAMESPACE.into()),
        ..Predecessor::new("v1.16.0", DEFAULT_CREDENTIALS_NAMESPACE, "capv-controller-manager-runtime")
    };
    let predecessor = ["contentLibrary", "datastoreCluster"].iter().fold(predecessor, |predecessor, field| {
        predecessor
            .unknown_field(VSphereMachine::group_kind(), &format!("spec.{field}"))
            .unknown_field(VSphereVM::group_kind(), &format!("spec.{field}"))
            .unknown_field(VSphereMachineTemplate::group_kind(), &format!("spec.template.spec.{field}"))
    });
    predecessor
        .unknown_field(VSphereFailureDomain::group_kind(), "spec.topology.datastoreCluster")
        .mode(SUPERVISOR_MODE, &supervisor::VSphereCluster::group_kind().group, permissions::supervisor_kinds())
        .setting(NODE_ANTI_AFFINITY, Knob::Gate("NodeAntiAffinity".into()))
        .setting(MULTI_NETWORKS, Knob::Gate("MultiNetworks".into()))
        .setting(NAMESPACE_SCOPED_ZONES, Knob::Gate("NamespaceScopedZones".into()))
        .setting(NODE_AUTO_PLACEMENT, Knob::Gate("NodeAutoPlacement".into()))
        .setting(NETWORK_PROVIDER, Knob::Flag("network-provider".into()))
        .setting(VM_OPERATOR_VERSION, Knob::Flag("vm-operator-api-version".into()))
        .endpoint(vcenter(VSphereCluster::group_kind()))
        .endpoint(vcenter(VSphereVM::group_kind()))
        // These two borrow a cluster's thumbprint.
        .endpoint(EndpointSource::new(VSphereDeploymentZone::group_kind(), "spec.server"))
        .endpoint(EndpointSource::new(VSphereMachineTemplate::group_kind(), "spec.template.spec.server"))
}
