//! A machine's fields in both directions. What is dropped here comes back from the SDK's annotation.

use super::objects;
use crate::api::first_device;
use serde_json::{Map, Value, json};

type Fields = Map<String, Value>;

pub const ONLY_STORED: [&str; 4] = ["queues", "defaultIPv4", "defaultIPv6", "ipPoolRef"];
pub const NOT_ON_THE_FIRST_DEVICE: [&str; 4] = ["name", "routes", "routingPolicy", "linkMtu"];
pub const POOLS: [&str; 2] = ["ipv4PoolRef", "ipv6PoolRef"];
pub const ROUTING: [&str; 2] = ["routes", "routingPolicy"];

pub fn from_stored(spec: &mut Fields) {
    let Some(network) = spec.get_mut("network").and_then(Value::as_object_mut) else { return };
    network.remove("zone");
    objects(network.get_mut("vrfs")).for_each(|vrf| in_routing(vrf, |entry| drop(entry.remove("is6"))));
    let (mut devices, mut others) = (network.remove("networkDevices"), Vec::new());
    for device in objects(devices.as_mut()) {
        in_routing(device, |entry| drop(entry.remove("is6")));
        split_pools(device);
        device.retain(|name, _| !ONLY_STORED.contains(&name.as_str()));
        if device.get("name").is_some_and(|name| *name == first_device()) && !network.contains_key("default") {
            device.retain(|name, _| !NOT_ON_THE_FIRST_DEVICE.contains(&name.as_str()));
            network.insert("default".into(), json!(device));
        } else {
            others.push(json!(device));
        }
    }
    if !others.is_empty() {
        network.insert("additionalDevices".into(), others.into());
    }
}

/// A reference does not say which family its pool has, so its place in the list or its name must.
fn split_pools(device: &mut Fields) {
    let pools = device.get("ipPoolRef").and_then(Value::as_array).cloned().unwrap_or_default();
    let seems_ipv6 =
        |pool: &Value| pool["name"].as_str().is_some_and(|name| name.contains("inet6") || name.contains("v6"));
    let skipped = usize::from(matches!(&pools[..], [only] if seems_ipv6(only)));
    device.extend(POOLS[skipped..].iter().map(ToString::to_string).zip(pools));
}

pub fn to_stored(spec: &mut Fields) {
    if let Some(node) = spec.remove("target").filter(|node| node != "") {
        spec.insert("allowedNodes".into(), json!([node]));
    }
    spec.retain(|name, value| !(matches!(name.as_str(), "providerID" | "sourceNode" | "memoryMiB") && is_unset(value)));
    if let Some(settings) = spec.get_mut("metadataSettings").and_then(Value::as_object_mut) {
        settings.entry("providerIDInjection").or_insert(false.into());
    }
    let Some(network) = spec.entry("network").or_insert(json!({"default": {"bridge": "vmbr0"}})).as_object_mut() else {
        return;
    };
    objects(network.get_mut("vrfs")).for_each(|vrf| in_routing(vrf, drop_unset));
    // Without an entry, the first device was the template's own, and had the cluster's addresses all the same.
    let mut first = network.remove("default").filter(Value::is_object).unwrap_or(json!({}));
    (first["name"], first["defaultIPv4"], first["defaultIPv6"]) = (first_device().into(), true.into(), true.into());
    let others = network.remove("additionalDevices").and_then(|mut list| list.as_array_mut().map(std::mem::take));
    let mut devices = Value::from_iter([first].into_iter().chain(others.unwrap_or_default()));
    for device in objects(Some(&mut devices)) {
        in_routing(device, drop_unset);
        let pools = Vec::from_iter(POOLS.iter().filter_map(|name| device.remove(*name)));
        device.extend((!pools.is_empty()).then(|| ("ipPoolRef".to_owned(), pools.into())));
    }
    network.insert("networkDevices".into(), devices);
}

fn in_routing(owner: &mut Fields, change: fn(&mut Fields)) {
    ROUTING.iter().for_each(|list| objects(owner.get_mut(*list)).for_each(change));
}

fn is_unset(value: &Value) -> bool {
    *value == 0 || *value == ""
}

fn drop_unset(fields: &mut Fields) {
    fields.retain(|_, value| !is_unset(value));
}

pub fn first_addresses(mut list: Value) -> Value {
    let entry = |device: &mut Fields| {
        let name = device.remove("net")?.as_str()?.to_owned();
        let firsts = device.iter().filter_map(|(family, all)| Some((family.clone(), all.get(0)?.clone())));
        Some((name, Value::Object(firsts.collect())))
    };
    Value::Object(objects(Some(&mut list)).filter_map(entry).collect())
}

pub fn address_list(by_device: Value) -> Value {
    let entry = |(name, firsts): (&String, &Value)| {
        let lists = firsts.as_object().into_iter().flatten().filter(|(_, address)| *address != "");
        let lists = lists.map(|(family, address)| (family.clone(), json!([address])));
        Value::Object(lists.chain([("net".to_owned(), json!(name))]).collect())
    };
    by_device.as_object().into_iter().flatten().map(entry).collect()
}
