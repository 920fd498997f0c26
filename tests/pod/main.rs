//! The image, the chart and the manifests under a real kubelet, used as the manual says. `make pod-test` runs this.
//!
//! It is one story, since a node takes long to start: a cluster is made under the chart, outlasts `helm uninstall`, is
//! taken up by the plain manifests, and outlasts their upgrade and uninstall too.

mod chart;
mod image;
mod manifests;
mod network;
mod node;
mod world;

use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::world::World;

#[tokio::test]
async fn a_fleet_outlasts_every_way_to_install_upgrade_and_uninstall_the_host() -> Result<()> {
    ensure!(std::env::var_os("CAPWASM_CONFINED").is_some(), "this changes the network and mounts: run `make pod-test`");
    let mut world = step("start a node", World::start()).await?;
    let outcome = story(&mut world).await;
    if outcome.is_err() {
        println!("{}", world.state().await?);
    }
    outcome
}

async fn story(world: &mut World) -> Result<()> {
    step("install from nothing with the chart", chart::install(world)).await?;
    step("upgrade the chart under admission requests", chart::upgrade(world)).await?;
    let kept = step("create and delete clusters under an arbitrary UID", chart::run_clusters(world)).await?;
    step("uninstall the chart", chart::uninstall(world, &kept)).await?;

    step("install the manifests", manifests::install(world)).await?;
    step("create and delete a cluster", world.create_and_delete_a_cluster("second")).await?;
    step("add a plugin and upgrade under admission requests", manifests::patch_and_upgrade(world)).await?;
    step("restart while the registry is out", manifests::restart_without_registry(world)).await?;
    step("drop the pods' connections silently", manifests::lose_connections(world, &kept)).await?;
    step("uninstall the manifests", manifests::uninstall(world, &kept)).await?;

    step("install the chart again, with a plugin in Python", chart::run_python(world)).await
}

async fn step<T>(title: &'static str, work: impl Future<Output = Result<T>>) -> Result<T> {
    let started = Instant::now();
    let outcome = work.await.context(title)?;
    println!("{:4} s  {title}", started.elapsed().as_secs());
    Ok(outcome)
}
