//! A guest's network, worked out from its spec and its addresses. Everything here is pure.

pub mod netplan;
pub mod networkd;
mod routing;

use crate::api::{Checked, Network};
use capwasm_proxmox_common::client::is_name;
use capwasm_sdk::Violation;
use ipnet::IpNet;
use routing::{Route, Routing, Rule};
use std::collections::BTreeSet;
use std::net::IpAddr;

const MAIN_TABLE: u32 = 254;
const MAX_INTERFACE_NAME: usize = 15;

/// An address that a pool has given to a device.
pub struct Assigned {
    pub device: String,
    pub address: IpNet,
    pub gateway: Option<IpAddr>,
    pub metric: Option<u32>,
    /// Whether the pool is one of the cluster's own.
    pub is_default: bool,
}

pub struct Interface {
    /// That of the VM's device, as in `net1`.
    pub number: usize,
    /// The guest's name for it.
    name: String,
    mtu: Option<u32>,
    addresses: Vec<IpNet>,
    name_servers: Vec<IpAddr>,
    routing: Routing,
    /// Its VRF's place in the list.
    vrf: Option<usize>,
}

struct Vrf {
    name: String,
    table: u32,
    routing: Routing,
}

pub struct Layout {
    pub interfaces: Vec<Interface>,
    vrfs: Vec<Vrf>,
}

impl Layout {
    /// Without addresses, it finds all faults that do not depend on them.
    pub fn new(network: &Network, default_name_servers: &[String], assigned: &[Assigned]) -> Checked<Self> {
        let mut layout = Self { interfaces: Vec::new(), vrfs: Vec::new() };
        for (position, (field, device)) in network.devices().enumerate() {
            let own = || assigned.iter().filter(|one| one.device == device.name);
            let mut routing = Routing::read(&field, &device.routing, None)?;
            routing.routes.splice(..0, own().filter_map(|one| Some(Route::default_via(one.gateway?, one.metric))));
            let servers = if device.dns_servers.is_empty() { default_name_servers } else { &device.dns_servers };
            layout.interfaces.push(Interface {
                number: device.number().ok_or_else(|| Violation::new(format!("{field}.name"), "must be like net0"))?,
                name: format!("eth{position}"),
                mtu: device.link_mtu,
                addresses: own().map(|one| one.address).collect(),
                name_servers: name_servers(&field, servers)?,
                routing,
                vrf: None,
            });
        }
        for (index, vrf) in network.vrfs.iter().enumerate() {
            let field = format!("spec.network.vrfs[{index}]");
            if !is_name(&vrf.name) || vrf.name.len() > MAX_INTERFACE_NAME {
                let problem =
                    format!("must be at most {MAX_INTERFACE_NAME} letters, digits, dots, hyphens and underscores");
                return Err(Violation::new(format!("{field}.name"), problem));
            }
            for member in &vrf.interfaces {
                let fault = |problem| Violation::new(format!("{field}.interfaces"), format!("{member} {problem}"));
                let position = network.network_devices.iter().position(|device| device.name == *member);
                let position = position.ok_or_else(|| fault("is not among networkDevices"))?;
                if layout.interfaces[position].vrf.replace(index).is_some_and(|other| other != index) {
                    return Err(fault("is in another VRF too"));
                }
            }
            let routing = Routing::read(&field, &vrf.routing, Some(vrf.table))?;
            layout.vrfs.push(Vrf { name: vrf.name.clone(), table: vrf.table, routing });
        }
        layout.require_distinct_routes().map(|()| layout)
    }

    pub fn require_default_route(&self) -> Checked<()> {
        let problem = "there is no default route; give one of its pools a gateway, or add a route";
        let has_one = self.routes().any(|(route, _)| route.to.prefix_len() == 0);
        if has_one { Ok(()) } else { Err(Violation::new("spec.network", problem)) }
    }

    /// Each with the table that it ends up in.
    fn routes(&self) -> impl Iterator<Item = (&Route, u32)> {
        let of_devices =
            self.interfaces.iter().map(|one| (&one.routing, one.vrf.map_or(MAIN_TABLE, |vrf| self.vrfs[vrf].table)));
        let all = of_devices.chain(self.vrfs.iter().map(|vrf| (&vrf.routing, vrf.table)));
        all.flat_map(|(routing, table)| routing.routes.iter().map(move |route| (route, route.table.unwrap_or(table))))
    }

    fn require_distinct_routes(&self) -> Checked<()> {
        let mut seen = BTreeSet::new();
        let mut keys = self.routes().map(|(route, table)| (route.to.trunc(), route.metric.unwrap_or(0), table));
        keys.find(|key| !seen.insert(*key)).map_or(Ok(()), |(to, metric, table)| {
            Err(Violation::new(
                "spec.network",
                format!("two routes to {to} in table {table} have the same metric, {metric}"),
            ))
        })
    }
}

/// `field` is the one that has `dnsServers`.
pub fn name_servers(field: &str, servers: &[String]) -> Checked<Vec<IpAddr>> {
    let parse = |(index, text): (usize, &String)| routing::address(&format!("{field}.dnsServers[{index}]"), text);
    servers.iter().enumerate().map(parse).collect()
}

#[cfg(test)]
mod tests;
