//! The cloud-init metadata that gives a guest its host name and network settings.

use super::bootstrap;
use crate::api::{DhcpOverrides, NetworkDevice, Route, parse_cidr};
use base64::{Engine, prelude::BASE64_STANDARD};
use capwasm_sdk::{Result, Stop};
use serde_json::{Map, Value, json};
use std::{collections::BTreeMap, net::IpAddr};

const KEY: &str = "guestinfo.metadata";

/// `macs` are the VM's cards in order. cloud-init knows no VM-wide routes, so each goes to the card that leads to its gateway.
pub fn document(name: &str, devices: &[NetworkDevice], macs: &[&str], routes: &[Route]) -> Result<Value> {
    let cards = cards_for(routes, devices)?;
    let mut ethernets = Map::new();
    for (index, device) in devices.iter().enumerate() {
        let mac = macs.get(index).filter(|mac| !mac.is_empty()).ok_or_else(|| {
            Stop::transient("NotProvisioned", format!("spec.network.devices[{index}]: the VM has no such network card"))
        })?;
        let own = routes.iter().zip(&cards).filter(|(_, card)| **card == index).map(|(route, _)| route.clone());
        ethernets.insert(format!("id{index}"), ethernet(index, device, mac, &Vec::from_iter(own)));
    }
    // Upstream lists cards beyond the spec's too, and its document must count as stored.
    for (index, mac) in macs.iter().enumerate().skip(devices.len()).filter(|(_, mac)| !mac.is_empty()) {
        ethernets.insert(format!("id{index}"), ethernet(index, &NetworkDevice::default(), mac, &[]));
    }
    let any = |flag: fn(&NetworkDevice) -> Option<bool>| devices.iter().any(|device| flag(device) == Some(true));
    Ok(pruned(json!({
        "instance-id": name,
        "local-hostname": name,
        "wait-on-network": {"ipv4": any(|device| device.dhcp4), "ipv6": any(|device| device.dhcp6)},
        "network": {"version": 2, "ethernets": ethernets},
    })))
}

pub fn cards_for(routes: &[Route], devices: &[NetworkDevice]) -> Result<Vec<usize>> {
    routes.iter().enumerate().map(|(index, route)| card_for(index, route, devices)).collect()
}

/// On any other card, the guest would take the gateway to be on that card's link.
fn card_for(index: usize, route: &Route, devices: &[NetworkDevice]) -> Result<usize> {
    let via = route.via.parse::<IpAddr>().ok();
    let is_near = |device: &NetworkDevice| via.is_some_and(|via| device.ip_addrs.iter().any(|cidr| holds(cidr, via)));
    let uses_dhcp =
        |device: &NetworkDevice| if via.is_some_and(|via| via.is_ipv6()) { device.dhcp6 } else { device.dhcp4 };
    let by_dhcp: Vec<_> = (0..devices.len()).filter(|&card| uses_dhcp(&devices[card]) == Some(true)).collect();
    match (devices.iter().position(is_near), &by_dhcp[..], devices) {
        (Some(card), ..) | (None, &[card], _) => Ok(card),
        (None, _, [_]) => Ok(0),
        _ => Err(Stop::invalid_spec(
            format_args!("spec.network.routes[{index}]"),
            format_args!("nothing tells which card leads to {}; move the route to that device's routes", route.via),
        )),
    }
}

fn holds(cidr: &str, address: IpAddr) -> bool {
    let prefix = cidr.rsplit('/').next().and_then(|prefix| prefix.parse::<u32>().ok());
    let shared_bits = match (parse_cidr(cidr), address) {
        (Some(IpAddr::V4(own)), IpAddr::V4(other)) => (own.to_bits() ^ other.to_bits()).leading_zeros(),
        (Some(IpAddr::V6(own)), IpAddr::V6(other)) => (own.to_bits() ^ other.to_bits()).leading_zeros(),
        _ => return false,
    };
    prefix.is_some_and(|prefix| shared_bits >= prefix)
}

fn ethernet(index: usize, device: &NetworkDevice, mac: &str, shared_routes: &[Route]) -> Value {
    json!({
        "match": {"macaddress": mac},
        "set-name": device.device_name.clone().unwrap_or_else(|| format!("eth{index}")),
        "wakeonlan": true,
        "dhcp4": device.dhcp4 == Some(true),
        "dhcp6": device.dhcp6 == Some(true),
        "accept-ra": device.dhcp6 == Some(true),
        "dhcp4-overrides": device.dhcp4_overrides.as_ref().map(overrides),
        "dhcp6-overrides": device.dhcp6_overrides.as_ref().map(overrides),
        "addresses": device.ip_addrs,
        "gateway4": device.gateway4,
        "gateway6": device.gateway6,
        "mtu": device.mtu.filter(|&mtu| mtu > 0),
        "routes": device.routes.iter().chain(shared_routes).collect::<Vec<_>>(),
        "nameservers": {"addresses": device.nameservers, "search": device.search_domains},
    })
}

