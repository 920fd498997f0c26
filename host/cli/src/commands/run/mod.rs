//! `capwasm run`

#[cfg(target_os = "linux")]
mod code_pages;
#[cfg(target_env = "gnu")]
mod heap;
mod logging;
mod serving;
pub mod values;

pub use values::with_kind_flags_folded;

use super::manifests::USUAL_NAMESPACE;
use crate::compiler::{self, CacheArgs};
use anyhow::Result;
use capwasm_operator::Options;
use capwasm_runtime::recording::Recorder;
use std::{ffi::OsString, path::PathBuf, process::ExitCode, time::Duration};
use tokio::signal::unix::{SignalKind, signal};

/// Each thread gets a heap of its own, so one for each processor would make the host's size depend on its node.
pub const MAX_THREADS: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// A directory of .wasm files. Changes take effect with no restart. Repeat for more. Of two files with one name,
    /// the later directory's is used
    #[arg(long, value_name = "DIR", required = true)]
    plugin_dir: Vec<PathBuf>,
    /// More plugin directories, separated by colons and read after --plugin-dir. They need not exist yet
    #[arg(long, value_name = "DIRS", env = "CAPWASM_EXTRA_PLUGIN_DIRS", value_delimiter = ':')]
    extra_plugin_dirs: Vec<OsString>,
    /// How often to look for changes in the plugin directories
    #[arg(long, value_name = "DURATION", default_value = "1s", value_parser = values::period)]
    plugin_scan_interval: Duration,
    /// The management cluster's kubeconfig [default: $KUBECONFIG, ~/.kube/config or the pod's service account]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Reconcile only objects in this namespace [default: all]
    #[arg(long, value_parser = values::namespace)]
    namespace: Option<String>,
    /// Reconcile only objects whose label cluster.x-k8s.io/watch-filter has this value [default: all]
    #[arg(long, value_name = "VALUE")]
    watch_filter: Option<String>,
    /// How often each object is reconciled even if nothing has changed
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = values::period)]
    sync_period: Duration,
    /// The namespace of the Lease, of the webhooks' Service and of their certificate's Secret
    #[arg(long, value_name = "NAME", env = "POD_NAMESPACE", default_value = USUAL_NAMESPACE, value_parser = values::name)]
    host_namespace: String,
    /// How many requests a second the host may send to the API server
    #[arg(long, value_name = "RATE", default_value = "200", value_parser = values::rate)]
    kube_api_qps: f64,
    /// How many requests to the API server may go in one burst
    #[arg(long, value_name = "N", default_value_t = 400, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    kube_api_burst: u32,
    /// How many objects of one kind are reconciled at once, within its plugin's spec.limits.concurrentCalls.
    /// Also written --<kind>-concurrency N
    #[arg(long, value_name = "KIND=N", value_parser = values::concurrency)]
    concurrency: Vec<(String, usize)>,
    /// Turn plugins' settings on or off, unless their WasmProvider sets them
    #[arg(long, value_name = "NAME=BOOL,...", value_delimiter = ',', value_parser = values::feature_gate)]
    feature_gates: Vec<(String, bool)>,
    /// Keep the last failed passes here, with secrets masked, for `capwasm plugin replay`
    #[arg(long, value_name = "DIR")]
    record_failures: Option<PathBuf>,
    #[command(flatten)]
    cache: CacheArgs,
    #[command(flatten)]
    election: serving::ElectionArgs,
    #[command(flatten)]
    webhooks: serving::WebhookArgs,
    #[command(flatten)]
    diagnostics: serving::DiagnosticsArgs,
    #[command(flatten)]
    logging: logging::LoggingArgs,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let shutdown = async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };
    args.logging.start();
    #[cfg(target_env = "gnu")]
    heap::keep_small();
    #[cfg(target_os = "linux")]
    code_pages::release_after_work();
    let options = Options {
        plugin_dirs: args.plugin_dir,
        extra_plugin_dirs: args.extra_plugin_dirs.into_iter().filter(|one| !one.is_empty()).map(Into::into).collect(),
        scan_interval: args.plugin_scan_interval,
        kubeconfig: args.kubeconfig,
        // Empty means all, as it does for Cluster API's own managers.
        namespace: args.namespace.filter(|namespace| !namespace.is_empty()),
        watch_filter: args.watch_filter.filter(|value| !value.is_empty()),
        sync_period: args.sync_period,
        host_namespace: args.host_namespace,
        api_rate: (args.kube_api_qps, args.kube_api_burst),
        concurrency: args.concurrency.into_iter().collect(),
        feature_gates: args.feature_gates.into_iter().collect(),
        election: args.election.options()?,
        webhooks: args.webhooks.options(),
        health_address: args.diagnostics.health_addr,
        diagnostics_address: args.diagnostics.diagnostics_address,
        insecure_diagnostics: args.diagnostics.insecure_diagnostics == Some(true),
        requires_tls_1_3: args.diagnostics.tls_min_version == "VersionTLS13",
        recorder: args.record_failures.as_deref().map(Recorder::bounded).transpose()?,
    };
    capwasm_operator::run(options, compiler::runtime(args.cache.cache_dir)?, shutdown).await?;
    Ok(ExitCode::SUCCESS)
}
