//! Projects in Rust: their files, and building them with Cargo.

use crate::template::{self, File, Files};
use crate::{Component, Name, Sdk};
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

/// The targets that a plugin can be built for, the usual one first.
pub const TARGETS: [&str; 2] = ["wasm32-unknown-unknown", "wasm32-wasip2"];

const MANIFEST: &str = "Cargo.toml";
/// How a core module begins, as opposed to a component.
const MODULE_HEADER: &[u8] = b"\0asm\x01\0\0\0";

// The manifests go by another name here, since Cargo reads every Cargo.toml in a repository that it depends on.
const FILES: &[File] = &[
    File { path: ".gitignore", text: include_str!("../templates/rust/gitignore") },
    File { path: MANIFEST, text: include_str!("../templates/rust/Cargo.toml.in") },
    File { path: "README.md", text: include_str!("../templates/rust/README.md") },
    File { path: "rustfmt.toml", text: include_str!("../../../rustfmt.toml") },
    File {
        path: "scenarios/shared/simulator.yaml",
        text: include_str!("../templates/rust/scenarios/shared/simulator.yaml"),
    },
    File { path: "simulator/Cargo.toml", text: include_str!("../templates/rust/simulator/Cargo.toml.in") },
    File { path: "simulator/src/cloud.rs", text: include_str!("../templates/rust/simulator/src/cloud.rs") },
    File { path: "simulator/src/http.rs", text: include_str!("../templates/rust/simulator/src/http.rs") },
    File { path: "simulator/src/main.rs", text: include_str!("../templates/rust/simulator/src/main.rs") },
    File { path: "src/api.rs", text: include_str!("../templates/rust/src/api.rs") },
    File { path: "src/cloud.rs", text: include_str!("../templates/rust/src/cloud.rs") },
    File { path: "src/cluster.rs", text: include_str!("../templates/rust/src/cluster.rs") },
    File { path: "src/lib.rs", text: include_str!("../templates/rust/src/lib.rs") },
    File { path: "src/machine.rs", text: include_str!("../templates/rust/src/machine.rs") },
];

pub fn files(name: &Name, sdk: &Sdk) -> Result<Files> {
    let (mut files, dependency) = (template::render(&[FILES], name), sdk.dependency()?);
    files.entry(MANIFEST.to_owned()).and_modify(|manifest| *manifest = manifest.replace("{{sdk}}", &dependency));
    files.extend(sdk.lock_file().map(|text| ("Cargo.lock".to_owned(), text)));
    Ok(files)
}

pub fn is_project(directory: &Path) -> bool {
    directory.join(MANIFEST).is_file()
}

pub fn build(directory: &Path, target: &str) -> Result<Component> {
    require_target(directory, target)?;
    let package = package(directory)?;
    let arguments = ["build", "--release", "--lib", "--target", target, "--message-format=json-render-diagnostics"];
    let messages = output_of("cargo", &arguments, directory)?;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let mut files = messages
        .filter(|message| message["package_id"] == package["id"])
        .flat_map(|mut message| serde_json::from_value::<Vec<String>>(message["filenames"].take()).unwrap_or_default());
    let file = files.find(|file| file.ends_with(".wasm")).context("cargo made no .wasm file")?;
    let bytes = std::fs::read(&file).with_context(|| format!("cannot read {file}"))?;
    let name = package["name"].as_str().unwrap_or_default().replace('_', "-").to_lowercase();
    Ok(Component { name, bytes: as_component(bytes).with_context(|| format!("cannot make a component of {file}"))? })
}

/// Cargo would first build what it can, and then fail once for each crate.
fn require_target(directory: &Path, target: &str) -> Result<()> {
    let libraries = output_of("rustc", &["--print", "target-libdir", "--target", target], directory)?;
    ensure!(
        Path::new(libraries.trim_end()).is_dir(),
        "Rust's {target} target is not installed: run `rustup target add {target}`, \
         or install rust-std for it from where your Rust came"
    );
    Ok(())
}

/// What Cargo knows of the directory's own package.
fn package(directory: &Path) -> Result<Value> {
    let metadata = output_of("cargo", &["metadata", "--no-deps", "--format-version=1"], directory)?;
    let metadata: Value = serde_json::from_str(&metadata).context("cannot read what `cargo metadata` printed")?;
    let manifest = directory.canonicalize()?.join(MANIFEST);
    let is_own = |package: &&Value| package["manifest_path"].as_str() == manifest.to_str();
    let package = items(&metadata["packages"]).find(is_own);
    let package =
        package.with_context(|| format!("{} has no [package]; name the plugin's directory", manifest.display()))?;
    ensure!(
        items(&package["targets"]).flat_map(|target| items(&target["crate_types"])).any(|kind| kind == "cdylib"),
        "{} needs crate-type = [\"cdylib\"] under [lib]",
        manifest.display()
    );
    Ok(package.clone())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The linker for WASI has made one already.
fn as_component(bytes: Vec<u8>) -> Result<Vec<u8>> {
    if !bytes.starts_with(MODULE_HEADER) {
        return Ok(bytes);
    }
    wit_component::ComponentEncoder::default().validate(true).module(&bytes)?.encode()
}

/// Runs in the project, whose toolchain file and Cargo configuration then count. Its messages go to the user.
fn output_of(tool: &str, arguments: &[&str], directory: &Path) -> Result<String> {
    let program = std::env::var_os(tool.to_uppercase()).unwrap_or_else(|| tool.into());
    let output = match Command::new(program).args(arguments).current_dir(directory).stderr(Stdio::inherit()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!(
                "{tool} is not on PATH: install Rust {} or later, from https://rustup.rs",
                env!("CARGO_PKG_RUST_VERSION")
            )
        }
        output => output.with_context(|| format!("cannot start {tool}"))?,
    };
    ensure!(output.status.success(), "{tool} failed; its messages are above");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
