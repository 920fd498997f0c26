//! The vSphere provider: Machines become VMs, cloned from a template in vCenter or run by a Supervisor's VM Operator.

mod api;
mod capacity;
mod checker;
mod client;
mod cluster;
mod connection;
mod identity;
mod inventory;
mod kinds;
mod machine;
mod naming;
mod permissions;
mod predecessor;
mod settings;
mod supervisor;
mod vm;
mod zone;

use capwasm_sdk::Provider;

fn provider() -> Provider {
    let provider =
        settings::declare(Provider::new("vsphere", env!("CARGO_PKG_VERSION")).replaces(predecessor::upstream()));
    let provider = provider.reads(client::reads);
    let kinds = kinds::of_govmomi_mode().into_iter().chain(kinds::of_supervisor_mode());
    permissions::of_supervisor_mode(permissions::of_govmomi_mode(kinds.fold(provider, Provider::kind)))
}

capwasm_sdk::plugin!(provider);
