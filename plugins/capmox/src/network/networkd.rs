//! A layout as systemd-networkd's units, for a guest that Ignition sets up.

use super::{Layout, Route, Routing, Rule};

/// Each unit's name and text. `macs` are in the order of the interfaces.
pub fn units(layout: &Layout, macs: &[String]) -> Vec<(String, String)> {
    let mut units = Vec::new();
    for (index, vrf) in layout.vrfs.iter().enumerate() {
        let device = section("NetDev", [entry("Name", Some(&vrf.name)), entry("Kind", Some("vrf"))]);
        units.push((
            format!("{index:02}-vrf{index}.netdev"),
            device + &section("VRF", [entry("Table", Some(vrf.table))]),
        ));
    }
    for (index, (interface, mac)) in layout.interfaces.iter().zip(macs).enumerate() {
        let vrf = entry("VRF", interface.vrf.map(|vrf| &layout.vrfs[vrf].name));
        let servers = interface.name_servers.iter().map(|server| entry("DNS", Some(server)));
        let mut text = section("Match", [entry("MACAddress", Some(mac))]);
        text += &section("Link", [entry("MTUBytes", interface.mtu)]);
        text += &section("Network", [vrf].into_iter().chain(servers));
        text.extend(interface.addresses.iter().map(|address| section("Address", [entry("Address", Some(address))])));
        units.push((format!("{index:02}-{}.network", interface.name), text + &routing(&interface.routing)));
    }
    for (index, vrf) in layout.vrfs.iter().enumerate() {
        let name = format!("{:02}-vrf{index}.network", layout.interfaces.len() + index);
        units.push((name, section("Match", [entry("Name", Some(&vrf.name))]) + &routing(&vrf.routing)));
    }
    units
}

fn routing(routing: &Routing) -> String {
    let route = |&Route { to, via, metric, table }| {
        section(
            "Route",
            [entry("Destination", Some(to)), entry("Gateway", via), entry("Metric", metric), entry("Table", table)],
        )
    };
    let rule = |&Rule { to, from, priority, table }| {
        section(
            "RoutingPolicyRule",
            [entry("To", to), entry("From", from), entry("Priority", priority), entry("Table", Some(table))],
        )
    };
    routing.routes.iter().map(route).chain(routing.rules.iter().map(rule)).collect()
}

fn entry(key: &str, value: Option<impl std::fmt::Display>) -> String {
    value.map(|value| format!("{key}={value}\n")).unwrap_or_default()
}

/// Nothing, if it has no entries.
fn section(name: &str, entries: impl IntoIterator<Item = String>) -> String {
    let entries = String::from_iter(entries);
    if entries.is_empty() { entries } else { format!("[{name}]\n{entries}\n") }
}
