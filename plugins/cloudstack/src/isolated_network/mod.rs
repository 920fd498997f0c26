//! CloudStackIsolatedNetwork: the network, its VPC, and the public address and load balancer of the API server.

mod endpoint;
mod firewall;
mod network;
mod record;
mod tags;
mod teardown;
mod twins;
mod users;

pub use endpoint::{is_unattached, may_carry_endpoint, serves};
pub use network::{check_vpc, network_offering, no_vpc, vpc_offering};
pub use tags::sole_user;

use crate::api::{CloudStackIsolatedNetwork, OptionalText};
use crate::connection::Site;
use capwasm_sdk::prelude::*;
use tags::ClusterTag;

type NetworkPass = Pass<CloudStackIsolatedNetwork>;

impl Reconcile for CloudStackIsolatedNetwork {
    fn reconcile(pass: &mut NetworkPass) -> Result<()> {
        let site = open_exclusively(pass)?;
        let tag = ClusterTag::record(pass)?;
        let network = pass.track("NetworkReady", "Ready", |pass| network::ensure(pass, &site, &tag))?;
        pass.object.status.routing_mode = network.ip4routing.clone();
        if network.ip4routing.is_none() {
            endpoint::ensure(pass, &site, &tag, &network)?;
        }
        firewall::ensure(pass, &site, &tag, &network)
    }

    fn delete(pass: &mut NetworkPass) -> Result<()> {
        if teardown::never_reached_the_cloud(&pass.object) {
            return Ok(());
        }
        teardown::await_machines(pass)?;
        teardown::await_forgotten_jobs(&pass.object)?;
        let site = open_exclusively(pass)?;
        let tag = ClusterTag::of(pass)?;
        teardown::confirm_place(pass, &site)?;
        teardown::release_address(pass, &site, &tag)?;
        teardown::delete_network(pass, &site, &tag)?;
        twins::remove_own(pass, &site, &tag)?;
        teardown::delete_vpc(pass, &site, &tag)
    }
}

/// Clusters in one cloud may want the same network or free address, and a cluster's networks share one endpoint.
fn open_exclusively(pass: &NetworkPass) -> Result<Site> {
    let site = Site::open(pass, &pass.object.spec.failure_domain_name)?;
    lock::acquire(&format!("networks/{}/{}", site.client.cloud_id(), site.zone_id))?;
    lock::acquire(&format!("endpoint/{}/{}", pass.object.namespace(), pass.cluster_name()?))?;
    Ok(site)
}

fn vpc_id(object: &Object<CloudStackIsolatedNetwork>) -> Option<&str> {
    object.spec.layout.vpc.as_ref()?.id.given()
}
