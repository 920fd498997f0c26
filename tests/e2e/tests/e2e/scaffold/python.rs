//! The project in Python.

use std::fs;
use std::sync::LazyLock;

use anyhow::Result;

use crate::scaffold::project::Project;

/// Generated and built, and compiled into the shared cache.
pub fn project() -> &'static Project {
    static PROJECT: LazyLock<Project> = LazyLock::new(|| create().unwrap_or_else(|error| panic!("{error:#}")));
    &PROJECT
}

fn generate(name: &'static str) -> Result<Project> {
    let mut project = Project::at(name, &["python3", "simulator/main.py"], Vec::new())?;
    project.put_on_path(capwasm_artifacts::build::tools("python")?)?;
    project.capwasm(&["plugin", "new", name, "--lang", "python"])?;
    Ok(project)
}

fn create() -> Result<Project> {
    let project = generate("adder")?;
    // Where the README's first command would put the same pinned tool.
    std::os::unix::fs::symlink(capwasm_artifacts::build::tools("python")?.join(".."), project.directory.join(".venv"))?;
    project.capwasm(&["plugin", "build"])?;
    project.capwasm(&["plugin", "inspect", "adder.wasm"])?;
    Ok(project)
}

#[test]
fn it_passes_conformance_and_the_sweep_as_it_is() -> Result<()> {
    let printed = project().capwasm(&["plugin", "test", "adder.wasm", "scenarios", "--sweep", "--quick"])?;
    assert!(printed.contains("sweep") && !printed.contains("skipped"), "{printed}");
    Ok(())
}

/// Every call starts from one snapshot of the interpreter, which holds the state of `random` too.
#[test]
fn random_numbers_differ_from_call_to_call() -> Result<()> {
    let scenario = "version: 1
include: [scenarios/shared/cluster.yaml]
steps:
  - settle
  - expect: {requests: {$length: {$min: 4}, $distinct: /headers/x-request-id}}
";
    fs::write(project().directory.join("random.yaml"), scenario)?;
    project().capwasm(&["plugin", "test", "adder.wasm", "random.yaml", "--only", "steps"]).map(drop)
}

#[test]
fn it_is_short_and_clean_under_the_longest_name() -> Result<()> {
    let project = generate("the-longest-name-allowed")?;
    project.run("ruff", &["format", "--check"])?;
    project.run("ruff", &["check"])?;
    let lines = |file| anyhow::Ok(fs::read_to_string(project.directory.join(file))?.lines().count());
    assert!(lines("src/provider.py")? + lines("src/client.py")? < 240);
    Ok(())
}

#[test]
fn a_build_without_the_tool_says_what_to_install() -> Result<()> {
    let project = generate("bare")?;
    let host = capwasm_artifacts::build::host()?;
    let output = project.command(&host.to_string_lossy()).args(["plugin", "build"]).env("PATH", "/nowhere").output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && said.contains("pip install --requirement requirements.txt"), "{said}");
    assert!(!project.wasm().exists());
    Ok(())
}
