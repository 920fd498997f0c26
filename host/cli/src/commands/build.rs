//! `capwasm plugin build`

use crate::output;
use anyhow::Result;
use std::{path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Args {
    /// The project, in Rust, Go or Python. NAME.wasm is written there
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
    /// For Rust. Choose wasm32-wasip2 if a crate needs WASI's clock or randomness [default: wasm32-unknown-unknown]
    #[arg(long, value_parser = capwasm_authoring::TARGETS)]
    target: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let file = capwasm_authoring::build(&args.directory, args.target.as_deref())?.save(&args.directory)?;
    output::print(&format!("{}\n", file.display()))
}
