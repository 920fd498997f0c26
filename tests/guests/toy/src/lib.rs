//! A small provider for the cloud of `tests/simulators/cmd/toy`.
//!
//! The host's tests run against it. It declares no unique ID and records no installation, so they show what the host
//! protects with no help from a plugin. `capwasm plugin new` writes a provider to copy from.

mod api;
mod client;
mod cluster;
mod disk;
mod machine;
mod template;

use api::{ToyCluster, ToyClusterTemplate, ToyDisk, ToyLegacyCluster, ToyMachine, ToyMachineTemplate};
use capwasm_sdk::descriptor::{EndpointSource, Knob, Predecessor, ReadRule};
use capwasm_sdk::kinds::ipam::IPAddressClaim;
use capwasm_sdk::prelude::*;

/// Kept whole in the file, where tests patch it to get another build.
fn version() -> &'static str {
    std::hint::black_box("1.0.0+build.a")
}

fn provider() -> Provider {
    Provider::new("toy", version())
        .replaces(predecessor())
        .kind(Kind::cluster::<ToyCluster>().spec_required())
        .kind(Kind::cluster::<ToyLegacyCluster>().spec_required().waits([Awaited::ControlPlaneEndpoint]))
        .kind(Kind::template::<ToyClusterTemplate>().spec_required())
        .kind(Kind::machine::<ToyMachine>().spec_required().woken_by::<IPAddressClaim>().pause_hook())
        .kind(Kind::reconciled_template::<ToyMachineTemplate>().spec_required())
        .kind(
            Kind::helper::<ToyDisk>()
                .spec_required()
                .finalizer(disk::FINALIZER)
                .waits([Awaited::Cluster])
                .version(api::disk_v1alpha0),
        )
        .setting(machine::DEFAULT_ZONE, "north", "The zone of a Machine that names no failure domain.")
        .endpoint("Each toy cloud that an object names", None)
        .reads(|| vec![ReadRule::new("GET", "/**"), ReadRule::new("POST", "/login")])
        .secrets(credentials::<ToyCluster>("spec"))
        .secrets(credentials::<ToyLegacyCluster>("spec"))
        .secrets(credentials::<ToyMachine>("spec"))
        .secrets(credentials::<ToyMachineTemplate>("spec.template.spec"))
        .secrets(credentials::<ToyDisk>("spec"))
        .ip_address_claims(machine::CLAIM_FINALIZER)
        .workload(ObjectRule::new(api::Node::group_kind(), &[Verb::Get, Verb::Patch]).labels(&[machine::ROLE_LABEL]))
}

fn predecessor() -> Predecessor {
    Predecessor::new("v0.9.0", "toy-system", "toy-leader")
        .setting(machine::DEFAULT_ZONE, Knob::Flag("zone".into()))
        .endpoint(EndpointSource::new(ToyCluster::group_kind(), "spec.cloud.url"))
        .unknown_field(ToyMachine::group_kind(), "spec.note")
}

fn credentials<K: Resource>(spec: &str) -> SecretRule {
    let reference = SecretReference::new(K::group_kind(), &format!("{spec}.cloud.credentialsSecret"));
    SecretRule::referenced(reference, &[SecretVerb::Read])
}

capwasm_sdk::plugin!(provider);
