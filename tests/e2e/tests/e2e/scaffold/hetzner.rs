//! examples/hetzner, which at over 20 MB is also the test of a large plugin.

use std::fs;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use capwasm_artifacts::SWEEP_PARTS;
use capwasm_grant::Limits;
use capwasm_runtime::{Compiler, Runtime};

use crate::scaffold::{go, project::Project};

/// Built, and compiled into the shared cache with what the shipped pod has left while it is busy.
pub fn project() -> &'static Project {
    static PROJECT: LazyLock<Project> = LazyLock::new(|| create().unwrap_or_else(|error| panic!("{error:#}")));
    &PROJECT
}

fn shipped_limit() -> Result<usize> {
    let manifest = fs::read_to_string(capwasm_artifacts::root().join("deploy/manager.yaml"))?;
    let limit = manifest.split_once("limits: {memory: ").and_then(|(_, rest)| rest.split_once("Gi}"));
    Ok(limit.context("the limit is not in Gi")?.0.parse::<usize>()? << 30)
}

fn create() -> Result<Project> {
    let simulator = capwasm_artifacts::build::simulator("hetzner")?;
    let project = go::built_copy("hetzner", "examples/hetzner", &[&simulator.to_string_lossy()])?;
    fs::copy(project.directory.join("template.yaml"), project.directory.join("cluster.yaml"))?;

    let (limits, limit, busy_call) = (Limits::default(), shipped_limit()?, 20 << 20);
    let compiler = Compiler {
        cache_dir: Some(capwasm_artifacts::target_dir().join("compile-cache")),
        child: Some((capwasm_artifacts::build::host()?, vec!["compile-from-stdin".to_owned()])),
    };
    let runtime = Runtime::with_budget(compiler, limit / 4 * 3 - limits.concurrent_calls as usize * busy_call)?;
    let wasm = fs::read(project.wasm())?;
    assert!(wasm.len() > 20_000_000, "{}", wasm.len());
    let footprint =
        tokio::runtime::Runtime::new()?.block_on(async { runtime.compile(wasm).await?.footprint(&limits).await });
    let footprint = footprint.map_err(|refusal| anyhow::anyhow!(refusal.message))?;
    assert!(footprint.call_bytes <= busy_call && footprint.container_bytes(&limits) <= limit, "{footprint:?}");
    Ok(project)
}

#[test]
fn it_passes_conformance_and_a_share_of_the_sweep() -> Result<()> {
    let simulators = capwasm_artifacts::simulator("hetzner").with_file_name("");
    let share = format!("{}/{SWEEP_PARTS}", capwasm_artifacts::commit_number() % SWEEP_PARTS + 1);
    let options = ["--sweep", "--quick", "--share", &share, "--simulator-dir", &simulators.to_string_lossy()];
    let printed = project().capwasm(&[&["plugin", "test", "hetzner.wasm", "scenarios"][..], &options].concat())?;
    assert!(printed.contains("sweep (") && printed.contains("typedID"), "{printed}");
    Ok(())
}
