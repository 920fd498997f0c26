//! The Proxmox VE provider with the kinds of ionos-cloud's: VMs are clones of a template, with addresses from pools.

mod api;
mod cluster;
mod connection;
mod machine;
mod network;
mod permissions;
mod pools;
mod predecessor;
mod seed;

use api::{ProxmoxCluster, ProxmoxClusterTemplate, ProxmoxMachine, ProxmoxMachineTemplate, v1alpha1};
use capwasm_sdk::descriptor::Wait;
use capwasm_sdk::{kinds::ipam::IPAddressClaim, prelude::*};

const CLUSTER_COLUMN: &str = r".metadata.labels['cluster\.x-k8s\.io/cluster-name']";
const READY_COLUMN: &str = ".status.initialization.provisioned";
const REASON_COLUMN: &str = r#".status.conditions[?(@.type=="Ready")].reason"#;

fn provider() -> Provider {
    let provider = Provider::new("proxmox", env!("CARGO_PKG_VERSION"))
        .replaces(predecessor::upstream())
        .kind(cluster_kind())
        .kind(
            Kind::template::<ProxmoxClusterTemplate>()
                .version(v1alpha1::cluster_template)
                .spec_required()
                .short_name("pct"),
        )
        .kind(machine_kind())
        .kind(
            Kind::template::<ProxmoxMachineTemplate>()
                .version(v1alpha1::machine_template)
                .spec_required()
                .short_name("pmt"),
        );
    permissions::ask(connection::declare_settings(provider))
}

fn wait(awaited: Awaited, reason: &str) -> Wait {
    Wait { reason: Some(reason.to_owned()), ..awaited.into() }
}

fn cluster_kind() -> Kind {
    Kind::cluster::<ProxmoxCluster>()
        .version(v1alpha1::cluster)
        .spec_required()
        .waits([wait(Awaited::ControlPlaneEndpoint, "MissingControlPlaneEndpoint")])
        .wait_condition(cluster::AVAILABLE)
        .woken_by::<pools::InClusterIPPool>()
        .column("Cluster", CLUSTER_COLUMN)
        .column("Ready", READY_COLUMN)
        .column("Endpoint", ".spec.controlPlaneEndpoint")
        .column("Reason", REASON_COLUMN)
}

fn machine_kind() -> Kind {
    Kind::machine::<ProxmoxMachine>()
        .version(v1alpha1::machine)
        .spec_required()
        .waits([
            wait(Awaited::ClusterInfrastructure, "WaitingForClusterInfrastructureReady"),
            wait(Awaited::BootstrapData, "WaitingForBootstrapData"),
        ])
        .wait_condition(machine::PROVISIONED)
        .unique_id("spec.providerID")
        .woken_by::<IPAddressClaim>()
        .short_name("moxm")
        .column("Cluster", CLUSTER_COLUMN)
        .column("Ready", READY_COLUMN)
        .column("Node", ".status.proxmoxNode")
        .column("Provider_ID", ".spec.providerID")
        .column("Machine", r#".metadata.ownerReferences[?(@.kind=="Machine")].name"#)
        .wide_column("VMID", ".spec.virtualMachineID")
        .column("Reason", REASON_COLUMN)
}

capwasm_sdk::plugin!(provider);

/// Makes property tests repeatable.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
