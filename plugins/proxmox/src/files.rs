//! A cluster's files: its downloaded images and its machines' seed ISOs.
//!
//! They are found by name on every storage of a node, since `spec.storage` may have changed since they were put there.

use crate::api::ProxmoxCluster;
use crate::client::{Client, Volume};
use crate::storage::Record;
use capwasm_sdk::{Mark, prelude::*};
use sha2::{Digest, Sha256};

pub struct Files<'a> {
    client: &'a Client,
    /// Begins the file names of every cluster with this namespace and name.
    family: String,
    /// Begins those of this very cluster, since another management cluster may use the same storage and names.
    prefix: String,
}

impl<'a> Files<'a> {
    pub fn new(client: &'a Client, cluster: &Object<ProxmoxCluster>) -> Self {
        let family = format!("capwasm-{}", hex::encode(&Sha256::digest(Mark::of(cluster).as_str())[..6]));
        let token = Record::of(cluster).token.map(|token| format!("_{token}")).unwrap_or_default();
        Self { client, prefix: format!("{family}{token}-"), family }
    }

    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    pub fn name(&self, stem: &str, extension: &str) -> String {
        format!("{}{stem}.{extension}", self.prefix)
    }

    pub fn is_own(&self, file_name: &str) -> bool {
        file_name.starts_with(&self.prefix)
    }

    pub fn is_of_family(&self, file_name: &str) -> bool {
        file_name.starts_with(&self.family)
    }

    /// The extension of a file of the machine with that UUID, which needs no token to be told from others.
    pub fn machines_extension<'f>(&self, file_name: &'f str, uuid: &str) -> Option<&'f str> {
        let (_, rest) = file_name.strip_prefix(&self.family)?.split_once('-')?;
        rest.strip_prefix(uuid)?.strip_prefix('.')
    }

    /// Removes files with these types of content from a node, and waits until they have gone. Returns the others.
    pub fn remove(&self, node: &str, contents: &[&str], is_doomed: impl Fn(&Volume) -> bool) -> Result<Vec<Volume>> {
        capwasm_proxmox_common::files::remove(self.client, node, contents, is_doomed)
    }
}
