//! `capwasm plan`

use crate::survey::{self, EXIT_CODES, Findings, ScopeArgs, SurveyArgs};
use anyhow::Result;
use capwasm_runtime::recording::Recorder;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
    /// Keep a recording of each call in this directory, with secrets masked
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    #[command(flatten)]
    survey: SurveyArgs,
}

pub async fn run(Args { scope, record, survey: args }: Args) -> Result<ExitCode> {
    let recorder = record.as_deref().map(Recorder::unbounded).transpose()?;
    let world = args.connect().await?.in_cluster(scope.namespace).await?;
    let (plugins, found) = args.plugins.load(args.plugins.grants(&world).await?).await?;
    let mut findings = Findings { objects: 0, found };
    for plugin in plugins {
        let world = world.recording(recorder.clone().map(|recorder| (recorder, plugin.clone())));
        findings.add(&plugin, survey::plan(world, plugin.clone(), &[]).await?);
    }
    args.print(&findings, "object")
}
