//! What running the host in production takes: webhooks, replicas, metrics and installing it.

mod admission;
mod chart;
mod conversion;
mod diagnostics;
mod grants;
mod install;
mod reapply;
mod release;
mod replicas;
mod shards;

use anyhow::Result;
use capwasm_e2e::toy::Toy;
use capwasm_testbed::{ControlPlane, Flavor, HostBuilder, condition};

/// Webhooks and Leases are cluster-wide.
async fn private_toy(flavor: Flavor) -> Result<Toy> {
    Toy::on(&ControlPlane::private(flavor).await?).await
}

fn host(toy: &Toy) -> HostBuilder {
    toy.plane.host().plugin("toy")
}

async fn provider_has_reason(toy: &Toy, reason: &str) -> Result<()> {
    toy.kube
        .wait_for("WasmProvider", "toy", |provider| condition(provider, "Ready")["reason"] == reason)
        .await
        .map(drop)
}

/// Why the API server refused.
fn refusal<T: std::fmt::Debug>(result: Result<T>) -> String {
    format!("{:#}", result.expect_err("it was admitted"))
}
