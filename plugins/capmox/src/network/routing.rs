//! Reads routes and routing rules.

use crate::api::{self, Checked, RouteSpec, RuleSpec};
use capwasm_proxmox_common::given;
use capwasm_sdk::Violation;
use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use std::net::IpAddr;

pub struct Routing {
    pub routes: Vec<Route>,
    pub rules: Vec<Rule>,
}

pub struct Route {
    pub to: IpNet,
    pub via: Option<IpAddr>,
    pub metric: Option<u32>,
    pub table: Option<u32>,
}

pub struct Rule {
    pub to: Option<IpNet>,
    pub from: Option<IpNet>,
    pub priority: Option<u64>,
    pub table: u32,
}

impl Routing {
    /// `field` is that of the device or VRF.
    pub fn read(field: &str, spec: &api::Routing, vrf_table: Option<u32>) -> Checked<Self> {
        let route = |(index, spec)| Route::read(&format!("{field}.routes[{index}]"), spec, vrf_table);
        let rule = |(index, spec)| Rule::read(&format!("{field}.routingPolicy[{index}]"), spec, vrf_table);
        Ok(Self {
            routes: spec.routes.iter().enumerate().map(route).collect::<Checked<_>>()?,
            rules: spec.routing_policy.iter().enumerate().map(rule).collect::<Checked<_>>()?,
        })
    }
}

impl Route {
    pub fn default_via(gateway: IpAddr, metric: Option<u32>) -> Self {
        Self { to: everything(gateway.is_ipv6()), via: Some(gateway), metric, table: None }
    }

    fn read(field: &str, spec: &RouteSpec, vrf_table: Option<u32>) -> Checked<Self> {
        let via = given(&spec.via).map(|text| address(&format!("{field}.via"), text)).transpose()?;
        let (to_field, is_ipv6) = (format!("{field}.to"), spec.is6.or(via.map(|via| via.is_ipv6())));
        let to = block(&to_field, given(&spec.to), is_ipv6)?.ok_or_else(|| Violation::new(to_field, "must be set"))?;
        Ok(Self { to, via, metric: spec.metric, table: vrf_table.or(spec.table) })
    }
}

impl Rule {
    fn read(field: &str, spec: &RuleSpec, vrf_table: Option<u32>) -> Checked<Self> {
        let (to, from) = (given(&spec.to), given(&spec.from));
        let is_ipv6 =
            spec.is6.or([to, from].into_iter().flatten().find_map(parse_block).map(|one| one.addr().is_ipv6()));
        let (to, from) = (block(&format!("{field}.to"), to, is_ipv6)?, block(&format!("{field}.from"), from, is_ipv6)?);
        let fault = |problem| Err(Violation::new(field, problem));
        match (to, from) {
            (None, None) => return fault("needs to or from"),
            (Some(to), Some(from)) if to.addr().is_ipv6() != from.addr().is_ipv6() => {
                return fault("mixes IPv4 and IPv6");
            }
            _ => {}
        }
        let fault = |problem| Err(Violation::new(format!("{field}.table"), problem));
        match (vrf_table, spec.table) {
            (None, None) => fault("must be set"),
            (Some(own), Some(table)) if own != table => fault("must be the VRF's own table"),
            (Some(table), _) | (None, Some(table)) => Ok(Self { to, from, priority: spec.priority, table }),
        }
    }
}

pub fn address(field: &str, text: &str) -> Checked<IpAddr> {
    text.parse().map_err(|_| Violation::new(field, format!("{text:?} is not an IP address")))
}

fn everything(is_ipv6: bool) -> IpNet {
    if is_ipv6 { Ipv6Net::default().into() } else { Ipv4Net::default().into() }
}

fn parse_block(text: &str) -> Option<IpNet> {
    text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from))
}

fn block(field: &str, text: Option<&str>, is_ipv6: Option<bool>) -> Checked<Option<IpNet>> {
    let read = |text| match text {
        "default" | "all" => is_ipv6.map(everything).ok_or("needs is6, to say whether IPv4 or IPv6 is meant"),
        _ => parse_block(text).ok_or("is not an address, a CIDR block, default or all"),
    };
    text.map(|text| read(text).map_err(|problem| Violation::new(field, format!("{text:?} {problem}")))).transpose()
}
