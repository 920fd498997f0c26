//! What `make test` and `make check` run. Cargo would run the same programs one after another.

use std::collections::BTreeMap;
use std::env;
use std::process::Command;

use anyhow::{Result, ensure};
use capwasm_artifacts::cargo::{self, TestProgram};
use capwasm_artifacts::{BUILT, build, root, target_dir};

use crate::runner::{Job, Load};

const E2E: &str = "e2e";
/// The other programs that start a control plane, and so mostly wait.
const WAITING: [&str; 3] = ["small", "store_parity", "testbed"];
const SWEEPING: [&str; 2] = ["harness", "scenarios"];
const TESTS_AT_ONCE: &str = "3";
/// These go first, so that none is left to run alone at the end.
const LONGEST: [&str; 11] = [
    "proxmox scenarios",
    "cloudstack scenarios",
    "vsphere scenarios",
    "e2e scaffold",
    "e2e fleet",
    "e2e lifecycle",
    "e2e vsphere",
    "e2e contract",
    "e2e metal3",
    "e2e cloudstack",
    "small",
];

/// Every test in Rust and Go.
pub fn all() -> Result<Vec<Job>> {
    let (mut doc, mut go) = (cargo::command(), Command::new(root().join("scripts/go.sh")));
    doc.args(["test", "--workspace", "--locked", "--no-fail-fast", "--doc"]);
    // `make lint` runs all of vet.
    go.args(["test", "-vet=off", "./..."]);
    // The script's flags let it share the standard library's build.
    let mut sdk = Command::new(root().join("scripts/go.sh"));
    sdk.env("CAPWASM_GO_MODULE", "sdk/go").args(["test", "-vet=off", "./..."]);
    let mut jobs =
        vec![computing("examples in comments", doc), computing("tests/simulators", go), computing("sdk/go", sdk)];
    for program in cargo::test_programs(&[])? {
        match &*program.name {
            E2E => jobs.extend(areas(&program)?),
            _ => jobs.push(whole(&program)),
        }
    }
    let place = |job: &Job| LONGEST.iter().position(|name| job.name.ends_with(name)).unwrap_or(LONGEST.len());
    jobs.sort_by_key(place);
    Ok(jobs)
}

/// The steps of the providers' scenarios, and the unit tests.
pub fn quick() -> Result<Vec<Job>> {
    let mut jobs = BUILT.iter().copied().map(steps).collect::<Result<Vec<_>>>()?;
    jobs.extend(cargo::test_programs(&["--lib", "--bins"])?.iter().map(whole));
    Ok(jobs)
}

fn steps(plugin: &str) -> Result<Job> {
    let (mut command, scenarios) = (Command::new(build::host()?), format!("plugins/{plugin}/scenarios"));
    command.current_dir(root()).args(["plugin", "test"]).arg(build::plugin(plugin)?).arg(&scenarios);
    command.args(["--only", "steps", "--cache-dir"]).arg(target_dir().join("compile-cache"));
    Ok(computing(&scenarios, command))
}

fn computing(name: &str, command: Command) -> Job {
    Job { name: name.into(), load: Load::Computing, command }
}

fn whole(program: &TestProgram) -> Job {
    let load = match &*program.name {
        name if name == E2E || WAITING.contains(&name) => Load::Waiting,
        name if SWEEPING.contains(&name) => Load::Sweeping,
        _ => Load::Computing,
    };
    let mut command = Command::new(&program.path);
    if load == Load::Sweeping {
        // They take all the processor time that there is, and should get what the tests that wait leave over.
        command = Command::new("nice");
        command.args(["-n", "10"]).arg(&program.path);
    }
    command.current_dir(&program.directory);
    if load == Load::Waiting && env::var_os("RUST_TEST_THREADS").is_none() {
        command.env("RUST_TEST_THREADS", TESTS_AT_ONCE);
    }
    let package = program.directory.strip_prefix(root()).unwrap_or(&program.directory);
    Job { name: format!("{} {}", package.display(), program.name), load, command }
}

/// A process for each top-level module, so that its shared control plane and hosts stop when its last test ends.
fn areas(program: &TestProgram) -> Result<Vec<Job>> {
    let listed = Command::new(&program.path).args(["--list", "--format=terse"]).output()?;
    let text = String::from_utf8(listed.stdout)?;
    let areas = by_area(&text);
    ensure!(listed.status.success() && !areas.is_empty(), "{} does not list its tests", program.path.display());
    let job = |(area, tests): (&str, Vec<&str>)| {
        let mut job = whole(program);
        job.name += &format!(" {area}");
        job.command.arg("--exact").args(tests);
        job
    };
    Ok(areas.into_iter().map(job).collect())
}

fn by_area(listing: &str) -> BTreeMap<&str, Vec<&str>> {
    let mut areas = BTreeMap::<_, Vec<_>>::new();
    for test in listing.lines().filter_map(|line| line.strip_suffix(": test")) {
        areas.entry(test.split_once("::").map_or(test, |(area, _)| area)).or_default().push(test);
    }
    areas
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_test_is_in_the_area_of_its_first_module_and_in_no_other() {
        let areas = by_area("alone: test\nrecording::a: test\nvsphere::b: test\nvsphere::recording::c: test\n");
        let expected = [
            ("alone", vec!["alone"]),
            ("recording", vec!["recording::a"]),
            ("vsphere", vec!["vsphere::b", "vsphere::recording::c"]),
        ];
        assert_eq!(areas, expected.into());
    }
}
