//! What happens in each case.

use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::{Context, Result};
use capwasm_testbed::wait;
use futures::future::try_join_all;
use serde_json::json;
use tokio::time::sleep;

use super::options::{Case, Options, seconds};
use super::report::{Measurement, Report};
use super::stage::{Meter, Stage};
use crate::cloud::Cloud;
use crate::controller::Program;
use crate::fleet::{self, Fleet};
use crate::usage::Processes;

const SECRET_BYTES: usize = 10_000;
const NEW_CLUSTER_SIZE: usize = 3;

/// One controller's turn at one group of cases.
pub struct Run<'a> {
    pub options: &'a Options,
    pub program: &'a Program,
    pub report: &'a mut Report,
}

impl Run<'_> {
    pub async fn start(&mut self) -> Result<()> {
        let cache = tempfile::tempdir()?;
        let stage = Stage::new(self.options, self.program, Some(&cache.path().join("cache"))).await?;
        let meter = stage.meter(None).await?;
        let started = async {
            stage.controller.start().await?;
            stage.controller.wait_for_plugins().await
        };
        // The kernel's record of a child's peak goes with the child.
        let sampled = async {
            loop {
                stage.controller.usage(&Processes::now()?);
                sleep(Duration::from_millis(50)).await;
            }
        };
        tokio::select! {
            outcome = started => outcome,
            outcome = sampled => outcome,
        }?;
        self.finish("cold start", meter, None, "seconds until ready").await?;
        self.restart(&stage, "warm start", None).await.map(drop)
    }

    pub async fn rest(&mut self) -> Result<()> {
        let stage = Stage::new(self.options, self.program, None).await?;
        stage.warm_up().await?;
        if self.options.wants(Case::Idle) {
            let meter = stage.meter(None).await?;
            pass_time(&stage, seconds(self.options.idle_seconds)).await?;
            self.record(&format!("idle for {} s", self.options.idle_seconds), meter.read(None, &[]).await?);
        }
        if self.options.wants(Case::Secrets) { self.secrets(&stage).await } else { Ok(()) }
    }

    async fn secrets(&mut self, stage: &Stage) -> Result<()> {
        let (count, kube) = (self.options.secrets, &stage.plane.namespace("unrelated").await?);
        let resident = || anyhow::Ok(stage.controller.usage(&Processes::now()?).resident_mib);
        let (before, meter) = (resident()?, stage.meter(None).await?);
        fleet::each(0..count, |number| async move {
            let (metadata, data) = (json!({"name": format!("secret-{number}")}), "x".repeat(SECRET_BYTES));
            kube.create(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"a": data}}))
                .await
        })
        .await?;
        meter.settle().await?;
        let added = [("resident MiB added", resident()? - before)];
        self.record(&format!("create {count} unrelated Secrets"), meter.read(None, &added).await?);

        stage.stop().await?;
        let meter = stage.meter(None).await?;
        stage.controller.start().await?;
        meter.settle().await?;
        let added = [("resident MiB added", resident()? - before)];
        self.record(&format!("restart with {count} unrelated Secrets"), meter.read(None, &added).await?);
        Ok(())
    }

    pub async fn lifecycle(&mut self, machines: usize) -> Result<()> {
        let (options, stage) = (self.options, Stage::new(self.options, self.program, None).await?);
        let cloud = quick_cloud(&stage, &options.provider).await?;
        stage.warm_up().await?;
        let (mut fleet, what) = (self.clusters(&stage, &cloud, 1).await?, format!("{machines} on {}", cloud.name()));
        self.create(&stage, &mut fleet, machines, &what).await?;
        if options.wants(Case::Restart) || options.wants(Case::Resync) {
            let settling = self.restart(&stage, &format!("restart with {what}"), Some(&fleet)).await?;
            if options.wants(Case::Resync) {
                let period = options.resync_seconds.max((settling * 3.0) as usize);
                self.resync(&stage, &fleet, seconds(period), &what).await?;
            }
        }
        if options.wants(Case::Delete) {
            let (meter, all) = (stage.meter(Some(cloud.simulator()?)).await?, fleet.machines().to_vec());
            stage.controller.watching(fleet.delete_machines(&all)).await?;
            self.finish(&format!("delete {what}"), meter, Some(machines), "seconds until all are gone").await?;
            fleet.compare().await?;
        }
        Ok(())
    }

    /// Every object is due once between half a period after the start, and a period after that.
    async fn resync(&mut self, stage: &Stage, fleet: &Fleet<'_>, period: Duration, what: &str) -> Result<()> {
        stage.stop().await?;
        stage.controller.start_with_sync_period(period).await?;
        pass_time(stage, period / 2).await?;
        let meter = stage.meter(Some(fleet.cloud.simulator()?)).await?;
        pass_time(stage, period).await?;
        let figures = [("sync period in seconds", period.as_secs_f64())];
        self.record(&format!("resync of {what}"), meter.read(Some(fleet.machines().len()), &figures).await?);
        stage.restart().await?;
        stage.settle(Some(fleet.cloud.simulator()?)).await.map(drop)
    }

    pub async fn slow_clones(&mut self) -> Result<()> {
        let (options, stage) = (self.options, Stage::new(self.options, self.program, None).await?);
        let (cloud, machines) = (Cloud::start(&stage.plane, "vsphere").await?, options.slow_machines);
        let vcenter = cloud.simulator()?;
        vcenter.action("plan-tasks", json!({"call": "CloneVM_Task", "seconds": options.clone_seconds})).await?;
        vcenter.action("set-boot-time", json!({"seconds": options.boot_seconds})).await?;
        stage.warm_up().await?;
        let mut fleet = self.clusters(&stage, &cloud, 1).await?;
        let meter = stage.meter(Some(vcenter)).await?;
        stage.controller.watching(provision(&mut fleet, machines)).await?;
        let took = meter.seconds();
        meter.settle().await?;

        let (addresses, mut delays) = (vcenter.action("boot-times", json!({})).await?, Vec::new());
        for (name, seen) in &fleet.infra_machines.state().objects {
            let appeared = addresses[name].as_f64().with_context(|| format!("{name} never had an address"))?;
            let provisioned = seen.provisioned_at.context("all are provisioned")?.duration_since(UNIX_EPOCH)?;
            delays.push(provisioned.as_secs_f64() - appeared);
        }
        delays.sort_by(f64::total_cmp);
        let figures = [
            ("seconds until all are provisioned", took),
            ("seconds from address to provisioned, median", delays[machines / 2]),
            ("seconds from address to provisioned, worst", delays[machines - 1]),
        ];
        let title = format!("create {machines} with clones of {} s", options.clone_seconds);
        self.record(&title, meter.read(Some(machines), &figures).await?);
        fleet.compare().await
    }

    pub async fn scale(&mut self, machines: usize) -> Result<()> {
        let (options, stage) = (self.options, Stage::new(self.options, self.program, None).await?);
        let cloud = quick_cloud(&stage, &options.scale_provider).await?;
        // All are granted before the start: one of each provider for the idle controller, and one for the busy one.
        let (mut first, mut second) = (Vec::new(), Vec::new());
        for provider in [cloud.name(), if cloud.name() == "vsphere" { "cloudstack" } else { "vsphere" }] {
            if options.wants(Case::Silent) && self.program.serves(provider) {
                first.push(Cloud::start(&stage.plane, provider).await?);
                second.push(Cloud::start(&stage.plane, provider).await?);
            }
        }
        stage.warm_up().await?;
        let when_idle = self.new_clusters(&stage, &first).await?;

        let clusters = machines.div_ceil(options.cluster_size);
        let what = format!("{machines} in {clusters} clusters on {}", cloud.name());
        let mut fleet = self.clusters(&stage, &cloud, clusters).await?;
        self.create(&stage, &mut fleet, machines, &what).await?;
        if !options.wants(Case::Silent) {
            return Ok(());
        }

        // A restart queues every machine.
        stage.stop().await?;
        let ignored = || async {
            let counts = cloud.simulator()?.action("disturb", json!({})).await?;
            counts["ignored"].as_f64().filter(|count| *count > 0.0).context("nothing has been sent")
        };
        cloud.simulator()?.action("disturb", json!({"silent": true})).await?;
        let meter = stage.meter(None).await?;
        stage.controller.start().await?;
        stage.controller.watching(wait::until("a request to the silent endpoint", ignored)).await?;
        let when_busy = self.new_clusters(&stage, &second).await?;
        let mut measurement = meter.read(None, &[("requests to the silent endpoint", ignored().await?)]).await?;
        for ((cloud, idle), busy) in second.iter().zip(when_idle).zip(when_busy) {
            let name = format!("a new cluster on {}", cloud.name());
            measurement.add(&format!("{name}: seconds when idle"), idle);
            measurement.add(&format!("{name}: seconds now"), busy);
            measurement.add(&format!("{name}: times as long"), busy / idle);
        }
        self.record(&format!("silent endpoint with {what}"), measurement);
        Ok(())
    }

    /// Brings up a small cluster on each cloud at once, and returns the seconds that each took.
    async fn new_clusters(&self, stage: &Stage, clouds: &[Cloud]) -> Result<Vec<f64>> {
        let all = clouds.iter().map(|cloud| async move {
            let (mut fleet, began) = (Fleet::on(cloud, self.options.patience()).await?, Instant::now());
            fleet.create_clusters(1).await?;
            provision(&mut fleet, NEW_CLUSTER_SIZE).await?;
            Ok(began.elapsed().as_secs_f64())
        });
        stage.controller.watching(try_join_all(all)).await
    }

    async fn clusters<'c>(&self, stage: &Stage, cloud: &'c Cloud, count: usize) -> Result<Fleet<'c>> {
        let mut fleet = Fleet::on(cloud, self.options.patience()).await?;
        stage.controller.watching(fleet.create_clusters(count)).await?;
        stage.settle(Some(cloud.simulator()?)).await?;
        Ok(fleet)
    }

    async fn create(&mut self, stage: &Stage, fleet: &mut Fleet<'_>, machines: usize, what: &str) -> Result<()> {
        let cloud = fleet.cloud;
        let meter = stage.meter(Some(cloud.simulator()?)).await?;
        stage.controller.watching(provision(fleet, machines)).await?;
        self.finish(&format!("create {what}"), meter, Some(machines), "seconds until all are provisioned").await?;
        fleet.compare().await
    }

    /// Returns the seconds that the controller took to settle.
    async fn restart(&mut self, stage: &Stage, title: &str, fleet: Option<&Fleet<'_>>) -> Result<f64> {
        stage.stop().await?;
        let meter = stage.meter(fleet.map(|fleet| fleet.cloud.simulator()).transpose()?).await?;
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

/// A vCenter's guests get their addresses at once, so that the time is the controller's.
async fn quick_cloud(stage: &Stage, provider: &str) -> Result<Cloud> {
    let cloud = Cloud::start(&stage.plane, provider).await?;
    if provider == "vsphere" {
        cloud.simulator()?.action("set-boot-time", json!({"seconds": 0})).await?;
    }
    Ok(cloud)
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
