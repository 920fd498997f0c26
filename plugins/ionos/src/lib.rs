//! The IONOS Cloud provider: Machines become servers on a LAN per cluster and datacenter, and share their endpoint
//! through IP failover.

mod api;
mod capacity;
mod client;
mod cluster;
mod connection;
mod endpoint;
mod inventory;
mod ip_blocks;
mod machine;
mod names;
mod predecessor;
mod tasks;

use api::{IonosCloudCluster, IonosCloudClusterTemplate, IonosCloudMachine, IonosCloudMachineTemplate};
use capwasm_sdk::descriptor::Wait;
use capwasm_sdk::kinds::ipam::IPAddressClaim;
use capwasm_sdk::prelude::*;

const CLUSTER: &str = r".metadata.labels['cluster\.x-k8s\.io/cluster-name']";
const REASON: &str = r#".status.conditions[?(@.type=="Ready")].reason"#;

fn provider() -> Provider {
    let secret = SecretReference::new(IonosCloudCluster::group_kind(), "spec.credentialsRef.name");
    Provider::new("ionoscloud", env!("CARGO_PKG_VERSION"))
        .replaces(predecessor::upstream())
        .kind(cluster_kind())
        .kind(Kind::template::<IonosCloudClusterTemplate>())
        .kind(machine_kind())
        .kind(Kind::reconciled_template::<IonosCloudMachineTemplate>())
        .switch(
            machine::VOLUMES_SETTING,
            false,
            "Deletes every volume that is attached to a server when its Cluster goes.",
        )
        .endpoint("The Cloud API", Some(client::DEFAULT_ORIGIN))
        .reads(client::reads)
        // A control-plane endpoint may be any name.
        .lookups("*")
        .secrets(
            SecretRule::referenced(secret, &[SecretVerb::Read, SecretVerb::EditMetadata])
                .finalizers(&[names::SECRET_FINALIZER_PREFIX]),
        )
        .ip_address_claims(names::MACHINE_FINALIZER)
}

fn cluster_kind() -> Kind {
    Kind::cluster::<IonosCloudCluster>()
        .short_name("icc")
        .column("Cluster", CLUSTER)
        .column("Ready", ".status.ready")
        .column("Endpoint", ".spec.controlPlaneEndpoint")
        .column("Reason", REASON)
}

fn machine_kind() -> Kind {
    let wait = |awaited: Awaited, reason: &str| Wait {
        reason: Some(reason.to_owned()),
        before_finalizer: true,
        ..awaited.into()
    };
    Kind::machine::<IonosCloudMachine>()
        .waits([
            wait(Awaited::ClusterInfrastructure, "WaitingForClusterInfrastructure"),
            wait(Awaited::BootstrapData, "WaitingForBootstrapData"),
        ])
        .wait_condition(api::MACHINE_PROVISIONED)
        .unique_id("spec.providerID")
        .woken_by::<IPAddressClaim>()
        .short_name("icm")
        .column("Cluster", CLUSTER)
        .column("Ready", ".status.ready")
        .column("IPv4 Addresses", ".status.machineNetworkInfo.nicInfo[*].ipv4Addresses")
        .column("Machine Connected Networks", ".status.machineNetworkInfo.nicInfo[*].networkID")
        .wide_column("IPv6 Addresses", ".status.machineNetworkInfo.nicInfo[*].ipv6Addresses")
        .column("Reason", REASON)
}

capwasm_sdk::plugin!(provider);
