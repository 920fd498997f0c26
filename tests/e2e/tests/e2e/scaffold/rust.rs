//! The project in Rust.

use std::sync::LazyLock;

use anyhow::Result;

use crate::scaffold::project::Project;
use crate::scaffold::tutorial;

/// As the tutorial's first section leaves it.
pub fn project() -> &'static Project {
    static PROJECT: LazyLock<Project> = LazyLock::new(|| create().unwrap_or_else(|error| panic!("{error:#}")));
    &PROJECT
}

fn create() -> Result<Project> {
    // Its dependencies are compiled once, not once a run.
    let environment = vec![("CARGO_TARGET_DIR".into(), capwasm_artifacts::target_dir().join("scaffold").into())];
    let simulator = ["cargo", "run", "--quiet", "--package", "acme-simulator"];
    let mut project = Project::at(tutorial::NAME, &simulator, environment)?;
    project.put_on_path(capwasm_artifacts::build::tools("rust")?)?;
    tutorial::follow(tutorial::CREATE, &project)?;
    // Or the tests would all compile these at once, against the harness's time limit.
    project.run("cargo", &["build", "--package", "acme-simulator"])?;
    project.capwasm(&["plugin", "inspect", "acme.wasm"])?;
    Ok(project)
}

#[test]
fn it_passes_conformance_and_the_sweep_as_it_is() -> Result<()> {
    let printed = tutorial::follow(tutorial::TEST, project())?;
    assert!(printed.contains("AcmeMachineTemplate") && printed.contains("sweep"), "{printed}");
    assert!(!printed.contains("skipped"), "{printed}");
    Ok(())
}

#[test]
fn a_field_that_is_added_reaches_the_cloud() -> Result<()> {
    let copy = Project { directory: project().directory.with_file_name("extended"), ..project().clone() };
    project().run("cp", &["--archive", ".", "../extended"])?;
    tutorial::follow(tutorial::EXTEND, &copy)?;
    assert_ne!(std::fs::read(copy.wasm())?, std::fs::read(project().wasm())?);
    Ok(())
}
