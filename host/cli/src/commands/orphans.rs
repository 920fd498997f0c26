//! `capwasm orphans`

use crate::survey::{self, EXIT_CODES, Findings, ScopeArgs, SurveyArgs};
use crate::{output, progress};
use anyhow::{Context, Result, bail};
use capwasm_survey::{Sort, Survey};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// Use the endpoint and credentials of the InfraCluster and Secret in this file, and not those in the cluster.
    /// Repeat for more
    #[arg(short, long = "filename", value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    survey: SurveyArgs,
}

pub async fn run(Args { files, scope, survey: args }: Args) -> Result<ExitCode> {
    let manifests = survey::read_manifests(&files)?;
    let world = args.connect().await?.in_cluster(scope.namespace.clone()).await?;
    let (plugins, found) = args.plugins.load(args.plugins.grants(&world).await?).await?;
    let (mut findings, home) =
        (Findings { objects: 0, found }, scope.namespace.as_ref().unwrap_or(&world.default_namespace));
    for plugin in plugins {
        let progress = progress::begin(format!("Listing what {} has marked", plugin.name));
        let survey = Survey::new(plugin.clone(), Arc::new(world.clone()), &progress);
        let report =
            survey.orphans(scope.namespace.as_deref(), &manifests, home).await.context("cannot read the fleet")?;
        if report.objects == 0 && report.findings.is_empty() {
            output::say(format!(
                "{} has no InfraCluster whose credentials could list its resources. Give one with -f.",
                plugin.name
            ));
        }
        findings.add(&plugin, report);
    }
    if findings.objects == 0 {
        let problems = findings.found.iter().map(|(_, one)| format!("{}: {}", one.object(), one.message));
        bail!("no infrastructure could be listed{}", output::listed(problems));
    }
    let code = args.print(&findings, "cluster")?;
    if findings.found.iter().any(|(_, finding)| finding.sort == Sort::Orphan) {
        output::say(
            "Before you delete any of these, make sure that no other management cluster on the same account holds it.",
        );
    }
    output::say("Resources without a mark, such as those that another controller made, are not listed.");
    Ok(code)
}
