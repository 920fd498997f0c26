//! `capwasm chart-hook`: what the Helm chart's Jobs run. deploy/chart/templates/hooks.yaml says why.

use crate::management::{ClusterArgs, Management};
use crate::output;
use anyhow::{Context, Result, ensure};
use capwasm_contract::{ObjectExt, names};
use capwasm_descriptor::ApiKind;
use capwasm_operator::{provider_crd, without_conversion};
use serde_json::{Value, json};
use std::process::ExitCode;

const HOST_ROLE: &str = "capwasm";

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
    /// Delete the host's role, if Kubernetes has made it again while its parts were being deleted
    RemoveRole,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let cluster = args.cluster.connect().await?;
    match args.step {
        Step::UpgradeCrd => upgrade_crd(&cluster).await?,
        Step::WithdrawConversion => withdraw_conversion(&cluster).await?,
        Step::RemoveRole => remove_role(&cluster).await?,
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

/// The role of a host that is installed has an aggregation rule, and stays.
async fn remove_role(cluster: &Management) -> Result<()> {
    let kind = ApiKind::new("rbac.authorization.k8s.io/v1", "ClusterRole");
    if let Some(role) = cluster.get(&kind, "", HOST_ROLE).await?.filter(|role| role["aggregationRule"].is_null()) {
        cluster.api.remove(&kind, "", HOST_ROLE, role.uid()).await.context("cannot delete the host's role")?;
    }
    Ok(())
}
