//! `capwasm plugin test`

use crate::compiler::{self, CacheArgs};
use crate::output;
use anyhow::{Context, Result};
use capwasm_harness::Suite;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The plugin
    #[arg(value_name = "FILE.wasm")]
    file: PathBuf,
    /// Scenario files, or directories of them
    #[arg(value_name = "SCENARIO", required = true)]
    scenarios: Vec<PathBuf>,
    /// Also run each scenario with each fault in each host call, and with each edit that a careless user could make
    #[arg(long)]
    sweep: bool,
    /// Try each sort of fault, edit and early deletion only once
    #[arg(long)]
    quick: bool,
    /// Make only one part of the sweep's runs, such as 2/5 for the second of five
    #[arg(long, value_name = "PART/PARTS")]
    share: Option<capwasm_harness::Share>,
    /// Run only one check, such as move, or one of its runs, such as sweep:12:lost, and show all its calls if it fails
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Also write the results to this file as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a recording of each pass of the clean runs to this directory
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Where to look for simulators first
    #[arg(long, value_name = "DIR")]
    simulator_dir: Option<PathBuf>,
    #[command(flatten)]
    cache: CacheArgs,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let cache_dir = args.cache.cache_dir.or_else(|| capwasm_harness::cache_beside(&args.file));
    let mut suite = Suite::new(args.file).runtime(compiler::runtime(cache_dir)?).before_compiling(compiler::announce);
    suite = args.scenarios.into_iter().fold(suite, Suite::scenarios);
    suite = args.only.into_iter().fold(suite, Suite::only);
    suite = args.share.into_iter().fold(suite, Suite::share);
    suite = args.simulator_dir.into_iter().fold(suite, Suite::simulator_dir);
    suite = args.record.into_iter().fold(suite, Suite::record);
    suite = if args.sweep { suite.sweep() } else { suite };
    suite = if args.quick { suite.quick() } else { suite };

    // The exit status and the JUnit file still count if nobody reads the output.
    let show = |text: String| drop(output::print(&text));
    let report = suite.run(|scenario| show(scenario.to_string())).await?;
    show(report.summary() + "\n");
    if let Some(path) = &args.junit {
        std::fs::write(path, report.junit()).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
