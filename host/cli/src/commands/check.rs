//! `capwasm check`

use crate::progress;
use crate::survey::{self, EXIT_CODES, Findings, SurveyArgs};
use anyhow::{Context, Result, ensure};
use capwasm_contract::ObjectExt;
use capwasm_survey::{Survey, unknown_kinds};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// The manifests: a file, a directory, or - for standard input. Repeat for more
    #[arg(short, long = "filename", value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Where objects without a namespace would go [default: the context's namespace]
    #[arg(short, long, value_name = "NAME", value_parser = super::namespace_name)]
    namespace: Option<String>,
    #[command(flatten)]
    survey: SurveyArgs,
}

pub async fn run(Args { files, namespace, survey: args }: Args) -> Result<ExitCode> {
    let manifests = survey::read_manifests(&files)?;
    let world = args.connect().await?;
    if world.url.is_none() {
        crate::output::say("There is no kubeconfig, so only the objects in the files are known.");
    }
    let mut grants = args.plugins.grants(&world).await?;
    let granted = Vec::from_iter(grants.values().flat_map(|grant| grant.kinds.clone()));
    let unknown = unknown_kinds(&manifests, &granted);
    grants.retain(|_, grant| manifests.iter().any(|one| grant.kinds.contains(&one.group_kind())));
    ensure!(!grants.is_empty() || !unknown.is_empty(), "the files have no object of an infrastructure provider");
    let (plugins, mut found) = if grants.is_empty() { Default::default() } else { args.plugins.load(grants).await? };
    found.extend(unknown.into_iter().map(|finding| (String::new(), finding)));
    let (mut findings, namespace) =
        (Findings { objects: 0, found }, namespace.unwrap_or(world.default_namespace.clone()));
    for plugin in plugins {
        let progress = progress::begin(format!("Checking with {}", plugin.name));
        let report =
            Survey::new(plugin.clone(), Arc::new(world.clone()), &progress).check(&manifests, &namespace).await;
        findings.add(&plugin, report.context("cannot read the cluster")?);
    }
    // Each plugin meets the mistakes in the objects that are not a provider's.
    let mut seen = BTreeSet::new();
    findings.found.retain(|(_, finding)| seen.insert(finding.clone()));
    args.print(&findings, "infrastructure object")
}
