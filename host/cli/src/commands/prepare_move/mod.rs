//! `capwasm prepare-move`: gives the target of a `clusterctl move` what clusterctl would bring too late, or never.

mod arrival;
mod charge;
mod copying;
mod differences;
mod survey;

use crate::leases;
use crate::management::{ClusterArgs, Management};
use crate::output::{self, listed};
use anyhow::{Context, Result, bail, ensure};
use capwasm_contract::{ObjectExt, TreeExt, printable};
use capwasm_operator::provider_crd;
use capwasm_runtime::ObjectStore;
use copying::{Action, Existing, Transfer};
use serde_json::Value;
use std::time::{Duration, Instant};
use std::{path::PathBuf, process::ExitCode};
use survey::Survey;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[command(after_help = "--kubeconfig and --context name the source, which is only read.")]
pub struct Args {
    /// The namespace whose clusters will move [default: that of the source's context]
    #[arg(long, short, value_name = "NAME", value_parser = super::run::values::name)]
    namespace: Option<String>,
    #[command(flatten)]
    source: ClusterArgs,
    /// The kubeconfig of the target management cluster, which must have capwasm installed [default: the source's kubeconfig]
    #[arg(long, value_name = "FILE", required_unless_present = "to_kubeconfig_context")]
    to_kubeconfig: Option<PathBuf>,
    /// The target's context [default: that kubeconfig's current context]
    #[arg(long, value_name = "NAME")]
    to_kubeconfig_context: Option<String>,
    /// What to do where the target has a different grant, role or Secret of the same name, or the namespace without its labels
    #[arg(long, value_name = "CHOICE", default_value = "refuse")]
    existing: Existing,
    /// Check, and print what would be copied
    #[arg(long)]
    dry_run: bool,
    /// How long to wait for the target's plugins to be ready
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = super::run::values::period)]
    timeout: Duration,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let source = args.source.connect().await.context("the source")?;
    let to_kubeconfig = args.to_kubeconfig.as_deref().or(args.source.kubeconfig.as_deref());
    let target =
        Management::connect(to_kubeconfig, args.to_kubeconfig_context.as_deref()).await.context("the target")?;
    let namespace = args.namespace.as_deref().unwrap_or(&source.default_namespace);
    output::print(&format!(
        "Source: {}\nTarget: {}\nNamespace: {}\n",
        source.described(),
        target.described(),
        printable(namespace)
    ))?;
    ensure!(source.id != target.id, "the source and the target are one cluster, at {}", target.url);
    let Survey { objects, moving, obstacles } = Survey::of(&source, &target, namespace).await?;
    let mut refusal = listed(obstacles) + &listed(charge::obstacles(&source, &target, namespace).await?);
    let mut transfers = Vec::new();
    for object in &objects {
        let transfer = Transfer::plan(object, &target.api, args.existing).await?;
        if transfer.action == Action::Refuse {
            refusal += &listed([format!(
                "{} differs on the target: pass --existing=keep or --existing=replace",
                object.key()
            )]);
            refusal += &listed(transfer.differences().iter().map(|line| format!("  {line}")));
        }
        transfers.push(transfer);
    }
    let gaps = arrival::obstacles(&target, &moving, &transfers).await?;
    refusal += &listed(gaps.iter().map(|gap| format!("{gap}. Change that there, or pass --existing=replace")));
    ensure!(refusal.is_empty(), "nothing was copied:{refusal}");

    for transfer in &transfers {
        if !args.dry_run {
            transfer.carry_out(&target.api).await?;
        }
        let differences = listed(transfer.differences().into_iter().filter(|_| transfer.action == Action::Keep));
        output::print(&format!("{transfer}{}{differences}\n", if args.dry_run { " (dry run)" } else { "" }))?;
    }
    if args.dry_run {
        return Ok(ExitCode::SUCCESS);
    }
    let plugins = Vec::from_iter(moving.iter().map(|part| part.plugin.as_str()));
    wait_until_ready(&target, &plugins, args.timeout).await?;
    let until = charge::claim_ahead(&target, namespace).await?;
    output::print(&format!("Namespace {namespace} claimed for what arrives until {until:.0}\n"))?;
    output::print(&format!("The target runs {}, and is ready for clusterctl move.\n", plugins.join(", ")))
}

async fn wait_until_ready(target: &Management, plugins: &[&str], timeout: Duration) -> Result<()> {
    let started = Instant::now();
    loop {
        let mut unready = Vec::new();
        for plugin in plugins {
            let provider = target.api.get_tree(&provider_crd::api_kind(), "", plugin).await;
            let provider = provider.context("the target")?.unwrap_or_default();
            unready.extend(why_unready(&provider).map(|why| format!("WasmProvider {plugin}: {why}")));
        }
        let leases = leases::read(target, None).await.context("the target")?;
        if !leases.is_empty() && !leases.iter().any(|lease| lease.is_held) {
            unready.push(format!("no host renews the Lease {}/{}", leases[0].namespace, leases[0].name));
        }
        if unready.is_empty() {
            return Ok(());
        }
        if started.elapsed() > timeout {
            bail!("the target is not ready; put this right and run the command again:{}", listed(&unready));
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

fn why_unready(provider: &Value) -> Option<String> {
    let mut conditions = provider["status"]["conditions"].as_array().into_iter().flatten();
    let current = |one: &&Value| one["type"] == "Ready" && one["observedGeneration"] == provider.generation();
    let Some(ready) = conditions.find(current) else { return Some("no host has written its status yet".to_owned()) };
    let text = |pointer| ready.text_at(pointer).unwrap_or_default();
    (ready["status"] != "True").then(|| format!("{}: {}", text("/reason"), text("/message")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_an_answer_to_the_current_grant_counts() {
        let why = |status: &str, observed: u64| {
            let ready = json!({"type": "Ready", "status": status, "reason": "R", "message": "m", "observedGeneration": observed});
            why_unready(&json!({"metadata": {"generation": 2}, "status": {"conditions": [ready]}}))
        };
        assert_eq!((why("True", 2), why("False", 2)), (None, Some("R: m".to_owned())));
        assert!(why("True", 1).is_some() && why_unready(&Value::Null).is_some());
    }
}
