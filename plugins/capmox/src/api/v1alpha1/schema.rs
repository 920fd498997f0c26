//! Turns the stored version's schemas into those of `v1alpha1`.

use super::machine::{NOT_ON_THE_FIRST_DEVICE, ONLY_STORED, POOLS, ROUTING};
use crate::api::MachinePattern;
use capwasm_sdk::{Empty, schema};
use schemars::JsonSchema;
use serde_json::{Value, json};

pub fn of<T: JsonSchema>() -> Value {
    schema::of_object::<T, Empty>()["properties"]["spec"].take()
}

pub fn at<'a>(schema: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('.').fold(schema, |schema, name| &mut schema["properties"][name])
}

fn remove(from: &mut Value, keys: &[&str]) {
    from.as_object_mut().into_iter().for_each(|fields| fields.retain(|key, _| !keys.contains(&key.as_str())));
}

/// Server-side apply replaces these lists whole.
fn make_atomic(schema: &mut Value, lists: &[&str]) {
    lists.iter().for_each(|path| remove(at(schema, path), &["x-kubernetes-list-type"]));
}

pub fn cluster(spec: &mut Value) {
    make_atomic(spec, &["allowedNodes", "dnsServers", "ipv4Config.addresses", "ipv6Config.addresses"]);
    remove(at(spec, "externalManagedControlPlane"), &["default"]);
    for config in ["ipv4Config", "ipv6Config"] {
        at(spec, config)["required"] = json!(["addresses", "metric", "prefix"]);
    }
    let mut pattern = of::<MachinePattern>();
    machine(&mut pattern);
    let properties = json!({
        "machineSpec": {"type": "object", "description": "Machines by role.", "additionalProperties": pattern},
        "sshAuthorizedKeys": {"type": "array", "description": "SSH keys.", "items": {"type": "string"}},
        "virtualIPNetworkInterface": {"type": "string", "description": "The interface for kube-vip."},
    });
    let description = "A place for the patches of a ClusterClass. The provider does not use it.";
    *at(spec, "cloneSpec") = json!({"type": "object", "description": description, "properties": properties});
}

pub fn machine(spec: &mut Value) {
    remove(spec, &["required"]);
    remove(at(spec, "metadataSettings"), &["required"]);
    remove(at(spec, "providerID"), &["pattern"]);
    make_atomic(spec, &["allowedNodes"]);
    *at(spec, "target") = json!({"type": "string", "description": "The node for the VM. It replaces allowedNodes."});
    network(at(spec, "network"));
}

fn network(network: &mut Value) {
    let mut devices = at(network, "networkDevices").take();
    remove(network, &["required"]);
    remove(&mut network["properties"], &["networkDevices", "zone"]);
    without_families(&mut at(network, "vrfs")["items"]);

    let device = &mut devices["items"];
    without_families(device);
    make_atomic(device, &["dnsServers"]);
    for (field, version) in POOLS.into_iter().zip([4, 6]) {
        *at(device, field) = at(device, "ipPoolRef")["items"].clone();
        at(device, field)["description"] = json!(format!("A pool that gives it an IPv{version} address."));
    }
    remove(&mut device["properties"], &ONLY_STORED);
    let mut first = device.clone();
    remove(&mut first["properties"], &NOT_ON_THE_FIRST_DEVICE);
    first["description"] = json!("The device net0, which gets the cluster's addresses.");
    *at(network, "default") = first;

    remove(at(device, "name"), &["default"]);
    at(device, "name")["pattern"] = json!("^net[1-9][0-9]*$");
    device["required"] = json!(["name"]);
    devices["description"] = json!("The devices net1, net2 and so on.");
    *at(network, "additionalDevices") = devices;
}

fn without_families(owner: &mut Value) {
    ROUTING.iter().for_each(|list| remove(&mut at(owner, list)["items"]["properties"], &["is6"]));
}

pub fn first_addresses() -> Value {
    let address = json!({"type": "string", "description": "Its first address of that family."});
    let device = json!({"type": "object", "properties": {"ipv4": address, "ipv6": address}});
    json!({"type": "object", "description": "The addresses by network device.", "additionalProperties": device})
}
