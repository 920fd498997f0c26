//! The commands that people wait for.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use capwasm_artifacts::{build, root};
use capwasm_testbed::{CRD, ControlPlane, Flavor, Kube, Signal};
use serde_json::json;
use tokio::process::Command;

use super::{Run, provision};
use crate::bench::report::Measurement;
use crate::bench::stage::Stage;
use crate::cloud::PROVIDER_GROUP;
use crate::controller::{Controller, shared_cache_dir};
use crate::fleet::Core;

/// A child's own record of its peak starts from its parent's, so a small program has to stand in between.
const GNU_TIME: &str = "/usr/bin/time";

impl Run<'_> {
    pub async fn plugin_commands(&mut self) -> Result<()> {
        let (options, directory) = (self.options, tempfile::tempdir()?);
        for title in ["plugin inspect, cold", "plugin inspect, cached"] {
            let mut inspect = self.capwasm(&["plugin", "inspect"]);
            inspect.arg(options.build.plugin("vsphere")).arg("--cache-dir").arg(directory.path().join("cache"));
            self.time(title, inspect).await?;
        }

        let (plugin, simulator) = (options.build.plugin("cloudstack"), build::simulator("cloudstack")?);
        let mut compile = self.capwasm(&["plugin", "inspect"]);
        compile.arg(&plugin);
        self.run(compile).await?;
        for &machines in &options.scenario_machines {
            let mut test = self.capwasm(&["plugin", "test"]);
            test.arg(&plugin).arg(write_scenario(directory.path(), machines)?);
            test.arg("--simulator-dir").args(simulator.parent());
            self.time(&format!("plugin test with {machines} machines"), test).await?;
        }
        Ok(())
    }

    pub async fn fleet_commands(&mut self, machines: usize) -> Result<()> {
        let stage = Stage::new(self.options, self.program, None).await?;
        let cloud = self.quick_cloud(&stage, "vsphere").await?;
        stage.warm_up().await?;
        let mut fleet = self.clusters(&stage, &cloud, Core::Played, 1).await?;
        stage.controller.watching(provision(&mut fleet, machines)).await?;
        stage.settle(Some(cloud.simulator()?)).await?;
        self.look(&cloud.kube, machines).await?;
        self.prepare_move(&cloud.kube, machines).await?;
        stage.stop().await?;
        self.adopt(&cloud.kube, machines).await
    }

    /// Each fails if it has a finding.
    async fn look(&mut self, kube: &Kube, machines: usize) -> Result<()> {
        for name in ["plan", "orphans"] {
            let mut command = self.capwasm(&[name]);
            command.arg(self.options.build.plugin("vsphere")).arg("--kubeconfig").arg(kube.kubeconfig());
            self.time(&format!("{name} with {machines} machines"), command).await?;
        }
        Ok(())
    }

    async fn prepare_move(&mut self, source: &Kube, machines: usize) -> Result<()> {
        let target = ControlPlane::private(Flavor::Light).await?;
        let host = Controller::prepare_without_grants(&target, self.program, None).await?;
        host.start().await?;
        for flags in [&["prepare-move", "--dry-run"][..], &["prepare-move"]] {
            let mut command = self.capwasm(flags);
            command.args(["--namespace", source.namespace()]).arg("--kubeconfig").arg(source.kubeconfig());
            command.arg("--to-kubeconfig").arg(target.admin().kubeconfig());
            self.time(&format!("{} with {machines} machines", flags.join(" ")), command).await?;
        }
        host.stop(Signal::KILL).await
    }

    /// Upstream's CRDs are not at hand, so the host's own fleet is handed back, and labelled as upstream's.
    async fn adopt(&mut self, kube: &Kube, machines: usize) -> Result<()> {
        let [undo, rehearsal] = ["--undo", "--dry-run"].map(|flag| {
            let mut command = self.capwasm(&["adopt", flag]);
            command.arg(self.options.build.plugin("vsphere")).arg("--kubeconfig").arg(kube.kubeconfig());
            command
        });
        kube.delete("WasmProvider", "vsphere").await?;
        self.run(undo).await?;
        // The CRDs without objects are gone.
        for plural in ["vsphereclusters", "vspheremachines", "vspherevms"] {
            let labels = json!({"cluster.x-k8s.io/provider": "infrastructure-vsphere"});
            kube.patch(CRD, &format!("{plural}.{PROVIDER_GROUP}"), json!({"metadata": {"labels": labels}})).await?;
        }
        let plan = self.time(&format!("adopt --dry-run with {machines} machines"), rehearsal).await?;
        ensure!(plan.contains("takes over"), "there was nothing to adopt: {plan}");
        Ok(())
    }

    fn capwasm(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(GNU_TIME);
        command.arg("--format=\n%U %S %M").arg(root().join(&self.options.build.host)).args(arguments);
        command.env_clear().env("CAPWASM_CACHE_DIR", shared_cache_dir()).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// Returns its standard error.
    async fn run(&self, mut command: Command) -> Result<String> {
        let line = format!("{:?}", Vec::from_iter(command.as_std().get_args().skip(1)));
        let output = tokio::time::timeout(self.options.patience(), command.output()).await;
        let output =
            output.with_context(|| format!("waiting for {line}"))?.with_context(|| format!("starting {GNU_TIME}"))?;
        let [printed, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        ensure!(output.status.success(), "{line} failed:\n{printed}{errors}");
        Ok(errors.into_owned())
    }

    async fn time(&mut self, title: &str, command: Command) -> Result<String> {
        let (began, mut measurement) = (Instant::now(), Measurement::new(None));
        let errors = self.run(command).await?;
        measurement.add("seconds", began.elapsed().as_secs_f64());
        let (cpu_seconds, peak_mib) =
            usage(&errors).with_context(|| format!("{GNU_TIME} printed no figures: {errors}"))?;
        measurement.add("CPU seconds", cpu_seconds);
        measurement.add("peak MiB", peak_mib);
        self.record(title, measurement);
        Ok(errors)
    }
}

/// The CPU seconds and peak MiB in the last line.
fn usage(errors: &str) -> Option<(f64, f64)> {
    let mut numbers = errors.lines().last()?.split(' ').map(|number| number.parse::<f64>().ok());
    Some((numbers.next()?? + numbers.next()??, numbers.next()?? / 1024.0))
}

/// One CloudStack cluster gets so many machines.
fn write_scenario(directory: &Path, machines: usize) -> Result<PathBuf> {
    let shared = root().join("plugins/cloudstack/scenarios/shared");
    let machine = json!({
        "apiVersion": format!("{PROVIDER_GROUP}/v1beta3"),
        "kind": "CloudStackMachine",
        "metadata": {"name": "m${INDEX}"},
        "spec": {"offering": {"name": "small"}, "template": {"name": "ubuntu-kube"}},
    });
    let steps = json!([
        {"load": shared.join("plain-cluster.yaml")},
        {"load": {"file": "machine.yaml", "count": machines}},
        "settle",
        {"expect": {"resources": {"server": vec![json!({"running": true}); machines]}}},
    ]);
    let (scenario, path) = (
        json!({"version": 1, "include": [shared.join("cloud.yaml")], "steps": steps}),
        directory.join("machines.yaml"),
    );
    std::fs::write(directory.join("machine.yaml"), machine.to_string())?;
    std::fs::write(&path, scenario.to_string())?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_follow_whatever_the_command_printed() {
        assert_eq!(usage("9 9 9\n1.50 0.25 3072\n"), Some((1.75, 3.0)));
        assert_eq!(usage("1.50 0.25 3072\nkilled\n"), None);
    }
}
