//! The Go SDK's hand-written ABI against the host's, and the traps that a plugin in Go meets.

use std::fs;
use std::sync::LazyLock;

use anyhow::Result;

use crate::scaffold::{go, project::Project};

fn exercise() -> &'static Project {
    static PROJECT: LazyLock<Project> = LazyLock::new(|| {
        let project = go::built_copy("exercise", "sdk/go/testdata/exercise", &[]).unwrap();
        project.capwasm(&["plugin", "inspect", "exercise.wasm"]).unwrap();
        project
    });
    &PROJECT
}

fn run(scenarios: &str, only: &str) -> Result<String> {
    let simulators = capwasm_artifacts::simulator("toy").with_file_name("");
    let options = ["--only", only, "--simulator-dir", &simulators.to_string_lossy()];
    exercise().capwasm(&[&["plugin", "test", "exercise.wasm", scenarios][..], &options].concat())
}

fn run_text(name: &str, text: &str, only: &str) -> Result<String> {
    let file = format!("{name}.yaml");
    fs::write(exercise().directory.join(&file), format!("version: 1\n{text}"))?;
    run(&file, only)
}

#[test]
fn every_import_and_export_carries_its_fields() -> Result<()> {
    run("scenarios", "steps").map(drop)
}

#[test]
fn large_replies_neither_trap_nor_pile_up() -> Result<()> {
    let text = format!(
        "steps:
  - grant: {{limits: {{memoryMiB: 20}}}}
  - reply: {{body: {}}}
  - load: {{file: scenarios/shared/task.yaml, with: {{DO: large}}}}
  - settle
  - expect: {{objects: {{GoTask/large: {{status: {{results: [3000000 <nil>]}}}}}}}}",
        "x".repeat(3_000_000)
    );
    run_text("large", &text, "steps").map(drop)
}

#[test]
fn a_call_that_waits_or_retries_by_itself_fails_and_is_told_what_to_do() {
    for (task, only, complaint) in [
        ("poll", "steps", "slept, and then sent GET /servers again"),
        ("spin", "steps", "sent GET /servers more than 20 times in a row"),
        ("sleep", "steps", "slept for more than 3 s"),
        ("retry", "sweep", "sent POST /servers again without looking"),
    ] {
        let text = format!("include: scenarios/shared/run.yaml\nvariables: {{DO: {task}}}");
        let said = run_text(task, &text, only).unwrap_err().to_string();
        assert!(said.contains(complaint) && said.contains("Turn off the retries"), "{said}");
    }
}

#[test]
fn a_panic_before_describe_shows_its_output() -> Result<()> {
    let project = go::built_copy("panicking", "sdk/go/testdata/panicking", &[])?;
    let said = project.capwasm(&["plugin", "inspect", "panicking.wasm"]).unwrap_err().to_string();
    assert!(said.contains("panic: no way to start plugin") && said.contains("main.go:"), "{said}");
    Ok(())
}