fn overrides(overrides: &DhcpOverrides) -> Value {
    let flag_or_text = |text: &String| text.parse().map_or_else(|_| json!(text), Value::Bool);
    json!({
        "hostname": overrides.hostname,
        "route-metric": overrides.route_metric,
        "send-hostname": overrides.send_hostname,
        "use-dns": overrides.use_dns,
        "use-domains": overrides.use_domains.as_ref().map(flag_or_text),
        "use-hostname": overrides.use_hostname,
        "use-mtu": overrides.use_mtu,
        "use-ntp": overrides.use_ntp,
        "use-routes": overrides.use_routes.as_ref().map(flag_or_text),
    })
}

pub fn extra_config(document: &Value) -> Vec<(String, String)> {
    bootstrap::encoded(KEY, to_yaml(document).as_bytes())
}

fn stored_text(extra_config: &BTreeMap<String, String>) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(extra_config.get(KEY)?).ok()?).ok()
}

/// The document that a VM has, if any.
pub fn stored(extra_config: &BTreeMap<String, String>) -> Option<Value> {
    serde_saphyr::from_str(&stored_text(extra_config)?).ok().filter(Value::is_object)
}

/// The static addresses of all cards, with their prefix lengths.
pub fn addresses(document: &Value) -> Vec<&str> {
    let cards = document["network"]["ethernets"].as_object().into_iter().flat_map(Map::values);
    cards.filter_map(|card| card["addresses"].as_array()).flatten().filter_map(Value::as_str).collect()
}

/// Compares meaning rather than text, so that a VM that another controller set up is left as it is.
pub fn is_stored(document: &Value, extra_config: &BTreeMap<String, String>) -> bool {
    stored_text(extra_config) == Some(to_yaml(document))
        || stored(extra_config).is_some_and(|stored| as_text(pruned(stored)) == as_text(document.clone()))
}

pub fn differs_in_routing_at_most(document: &Value, stored: &Value) -> bool {
    fn without_routing(value: Value) -> Value {
        let Value::Object(fields) = value else { return value };
        let others = fields.into_iter().filter(|(key, _)| !["routes", "gateway4", "gateway6"].contains(&key.as_str()));
        others.map(|(key, value)| (key, without_routing(value))).collect()
    }
    let [one, other] = [document, stored].map(|value| as_text(pruned(without_routing(value.clone()))));
    one == other
}

/// Drops fields that say nothing.
fn pruned(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    let is_empty = |value: &Value| [json!(null), json!(""), json!([]), json!({})].contains(value);
    fields.into_iter().map(|(key, value)| (key, pruned(value))).filter(|(_, value)| !is_empty(value)).collect()
}

/// netplan reads `true` and `"true"` alike.
fn as_text(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields.into_iter().map(|(key, value)| (key, as_text(value))).collect(),
        Value::Array(items) => items.into_iter().map(as_text).collect(),
        Value::String(_) => value,
        scalar => scalar.to_string().into(),
    }
}

