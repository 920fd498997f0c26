use super::reply::{fraction, whole};
use super::{Client, node_path};
use capwasm_sdk::prelude::*;
use serde::Deserialize;

/// A node. Its figures are 0 if it is offline, or without `Sys.Audit`.
#[derive(Clone, Default, Deserialize)]
pub struct Node {
    #[serde(rename = "node")]
    pub name: String,
    pub status: String,
    /// From 0 to 1.
    #[serde(default, rename = "cpu", deserialize_with = "fraction")]
    pub cpu_load: f64,
    #[serde(default, rename = "maxcpu", deserialize_with = "whole")]
    pub cores: u64,
    #[serde(default, rename = "mem", deserialize_with = "whole")]
    pub used_memory: u64,
    #[serde(default, rename = "maxmem", deserialize_with = "whole")]
    pub memory: u64,
}

impl Node {
    pub fn is_online(&self) -> bool {
        self.status == "online"
    }
}

/// A node's own DNS settings.
#[derive(Deserialize)]
pub struct Resolver {
    pub search: Option<String>,
    dns1: Option<String>,
    dns2: Option<String>,
    dns3: Option<String>,
}

impl Resolver {
    pub fn servers(&self) -> Vec<String> {
        [&self.dns1, &self.dns2, &self.dns3].into_iter().flatten().cloned().collect()
    }
}

#[derive(Deserialize)]
struct Certificate {
    filename: Option<String>,
    fingerprint: Option<String>,
}

impl Client {
    /// Tells installations apart. Each makes its own certificate authority, which all its nodes share, and which stays
    /// when their addresses and certificates change.
    pub fn installation(&self) -> Result<String> {
        let certificates: Vec<Certificate> = self.get(&node_path("localhost", "/certificates/info"), &[])?;
        let authority = certificates.into_iter().find(|one| one.filename.as_deref() == Some("pve-root-ca.pem"));
        let missing = || Stop::transient("UnexpectedReply", "Proxmox lists no pve-root-ca.pem among its certificates");
        let fingerprint = authority.and_then(|one| one.fingerprint).ok_or_else(missing)?;
        Ok(format!("pve-{}", fingerprint.replace(':', "").to_lowercase().chars().take(16).collect::<String>()))
    }

    /// Every node, by name.
    pub fn nodes(&self) -> Result<Vec<Node>> {
        let mut nodes: Vec<Node> = self.get("/nodes", &[])?;
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(nodes)
    }

    pub fn online_nodes(&self) -> Result<Vec<String>> {
        Ok(self.nodes()?.into_iter().filter(Node::is_online).map(|node| node.name).collect())
    }

    /// The node's bridges and VNets that the credentials may see.
    pub fn bridges(&self, node: &str) -> Result<Vec<String>> {
        self.names(&node_path(node, "/network"), &[("type", "any_bridge")], "iface")
    }

    /// Has the node ask for a URL's headers.
    pub fn probe_url(&self, node: &str, url: &str) -> Result<()> {
        self.ask(&node_path(node, "/query-url-metadata"), &[("url", url)])?.succeeded()
    }

    pub fn resolver(&self, node: &str) -> Result<Resolver> {
        self.get(&node_path(node, "/dns"), &[])
    }
}
