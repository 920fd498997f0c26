use crate::provider;
use serde_json::{Value, json};

const OLD: &str = "infrastructure.cluster.x-k8s.io/v1alpha1";
const STORED: &str = "infrastructure.cluster.x-k8s.io/v1alpha2";

fn object(version: &str, kind: &str, spec: &Value) -> Value {
    json!({"apiVersion": version, "kind": kind, "metadata": {"name": "a"}, "spec": spec})
}

fn convert(object: &Value, to: &str) -> Value {
    provider().convert(object.clone(), to).unwrap()
}

fn pool(name: &str) -> Value {
    json!({"apiGroup": "ipam.cluster.x-k8s.io", "kind": "InClusterIPPool", "name": name})
}

fn rich_machine() -> Value {
    let routes = json!([{"to": "default", "is6": true, "metric": 0}]);
    let devices = json!([
        {"name": "net0", "bridge": "a", "queues": 2, "defaultIPv4": false, "defaultIPv6": true, "routes": routes},
        {"name": "net1", "bridge": "b", "defaultIPv4": true, "ipPoolRef": [pool("a"), pool("b"), pool("c")]},
    ]);
    object(STORED, "ProxmoxMachine", &json!({"network": {"zone": "z", "networkDevices": devices}}))
}

#[test]
fn a_round_trip_between_the_versions_loses_nothing() {
    capwasm_sdk::conversion::check_round_trips(provider);
    assert_eq!(convert(&convert(&rich_machine(), OLD), STORED), rich_machine());
}

#[test]
fn an_edit_in_the_older_version_keeps_what_that_lacks() {
    let (mut old, mut expected) = (convert(&rich_machine(), OLD), rich_machine());
    assert_eq!(old["spec"]["network"]["default"], json!({"bridge": "a"}));
    old["spec"]["network"]["default"]["bridge"] = json!("c");
    expected["spec"]["network"]["networkDevices"][0]["bridge"] = json!("c");
    assert_eq!(convert(&old, STORED)["spec"], expected["spec"]);
}

#[test]
fn an_older_machine_gets_a_list_of_devices_and_its_target_as_its_only_node() {
    let second = json!({"name": "net1", "bridge": "b", "ipv6PoolRef": pool("six"), "ipv4PoolRef": pool("four")});
    let spec = json!({"target": "pve2", "allowedNodes": ["pve1"], "network": {"default": {"bridge": "a"}, "additionalDevices": [second]}});
    let mut old = object(OLD, "ProxmoxMachine", &spec);
    old["status"] = json!({
        "ready": true, "failureReason": "x", "ipAddresses": {"net0": {"ipv4": "192.0.2.1"}},
        "conditions": [{"type": "VMProvisioned", "status": "True", "severity": ""}],
    });
    let stored = convert(&old, STORED);
    let devices = json!([
        {"name": "net0", "bridge": "a", "defaultIPv4": true, "defaultIPv6": true},
        {"name": "net1", "bridge": "b", "ipPoolRef": [pool("four"), pool("six")]},
    ]);
    assert_eq!(stored["spec"], json!({"allowedNodes": ["pve2"], "network": {"networkDevices": devices}}));
    let condition = json!({"type": "VMProvisioned", "status": "True", "reason": "APIConversionReason", "message": "API Conversion"});
    let addresses = json!([{"net": "net0", "ipv4": ["192.0.2.1"]}]);
    assert_eq!(
        stored["status"],
        json!({"initialization": {"provisioned": true}, "ipAddresses": addresses, "conditions": [condition]})
    );
    let bare = convert(&object(OLD, "ProxmoxMachine", &json!({})), STORED);
    assert_eq!(bare["spec"]["network"]["networkDevices"][0]["bridge"], "vmbr0");
}

#[test]
fn a_manifest_that_upstream_exported_gets_back_what_it_kept() {
    let second = json!({"name": "net1", "bridge": "b", "ipv4PoolRef": pool("a")});
    let mut old =
        object(OLD, "ProxmoxMachine", &json!({"network": {"default": {"bridge": "a"}, "additionalDevices": [second]}}));
    old["metadata"]["annotations"] = json!({"cluster.x-k8s.io/conversion-data": rich_machine().to_string()});
    let stored = convert(&old, STORED);
    assert_eq!(stored["spec"], rich_machine()["spec"]);
    assert!(stored["metadata"]["annotations"].get("cluster.x-k8s.io/conversion-data").is_none());
}

#[test]
fn a_cluster_template_has_a_place_for_older_patches_which_is_not_stored() {
    let stored = object(STORED, "ProxmoxClusterTemplate", &json!({"template": {"spec": {"dnsServers": ["a"]}}}));
    let old = convert(&stored, OLD);
    assert_eq!(old["spec"]["template"]["spec"]["cloneSpec"]["machineSpec"]["controlPlane"]["sourceNode"], "pve1");
    assert_eq!(convert(&old, STORED), stored);
}
