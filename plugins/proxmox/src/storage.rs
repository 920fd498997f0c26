//! The storage in which a cluster puts its files, and what the cluster remembers of it.

use crate::api::{ProxmoxCluster, StorageSpec, given};
use crate::client::{Client, StorageDefinition};
use capwasm_sdk::{Intent, Mark, prelude::*};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeSet;

/// With snippets, so that the upstream provider can take the cluster over.
const CONTENT: &str = "snippets,iso,import";
const RECORD: Intent = Intent("proxmox.infrastructure.cluster.x-k8s.io/storage");
/// What release 0.1.0 stored in its place.
const CONNECTED_ANNOTATION: &str = "proxmox.infrastructure.cluster.x-k8s.io/connected";

type Subject = Object<ProxmoxCluster>;

/// Stored before the first change to Proxmox.
#[derive(Serialize, Deserialize)]
pub struct Record {
    /// The cluster's mark, so that a copy of the record says nothing.
    holder: String,
    /// Part of its files' names, unless it had files before there were tokens. It comes from the cluster's first UID.
    pub token: Option<String>,
    /// The storages that it defined.
    pub made: BTreeSet<String>,
}

impl Record {
    pub fn of(cluster: &Subject) -> Self {
        let holder = Mark::of(cluster).to_string();
        let stored = RECORD.subject(cluster).and_then(|text| serde_json::from_str::<Self>(text).ok());
        let mut record = stored.filter(|record| record.holder == holder).unwrap_or_else(|| {
            let has_plain_names = cluster.annotation(CONNECTED_ANNOTATION).is_some();
            let token = (!has_plain_names).then(|| cache::key(&[&cluster.metadata.uid])[..8].to_owned());
            Self { holder, token, made: BTreeSet::new() }
        });
        // It goes into a header of each upload.
        record.token.take_if(|token| !token.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        if cluster.installation().is_none() {
            // Somebody has let the cluster go to another installation, where these IDs are not its own.
            record.made.clear();
        }
        record
    }
}

/// False for a cluster that has never reached Proxmox, and so can be deleted although its Secret is wrong.
pub fn was_connected(cluster: &Subject) -> bool {
    cluster.is_provisioned() || RECORD.subject(cluster).or(cluster.annotation(CONNECTED_ANNOTATION)).is_some()
}

pub struct ClusterStorage<'a> {
    client: &'a Client,
    pub id: String,
    pub path: String,
}

impl<'a> ClusterStorage<'a> {
    pub fn new(client: &'a Client, cluster: &Subject) -> Self {
        let spec = &cluster.spec.storage;
        let id = given(&spec.name).map_or_else(|| default_id(cluster), str::to_owned);
        let path = given(&spec.path).map_or_else(|| format!("/var/lib/vz/{id}"), str::to_owned);
        Self { client, id, path }
    }

    /// The volume ID of a file with that type of content.
    pub fn volume(&self, content: &str, file_name: &str) -> String {
        format!("{}:{content}/{file_name}", self.id)
    }

    pub fn definition(&self) -> Result<Option<StorageDefinition>> {
        Ok(self.client.storage_definitions()?.into_iter().find(|found| found.storage == self.id))
    }

    /// Records the cluster, and defines the storage if there is none. If Proxmox refuses that, the storage is not
    /// recorded as the cluster's. An administrator may then make it by hand, and it must not be deleted with the
    /// cluster.
    pub fn ensure(&self, pass: &mut Pass<ProxmoxCluster>, installation: &str) -> Result<()> {
        let (exists, mut record) = (self.definition()?.is_some(), Record::of(&pass.object));
        let settle = |cluster: &mut Subject| {
            cluster.spec.storage = StorageSpec { name: Some(self.id.clone()), path: Some(self.path.clone()) };
            cluster.record_installation(installation);
        };
        // If an earlier try is on record and there is no storage, that try made none.
        if exists || record.made.remove(&self.id) {
            pass.update(|cluster| {
                RECORD.note(cluster, &json!(record).to_string());
                settle(cluster);
            })?;
        }
        if exists {
            return Ok(());
        }
        record.made.insert(self.id.clone());
        let define = || self.client.define_directory(&self.id, &self.path, CONTENT);
        let defined = RECORD.send(pass, &json!(record).to_string(), settle, define);
        defined.map_err(|stop| stop.context(format!("creating storage {} for spec.storage", self.id)))
    }

    /// Adds types of content that are missing. Machines do this when they need to, so that adoption writes nothing.
    pub fn make_accept(&self, needed: &[&str]) -> Result<()> {
        let missing = || Stop::waiting("StorageNotFound", format!("the ProxmoxCluster is yet to define {}", self.id));
        let definition = self.definition()?.ok_or_else(|| missing().after_seconds(15))?;
        let held: Vec<_> = definition.content.split(',').filter(|held| !matches!(*held, "" | "none")).collect();
        let missing: Vec<_> = needed.iter().copied().filter(|content| !held.contains(content)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let doing = format!("letting storage {} hold {}", self.id, missing.join(" and "));
        let content = [held, missing].concat().join(",");
        self.client.set_storage_content(&definition, &content).map_err(|stop| stop.context(doing))
    }

    /// The size of a volume on a node, if it is there.
    pub fn size_of(&self, node: &str, volume: &str) -> Result<Option<u64>> {
        let volumes = self.client.volumes(node, &self.id, None)?;
        Ok(volumes.into_iter().find(|found| found.id == volume).map(|found| found.size))
    }
}

pub fn default_id(cluster: &Subject) -> String {
    format!("local-dir-{}", cluster.cluster_name().unwrap_or(cluster.name()))
}

/// Whether a definition is like those that this provider and the upstream one make, and so serves nothing else.
pub fn is_plain(definition: &StorageDefinition) -> bool {
    definition.kind == "dir"
        && definition.content.split(',').all(|content| CONTENT.split(',').any(|own| own == content))
}
