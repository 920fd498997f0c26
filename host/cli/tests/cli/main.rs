//! The binary's commands, as far as they need no cluster.

mod authoring;
mod compiler;
mod crds;
mod diff;
mod grant;
mod inspect;
mod run;
mod signatures;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// The binary, with nothing of the user's environment.
fn capwasm(arguments: &[&dyn AsRef<OsStr>]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_capwasm"));
    command.args(arguments).env_clear().env("CAPWASM_CACHE_DIR", capwasm_artifacts::target_dir().join("compile-cache"));
    command
}

/// Standard error without the notices of compiling, which depend on what other tests have cached.
fn complaints(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr)
        .split_inclusive('\n')
        .filter(|line| !line.starts_with("Compiling "))
        .collect()
}

/// What a command prints that succeeds without a complaint.
#[track_caller]
fn printed(arguments: &[&dyn AsRef<OsStr>]) -> String {
    let output = capwasm(arguments).output().unwrap();
    assert_eq!((output.status.code(), &*complaints(&output)), (Some(0), ""));
    String::from_utf8(output.stdout).unwrap()
}

/// Checks that a command fails with one line that holds all of `words`, and returns that line.
#[track_caller]
fn assert_fails(command: &mut Command, words: &[&str]) -> String {
    let output = command.output().unwrap();
    let said = complaints(&output);
    assert_eq!((output.status.code(), output.stdout.len(), said.lines().count()), (Some(1), 0, 1), "{said}");
    assert!(said.starts_with("error: ") && words.iter().all(|word| said.contains(word)), "{words:?} in {said}");
    said
}

fn write(directory: &Path, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let file = directory.join(name);
    std::fs::write(&file, content).unwrap();
    file
}

fn documents(yaml: &str) -> Vec<Value> {
    capwasm_testbed::manifest::parse(yaml).unwrap()
}
