//! The harness as a plugin's author meets it, on the toy provider and on one with deliberate bugs.

mod command_line;
mod flaws;
mod mistakes;
mod ownership;
mod replay;
mod simulators;
mod steps;
mod toy;

use capwasm_harness::Suite;
use capwasm_harness::report::Report;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

fn scenarios_of(guest: &str) -> PathBuf {
    capwasm_artifacts::root().join("tests/guests").join(guest).join("scenarios")
}

fn plugin(guest: &str) -> PathBuf {
    capwasm_artifacts::simulator("toy");
    capwasm_artifacts::plugin(guest)
}

fn run(suite: &Suite) -> Report {
    tokio::runtime::Runtime::new().unwrap().block_on(suite.run(|_| ())).unwrap()
}

/// A scenario in a directory of its own, in which `shared` is the toy's and `flawed` holds the flawed guest's.
struct Draft {
    directory: TempDir,
    path: PathBuf,
}

impl Draft {
    fn new(text: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        for (target, link) in [(scenarios_of("toy").join("shared"), "shared"), (scenarios_of("flawed"), "flawed")] {
            std::os::unix::fs::symlink(target, directory.path().join(link)).unwrap();
        }
        let path = directory.path().join("draft.yaml");
        std::fs::write(&path, text).unwrap();
        Self { directory, path }
    }

    /// Steps that follow the toy's cluster and one machine. The first is on line 5.
    fn on_toy(steps: &str) -> Self {
        Self::new(&format!("version: 1\ninclude: [shared/cloud.yaml]\nsteps:\n- load: shared/machine.yaml\n{steps}"))
    }

    /// Has the unruly guest attempt these things in the task `t`, once the further steps let it run.
    fn on_unruly(attempts: &str, steps: &str) -> Self {
        let kind = "apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: UnrulyTask";
        let task = format!("{{{kind}, metadata: {{name: t}}, spec: {{steps: {attempts}}}}}");
        Self::new(&format!("version: 1\nsteps:\n- apply: {task}\n{steps}"))
    }

    fn with_flaw(flaw: &str) -> Self {
        Self::new(&format!("version: 1\ninclude: [flawed/machine.yaml]\nsettings: {{flaw: {flaw}}}\n"))
    }

    fn beside(&self, name: impl AsRef<Path>) -> PathBuf {
        self.directory.path().join(name)
    }

    fn suite(&self, guest: &str) -> Suite {
        Suite::new(plugin(guest)).scenarios(&self.path)
    }

    /// What a person would read after running its steps on the toy.
    fn output(&self) -> String {
        run(&self.suite("toy").only("steps")).scenarios[0].to_string()
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}
