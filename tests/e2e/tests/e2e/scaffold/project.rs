//! A plugin author's directory, and commands in it.

use std::env;
use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::{fs, iter};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

#[derive(Clone)]
pub struct Project {
    pub name: &'static str,
    pub directory: PathBuf,
    /// What starts its simulator, on real time.
    pub simulator: Vec<String>,
    /// For every command.
    pub environment: Vec<(OsString, OsString)>,
}

impl Project {
    /// Clears a place for it. A static is never dropped, so each run of a checkout takes the place of the last.
    pub fn at(name: &'static str, simulator: &[&str], environment: Vec<(OsString, OsString)>) -> Result<Self> {
        let checkout = Sha256::digest(capwasm_artifacts::root().as_os_str().as_encoded_bytes());
        let parent = env::temp_dir().join(format!("capwasm-{name}-{checkout:.8x}"));
        let _ = fs::remove_dir_all(&parent);
        fs::create_dir(&parent).with_context(|| format!("creating {}", parent.display()))?;
        fs::create_dir(parent.join("bin"))?;
        symlink(capwasm_artifacts::build::host()?, parent.join("bin/capwasm"))?;
        let simulator = simulator.iter().map(|&word| word.to_owned()).collect();
        let mut project = Self { name, directory: parent.join(name), simulator, environment };
        project.put_on_path(parent.join("bin"))?;
        Ok(project)
    }

    pub fn put_on_path(&mut self, directory: PathBuf) -> Result<()> {
        let own = self.environment.iter().rfind(|(name, _)| name == "PATH").map(|(_, path)| path.clone());
        let path = own.or_else(|| env::var_os("PATH")).unwrap_or_default();
        self.environment.push(("PATH".into(), env::join_paths(iter::once(directory).chain(env::split_paths(&path)))?));
        Ok(())
    }

    pub fn wasm(&self) -> PathBuf {
        self.directory.join(format!("{}.wasm", self.name))
    }

    /// Runs in its directory or, until there is one, where that will be.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.directory.ancestors().find(|path| path.is_dir()).expect("its parent exists"));
        // A user's shell has nothing that describes this crate or its build.
        let is_ours = |name: &str| {
            (name.starts_with("CARGO")
                && !["CARGO_HOME", "CARGO_REGISTR", "CARGO_HTTP", "CARGO_NET"]
                    .iter()
                    .any(|kept| name.starts_with(kept)))
                || matches!(name, "OUT_DIR" | "RUSTC_BOOTSTRAP" | "KUBECONFIG")
        };
        for (name, _) in env::vars_os().filter(|(name, _)| is_ours(&name.to_string_lossy())) {
            command.env_remove(name);
        }
        command.env("CAPWASM_CACHE_DIR", capwasm_artifacts::target_dir().join("compile-cache"));
        command.envs(self.environment.iter().cloned());
        command
    }

    /// What a command printed. An error has its messages too.
    pub fn run(&self, program: &str, arguments: &[&str]) -> Result<String> {
        let output = self.command(program).args(arguments).output().with_context(|| format!("starting {program}"))?;
        let [printed, said] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        ensure!(output.status.success(), "{program} {}: {}\n{printed}{said}", arguments.join(" "), output.status);
        Ok(printed.into_owned())
    }

    pub fn capwasm(&self, arguments: &[&str]) -> Result<String> {
        self.run("capwasm", arguments)
    }
}
