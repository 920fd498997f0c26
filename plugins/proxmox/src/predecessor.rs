//! k8s-proxmox/cluster-api-provider-proxmox, for `capwasm adopt`.

use crate::api::{ProxmoxCluster, ProxmoxMachine, ProxmoxMachineTemplate};
use crate::scheduler;
use capwasm_sdk::Resource;
use capwasm_sdk::descriptor::{EndpointSource, Knob, Predecessor};

const ADDED_TO_CLUSTERS: [&str; 3] = ["spec.allowedNodes", "spec.pool", "spec.schedulerHints"];
const ADDED_TO_MACHINES: [&str; 12] = [
    "spec.allowedNodes",
    "spec.format",
    "spec.full",
    "spec.network.additionalDevices",
    "spec.network.ipConfig.ipv4PoolRef",
    "spec.network.ipConfig.ipv6PoolRef",
    "spec.network.ipConfig.routes",
    "spec.pool",
    "spec.snapName",
    "spec.sourceNode",
    "spec.templateID",
    "spec.templateSelector",
];

pub fn upstream() -> Predecessor {
    let api = EndpointSource::new(ProxmoxCluster::group_kind(), "spec.serverRef.endpoint")
        .unchecked_when(&[("insecure", "true")])
        .unchecked_when(&[("insecure", ""), ("root_ca", "")]);
    let mut upstream = Predecessor::new("v0.4.0", "cappx-system", "36404136.cluster.x-k8s.io")
        .setting(scheduler::SETTING, Knob::File("scheduler-plugin-config".into()))
        .endpoint(api);
    for path in ADDED_TO_CLUSTERS {
        upstream = upstream.unknown_field(ProxmoxCluster::group_kind(), path);
    }
    for path in ADDED_TO_MACHINES {
        upstream = upstream
            .unknown_field(ProxmoxMachine::group_kind(), path)
            .unknown_field(ProxmoxMachineTemplate::group_kind(), &format!("spec.template.{path}"));
    }
    upstream
}
