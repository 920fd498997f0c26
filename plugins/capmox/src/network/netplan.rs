//! A layout as cloud-init's network configuration, version 2.

use super::{Layout, Routing};
use capwasm_proxmox_common::seed::without_nulls;
use ipnet::IpNet;
use serde_json::{Map, Value, json};

/// `macs` are in the order of the interfaces.
pub fn document(layout: &Layout, macs: &[String]) -> Value {
    let ethernets = layout.interfaces.iter().zip(macs).map(|(interface, mac)| {
        let servers = list(interface.name_servers.iter().map(|server| json!(server)));
        let fields = json!({
            "match": {"macaddress": mac},
            "dhcp4": false,
            "dhcp6": false,
            "addresses": list(interface.addresses.iter().map(|address| json!(address.to_string()))),
            "nameservers": servers.map(|servers| json!({"addresses": servers})),
            "mtu": interface.mtu,
        });
        (interface.name.clone(), with_routing(fields, &interface.routing))
    });
    let vrfs = layout.vrfs.iter().enumerate().map(|(index, vrf)| {
        let members = layout.interfaces.iter().filter(|one| one.vrf == Some(index)).map(|one| json!(one.name));
        (vrf.name.clone(), with_routing(json!({"table": vrf.table, "interfaces": list(members)}), &vrf.routing))
    });
    let (ethernets, vrfs) = (Map::from_iter(ethernets), Some(Map::from_iter(vrfs)).filter(|vrfs| !vrfs.is_empty()));
    json!({"network": without_nulls(json!({"version": 2, "renderer": "networkd", "ethernets": ethernets, "vrfs": vrfs}))})
}

fn with_routing(mut fields: Value, routing: &Routing) -> Value {
    let text = |block: Option<IpNet>| block.map(|block| block.to_string());
    let routes = routing.routes.iter().map(
        |route| json!({"to": route.to.to_string(), "via": route.via, "metric": route.metric, "table": route.table}),
    );
    let rules = routing.rules.iter().map(
        |rule| json!({"to": text(rule.to), "from": text(rule.from), "priority": rule.priority, "table": rule.table}),
    );
    (fields["routes"], fields["routing-policy"]) = (json!(list(routes)), json!(list(rules)));
    without_nulls(fields)
}

fn list(items: impl Iterator<Item = Value>) -> Option<Vec<Value>> {
    Some(Vec::from_iter(items.map(without_nulls))).filter(|items| !items.is_empty())
}
