use super::*;
use capwasm_sdk::descriptor::merge;
use proptest::prelude::*;
use serde_json::{Value, json};

fn patched<T: serde::de::DeserializeOwned>(mut spec: Value, patch: &Value) -> T {
    merge::apply(&mut spec, patch);
    serde_json::from_value(spec).unwrap()
}

fn cluster_spec(patch: &Value) -> ClusterSpec {
    let pool = json!({"addresses": ["192.0.2.10-192.0.2.20"], "prefix": 24, "gateway": "192.0.2.1"});
    let endpoint = json!({"host": "192.0.2.9", "port": 6443});
    patched(json!({"controlPlaneEndpoint": endpoint, "dnsServers": ["192.0.2.2"], "ipv4Config": pool}), patch)
}

fn machine_spec(patch: &Value) -> MachineSpec {
    patched(json!({"templateID": 9000, "sourceNode": "a", "network": {"networkDevices": [{}]}}), patch)
}

fn devices(devices: Value) -> Value {
    json!({"network": {"networkDevices": devices}})
}

fn fields(found: Vec<Violation>) -> String {
    Vec::from_iter(found.into_iter().map(|one| one.field)).join(" ")
}

#[test]
fn a_cluster_needs_addresses_and_an_endpoint_outside_them() {
    let host = |host: &str| json!({"controlPlaneEndpoint": {"host": host}});
    for (patch, field) in [
        (host("API.example"), ""),
        (json!({"controlPlaneEndpoint": null, "externalManagedControlPlane": true}), ""),
        (json!({"controlPlaneEndpoint": null}), "spec.controlPlaneEndpoint.host"),
        (host("192.0.2.300"), "spec.controlPlaneEndpoint.host"),
        (host("a_b"), "spec.controlPlaneEndpoint.host"),
        (host("192.0.2.20"), "spec.ipv4Config.addresses[0]"),
        (json!({"ipv4Config": {"addresses": ["192.0.2.7", "192.0.2.8/30"]}}), "spec.ipv4Config.addresses[1]"),
        (json!({"ipv4Config": {"addresses": ["2001:db8::1"]}}), "spec.ipv4Config.addresses[0]"),
        (json!({"ipv4Config": {"gateway": "router"}}), "spec.ipv4Config.gateway"),
        (json!({"ipv4Config": null}), "spec.ipv4Config"),
        (
            json!({"zoneConfig": [{"zone": "a", "dnsServers": ["192.0.2.2\nDNS=a"]}]}),
            "spec.zoneConfig[0].dnsServers[0]",
        ),
    ] {
        assert_eq!(fields(cluster(&cluster_spec(&patch), None)), field, "{patch}");
    }
    assert_eq!(fields(cluster_template(&cluster_spec(&json!({"controlPlaneEndpoint": null})), None)), "");
}

#[test]
fn each_fault_of_a_machine_is_refused_under_its_field() {
    let eleven = Vec::from_iter((0..11).rev().map(|number| json!({"name": format!("net{number}")})));
    for (patch, field) in [
        (devices(json!(eleven)), ""),
        (devices(json!([{"mtu": 1, "linkMtu": 1280}])), ""),
        (json!({"sourceNode": null}), "spec.templateID"),
        (json!({"description": "Made by Cluster API for a/b"}), "spec.description"),
        (devices(json!([{}, {"name": "net2"}])), "spec.network.networkDevices[1].name"),
        (
            devices(json!([{"defaultIPv6": true}, {"name": "net1", "defaultIPv6": true}])),
            "spec.network.networkDevices[1].defaultIPv6",
        ),
        (devices(json!([{"mtu": 1279}])), "spec.network.networkDevices[0].mtu"),
        (devices(json!([{"linkMtu": 1}])), "spec.network.networkDevices[0].linkMtu"),
        (devices(json!([{"bridge": "vmbr0,tag=1"}])), "spec.network.networkDevices[0].bridge"),
        (
            devices(json!([{"routingPolicy": [{"to": "192.0.2.1"}]}])),
            "spec.network.networkDevices[0].routingPolicy[0].table",
        ),
    ] {
        assert_eq!(fields(machine(&machine_spec(&patch), None)), field, "{patch}");
    }
}

#[test]
fn tags_the_boot_volume_and_the_id_of_a_vm_that_has_run_stay() {
    let spec = |size: u32, id: u32, tag: &str| {
        let disks = json!({"bootVolume": {"disk": "scsi0", "sizeGb": size}});
        machine_spec(&json!({"providerID": "proxmox://a", "disks": disks, "virtualMachineID": id, "tags": [tag]}))
    };
    let refused = fields(machine(&spec(6, 201, "b"), Some(&spec(5, 200, "a"))));
    assert_eq!(refused, "spec.tags spec.disks.bootVolume spec.virtualMachineID");
    assert_eq!(fields(machine(&spec(5, 200, "a"), Some(&spec(5, 200, "a")))), "");
}

#[test]
fn a_template_needs_no_source_has_no_provider_id_and_never_changes() {
    let open = machine_spec(&json!({"templateID": null, "sourceNode": null}));
    assert_eq!(fields(machine_template(&open, None)), "");
    assert_eq!(fields(machine_template(&machine_spec(&json!({})), Some(&open))), "spec.template.spec");
    let with_id = machine_spec(&json!({"providerID": "proxmox://a"}));
    assert_eq!(fields(machine_template(&with_id, None)), "spec.template.spec.providerID");
}

#[test]
fn the_first_device_takes_the_default_addresses_unless_another_does_or_it_declines() {
    let flags = |list: Value| {
        let mut network = machine_spec(&devices(list)).network;
        network.choose_default_devices();
        Vec::from_iter(network.network_devices.iter().map(|one| [4, 6].map(|version| one.is_default_for(version))))
    };
    assert_eq!(flags(json!([{}, {"defaultIPv4": false}])), [[true, true], [false, false]]);
    assert_eq!(flags(json!([{"defaultIPv6": false}, {"defaultIPv4": true}])), [[false, false], [true, false]]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_range_holds_what_lies_between_its_ends(first: [u8; 4], last: [u8; 4], other: [u8; 4]) {
        let [first, last, other] = [first, last, other].map(IpAddr::from);
        let holds = range(&format!("{first}-{last}")).map(|range| range.contains(&other));
        prop_assert_eq!(holds, (first <= last).then_some(first <= other && other <= last));
    }
}
