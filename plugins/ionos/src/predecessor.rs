//! cluster-api-provider-ionoscloud, for `capwasm adopt`.

use crate::api::{IonosCloudCluster, IonosCloudClusterTemplate};
use capwasm_sdk::Resource;
use capwasm_sdk::descriptor::{EndpointSource, Predecessor};

pub fn upstream() -> Predecessor {
    Predecessor::new("v0.6.0", "capic-system", "15f3d3ca.cluster.x-k8s.io")
        .endpoint(EndpointSource::new(IonosCloudCluster::group_kind(), "apiURL"))
        .unknown_field(IonosCloudCluster::group_kind(), "spec.failureDomains")
        .unknown_field(IonosCloudClusterTemplate::group_kind(), "spec.template.spec.failureDomains")
}
