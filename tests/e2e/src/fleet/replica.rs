//! One process of the host, with all five plugins. The testbed runs no pod, so the test plays the Deployment.

use anyhow::{Result, ensure};
use capwasm_artifacts::SHIPPED;
use capwasm_testbed::{ControlPlane, Host, HostBuilder, free_port, wait};

/// The flags for a Lease that outlasts any stall of a busy machine. A replica that stops gives it up.
pub const LONG_LEASE: [&str; 3] =
    ["--leader-elect", "--leader-elect-lease-duration=5m", "--leader-elect-renew-deadline=4m"];
/// An InfraCluster and two InfraMachines.
const OBJECTS_OF_A_PLUGIN: f64 = 3.0;

pub struct Replica {
    pub host: Host,
    health: String,
    metrics: String,
}

impl Replica {
    /// `newer` is another build of one of the plugins.
    pub async fn start(plane: &ControlPlane, newer: Option<(&str, &[u8])>) -> Result<Self> {
        let mut host = plane.host();
        if let Some((plugin, wasm)) = newer {
            let directory = plane.directory().join(format!("scratch/plugins-{}", free_port()?));
            std::fs::create_dir_all(&directory)?;
            std::fs::write(directory.join(format!("{plugin}.wasm")), wasm)?;
            host = host.plugin_dir(directory);
        }
        let others = SHIPPED.iter().filter(|plugin| newer.is_none_or(|(name, _)| name != **plugin));
        Self::of(others.fold(host, |host, plugin| host.plugin(plugin))).await
    }

    /// With the program and the plugins that `host` has.
    pub async fn of(host: HostBuilder) -> Result<Self> {
        let [health, metrics] = [free_port()?, free_port()?].map(|port| format!("127.0.0.1:{port}"));
        let host = host.webhooks().args(["--health-addr", &health, "--diagnostics-address", &metrics]);
        let host = host.args(LONG_LEASE).args(["--insecure-diagnostics"]).start().await?;
        let replica = Self { host, health, metrics };
        wait::until("a replica to be ready", || replica.get(&replica.health, "readyz")).await?;
        Ok(replica)
    }

    pub async fn stop(&self) -> Result<()> {
        let status = self.host.terminate().await?;
        ensure!(status.success(), "the host ended with {status}");
        Ok(())
    }

    /// Call this before checking that nothing has changed, which proves nothing until the host has looked.
    pub async fn wait_until_it_has_seen_everything(&self) -> Result<()> {
        wait::until("the host to have reconciled every object", || async {
            let metrics = self.get(&self.metrics, "metrics").await?;
            let sum = |words: &[&str]| -> f64 {
                let series = metrics.lines().filter(|line| words.iter().all(|word| line.contains(word)));
                series.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok()).sum()
            };
            for plugin in SHIPPED {
                let done = sum(&["capwasm_passes_total{", &format!("\"{plugin}\""), "\"done\""]);
                ensure!(done >= OBJECTS_OF_A_PLUGIN, "{plugin} has finished {done} passes");
            }
            let open = sum(&["capwasm_queue_depth{"]) + sum(&["capwasm_running_passes{"]);
            ensure!(open == 0.0, "{open} passes are due or running");
            Ok(())
        })
        .await
    }

    async fn get(&self, address: &str, path: &str) -> Result<String> {
        self.host.process().ensure_running()?;
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
        Ok(client.get(format!("http://{address}/{path}")).send().await?.error_for_status()?.text().await?)
    }
}
