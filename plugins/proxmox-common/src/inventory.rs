use crate::client::{Client, Guest, Node};
use capwasm_sdk::prelude::*;

/// Every node, with its VMs if it is live.
pub struct Inventory(Vec<(Node, Option<Vec<Guest>>)>);

impl Inventory {
    pub fn take(client: &Client) -> Result<Self> {
        let with_vms = |node: Node| {
            let vms = if node.is_online() { client.vms_on(&node.name)? } else { None };
            Ok((node, vms))
        };
        client.nodes()?.into_iter().map(with_vms).collect::<Result<_>>().map(Self)
    }

    pub fn node_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(node, _)| node.name.as_str())
    }

    pub fn live(&self) -> impl Iterator<Item = (&Node, &[Guest])> {
        self.0.iter().filter_map(|(node, vms)| Some((node, vms.as_deref()?)))
    }

    /// The nodes that count as online, and did not answer.
    pub fn silent(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(node, vms)| node.is_online() && vms.is_none()).map(|(node, _)| node.name.as_str())
    }

    pub fn offline(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, vms)| vms.is_none()).map(|(node, _)| node.name.as_str())
    }

    /// Each VM on a live node, with that node's name.
    pub fn vms(&self) -> impl Iterator<Item = (&str, &Guest)> {
        self.live().flat_map(|(node, vms)| vms.iter().map(|vm| (node.name.as_str(), vm)))
    }

    pub fn vms_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, u64)> {
        self.vms().filter(move |(_, vm)| vm.name == name).map(|(node, vm)| (node, vm.id))
    }
}
