//! Runs plugins against a Kubernetes API server.
//!
//! ```text
//! plugin directory + WasmProviders ── supervisor ──> a controller per plugin ──> run_pass
//!                                                         ^                         │
//!                                    API server ── cache ─┴──── environment <───────┘
//! ```

mod api;
mod api_servers;
mod cache;
pub mod connect;
mod controller;
mod diagnostics;
mod environment;
mod events;
mod fence;
mod leadership;
mod metrics;
mod options;
pub mod provider_crd;
pub mod roles;
mod serving;
mod supervisor;
mod webhooks;
pub mod workload;

pub use api::ApiClient;
pub use options::{CertificateFiles, Election, Options, Reached, WebhookOptions};
pub use supervisor::files::{plugin_files, read_plugin};
pub use supervisor::predecessor::Origin;
pub use supervisor::without_conversion;

use capwasm_runtime::Runtime;
use environment::World;
use futures::future::OptionFuture;
use leadership::Candidate;
use std::{sync::Arc, time::Duration};
use webhooks::Webhooks;

/// Leaves room within the ten seconds in which a provider's pod is expected to stop.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(8);
const RESIGN_TIMEOUT: Duration = Duration::from_secs(1);
const PROXY_VARIABLES: [&str; 6] = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];

/// Runs until `shutdown`, and then gives running passes time to store their results. An error is one line.
pub async fn run(options: Options, runtime: Arc<Runtime>, shutdown: impl Future<Output = ()>) -> anyhow::Result<()> {
    let mut shutdown = std::pin::pin!(shutdown);
    plugin_files(&options.plugin_dirs)?;
    let loading = Arc::new(());
    let starting = async {
        let management = connect::management(options.kubeconfig.as_deref()).await?;
        let world = World::start(options, runtime, management, &loading).await?;
        diagnostics::start(&world).await.map(|()| world)
    };
    let world = tokio::select! {
        started = starting => started?,
        () = &mut shutdown => return Ok(()),
    };
    warn_of_proxy_variables();
    tokio::join!(act(&world, loading, shutdown), async {
        world.stopping.cancelled().await;
        let webhooks = OptionFuture::from(world.webhooks.as_deref().map(Webhooks::stop));
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, webhooks).await;
    });
    Ok(())
}

async fn act(world: &Arc<World>, loading: Arc<()>, shutdown: impl Future<Output = ()>) {
    // Outside the rate limit and the pool, so that neither a flood of passes nor dead connections can cost the Lease.
    let mut candidate =
        world.options.election.clone().map(|election| {
            Candidate::new(world.cache.api.separate(election.request_timeout()), &world.options, election)
        });
    let serving = async {
        tokio::select! {
            () = supervisor::run(world, loading) => {}
            () = shutdown => tracing::info!("stopping"),
        }
        tokio::time::timeout(SHUTDOWN_GRACE, world.stop()).await.is_ok()
    };
    // The Lease is renewed for as long as passes run.
    let is_drained = tokio::select! {
        is_drained = serving => is_drained,
        Some(()) = OptionFuture::from(candidate.as_mut().map(|candidate| candidate.campaign(&world.leadership))) => false,
    };
    if !is_drained {
        tracing::warn!("passes still running after {SHUTDOWN_GRACE:?} were cut off; the next start resumes them");
    } else if let Some(candidate) = candidate {
        let _ = tokio::time::timeout(RESIGN_TIMEOUT, candidate.resign(&world.leadership)).await;
    }
}

fn warn_of_proxy_variables() {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let set: Vec<_> = PROXY_VARIABLES.into_iter().filter(is_set).collect();
    if !set.is_empty() {
        tracing::warn!(
            "{} ignored for plugins and workload clusters: set spec.endpoints[].proxy or spec.workloadProxy in the WasmProvider",
            set.join(", ")
        );
    }
}
