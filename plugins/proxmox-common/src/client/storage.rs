use super::reply::{flag, whole};
use super::{Attempt, Client, Error, Reply, Upid, node_path};
use capwasm_sdk::prelude::*;
use serde::Deserialize;
use sha2::{Digest, Sha256};

/// A storage as the datacenter defines it.
#[derive(Deserialize)]
pub struct StorageDefinition {
    pub storage: String,
    #[serde(rename = "type")]
    pub kind: String,
    /// The types of content, separated by commas.
    #[serde(default)]
    pub content: String,
    digest: Option<String>,
}

impl StorageDefinition {
    /// False for the types that hold nothing but disks or backups.
    pub fn takes_files(&self) -> bool {
        !matches!(self.kind.as_str(), "lvm" | "lvmthin" | "zfs" | "zfspool" | "rbd" | "iscsi" | "iscsidirect" | "pbs")
    }
}

/// A storage as one node sees it.
#[derive(Deserialize)]
pub struct NodeStorage {
    #[serde(rename = "storage")]
    pub id: String,
    #[serde(default, rename = "type")]
    kind: String,
    #[serde(default)]
    content: String,
    #[serde(default, rename = "avail", deserialize_with = "whole")]
    pub free_bytes: u64,
    #[serde(default, deserialize_with = "flag")]
    pub active: bool,
    #[serde(default, deserialize_with = "flag")]
    pub shared: bool,
}

impl NodeStorage {
    pub fn holds(&self, content: &str) -> bool {
        self.active && self.content.split(',').any(|held| held == content)
    }

    /// An iSCSI target lists images as its content, but none can be made there.
    pub fn takes_disks(&self) -> bool {
        self.holds("images") && !matches!(self.kind.as_str(), "iscsi" | "iscsidirect")
    }
}

#[derive(Deserialize)]
pub struct Volume {
    /// Such as `local:iso/a.iso`.
    #[serde(rename = "volid")]
    pub id: String,
    #[serde(default, deserialize_with = "whole")]
    pub size: u64,
}

impl Volume {
    pub fn file_name(&self) -> &str {
        self.id.rsplit('/').next().unwrap_or_default()
    }
}

/// A disk image for a node to fetch.
pub struct Download<'a> {
    pub url: &'a str,
    /// Its extension declares the image's format.
    pub file_name: &'a str,
    /// The algorithm and the digest.
    pub checksum: Option<(&'a str, &'a str)>,
}

fn storage_path(node: &str, storage: &str, rest: &str) -> String {
    node_path(node, &format!("/storage/{}{rest}", http::encode(storage)))
}

fn definition_path(storage: &str) -> String {
    format!("/storage/{}", http::encode(storage))
}

impl Client {
    pub fn storage_definitions(&self) -> Result<Vec<StorageDefinition>> {
        self.get("/storage", &[])
    }

    pub fn define_directory(&self, id: &str, path: &str, content: &str) -> Attempt<()> {
        let definition = [("storage", id), ("type", "dir"), ("path", path), ("content", content)];
        let reply = self.call("POST", "/storage", &definition)?;
        let is_turned_away = (400..500).contains(&reply.status());
        // Proxmox puts these words before whatever keeps it from writing the definition.
        let is_refused = |stop: &Stop| is_turned_away || stop.message.contains("create storage failed:");
        reply.succeeded().map_err(|stop| if is_refused(&stop) { Error::Refused(stop) } else { Error::Failed(stop) })
    }

    /// Replaces the types of content, unless somebody has changed a definition since this one was read.
    pub fn set_storage_content(&self, definition: &StorageDefinition, content: &str) -> Result<()> {
        let digest = definition.digest.as_deref().map(|digest| ("digest", digest));
        let parameters: Vec<_> = [("content", content)].into_iter().chain(digest).collect();
        self.call("PUT", &definition_path(&definition.storage), &parameters)?.succeeded()
    }

    pub fn remove_storage_definition(&self, id: &str) -> Result<()> {
        self.call("DELETE", &definition_path(id), &[] as &[(&str, &str)])?.succeeded()
    }

    /// The storages that are enabled on a node, by ID.
    pub fn node_storages(&self, node: &str) -> Result<Vec<NodeStorage>> {
        let mut storages: Vec<NodeStorage> = self.get(&node_path(node, "/storage"), &[("enabled", "1")])?;
        storages.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(storages)
    }

    /// Those with one type of content, or else all.
    pub fn volumes(&self, node: &str, storage: &str, content: Option<&str>) -> Result<Vec<Volume>> {
        self.get(&storage_path(node, storage, "/content"), content.map(|content| ("content", content)).as_slice())
    }

    /// Returns the task that is still removing the volume, unless it has gone already.
    pub fn remove_volume(&self, node: &str, volume: &Volume) -> Result<Option<Upid>> {
        let storage = volume.id.split(':').next().unwrap_or_default();
        let path = storage_path(node, storage, &format!("/content/{}", http::encode(&volume.id)));
        self.call("DELETE", &path, &[("delay", "5")])?.data()
    }

    pub fn download(&self, node: &str, storage: &str, image: &Download) -> Result<Upid> {
        let mut parameters = vec![("content", "import"), ("url", image.url), ("filename", image.file_name)];
        if let Some((algorithm, digest)) = image.checksum {
            parameters.extend([("checksum-algorithm", algorithm), ("checksum", digest)]);
        }
        self.call("POST", &storage_path(node, storage, "/download-url"), &parameters)?.data()
    }

    /// `file_name` goes into a header as it is, so it must not come from a user.
    pub fn upload_iso(&self, node: &str, storage: &str, file_name: &str, iso: &[u8]) -> Result<Upid> {
        let path = storage_path(node, storage, "/upload");
        let (content_type, body) = upload_form(file_name, iso);
        Reply::new("POST", &path, self.send(self.request("POST", &path).body(&content_type, body))?).data()
    }
}

/// Proxmox reads the parts in this order only.
fn upload_form(file_name: &str, iso: &[u8]) -> (String, Vec<u8>) {
    let checksum = hex::encode(Sha256::digest(iso));
    // No file can hold its own digest.
    let boundary = format!("capwasm{}", &checksum[..48]);
    let part = format!("--{boundary}\r\nContent-Disposition: form-data; name=");
    let mut head = String::new();
    for (name, value) in [("content", "iso"), ("checksum-algorithm", "sha256"), ("checksum", &checksum)] {
        head += &format!("{part}\"{name}\"\r\n\r\n{value}\r\n");
    }
    head += &format!("{part}\"filename\"; filename=\"{file_name}\"\r\nContent-Type: application/octet-stream\r\n\r\n");
    let tail = format!("\r\n--{boundary}--\r\n");
    (format!("multipart/form-data; boundary={boundary}"), [head.as_bytes(), iso, tail.as_bytes()].concat())
}
