//! `capwasm status`: what the API server knows about the host and its fleet. It runs no plugin and calls no cloud.

mod bundle;
mod fleet;
mod host;
mod masking;
mod plugins;
mod tables;
mod troubles;

use super::manifests::USUAL_NAMESPACE;
use crate::management::ClusterArgs;
use crate::output::{self, FINDINGS, Format};
use crate::survey::{EXIT_CODES, ScopeArgs};
use anyhow::{Context, Result};
use capwasm_contract::printable;
use capwasm_operator::provider_crd;
use fleet::{ClusterState, Fleet};
use host::Host;
use jiff::Timestamp;
use plugins::PluginState;
use serde::Serialize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use troubles::Group;

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
    /// How long an object may be unready or being deleted before that is a finding
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = grace)]
    grace: Duration,
    /// Also save it as JSON, with the objects, their Events and the host's logs, all masked
    #[arg(long, value_name = "FILE")]
    bundle: Option<PathBuf>,
    /// Also say whether the plugins in this directory are the ones that run. Repeat for more
    #[arg(long, value_name = "DIR")]
    plugin_dir: Vec<PathBuf>,
    /// The namespace in which the host runs
    #[arg(long, value_name = "NAME", default_value = USUAL_NAMESPACE, value_parser = super::run::values::name)]
    host_namespace: String,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// How to print it
    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,
}

#[derive(Serialize)]
struct Overview<'a> {
    time: Timestamp,
    url: &'a str,
    context: Option<&'a str>,
    namespace: Option<&'a str>,
    host: &'a Host,
    plugins: Vec<PluginState>,
    clusters: Vec<ClusterState>,
    findings: Vec<Group>,
    /// What is paused, or has not been under way for long.
    notes: Vec<Group>,
}

fn grace(text: &str) -> Result<Duration, &'static str> {
    if matches!(text, "0" | "0s") { Ok(Duration::ZERO) } else { super::run::values::period(text) }
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let files = plugins::digests(&args.plugin_dir)?;
    let (cluster, namespace) = (args.cluster.look().await?, args.scope.namespace.as_deref());
    output::say(cluster.heading());
    if let Some(name) = namespace {
        cluster.namespace(name).await?;
    }
    let providers = cluster.list(&provider_crd::api_kind(), None).await.context("is the host installed?")?;
    let (host, fleet) = tokio::join!(Host::read(&cluster, &args.host_namespace), Fleet::read(&cluster, namespace));
    let (fleet, time) = (fleet?, Timestamp::now());

    let (plugins, of_plugins) = plugins::states(&providers, &fleet, &files);
    let (clusters, of_fleet) = fleet.states();
    let all = [host.troubles(time, args.grace), of_plugins, of_fleet].into_iter().flatten();
    let (findings, notes): (Vec<_>, Vec<_>) = all.partition(|trouble| trouble.is_finding(time, args.grace));
    let (url, context) = (cluster.url.as_str(), cluster.context.as_deref());
    let (findings, notes) = (troubles::grouped(findings), troubles::grouped(notes));
    let overview = Overview { time, url, context, namespace, host: &host, plugins, clusters, findings, notes };
    output::print(&match args.output {
        Format::Table => tables::all(&overview),
        Format::Json => serde_json::to_string_pretty(&overview)? + "\n",
    })?;
    if let Some(file) = &args.bundle {
        for omission in bundle::save(file, &cluster, &overview, &providers, &fleet).await? {
            output::say(format!("The bundle is incomplete: {}", printable(&omission)));
        }
        output::say(format!(
            "Saved {}. Secrets are masked, but it has names and addresses: read it before you share it.",
            file.display()
        ));
    }
    Ok(if overview.findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(FINDINGS) })
}
