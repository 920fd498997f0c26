//! `capwasm chart-hook`: what the Helm chart's Jobs run. deploy/chart/templates/hooks.yaml says why.

use crate::management::{ClusterArgs, Management};
use crate::output;
use anyhow::{Context, Result, ensure};
use capwasm_contract::{ObjectExt, names};
use capwasm_operator::{provider_crd, without_conversion};
use serde_json::{Value, json};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    step: Step,
    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Step {
    /// Give the CRD of WasmProviders this release's schema
    UpgradeCrd,
    /// Serve plugins' kinds without the conversion webhook of the host in this namespace, which has gone
    WithdrawConversion,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let cluster = args.cluster.connect().await?;
    match args.step {
        Step::UpgradeCrd => upgrade_crd(&cluster).await?,
        Step::WithdrawConversion => withdraw_conversion(&cluster).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn upgrade_crd(cluster: &Management) -> Result<()> {
    let wanted = provider_crd::build();
    let installed = cluster.get(&names::crd(), "", wanted.name()).await?;
    let installed = installed.with_context(|| format!("there is no CRD {}", wanted.name()))?;
    cluster.edit(&installed, |_| Some(json!({"spec": wanted["spec"]}))).await
}

async fn withdraw_conversion(cluster: &Management) -> Result<()> {
    let calls_this_host = |crd: &Value| {
        crd["spec"]["conversion"]["webhook"]["clientConfig"]["service"]["namespace"] == *cluster.default_namespace
    };
    let mut left = Vec::new();
    for known in &cluster.kinds {
        let Some(crd) = cluster.crd(&known.kind.group_kind()).await?.filter(calls_this_host) else { continue };
        match without_conversion(&crd) {
            Ok(_) => cluster.edit(&crd, |current| without_conversion(current).ok()).await?,
            Err(cause) => left.push(cause.message),
        }
    }
    ensure!(left.is_empty(), "install the host again, and let it rewrite these first:{}", output::listed(&left));
    Ok(())
}
