//! What happens in each case. The steps that several share are here.

mod commands;
mod lifecycle;
mod rest;
mod scale;
mod tenants;
mod zones;

use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use tokio::time::sleep;

use super::options::Options;
use super::report::{Measurement, Report};
use super::stage::{Meter, Stage};
use crate::cloud::Cloud;
use crate::controller::Program;
use crate::fleet::{Core, Fleet};
use crate::machine;

/// One controller's turn at one group of cases.
pub struct Run<'a> {
    pub options: &'a Options,
    pub program: &'a Program,
    pub report: &'a mut Report,
}

impl Run<'_> {
    /// A cloud that neither keeps machines waiting nor runs out of room, so that the time measured is the controller's.
    async fn quick_cloud(&self, stage: &Stage, provider: &str) -> Result<Cloud> {
        let actions = match provider {
            "metal3" => return Cloud::with_hosts(&stage.plane, self.options.hosts).await,
            "vsphere" => vec![("set-boot-time", json!({"seconds": 0}))],
            // A datacenter carries out one request at a time.
            "ionos" => vec![("plan-requests", json!({"seconds": 0}))],
            "proxmox" => {
                ["pve1", "pve2", "pve3"].map(|node| ("set-node", json!({"name": node, "memoryGiB": 1 << 20}))).into()
            }
            _ => Vec::new(),
        };
        let cloud = Cloud::start(&stage.plane, provider).await?;
        for (action, body) in actions {
            cloud.simulator()?.action(action, body).await?;
        }
        Ok(cloud)
    }

    async fn clusters<'c>(&self, stage: &Stage, cloud: &'c Cloud, core: Core, count: usize) -> Result<Fleet<'c>> {
        let mut fleet = Fleet::on(cloud, self.options.patience()).await?;
        fleet.core = core;
        stage.controller.watching(fleet.create_clusters(count)).await?;
        stage.settle(cloud.infrastructure.simulator()).await?;
        Ok(fleet)
    }

    async fn create(&mut self, stage: &Stage, fleet: &mut Fleet<'_>, machines: usize, what: &str) -> Result<()> {
        let cloud = fleet.cloud;
        let meter = stage.meter(cloud.infrastructure.simulator()).await?;
        stage.controller.watching(provision(fleet, machines)).await?;
        let mut figures = vec![("seconds until all are provisioned", meter.seconds())];
        figures.push(("seconds until settled", meter.settle().await?));
        if fleet.core == Core::PlayedWithStatus {
            let sample = cloud.kube.get("Machine", &fleet.machines()[0]).await?;
            figures.push(("bytes of a Machine", machine::stored_size(sample)? as f64));
        }
        self.record(&format!("create {what}"), meter.read(Some(machines), &figures).await?);
        fleet.compare().await
    }

    /// Returns the seconds that the controller took to settle.
    async fn restart(&mut self, stage: &Stage, title: &str, fleet: Option<&Fleet<'_>>) -> Result<f64> {
        stage.stop().await?;
        let meter = stage.meter(fleet.and_then(|fleet| fleet.cloud.infrastructure.simulator())).await?;
        stage.controller.start().await?;
        self.finish(title, meter, fleet.map(|fleet| fleet.machines().len()), "seconds until ready").await
    }

    /// For a phase whose goal has just been reached. What the controller does until it settles is part of the cost.
    async fn finish(&mut self, title: &str, meter: Meter<'_>, machines: Option<usize>, goal: &str) -> Result<f64> {
        let (reached, settled) = (meter.seconds(), meter.settle().await?);
        self.record(title, meter.read(machines, &[(goal, reached), ("seconds until settled", settled)]).await?);
        Ok(settled)
    }

    fn record(&mut self, title: &str, measurement: Measurement) {
        self.report.add(title, &self.program.name, measurement);
    }
}

async fn provision(fleet: &mut Fleet<'_>, machines: usize) -> Result<()> {
    fleet.add_machines(machines).await?;
    fleet.wait_until_provisioned().await
}

async fn pass_time(stage: &Stage, duration: Duration) -> Result<()> {
    let passed = async {
        sleep(duration).await;
        Ok(())
    };
    stage.controller.watching(passed).await
}
