//! The soak test: every provider creates, scales and deletes while things go wrong.

mod disturbances;
mod memory;
mod workload;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use anyhow::{Result, bail};
use capwasm_artifacts::SHIPPED;
use capwasm_testbed::{ControlPlane, Flavor};
use futures::future::try_join_all;
use rand::{SeedableRng, rngs::StdRng};
use serde_json::json;

use self::disturbances::Disturber;
use self::memory::Trend;
use self::workload::Work;
use crate::cloud::Cloud;
use crate::controller::{Build, Controller};

#[derive(clap::Parser)]
pub struct Options {
    /// How long things go wrong. Each disturbance happens at least once, however short this is
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u64).range(1..=604_800))]
    seconds: u64,
    /// The share of that time in which the host is killed. For the rest, one process's memory is followed
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(0..=100), value_name = "PERCENT")]
    killing: u32,
    /// Fixes the order of the disturbances and each provider's steps, but not how they interleave [default: random]
    #[arg(long, env = "CAPWASM_SEED")]
    seed: Option<u64>,
    /// The plugins that are swapped, separated by commas. Each costs one more compilation
    #[arg(long, value_delimiter = ',', default_values = SHIPPED, value_name = "NAME")]
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(SHIPPED))]
    swap: Vec<String>,
    /// By how much the host's anonymous memory may grow
    #[arg(long, default_value_t = 2, value_name = "MIB")]
    memory_allowance: u32,
    #[command(flatten)]
    pub build: Build,
}

/// What happened in a soak that found nothing wrong.
pub struct Summary {
    pub work: Vec<Work>,
    /// How often each thing went wrong.
    pub disturbances: BTreeMap<String, u64>,
    memory: Trend,
}

pub async fn run(options: &Options) -> Result<Summary> {
    let seed = options.seed.unwrap_or_else(rand::random);
    eprintln!("Soaking for {} s with --seed {seed}", options.seconds);
    options.build.program()?;
    let plugins = tempfile::tempdir()?;
    let build = Build { plugin_dir: plugins.path().into(), ..options.build.clone() };
    for name in SHIPPED {
        std::fs::copy(options.build.plugin(name), build.plugin(name))?;
    }
    let plane = ControlPlane::private(Flavor::LightWithGc).await?;
    let host = Controller::prepare(&plane, &build.program()?, None).await?;
    let clouds = try_join_all(SHIPPED.iter().map(|name| Cloud::start(&plane, name))).await?;
    host.start().await?;
    host.wait_for_plugins().await?;

    let (mut random, is_over) = (StdRng::seed_from_u64(seed), Cell::new(false));
    let work = try_join_all(clouds.iter().map(|cloud| workload::run(cloud, StdRng::from_rng(&mut random), &is_over)));
    let mut disturber = Disturber::new(options, &build, &plane, &host, &clouds, random);
    let disturb = async {
        let percent = Duration::from_secs(options.seconds) / 100;
        disturber.run(percent * options.killing, true).await?;
        // Memory can be followed only within one process's life.
        let trend = memory::follow(&host, disturber.run(percent * (100 - options.killing), false)).await?;
        is_over.set(true);
        Ok(trend)
    };
    let (work, memory) = host.watching(async { tokio::try_join!(work, disturb) }).await?;
    host.watching(workload::ensure_no_object_is_left(&plane.admin().all_namespaces())).await?;
    if let Some(line) = host.log()?.lines().find(|line| line.contains("panicked")) {
        bail!("the host logged: {line}");
    }
    memory.ensure_flat(options.memory_allowance.into())?;

    let mut disturbances = disturber.counts;
    for simulator in clouds.iter().filter_map(|cloud| cloud.infrastructure.simulator()) {
        let done = simulator.action("disturb", json!({})).await?;
        for (name, field) in [("requests failed", "failed"), ("replies lost", "lost")] {
            *disturbances.entry(name.into()).or_default() += done[field].as_u64().unwrap_or_default();
        }
    }
    Ok(Summary { work, disturbances, memory })
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Work { provider, clusters, machines, comparisons } in &self.work {
            writeln!(f, "{provider}: {clusters} clusters, {machines} machines, {comparisons} comparisons")?;
        }
        for (name, count) in &self.disturbances {
            writeln!(f, "{name}: {count}")?;
        }
        write!(f, "{}\nNo duplicate, no orphan, no stuck finalizer.", self.memory)
    }
}
