//! Builds what tests run: plugins, simulators and the host.
//!
//! Each function builds at most once per process, and any number of threads and processes may call it at once. They
//! block, and panic if the build fails; [`build`] has the same functions with errors. With `CAPWASM_BUILT` set, as
//! make does once it has built everything, they return the file that is there.
//!
//! [`fuzz`] makes inputs for the tests of parsers.

pub mod build;
pub mod cargo;
pub mod dist;
mod files;
pub mod fuzz;
mod process;

use std::path::{Path, PathBuf};

/// The plugins in `dist/` that can all run in one cluster.
pub const SHIPPED: &[&str] = &["vsphere", "cloudstack", "ionos", "proxmox", "metal3"];

/// Every plugin that `make build` puts into `dist/`. `capmox` has the kinds of `proxmox`, so it runs only in its place.
pub const BUILT: &[&str] = &["vsphere", "cloudstack", "ionos", "proxmox", "metal3", "capmox"];

/// `make test` runs one of so many parts of each provider's sweep, and `make sweep` runs them all.
pub const SWEEP_PARTS: usize = 16;

/// The component built from the package `capwasm-<name>`, as `target/plugins/<name>.wasm`.
pub fn plugin(name: &str) -> PathBuf {
    built(build::plugin(name))
}

/// The program of `tests/simulators/cmd/<name>`, as `target/simulators/sim-<name>`.
pub fn simulator(name: &str) -> PathBuf {
    built(build::simulator(name))
}

/// The debug build of `capwasm`, or the file that `CAPWASM_BIN` names.
pub fn host() -> PathBuf {
    built(build::host())
}

/// A number that changes with each commit, to choose a share of the sweeps. It is 0 outside a Git checkout.
pub fn commit_number() -> usize {
    let head = process::output_of(std::process::Command::new("git").current_dir(root()).args(["rev-parse", "HEAD"]));
    head.ok().and_then(|head| usize::from_str_radix(head.get(..7)?, 16).ok()).unwrap_or_default()
}

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is two levels below the root")
}

/// Cargo's target directory.
pub fn target_dir() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

fn built(result: anyhow::Result<PathBuf>) -> PathBuf {
    result.unwrap_or_else(|error| panic!("{error:#}"))
}
