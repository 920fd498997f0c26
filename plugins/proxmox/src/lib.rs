//! The Proxmox VE provider: QEMU VMs through the REST API alone.

mod api;
mod capacity;
mod check;
mod cluster;
mod connection;
mod files;
mod machine;
mod predecessor;
mod scheduler;
mod seed;
mod storage;

use api::{ProxmoxCluster, ProxmoxClusterTemplate, ProxmoxMachine, ProxmoxMachineTemplate};
use capwasm_proxmox_common::{client, notes};
use capwasm_sdk::{kinds::ipam::IPAddressClaim, prelude::*};

fn provider() -> Provider {
    let credentials = SecretReference::new(ProxmoxCluster::group_kind(), "spec.serverRef.secretRef.name");
    Provider::new("proxmox", env!("CARGO_PKG_VERSION"))
        .replaces(predecessor::upstream())
        .kind(cluster_kind())
        .kind(Kind::template::<ProxmoxClusterTemplate>())
        .kind(machine_kind())
        .kind(Kind::reconciled_template::<ProxmoxMachineTemplate>())
        .setting(scheduler::SETTING, scheduler::SHIPPED_SETTING, "YAML that turns the scheduler's plugins on and off.")
        .switch(machine::EJECT_SETTING, true, "Removes a VM's seed ISO once its Machine has a Node.")
        .endpoint("Each Proxmox VE API that a cluster names", None)
        .reads(client::reads)
        .secrets(SecretRule::referenced(
            credentials.namespace_field("namespace"),
            &[SecretVerb::Read, SecretVerb::EditMetadata],
        ))
        .ip_address_claims(machine::CLAIM_FINALIZER)
}

fn cluster_kind() -> Kind {
    Kind::cluster::<ProxmoxCluster>()
        .waits([Awaited::ControlPlaneEndpoint])
        .column("Ready", ".status.ready")
        .column("Proxmox-Server", ".spec.serverRef.endpoint")
        .column("ControlPlane", ".spec.controlPlaneEndpoint.host")
}

fn machine_kind() -> Kind {
    Kind::machine::<ProxmoxMachine>()
        .unique_id("spec.providerID")
        .woken_by::<IPAddressClaim>()
        .column("Cluster", r".metadata.labels.cluster\.x-k8s\.io/cluster-name")
        .wide_column("Machine", r#".metadata.ownerReferences[?(@.kind=="Machine")].name"#)
        .wide_column("VMID", ".spec.vmID")
        .wide_column("Node", ".spec.node")
        .wide_column("Storage", ".spec.storage")
        .column("ProviderID", ".spec.providerID")
        .column("Status", ".status.instanceStatus")
}

capwasm_sdk::plugin!(provider);

/// Makes property tests repeatable.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
