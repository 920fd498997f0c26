use super::*;
use proptest::prelude::*;
use serde_json::{Value, json};

fn layout(network: Value) -> Checked<Layout> {
    let assigned = |device: &str, address: &str, gateway: &str| Assigned {
        device: device.into(),
        address: address.parse().unwrap(),
        gateway: gateway.parse().ok(),
        metric: Some(100),
        is_default: false,
    };
    let all = [assigned("net0", "192.0.2.10/24", "192.0.2.1"), assigned("net1", "198.51.100.10/24", "198.51.100.1")];
    Layout::new(&serde_json::from_value(network).unwrap(), &["192.0.2.2".into()], &all)
}

/// The second device comes first in the list, and is in a VRF.
fn with_vrf() -> Layout {
    let vrf = json!({
        "name": "blue", "table": 500, "interfaces": ["net1"],
        "routes": [{"to": "default", "via": "2001:db8::1"}],
        "routingPolicy": [{"from": "198.51.100.10", "to": "all", "priority": 9}],
    });
    let second = json!({"name": "net1", "linkMtu": 9000, "dnsServers": ["198.51.100.2"]});
    layout(json!({"networkDevices": [second, {"name": "net0"}], "vrfs": [vrf]})).unwrap()
}

#[test]
fn netplan_gets_the_devices_in_the_order_of_the_list() {
    let network = &netplan::document(&with_vrf(), &["b".into(), "a".into()])["network"];
    let first = json!({
        "match": {"macaddress": "b"}, "dhcp4": false, "dhcp6": false, "mtu": 9000, "addresses": ["198.51.100.10/24"],
        "nameservers": {"addresses": ["198.51.100.2"]}, "routes": [{"to": "0.0.0.0/0", "via": "198.51.100.1", "metric": 100}],
    });
    assert_eq!(network["ethernets"]["eth0"], first);
    assert_eq!(network["ethernets"]["eth1"]["nameservers"]["addresses"], json!(["192.0.2.2"]));
    let vrf = json!({
        "table": 500, "interfaces": ["eth0"], "routes": [{"to": "::/0", "via": "2001:db8::1", "table": 500}],
        "routing-policy": [{"to": "0.0.0.0/0", "from": "198.51.100.10/32", "priority": 9, "table": 500}],
    });
    assert_eq!(network["vrfs"], json!({"blue": vrf}));
}

#[test]
fn networkd_gets_a_unit_for_each_device_and_two_for_each_vrf() {
    let (names, texts): (Vec<_>, Vec<_>) = networkd::units(&with_vrf(), &["b".into(), "a".into()]).into_iter().unzip();
    assert_eq!(names, ["00-vrf0.netdev", "00-eth0.network", "01-eth1.network", "02-vrf0.network"]);
    let words = |index: usize| Vec::from_iter(texts[index].split_whitespace()).join(" ");
    assert_eq!(words(0), "[NetDev] Name=blue Kind=vrf [VRF] Table=500");
    let device = "[Match] MACAddress=b [Link] MTUBytes=9000 [Network] VRF=blue DNS=198.51.100.2 \
                  [Address] Address=198.51.100.10/24 [Route] Destination=0.0.0.0/0 Gateway=198.51.100.1 Metric=100";
    assert_eq!(words(1), device);
    let vrf = "[Match] Name=blue [Route] Destination=::/0 Gateway=2001:db8::1 Table=500 \
               [RoutingPolicyRule] To=0.0.0.0/0 From=198.51.100.10/32 Priority=9 Table=500";
    assert_eq!(words(3), vrf);
}

#[test]
fn what_the_guest_could_not_set_up_is_refused() {
    let device = |fields: Value| json!({"networkDevices": [fields]});
    let vrf = |fields: Value| json!({"networkDevices": [{}], "vrfs": [fields]});
    for (network, problem) in [
        (json!({"networkDevices": [{}, {"name": "net1"}]}), "two routes to 0.0.0.0/0 in table 254"),
        (device(json!({"routes": [{"via": "192.0.2.1"}]})), "must be set"),
        (device(json!({"routes": [{"to": "default"}]})), "needs is6"),
        (device(json!({"routingPolicy": [{"table": 1}]})), "needs to or from"),
        (device(json!({"routingPolicy": [{"table": 1, "to": "::1", "from": "192.0.2.1"}]})), "mixes IPv4 and IPv6"),
        (vrf(json!({"name": "blue", "table": 5, "interfaces": ["net3"]})), "net3 is not among"),
        (vrf(json!({"name": "blue", "table": 5, "routingPolicy": [{"to": "::1", "table": 6}]})), "the VRF's own table"),
        (vrf(json!({"name": "a\n[Match]", "table": 5})), "must be at most 15"),
    ] {
        let message = layout(network).err().map(|fault| fault.message).unwrap_or_default();
        assert!(message.contains(problem), "{message:?} lacks {problem:?}");
    }
    assert!(layout(device(json!({"name": "net2"}))).unwrap().require_default_route().is_err());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_text_adds_a_line_to_a_unit(to in "(10\\.0\\.0\\.0(/8)?|all|::1)(\nA=b)?", via in "(10\\.0\\.0\\.1|fe80::1)(%a|\nA=b)?") {
        let found = layout(json!({"networkDevices": [{"routes": [{"to": to, "via": via}]}]}));
        prop_assert_eq!(found.is_ok(), !format!("{to}{via}").contains(['\n', '%']));
        let units = found.map(|layout| networkd::units(&layout, &["a".into()])).unwrap_or_default();
        prop_assert!(units.iter().all(|(_, text)| !text.contains("A=b")));
    }
}