/// One key a line and all text in double quotes: Flatcar images read the host name with grep, and to cloud-init a bare
/// MAC address can be a number in base 60.
fn to_yaml(document: &Value) -> String {
    fn write(fields: &Map<String, Value>, indent: &str, yaml: &mut String) {
        for (key, value) in fields {
            yaml.extend([indent, key, ":"]);
            if let Value::Object(nested) = value {
                yaml.push('\n');
                write(nested, &format!("{indent}  "), yaml);
            } else {
                // YAML is JSON but for some characters that it takes for line breaks or refuses.
                let escaped = |c: char| if c <= '~' { c.to_string() } else { format!("\\U{:08x}", u32::from(c)) };
                yaml.extend([" ", &value.to_string().chars().map(escaped).collect::<String>(), "\n"]);
            }
        }
    }
    let mut yaml = String::new();
    document.as_object().into_iter().for_each(|fields| write(fields, "", &mut yaml));
    yaml
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    fn example() -> Value {
        let devices = json!([
            {"networkName": "a", "dhcp4": true, "dhcp4Overrides": {"useDNS": false, "useRoutes": "false", "useDomains": "route"}},
            {
                "networkName": "b", "deviceName": "storage", "ipAddrs": ["192.0.2.5/24"], "gateway4": "192.0.2.1", "mtu": 9000,
                "nameservers": ["192.0.2.53"], "searchDomains": ["example.com"],
                "routes": [{"to": "203.0.113.0/24", "via": "192.0.2.3", "metric": 1}],
            },
        ]);
        let shared = Route { to: "198.51.100.0/24".into(), via: "192.0.2.2".into(), metric: 5 };
        let devices: Vec<_> = serde_json::from_value(devices).unwrap();
        document("node", &devices, &["00:50:56:11:22:33", "00:50:56:aa:bb:cc"], &[shared]).unwrap()
    }

    const EXAMPLE_IN_ANOTHER_HAND: &str = r#"
instance-id: node
local-hostname: "node"
wait-on-network: {ipv4: true, ipv6: false}
network:
  version: 2
  ethernets:
    id0:
      match: {macaddress: "00:50:56:11:22:33"}
      set-name: eth0
      wakeonlan: true
      dhcp4: true
      dhcp6: false
      accept-ra: false
      dhcp4-overrides: {use-dns: false, use-routes: "false", use-domains: route}
      dhcp6-overrides:
    id1:
      match: {macaddress: "00:50:56:aa:bb:cc"}
      set-name: storage
      wakeonlan: true
      dhcp4: false
      dhcp6: false
      accept-ra: false
      addresses: [192.0.2.5/24]
      gateway4: 192.0.2.1
      mtu: 9000
      nameservers: {addresses: [192.0.2.53], search: [example.com]}
      routes:
      - {to: 203.0.113.0/24, via: 192.0.2.3, metric: 1}
      - {to: 198.51.100.0/24, via: 192.0.2.2, metric: 5}
"#;

    fn holding(yaml: &str) -> BTreeMap<String, String> {
        bootstrap::encoded(KEY, yaml.as_bytes()).into_iter().collect()
    }

    #[test]
    fn a_card_beyond_the_specs_is_listed_without_addresses_or_routes() {
        let route = Route { to: "198.51.100.0/24".into(), via: "192.0.2.2".into(), metric: 5 };
        let document = document("node", &[NetworkDevice::default()], &["00:01", "00:02"], &[route]).unwrap();
        let expected = json!({
            "match": {"macaddress": "00:02"}, "set-name": "eth1",
            "wakeonlan": true, "dhcp4": false, "dhcp6": false, "accept-ra": false,
        });
        assert_eq!(document["network"]["ethernets"]["id1"], expected);
    }

    #[test]
    fn every_setting_and_the_vm_wide_routes_reach_their_cards_in_any_layout() {
        assert!(is_stored(&example(), &holding(EXAMPLE_IN_ANOTHER_HAND)));
    }

    #[test]
    fn a_vm_wide_route_goes_to_the_one_card_that_can_lead_to_its_gateway() {
        let fixed = |cidr: &str| NetworkDevice { ip_addrs: vec![cidr.into()], ..Default::default() };
        let dhcp = || NetworkDevice { dhcp4: Some(true), ..Default::default() };
        let card = |via: &str, devices: &[NetworkDevice]| {
            card_for(0, &Route { to: "default".into(), via: via.into(), metric: 1 }, devices).ok()
        };
        assert_eq!(card("192.0.2.129", &[fixed("192.0.2.5/25"), dhcp(), fixed("192.0.2.130/25")]), Some(2));
        assert_eq!(card("2001:db8::1", &[dhcp(), fixed("2001:db8::5/64")]), Some(1));
        assert_eq!(card("198.51.100.1", &[fixed("192.0.2.5/24"), dhcp()]), Some(1));
        assert_eq!(card("198.51.100.1", &[fixed("192.0.2.5/24")]), Some(0));
        assert_eq!(card("198.51.100.1", &[dhcp(), dhcp()]), None);
    }

    #[test]
    fn a_document_with_another_meaning_is_replaced() {
        assert!(!is_stored(&example(), &holding(&EXAMPLE_IN_ANOTHER_HAND.replace("use-dns: false, ", ""))));
        assert!(!is_stored(&example(), &holding("{")));
        assert!(!is_stored(&example(), &BTreeMap::new()));
    }

    #[test]
    fn the_host_name_and_mac_addresses_are_quoted_on_lines_of_their_own() {
        let yaml = to_yaml(&example());
        assert!(yaml.contains("\nlocal-hostname: \"node\"\n") && yaml.contains(" macaddress: \"00:50:56:11:22:33\"\n"));
    }

    #[test]
    fn a_device_without_a_card_is_an_error() {
        let stop = document("node", &[NetworkDevice::default()], &[], &[]).unwrap_err();
        assert_eq!(stop.message, "spec.network.devices[0]: the VM has no such network card");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_stays_text(text in "(.|[\n\u{85}\u{2028}\"':#{])+") {
            let device = NetworkDevice { device_name: Some(text.clone()), search_domains: vec![text], ..Default::default() };
            let document = document("node", &[device], &["00:50:56:11:22:33"], &[]).unwrap();
            prop_assert_eq!(serde_saphyr::from_str::<Value>(&to_yaml(&document)).unwrap(), document);
        }
    }
}
