//! Waits for the host to start an adopted plugin. Until then, its `WasmProvider` still tells the operator to adopt.

use crate::output::say;
use capwasm_contract::{LoadReason, Object};
use capwasm_operator::{ApiClient, provider_crd};
use capwasm_runtime::ObjectStore;
use std::time::Duration;

/// The host tries a refused plugin again at least every 30 seconds.
const PATIENCE: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Returns the last line for the operator.
pub async fn awaited(api: &ApiClient, plugin: &str) -> &'static str {
    let outdated = [LoadReason::KindTaken, LoadReason::UpstreamRunning].map(|reason| reason.to_string());
    let is_outdated = async || {
        let provider = api.get_tree(&provider_crd::api_kind(), "", plugin).await.ok().flatten();
        provider
            .is_some_and(|tree| Object::of(&tree).ready_reason().is_some_and(|said| outdated.contains(&said.into())))
    };
    if is_outdated().await {
        say("Waiting for the host to start the plugin.");
    }
    let noticed = async {
        while is_outdated().await {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    };
    match tokio::time::timeout(PATIENCE, noticed).await {
        Ok(()) => "Done. `capwasm status` shows whether the plugin runs.",
        Err(_) => {
            "The fleet is adopted, but the host has not noticed yet. `capwasm status` shows whether the host runs."
        }
    }
}
