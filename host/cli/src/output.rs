//! Standard output and standard error, and YAML for them.

use anyhow::Result;
use capwasm_contract::printable;
use serde::Serialize;
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

/// The exit code of a command that has found something. A script can tell it from 1 for an error and 2 for bad usage.
pub const FINDINGS: u8 = 3;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
}

/// A reader that stops early, such as `head`, is no failure.
pub fn print(text: &str) -> Result<ExitCode> {
    let mut output = std::io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// A line on standard error. Unlike `eprintln!`, it goes on if nobody reads that any more.
pub fn say(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Each on an indented line of its own. The text may come from objects, so none of it may steer the terminal.
pub fn listed(lines: impl IntoIterator<Item = impl ToString>) -> String {
    lines.into_iter().map(|line| format!("\n  {}", printable(&line.to_string()))).collect()
}

/// A heading and its list, or nothing if that is empty.
pub fn print_list(heading: &str, lines: impl IntoIterator<Item = impl ToString>) -> Result<()> {
    let list = listed(lines);
    if list.is_empty() { Ok(()) } else { print(&format!("{heading}:{list}\n")).map(drop) }
}

/// One document, with the marker that lets others follow it.
pub fn yaml(document: &impl Serialize) -> Result<String> {
    Ok(format!("---\n{}", serde_saphyr::to_string(document)?))
}
