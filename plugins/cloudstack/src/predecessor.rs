//! cluster-api-provider-cloudstack, for `capwasm adopt`.

use crate::api::{CloudStackCluster, CloudStackFailureDomain};
use crate::kubernetes_service;
use capwasm_sdk::Resource;
use capwasm_sdk::descriptor::{EndpointSource, Knob, Predecessor};

pub fn upstream() -> Predecessor {
    let server = |kind| EndpointSource::new(kind, "api-url").unchecked_when(&[("verify-ssl", "false")]);
    Predecessor {
        endpoints: vec![server(CloudStackCluster::group_kind()), server(CloudStackFailureDomain::group_kind())],
        ..Predecessor::new("v0.6.0", "capc-system", "capc-leader-election-controller")
    }
    .setting(kubernetes_service::SETTING, Knob::Flag("enable-cloudstack-cks-sync".into()))
}
