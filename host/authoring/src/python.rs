//! Plugins in Python, which componentize-py builds from the WIT alone.

use crate::Component;
use crate::template::File;
use anyhow::{Context, Result, bail, ensure};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

const MANIFEST: &str = "pyproject.toml";
const TOOL: &str = "componentize-py";
const INSTALL: &str = "python3 -m venv .venv && .venv/bin/pip install --requirement requirements.txt";

macro_rules! template {
    ($path:literal) => {
        File { path: $path, text: include_str!(concat!("../templates/python/", $path)) }
    };
}

pub const FILES: &[File] = &[
    File { path: ".gitignore", text: include_str!("../templates/python/gitignore") },
    template!("README.md"),
    template!("pyproject.toml"),
    template!("requirements.txt"),
    template!("scenarios/shared/simulator.yaml"),
    template!("simulator/cloud.py"),
    template!("simulator/main.py"),
    template!("src/api.py"),
    template!("src/app.py"),
    template!("src/client.py"),
    template!("src/host.py"),
    template!("src/provider.py"),
    template!("wit/world.wit"),
];

pub fn is_project(directory: &Path) -> bool {
    directory.join(MANIFEST).is_file()
}

/// Builds `src/app.py` for the world in `wit/`, with the project's `.venv` if it has one.
pub fn build(directory: &Path) -> Result<Component> {
    let directory = std::path::absolute(directory)?;
    let manifest = directory.join(MANIFEST);
    let text = std::fs::read_to_string(&manifest).with_context(|| format!("cannot read {}", manifest.display()))?;
    let name = project_name(&text).with_context(|| manifest.display().to_string())?;
    for needed in ["src/app.py", "wit"] {
        ensure!(
            directory.join(needed).exists(),
            "{} has no {needed}, which a Python plugin needs",
            directory.display()
        );
    }

    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("plugin.wasm");
    let mut command = tool(&directory);
    command.args(["--quiet", "--wit-path", "wit", "componentize", "--python-path", "src", "app", "--output"]);
    command.arg(&output).current_dir(&directory).stdin(Stdio::null()).stdout(std::io::stderr());
    let status = match command.status() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!(
                "{TOOL} is neither in .venv nor on PATH. To install it, run this in {}:\n  {INSTALL}",
                directory.display()
            )
        }
        started => started.with_context(|| format!("cannot start {}", command.get_program().display()))?,
    };
    ensure!(status.success(), "{TOOL} failed ({status}); its messages are above");
    Ok(Component { name, bytes: std::fs::read(output).with_context(|| format!("{TOOL} wrote no component"))? })
}

fn tool(directory: &Path) -> Command {
    let environment = directory.join(".venv");
    let own = environment.join("bin").join(TOOL);
    let mut command = if own.is_file() { Command::new(own) } else { Command::new(TOOL) };
    if environment.is_dir() {
        // That is where it looks for the packages that the plugin imports.
        command.env("VIRTUAL_ENV", environment);
    }
    command
}

/// The `name` under `[project]`, as a plugin's file may be named.
fn project_name(manifest: &str) -> Result<String> {
    let lines = manifest.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    let table = lines.skip_while(|line| *line != "[project]").skip(1).take_while(|line| !line.starts_with('['));
    let value = table.filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == "name");
    let written = value.context("there is no name under [project]")?.1.trim().trim_matches(['"', '\'']);
    // Python's packaging takes all these spellings for one name.
    let name = written.to_ascii_lowercase().replace(['_', '.'], "-");
    let is_plain = name.chars().all(|character| character.is_ascii_alphanumeric() || character == '-');
    ensure!(is_plain && !name.is_empty(), "project.name {written:?} must be letters, digits and hyphens");
    Ok(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_is_that_of_the_project_table_however_it_is_spelled() {
        for (manifest, name) in [
            ("[project]\nname = \"my-cloud\"\n", "my-cloud"),
            ("[project] # ours\r\n# name = 'old'\r\n  name='My_Cloud' # new\r\n", "my-cloud"),
            ("[tool.a]\nname = 'a'\n[project]\nauthors = [\n{ name = 'b' },\n]\nname = 'c'\n", "c"),
        ] {
            assert_eq!(project_name(manifest).unwrap(), name);
        }
    }

    #[test]
    fn a_name_that_is_missing_or_could_leave_the_directory_is_refused() {
        for (manifest, problem) in [
            ("", "no name"),
            ("[project]\nversion = '1'\n[tool.a]\nname = 'a'\n", "no name"),
            ("[project]\nname = ''\n", "must be letters"),
            ("[project]\nname = '../a'\n", "must be letters"),
        ] {
            assert!(project_name(manifest).unwrap_err().to_string().contains(problem), "{manifest}");
        }
    }
}
