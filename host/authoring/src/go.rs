//! Projects in Go: their files, and building them with nothing but the `go` command.

use crate::template::{self, File, Files};
use crate::{Component, Name, interface};
use anyhow::{Context, Result, bail, ensure};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER,
};
use wit_component::{ComponentEncoder, StringEncoding};

const MANIFEST: &str = "go.mod";
/// What the SDK exports. It serves each kind in one version, and so converts nothing.
const WORLD: &str = "world go {
    include provider; export admission; export inventory; export pause; export preflight; export resources;
}";

/// The files of a directory in this repository, for a directory of the project.
macro_rules! files {
    ($from:literal => $to:literal: $($name:literal)*) => {
        &[$(File { path: concat!($to, $name), text: include_str!(concat!("../../../", $from, $name)) }),*]
    };
}

// Under their own names, these would count for the repository.
const RENAMED: &[File] = &[
    File { path: ".gitignore", text: include_str!("../templates/go/gitignore") },
    File { path: MANIFEST, text: include_str!("../templates/go/go.mod.in") },
];

const TEMPLATES: &[File] = files! { "host/authoring/templates/go/" => "":
    "README.md" "api.go" "cloud.go" "cluster.go" "machine.go" "main.go" "scenarios/shared/simulator.yaml"
    "simulator/cloud.go" "simulator/main.go"
};

/// A project has its own copy, so that it builds with no access to this repository.
const SDK: &[File] = files! { "sdk/go/" => "capwasm-sdk/":
    "capwasm/checklist.go" "capwasm/client.go" "capwasm/clusterapi.go" "capwasm/doc.go" "capwasm/inventory.go"
    "capwasm/kind.go" "capwasm/log.go" "capwasm/mark.go" "capwasm/object.go" "capwasm/pass.go"
    "capwasm/permissions.go" "capwasm/plugin.go" "capwasm/provider.go" "capwasm/report.go" "capwasm/secret.go"
    "capwasm/shared.go" "capwasm/stop.go" "capwasm/tasks.go" "go.mod" "internal/host/error.go"
    "internal/host/exports_wasip1.go" "internal/host/host.go" "internal/host/imports_wasip1.go"
    "internal/host/memory_wasip1.go" "internal/host/native.go" "internal/jsonfields/jsonfields.go"
    "internal/merge/merge.go" "internal/schema/markers.go" "internal/schema/schema.go" "internal/schema/source.go"
    "transport/json.go" "transport/transport.go"
};

const CONTROL: &[File] = files! { "tests/simulators/control/" => "simulator/control/":
    "addresses.go" "clock.go" "control.go" "disturb.go" "listen.go" "mutual.go" "names.go" "routes.go"
};

pub fn files(name: &Name) -> Files {
    template::render(&[RENAMED, TEMPLATES, SDK, CONTROL], name)
}

pub fn is_project(directory: &Path) -> bool {
    directory.join(MANIFEST).is_file()
}

/// Builds the package at the top of the module.
pub fn build(directory: &Path) -> Result<Component> {
    let manifest = directory.join(MANIFEST);
    let text = std::fs::read_to_string(&manifest).with_context(|| format!("cannot read {}", manifest.display()))?;
    let name = plugin_name(&text).with_context(|| manifest.display().to_string())?;

    let scratch = tempfile::tempdir()?;
    let (output, mut go) = (scratch.path().join("plugin.wasm"), Command::new("go"));
    // The SDK gets memory from a function of Go's runtime that is not public.
    go.args(["build", "-buildmode=c-shared", "-trimpath", "-ldflags=-s -w -checklinkname=0", "-o"]).arg(&output);
    go.envs([("GOOS", "wasip1"), ("GOARCH", "wasm"), ("CGO_ENABLED", "0")]);
    let status = match go.current_dir(directory).stdin(Stdio::null()).stdout(std::io::stderr()).status() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("go is not on PATH: install Go 1.26 or later, from https://go.dev/dl")
        }
        started => started.context("cannot start go")?,
    };
    ensure!(status.success(), "go build failed; its messages are above");
    let module = std::fs::read(output).context("go wrote no module")?;
    let bytes = as_component(module).context("cannot make a component of it; does package main import the SDK?")?;
    Ok(Component { name, bytes })
}

/// Go speaks WASI 0.1, and knows nothing of components.
fn as_component(mut module: Vec<u8>) -> Result<Vec<u8>> {
    let mut sources = wit_parser::SourceMap::new();
    interface::FILES.iter().for_each(|file| sources.push_str(file.path, file.text));
    sources.push_str("go.wit", WORLD);
    let mut resolve = wit_parser::Resolve::new();
    let package = resolve.push_group(sources.parse().map_err(|(_, error)| error)?)?;
    let world = resolve.select_world(&[package], Some("go"))?;
    wit_component::embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8)?;
    let encoder = ComponentEncoder::default().module(&module)?;
    encoder.adapter(WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER)?.encode()
}

/// The end of the module's path, without a major version or the beginning that providers' repositories have.
fn plugin_name(manifest: &str) -> Result<String> {
    let lines = manifest.lines().map(|line| line.split("//").next().unwrap_or_default());
    let path = lines
        .map(str::split_whitespace)
        .find_map(|mut words| words.next().filter(|word| *word == "module").and(words.next()));
    let path = path.context("there is no module line")?.trim_matches(['"', '`']);
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    let name = last.trim_start_matches("cluster-api-provider-").to_ascii_lowercase().replace(['_', '.'], "-");
    name.parse::<Name>().map(|_| name).with_context(|| format!("the plugin is named after the end of {path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_is_the_end_of_the_modules_path() {
        for (manifest, name) in [
            ("module example.com/my-cloud\n", "my-cloud"),
            ("// module old\r\nmodule\t\"a.io/b/My_Cloud/v2\" // new\r\n", "my-cloud"),
            ("module a.io/b/cluster-api-provider-acme", "acme"),
        ] {
            assert_eq!(plugin_name(manifest).unwrap(), name);
        }
        for manifest in ["", "go 1.26", "module a.io/..", "module"] {
            assert!(plugin_name(manifest).is_err(), "{manifest}");
        }
    }

    fn sources(directory: &Path) -> Vec<String> {
        let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let wanted = paths.filter(|path| {
            ["_test.go", "testdata", "controltest"].iter().all(|end| !path.to_str().unwrap().ends_with(end))
        });
        wanted
            .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![std::fs::read_to_string(path).unwrap()] })
            .collect()
    }

    #[test]
    fn a_project_gets_all_of_the_sdk_and_of_the_control_package() {
        for (directory, files) in [("sdk/go", SDK), ("tests/simulators/control", CONTROL)] {
            for text in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(directory)) {
                assert!(files.iter().any(|file| file.text == text), "this file of {directory} is missing:\n{text}");
            }
        }
    }
}
