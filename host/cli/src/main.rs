//! The `capwasm` binary.

mod commands;
mod compiler;
mod holders;
mod keys;
mod leases;
mod management;
mod output;
mod plugin_file;
mod progress;
mod secrets;
mod survey;
mod table;

use clap::Parser;
use commands::Command;
use std::process::ExitCode;

/// Runs Cluster API infrastructure providers as sandboxed WebAssembly components.
#[derive(Parser)]
#[command(name = "capwasm", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    Cli::parse_from(commands::with_kind_flags_folded(std::env::args_os())).command.run().unwrap_or_else(|error| {
        output::say(format!("error: {error:#}"));
        ExitCode::FAILURE
    })
}
