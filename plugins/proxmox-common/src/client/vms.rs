use super::config::split_tags;
use super::reply::{flag, whole};
use super::{Client, Config, Parameters, Reply, Upid, node_path};
use capwasm_sdk::prelude::*;
use serde::Deserialize;
use std::{fmt, ops::RangeInclusive};

pub const VALID_IDS: RangeInclusive<u64> = 100..=999_999_999;
/// A change that was refused half-way stays pending, and would otherwise show as if it had been made.
const CURRENT: &[(&str, &str)] = &[("current", "1")];

/// A VM, with its configuration as it was just read.
pub struct Vm {
    pub node: String,
    pub id: u64,
    pub config: Config,
}

impl Vm {
    pub(super) fn path(&self, rest: &str) -> String {
        vm_path(&self.node, self.id, rest)
    }
}

impl fmt::Display for Vm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "VM {} ({})", self.id, self.config.get("name").unwrap_or_default())
    }
}

/// An entry in a list of VMs and containers.
#[derive(Clone, Default, Deserialize)]
pub struct Guest {
    #[serde(rename = "vmid", deserialize_with = "whole")]
    pub id: u64,
    /// `qemu` or `lxc`. Only the cluster's list has it, and the node.
    #[serde(default, rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub node: String,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub status: String,
    #[serde(default, deserialize_with = "whole")]
    pub cpus: u64,
    #[serde(default, rename = "maxmem", deserialize_with = "whole")]
    pub memory: u64,
    #[serde(default, deserialize_with = "flag")]
    pub template: bool,
    #[serde(default)]
    pub tags: String,
}

impl Guest {
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        split_tags(&self.tags)
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags().any(|held| held.eq_ignore_ascii_case(tag))
    }
}

#[derive(Deserialize)]
struct Id(#[serde(deserialize_with = "whole")] u64);

#[derive(Deserialize)]
struct Status {
    status: String,
    qmpstatus: Option<String>,
}

fn vm_path(node: &str, id: u64, rest: &str) -> String {
    node_path(node, &format!("/qemu/{id}{rest}"))
}

impl Client {
    /// The lowest free ID. This reserves nothing.
    pub fn next_id(&self) -> Result<u64> {
        let Id(id) = self.get("/cluster/nextid", &[])?;
        (id > 0).then_some(id).ok_or_else(|| Stop::transient("UnexpectedReply", "GET /cluster/nextid gave no ID"))
    }

    /// The one proof that no guest has an ID: lists hide what the client may not audit.
    pub fn is_id_free(&self, id: u64) -> Result<bool> {
        let reply = self.ask("/cluster/nextid", &[("vmid", &id.to_string())])?;
        Ok(!reply.refuses_a_parameter() && reply.data::<Id>()?.0 == id)
    }

    /// The guests of all nodes. IDs and nodes are current; the rest may be ten seconds old.
    pub fn guests(&self) -> Result<Vec<Guest>> {
        self.get("/cluster/resources", &[("type", "vm")])
    }

    /// A node's VMs as they are now, or `None` if it cannot be reached.
    pub fn vms_on(&self, node: &str) -> Result<Option<Vec<Guest>>> {
        self.ask_node(&node_path(node, "/qemu"), &[])?.map(Reply::data).transpose()
    }

    pub fn vm(&self, node: &str, id: u64) -> Result<Vm> {
        Ok(Vm { node: node.to_owned(), id, config: self.get(&vm_path(node, id, "/config"), CURRENT)? })
    }

    /// Like [`Client::vm`], but `None` after any refusal. That does not show the VM to be gone.
    pub fn try_vm(&self, node: &str, id: u64) -> Result<Option<Vm>> {
        let config = self.ask_node(&vm_path(node, id, "/config"), CURRENT)?.and_then(|reply| reply.data().ok());
        Ok(config.map(|config| Vm { node: node.to_owned(), id, config }))
    }

    pub fn snapshots(&self, node: &str, id: u64) -> Result<Vec<String>> {
        let names = self.names(&vm_path(node, id, "/snapshot"), &[], "name")?;
        // That entry stands for the VM as it is now.
        Ok(names.into_iter().filter(|name| name != "current").collect())
    }

    pub fn create_vm(&self, node: &str, parameters: &Parameters) -> Result<Upid> {
        self.call("POST", &node_path(node, "/qemu"), &parameters.0)?.data()
    }

    pub fn clone_vm(&self, node: &str, template: u64, parameters: &Parameters) -> Result<Upid> {
        self.call("POST", &vm_path(node, template, "/clone"), &parameters.0)?.data()
    }

    /// Changes the configuration unless it has changed since it was read, and reads it again.
    pub fn configure(&self, vm: &mut Vm, mut changes: Parameters) -> Result<()> {
        changes.set("digest", vm.config.digest());
        self.call("PUT", &vm.path("/config"), &changes.0)?.succeeded()?;
        vm.config = self.vm(&vm.node, vm.id)?.config;
        Ok(())
    }

    pub fn resize(&self, vm: &Vm, disk: &str, size: &str) -> Result<Upid> {
        self.call("PUT", &vm.path("/resize"), &[("disk", disk), ("size", size), ("digest", vm.config.digest())])?.data()
    }

    /// `stopped`, or what QEMU says: `running`, `paused`, `io-error` and so on.
    pub fn state(&self, vm: &Vm) -> Result<String> {
        let Status { status, qmpstatus } = self.get(&vm.path("/status/current"), &[])?;
        Ok(qmpstatus.unwrap_or(status))
    }

    /// `verb` is `start`, `stop` or `resume`.
    pub fn change_state(&self, vm: &Vm, verb: &str) -> Result<Upid> {
        self.call("POST", &vm.path(&format!("/status/{verb}")), &[] as &[(&str, &str)])?.data()
    }

    /// Also takes the VM out of backup jobs, replication and HA.
    pub fn destroy(&self, vm: &Vm) -> Result<Upid> {
        self.call("DELETE", &vm.path(""), &[("purge", "1")])?.data()
    }
}
