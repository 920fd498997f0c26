//! cloud-init's network configuration, version 1, which is also what Proxmox itself gives a guest.

use super::without_nulls;
use capwasm_sdk::kinds::ContractReference;
use ipnet::IpNet;
use serde_json::{Value, json};
use std::net::IpAddr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    V4,
    V6,
}

impl Family {
    pub fn of(address: IpAddr) -> Self {
        if address.is_ipv4() { Self::V4 } else { Self::V6 }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::V4 => "IPv4",
            Self::V6 => "IPv6",
        }
    }
}

/// Where an address comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Dhcp,
    Slaac,
    Static(IpNet),
    /// Becomes `Static` once the pool has answered.
    Pool(ContractReference),
}

/// One address of one device.
#[derive(Clone, Debug, PartialEq)]
pub struct Subnet {
    pub family: Family,
    pub source: Source,
    pub gateway: Option<IpAddr>,
    pub routes: Vec<Route>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub to: IpNet,
    pub via: IpAddr,
    pub metric: Option<u32>,
}

/// One network device as the guest is to set it up.
pub struct Interface {
    pub mtu: Option<i32>,
    pub subnets: Vec<Subnet>,
}

pub struct NetworkConfig<'a> {
    /// Each with its MAC address.
    pub interfaces: Vec<(String, &'a Interface)>,
    pub name_servers: Vec<String>,
    pub search_domains: Vec<String>,
}

impl NetworkConfig<'_> {
    pub(super) fn document(&self) -> Value {
        let physical = self.interfaces.iter().enumerate().map(|(index, (mac, interface))| {
            let subnets: Vec<_> = interface.subnets.iter().map(subnet).collect();
            without_nulls(json!({
                "type": "physical",
                "name": format!("eth{index}"),
                "mac_address": mac,
                "mtu": interface.mtu,
                "subnets": subnets,
            }))
        });
        let resolver = json!({"type": "nameserver", "address": self.name_servers, "search": self.search_domains});
        let has_resolver = !self.name_servers.is_empty() || !self.search_domains.is_empty();
        json!({"version": 1, "config": physical.chain(has_resolver.then_some(resolver)).collect::<Vec<_>>()})
    }
}

fn subnet(subnet: &Subnet) -> Value {
    let (kind, address) = match (&subnet.source, subnet.family) {
        (Source::Dhcp, Family::V4) => ("dhcp4", None),
        (Source::Dhcp, Family::V6) => ("dhcp6", None),
        (Source::Slaac, _) => ("ipv6_slaac", None),
        (Source::Static(address), Family::V4) => ("static", Some(address.to_string())),
        (Source::Static(address), Family::V6) => ("static6", Some(address.to_string())),
        (Source::Pool(_), _) => ("manual", None),
    };
    let routes = subnet.routes.iter().map(|route| {
        without_nulls(json!({"destination": route.to.to_string(), "gateway": route.via, "metric": route.metric}))
    });
    let routes = Some(routes.collect::<Vec<_>>()).filter(|routes| !routes.is_empty());
    without_nulls(json!({"type": kind, "address": address, "gateway": subnet.gateway, "routes": routes}))
}
