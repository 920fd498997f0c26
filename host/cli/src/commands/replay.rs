//! `capwasm plugin replay`

use crate::compiler::{self, CacheArgs};
use crate::output;
use anyhow::Result;
use capwasm_harness::replay::replay;
use capwasm_runtime::recording::Recording;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The plugin: the build that was recorded, or another
    #[arg(value_name = "FILE.wasm")]
    file: PathBuf,
    /// A file from the directory of `capwasm run --record-failures`
    recording: PathBuf,
    #[command(flatten)]
    cache: CacheArgs,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let recording = Recording::read(&args.recording)?;
    let (module, _) = compiler::describe(&compiler::runtime(args.cache.cache_dir)?, &args.file).await?;
    let replay = replay(&module, &recording).await;
    output::print(&replay.to_string())?;
    Ok(if replay.divergence.is_some() { output::FINDINGS.into() } else { ExitCode::SUCCESS })
}
