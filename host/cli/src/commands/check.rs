//! `capwasm check`

use crate::progress;
use crate::survey::{self, EXIT_CODES, Findings, SurveyArgs};
use anyhow::{Context, Result, ensure};
use capwasm_contract::{ObjectExt, names, nearest};
use capwasm_descriptor::GroupKind;
use capwasm_survey::{Finding, Sort, Survey};
use serde_json::Value;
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
    let is_providers = |one: &&Value| names::is_within(&one.group_kind().group, names::INFRASTRUCTURE_GROUP);
    let own = Vec::from_iter(manifests.iter().filter(is_providers));
    ensure!(!own.is_empty(), "the files have no object in the group {}", names::INFRASTRUCTURE_GROUP);
    let world = args.connect().await?;
    if world.url.is_none() {
        crate::output::say("There is no kubeconfig, so only the objects in the files are known.");
    }
    let mut grants = args.plugins.grants(&world).await?;
    let granted = Vec::from_iter(grants.values().flat_map(|grant| grant.kinds.clone()));
    let strangers = Vec::from_iter(
        own.iter().filter(|one| !granted.contains(&one.group_kind())).map(|one| stranger(one, &granted)),
    );
    grants.retain(|_, grant| own.iter().any(|one| grant.kinds.contains(&one.group_kind())));
    ensure!(!grants.is_empty(), "{}", strangers[0].message);
    let (plugins, mut found) = args.plugins.load(grants).await?;
    found.extend(strangers.into_iter().map(|finding| (String::new(), finding)));
    let (mut findings, namespace) =
        (Findings { objects: 0, found }, namespace.unwrap_or(world.default_namespace.clone()));
    for plugin in plugins {
        let progress = progress::begin(format!("Checking with {}", plugin.name));
        let report =
            Survey::new(plugin.clone(), Arc::new(world.clone()), &progress).check(&manifests, &namespace).await;
        findings.add(&plugin, report.context("cannot read the cluster")?);
    }
    args.print(&findings, "object")
}

fn stranger(manifest: &Value, granted: &[GroupKind]) -> Finding {
    let advice = nearest(manifest.kind(), granted.iter().map(|kind| kind.kind.as_str()));
    let advice = advice.map(|kind| format!("; the nearest that one has is {kind}")).unwrap_or_default();
    let message = format!("no WasmProvider has {} under spec.kinds{advice}", manifest.group_kind());
    Finding::new(Sort::Mistake, &manifest.key(), "kind", message)
}
