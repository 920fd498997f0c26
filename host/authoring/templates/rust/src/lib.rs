//! The {{name}} provider: its kinds, and what it asks to be granted.

mod api;
mod cloud;
mod cluster;
mod machine;

use api::*;
use capwasm_sdk::prelude::*;

fn provider() -> Provider {
    let credentials = SecretReference::new({{Name}}Cluster::group_kind(), "spec.credentialsSecret");
    Provider::new("{{name}}", env!("CARGO_PKG_VERSION"))
        .kind(Kind::cluster::<{{Name}}Cluster>().spec_required().waits([Awaited::ControlPlaneEndpoint]))
        .kind(Kind::template::<{{Name}}ClusterTemplate>().spec_required())
        .kind(Kind::machine::<{{Name}}Machine>().spec_required().unique_id("spec.providerID"))
        .kind(Kind::template::<{{Name}}MachineTemplate>().spec_required())
        .endpoint("The cloud that each {{Name}}Cluster names", None)
        .reads(cloud::reads)
        .secrets(SecretRule::referenced(credentials, &[SecretVerb::Read]))
}

capwasm_sdk::plugin!(provider);
