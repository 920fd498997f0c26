use anyhow::Result;
use capwasm_testbed::{Flavor, status_code};
use serde_json::{Value, json};

use crate::ionos::cloud::{Cloud, cluster_spec, object};

#[track_caller]
fn assert_refused(outcome: Result<Value>, field: &str) {
    let error = outcome.expect_err(field);
    assert!(status_code(&error) == Some(422) && format!("{error:#}").contains(field), "{field}: {error:#}");
}

#[tokio::test]
async fn the_api_server_fills_in_defaults_and_refuses_bad_specs_and_changes() -> Result<()> {
    let cloud = Cloud::start(Flavor::Light, "schemas").await?;
    let kube = &cloud.kube;

    let mut spec = cloud.machine_spec();
    spec["disk"]["image"] = json!({"selector": {"matchLabels": {"os": "any"}}});
    spec["additionalNetworks"] = json!([{"networkID": 2}]);
    (spec["networkID"], spec["failoverIP"], spec["cpuFamily"]) = (json!("1"), json!("192.0.2.1"), json!("AMD_EPYC"));
    let stored = kube.create(&object("IonosCloudMachine", "m", spec.clone())).await?;
    let selector = json!({"matchLabels": {"os": "any"}, "resolutionPolicy": "Exact", "useMachineVersion": true});
    let expected = json!({
        "datacenterID": spec["datacenterID"], "networkID": "1", "failoverIP": "192.0.2.1", "cpuFamily": "AMD_EPYC",
        "type": "ENTERPRISE", "numCores": 1, "memoryMB": 3072, "availabilityZone": "AUTO",
        "disk": {"diskType": "HDD", "sizeGB": 20, "availabilityZone": "AUTO", "image": {"selector": selector}},
        "additionalNetworks": [{"networkID": 2, "dhcp": true}],
    });
    assert_eq!(stored["spec"], expected);

    let pool = |group: Value, kind, name| json!({"apiGroup": group, "kind": kind, "name": name});
    let ipam = json!("ipam.cluster.x-k8s.io");
    for (field, value) in [
        ("datacenterID", json!("berlin")),
        ("numCores", json!(0)),
        ("memoryMB", json!(1024)),
        ("memoryMB", json!(2500)),
        ("availabilityZone", json!("ZONE_3")),
        ("type", json!("VCPU")),
        ("networkID", json!("")),
        ("failoverIP", json!("192.0.2.256")),
        ("failoverIP", json!("auto")),
        ("disk", json!({"image": {}})),
        ("disk", json!({"image": {"selector": {"matchLabels": {}}}})),
        ("disk", json!({"image": {"id": "a"}, "sizeGB": 9})),
        ("additionalNetworks", json!([{"networkID": 0}])),
        ("ipv4PoolRef", pool(Value::Null, "InClusterIPPool", "a")),
        ("ipv4PoolRef", pool(json!("other.io"), "InClusterIPPool", "a")),
        ("ipv6PoolRef", pool(ipam.clone(), "OtherPool", "a")),
        ("ipv6PoolRef", pool(ipam, "InClusterIPPool", "")),
    ] {
        let mut bad = object("IonosCloudMachine", "bad", spec.clone());
        bad["spec"][field] = value;
        assert_refused(kube.create(&bad).await, field);
    }
    for (field, value) in [
        ("datacenterID", json!("00000000-0000-4000-8000-000000000000")),
        ("type", json!("VCPU")),
        ("networkID", json!("2")),
        ("networkID", Value::Null),
        ("failoverIP", json!("AUTO")),
    ] {
        let patch = json!({"spec": {"cpuFamily": null, field: value}});
        assert_refused(kube.patch("IonosCloudMachine", "m", patch).await, field);
    }
    spec["type"] = json!("VCPU");
    kube.create(&object("IonosCloudMachineTemplate", "t", json!({"template": {"spec": spec}}))).await?;

    kube.create(&object("IonosCloudCluster", "c", cluster_spec())).await?;
    for (field, value) in [
        ("credentialsRef", json!({"name": null})),
        ("location", json!("de/fra")),
        ("location", Value::Null),
        ("failureDomains", json!(["AUTO"])),
        ("failureDomains", json!(["ZONE_1", "ZONE_1"])),
        ("controlPlaneEndpoint", json!({"host": "a"})),
        ("controlPlaneEndpoint", json!({"host": "a", "port": 0})),
        ("controlPlaneEndpoint", json!({"host": "a", "port": 65536})),
    ] {
        assert_refused(kube.patch("IonosCloudCluster", "c", json!({"spec": {field: value}})).await, field);
    }
    kube.patch("IonosCloudCluster", "c", json!({"spec": {"controlPlaneEndpoint": {"host": "", "port": 0}}})).await?;
    Ok(())
}
