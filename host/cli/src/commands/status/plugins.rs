//! Each plugin, as its `WasmProvider` tells it.

use super::fleet::Fleet;
use super::troubles::{State, Trouble, cause_of};
use anyhow::{Context, Result};
use capwasm_contract::{Cause, ObjectExt, TreeExt};
use capwasm_grant::{KIND, digest};
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Each file with its digest, by its plugin's name.
pub type Files = BTreeMap<String, (PathBuf, String)>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PluginState {
    pub name: String,
    pub version: Option<String>,
    pub digest: Option<String>,
    /// That of its file in `--plugin-dir`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_digest: Option<String>,
    pub is_ready: bool,
    pub clusters: usize,
    pub machines: usize,
}

pub fn digests(directories: &[PathBuf]) -> Result<Files> {
    let mut files = Files::new();
    for (name, file) in capwasm_operator::plugin_files(directories)? {
        let wasm = std::fs::read(&file.path).with_context(|| format!("cannot read {}", file.path.display()))?;
        files.insert(name, (file.path, digest(&wasm)));
    }
    Ok(files)
}

/// A plugin whose `WasmProvider` is gone is listed for as long as it has objects.
pub fn states(providers: &[Value], fleet: &Fleet, files: &Files) -> (Vec<PluginState>, Vec<Trouble>) {
    let (mut states, mut troubles) = (Vec::new(), Vec::new());
    let in_use = fleet.own.iter().map(|(plugin, _)| plugin.as_str());
    for name in BTreeSet::from_iter(providers.iter().map(Value::name).chain(in_use)) {
        let provider = providers.iter().find(|provider| provider.name() == name).unwrap_or(&Value::Null);
        let (running, file) = (provider.text_at("/status/digest"), files.get(name));
        let unready = if provider.is_null() {
            Some((Cause::new("NotGranted", "it does not exist, so the plugin's objects are not reconciled"), None))
        } else if provider.condition("Ready").is_none() {
            Some((Cause::new("NotAnswered", "no host has written its status yet"), provider.created()))
        } else {
            cause_of(provider, "Ready", &["False", "Unknown"])
        };
        let is_ready = unready.is_none();
        let outdated = cause_of(provider, "UpToDate", &["False"]).filter(|_| is_ready);
        let differs =
            file.zip(running).filter(|((_, here), running)| here != running).map(|((path, here), running)| {
                (Cause::new("FileDiffers", format!("{} is {here}, but {running} runs", path.display())), None)
            });
        let causes =
            [unready, outdated, cause_of(provider, "ShardsDisjoint", &["False"]), differs].into_iter().flatten();
        troubles
            .extend(causes.map(|(cause, since)| Trouble { since, ..Trouble::new(State::Impaired, KIND, name, cause) }));
        let [clusters, machines] =
            [&fleet.clusters, &fleet.machines].map(|all| all.iter().filter(|(plugin, _)| plugin == name).count());
        states.push(PluginState {
            name: name.to_owned(),
            version: provider.text_at("/status/version").map(str::to_owned),
            digest: running.map(str::to_owned),
            file_digest: file.map(|(_, digest)| digest.clone()),
            is_ready,
            clusters,
            machines,
        });
    }
    (states, troubles)
}
