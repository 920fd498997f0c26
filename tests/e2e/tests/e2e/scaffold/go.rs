//! The project in Go, and what all modules in Go share.

use std::sync::LazyLock;

use anyhow::Result;

use crate::scaffold::project::Project;
use crate::scaffold::tutorial;

/// A place for a project, with Go on its path.
pub fn place(name: &'static str, simulator: &[&str]) -> Result<Project> {
    let mut project = Project::at(name, simulator, Vec::new())?;
    project.put_on_path(capwasm_artifacts::build::tools("go")?)?;
    // As in scripts/go.sh, whose build of the standard library then serves the simulator too.
    let flags = [("GOFLAGS", "-buildvcs=false -gcflags=all=-dwarf=false"), ("CGO_ENABLED", "0")];
    project.environment.extend(flags.map(|(name, value)| (name.into(), value.into())));
    Ok(project)
}

/// Builds a copy of one of the repository's modules.
pub fn built_copy(name: &'static str, module: &str, simulator: &[&str]) -> Result<Project> {
    let (project, root) = (place(name, simulator)?, capwasm_artifacts::root());
    project.run("cp", &["--recursive", &root.join(module).to_string_lossy(), name])?;
    project.run("go", &["mod", "edit", &format!("-replace=capwasm.example/sdk={}", root.join("sdk/go").display())])?;
    project.capwasm(&["plugin", "build"])?;
    Ok(project)
}

/// As the tutorial's section leaves it, with what its commands printed. Go may download nothing.
fn followed() -> &'static (Project, String) {
    static FOLLOWED: LazyLock<(Project, String)> =
        LazyLock::new(|| follow().unwrap_or_else(|error| panic!("{error:#}")));
    &FOLLOWED
}

fn follow() -> Result<(Project, String)> {
    let mut project = place("gopher", &["go", "run", "./simulator"])?;
    project.environment.push(("GOPROXY".into(), "off".into()));
    let printed = tutorial::follow(tutorial::IN_GO, &project)?;
    Ok((project, printed))
}

pub fn project() -> &'static Project {
    &followed().0
}

#[test]
fn it_passes_conformance_and_the_sweep_and_a_field_that_is_added_reaches_its_crd() -> Result<()> {
    let printed = &followed().1;
    assert!(printed.contains("sweep (") && printed.contains("4 passed, 0 failed"), "{printed}");
    assert!(!printed.contains("skipped"), "{printed}");
    let described = project().capwasm(&["plugin", "inspect", "gopher.wasm", "-o", "json"])?;
    assert!(described.contains("What the server boots from"), "{described}");
    Ok(())
}

#[test]
fn it_is_clean_to_gofmt_and_vet() -> Result<()> {
    assert_eq!(project().run("gofmt", &["-l", "."])?, "");
    project().run("go", &["vet", "./..."]).map(drop)
}

#[test]
fn a_build_without_go_says_what_to_install() -> Result<()> {
    let project = place("goless", &[])?;
    project.capwasm(&["plugin", "new", "goless", "--lang", "go"])?;
    let host = capwasm_artifacts::build::host()?;
    let output = project.command(&host.to_string_lossy()).args(["plugin", "build"]).env("PATH", "/nowhere").output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && said.contains("install Go"), "{said}");
    Ok(())
}
