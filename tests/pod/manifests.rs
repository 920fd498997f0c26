//! The host, as `capwasm manifests` runs it.

use std::time::Duration;

use anyhow::{Result, ensure};
use capwasm_e2e::manual;
use capwasm_testbed::{condition, items, text, wait};
use jiff::Timestamp;
use serde_json::json;

use crate::image;
use crate::network::{self, CLOUD_HOST, CLOUD_PORT};
use crate::world::{Kept, PROVIDER, World};

const NEXT_IMAGE: &str = "registry.example/capwasm:next";

pub async fn install(world: &World) -> Result<()> {
    let commands = manual::commands("operations.md", "With kubectl")?.concat();
    world.shell.run(&commands.replace("https://$SERVER", &format!("http://{CLOUD_HOST}:{CLOUD_PORT}"))).await?;
    world.system.wait_for_plugin(PROVIDER).await?;
    world.settled().await?;
    image::check_replicas(&world.shell, 65532).await
}

pub async fn patch_and_upgrade(world: &mut World) -> Result<()> {
    world.shell.run("capwasm plugin grant acme.wasm | kubectl apply -f -").await?;
    world.roll_under_admission(&manual::commands("shipping.md", "In a pod")?.concat()).await?;
    world.system.wait_for_plugin("acme").await?;

    world.shell.run(&format!(r#"buildah push --quiet "$IMAGE:v{}" {NEXT_IMAGE}"#, env!("CARGO_PKG_VERSION"))).await?;
    world.shell.set("NEW_IMAGE", NEXT_IMAGE);
    for pod in world.roll_under_admission(&manual::commands("upgrading.md", "With kubectl")?.concat()).await? {
        let containers = [items(&pod["spec"]["initContainers"]), items(&pod["spec"]["containers"])].concat();
        assert_eq!(Vec::from_iter(containers.iter().map(|container| text(&container["image"]))), [NEXT_IMAGE; 2]);
    }
    assert_eq!(world.judge_again("acme").await?, "Running");
    Ok(())
}

pub async fn restart_without_registry(world: &mut World) -> Result<()> {
    world.registry = None;
    world.system.kubectl(&["delete", "pods", "--all"]).await?;
    world.settled().await?;
    assert_eq!(world.judge_again(PROVIDER).await?, "Running");
    assert_eq!(world.judge_again("acme").await?, "FileMissing");
    Ok(())
}

pub async fn lose_connections(world: &World, kept: &Kept) -> Result<()> {
    network::forget_connections(&world.shell).await?;
    let dropped = Timestamp::now();
    kept.kube.patch("Cluster", "kept", json!({"spec": {"paused": true}})).await?;
    let renewed_after = |time: Timestamp| {
        wait::within(Duration::from_secs(15), "the Lease to be renewed", move || async move {
            let renewed: Timestamp = text(&world.lease().await?["spec"]["renewTime"]).parse()?;
            ensure!(renewed > time, "it was last renewed at {renewed}");
            Ok(renewed)
        })
    };
    let paused = wait::within(Duration::from_secs(45), "the pause to take effect", || async {
        for kind in ["CloudStackCluster", "CloudStackMachine"] {
            let object = kept.kube.list(kind).await?.remove(0);
            ensure!(condition(&object, "Paused")["status"] == "True", "{kind}: {}", condition(&object, "Paused"));
        }
        Ok(Timestamp::now())
    });
    let (renewed, paused) = tokio::try_join!(renewed_after(dropped), paused)?;
    let [renewed, paused] = [renewed, paused].map(|time| time.duration_since(dropped).as_secs());
    println!("        the Lease was renewed after {renewed} s, and the pause seen after {paused} s");
    renewed_after(Timestamp::now()).await?;
    world.settled().await.map(drop)
}

pub async fn uninstall(world: &World, kept: &Kept) -> Result<()> {
    kept.kube.patch("Cluster", "kept", json!({"spec": {"paused": false}})).await?;
    world.check_depends_on_host(kept).await?;
    let commands = manual::commands("upgrading.md", "Uninstall")?.concat();
    let without_clusterctl = Vec::from_iter(commands.lines().filter(|line| !line.starts_with("clusterctl")));
    world.shell.run(&without_clusterctl.join("\n")).await?;
    world.check_left_alone(kept).await
}
