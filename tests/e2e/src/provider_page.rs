//! The steps under "Create a cluster" on a provider's page, as a user follows them.
//!
//! The first block exports what a user fills in. The site's values replace those, and the shell gets no other variable
//! of the site's. The later commands run in `~/.local/lib/capwasm`.
//!
//! The testbed runs no pod, so these stand in for the rest:
//! - The capmox site runs the in-cluster IPAM provider as a process, in place of `clusterctl init`.
//! - The testbed's guests answer on the endpoint's address and register Nodes, in place of kube-vip, a cloud controller
//!   and a network plugin. They run no control-plane pods, so a control-plane Machine is Running but never ready, and
//!   `capwasm status` is given a longer grace than any test takes.

use std::collections::VecDeque;
use std::net::IpAddr;

use anyhow::{Context, Result, ensure};
use capwasm_testbed::{Kube, Site, Variables, items, manifest, name, quoted, text, variables};
use serde_json::Value;

use crate::manual::{INSTALLED, Shell, commands};

const INSTALL_IPAM: &str = "clusterctl init --ipam in-cluster";

pub struct Steps<'a> {
    page: String,
    shell: &'a Shell,
    kube: Kube,
    /// The exports so far. Each command gets a shell of its own, since `set -e` overlooks a failure before `&&`.
    exports: String,
    remaining: VecDeque<String>,
}

impl<'a> Steps<'a> {
    /// Reads the site's page, for a cluster with one worker. The shell has capwasm installed, and is in the site's
    /// namespace.
    pub async fn read(shell: &'a Shell, site: &Site, cluster: &str) -> Result<Self> {
        let page = format!("providers/{}.md", site.name());
        let blocks = commands(&page, "Create a cluster")?;
        let mut values = site.cluster_variables().await?;
        values.extend(variables([("CLUSTER_NAME", cluster), ("WORKER_MACHINE_COUNT", "1")]));
        let exports = filled_in(&blocks[0], &values).with_context(|| format!("in the first step of {page}"))?;
        let remaining = blocks[1..].iter().flat_map(|block| lines(block)).collect();
        Ok(Self { page, shell, kube: site.kube().clone(), exports, remaining })
    }

    /// Runs the commands before the one that begins so.
    pub async fn follow_until(&mut self, start: &str) -> Result<()> {
        let count = self.remaining.iter().position(|command| command.starts_with(start));
        self.follow(count.with_context(|| format!("{} does not go on to `{start}`", self.page))?).await.map(drop)
    }

    /// Runs the commands that are left, and returns what they printed.
    pub async fn finish(mut self) -> Result<String> {
        self.follow(self.remaining.len()).await
    }

    /// Changes the generated manifests, as a user may before checking them.
    pub fn edit_manifests(&self, edit: impl FnOnce(&mut Vec<Value>)) -> Result<()> {
        let file = self.shell.path(INSTALLED).join("cluster.yaml");
        let mut objects = manifest::parse(&std::fs::read_to_string(&file)?)?;
        edit(&mut objects);
        Ok(std::fs::write(file, String::from_iter(objects.iter().map(|object| format!("---\n{object}\n"))))?)
    }

    async fn follow(&mut self, count: usize) -> Result<String> {
        let mut printed = String::new();
        for command in Vec::from_iter(self.remaining.drain(..count)) {
            if command.starts_with("export ") {
                self.exports += &format!("{command}\n");
            } else if command.contains("clusterctl init") {
                ensure!(command == INSTALL_IPAM, "{}: nothing stands in for `{command}`", self.page);
            } else {
                let grace = if command.starts_with("capwasm status") { " --grace 24h" } else { "" };
                let script = format!("cd {INSTALLED}\n{}{command}{grace}", self.exports);
                printed += &self.shell.run(&script).await.with_context(|| format!("following {}", self.page))?;
                // A default, such as IONOS's, may be a real host. No plugin can call what its grant lacks.
                self.kube.list("WasmProvider").await?.iter().try_for_each(stays_on_this_machine)?;
            }
        }
        Ok(printed)
    }
}

/// A block's commands, each on one line.
fn lines(block: &str) -> Vec<String> {
    block.replace("\\\n", "").lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// A block of exports, followed by another value for each of its variables.
fn filled_in(block: &str, values: &Variables) -> Result<String> {
    let mut script = String::new();
    for line in lines(block) {
        let assignments = line.strip_prefix("export ").with_context(|| format!("`{line}` is not an export"))?;
        script += &format!("{line}\n");
        let words = assignments.split_whitespace().take_while(|word| !word.starts_with('#'));
        for (name, _) in words.filter_map(|word| word.split_once('=')) {
            let value = values.get(name).with_context(|| format!("the testbed has no value for {name}"))?;
            script += &format!("export {name}={}\n", quoted(value));
        }
    }
    Ok(script)
}

fn stays_on_this_machine(grant: &Value) -> Result<()> {
    for host in items(&grant["spec"]["endpoints"]).iter().map(|endpoint| text(&endpoint["host"])) {
        let is_loopback = host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        ensure!(is_loopback, "the grant of {} allows {host}, which is not a simulator", name(grant));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_the_page_exports_gets_a_value() {
        let values = variables([("A", "it's"), ("B", "2"), ("C", "3")]);
        let script = filled_in("  export A=... B=1   # or C=0\n  ", &values).unwrap();
        assert_eq!(script, "export A=... B=1   # or C=0\nexport A='it'\\''s'\nexport B='2'\n");
        assert_eq!(filled_in("export D=1", &values).unwrap_err().to_string(), "the testbed has no value for D");
        assert_eq!(filled_in("A=1", &values).unwrap_err().to_string(), "`A=1` is not an export");
    }

    #[test]
    fn a_grant_for_anything_but_loopback_ends_the_steps() {
        let grant = |host| json!({"metadata": {"name": "a"}, "spec": {"endpoints": [{"host": host}]}});
        assert!(stays_on_this_machine(&grant("127.0.0.1")).is_ok());
        for host in ["api.example", "192.0.2.1", "*"] {
            assert!(stays_on_this_machine(&grant(host)).is_err(), "{host}");
        }
    }
}
