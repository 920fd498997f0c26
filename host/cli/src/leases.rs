//! Whether a host is alive, as its Leases show. A `WasmProvider` goes on saying what the last host wrote.

use crate::management::Management;
use anyhow::{Context, Result};
use capwasm_contract::{ObjectExt, Selector, TreeExt};
use capwasm_descriptor::ApiKind;
use capwasm_runtime::ObjectStore;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use std::time::Duration;

const SHARD_LABEL: &str = "wasm.cluster.x-k8s.io/shard";
/// A little more than the usual time between two renewals.
const RENEWAL: Duration = Duration::from_secs(3);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lease {
    pub namespace: String,
    pub name: String,
    pub holder: Option<String>,
    pub renewed: Option<Timestamp>,
    pub is_held: bool,
    #[serde(skip)]
    pub object: Value,
}

impl Lease {
    fn of(object: Value, now: Timestamp) -> Self {
        let holder = object.text_at("/spec/holderIdentity").map(str::to_owned);
        let renewed = object.text_at("/spec/renewTime").and_then(|time| time.parse::<Timestamp>().ok());
        let seconds = object["spec"]["leaseDurationSeconds"].as_i64().unwrap_or(0);
        let is_held =
            holder.is_some() && renewed.is_some_and(|renewed| now.duration_since(renewed).as_secs() < seconds);
        Self {
            namespace: object.namespace().to_owned(),
            name: object.name().to_owned(),
            holder,
            renewed,
            is_held,
            object,
        }
    }
}

/// Those in the host's namespace, or those anywhere that claim a plugin. This machine's clock may be ahead, so one that
/// seems to have run out gets time to be renewed.
pub async fn read(cluster: &Management, namespace: Option<&str>) -> Result<Vec<Lease>> {
    let first = list(cluster, namespace).await?;
    if first.iter().all(|lease| lease.is_held) {
        return Ok(first);
    }
    tokio::time::sleep(RENEWAL).await;
    let mut second = list(cluster, namespace).await?;
    for lease in second.iter_mut().filter(|lease| lease.holder.is_some()) {
        lease.is_held |= first.iter().any(|was| was.object.uid() == lease.object.uid() && was.renewed != lease.renewed);
    }
    Ok(second)
}

async fn list(cluster: &Management, namespace: Option<&str>) -> Result<Vec<Lease>> {
    let selector = if namespace.is_some() { Selector::default() } else { Selector::equal(SHARD_LABEL, "true") };
    let all = cluster.api.list_trees(&ApiKind::new("coordination.k8s.io/v1", "Lease"), namespace, &selector).await;
    let all = all.context("cannot list the host's Leases")?.into_iter();
    let hosts = all.filter(|lease| lease.name().starts_with("capwasm") || lease.label(SHARD_LABEL).is_some());
    Ok(hosts.map(|lease| Lease::of(lease, Timestamp::now())).collect())
}
