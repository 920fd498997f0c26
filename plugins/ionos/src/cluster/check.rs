//! What `capwasm check` looks at in a cluster.

use super::block_holding;
use crate::api::IonosCloudCluster;
use crate::{connection, endpoint};
use capwasm_sdk::{Checklist, prelude::*};

pub fn run(cluster: &Object<IonosCloudCluster>, list: &mut Checklist) -> Result<()> {
    let cloud = connection::check(cluster, list)?;
    let spec = &cluster.spec;
    // Otherwise the location is not used, and only a control-plane machine needs the endpoint to be reserved.
    let Some(location) = spec.location.as_ref().filter(|_| spec.load_balancer_provider_ref.is_some()) else {
        return Ok(());
    };
    let locations = list.attempt("spec.location", cloud.locations())?;
    if locations.is_some_and(|all| list.among("spec.location", "location", location, all))
        && let Some(given) = spec.control_plane_endpoint.as_ref().filter(|given| !given.host.is_empty())
    {
        list.attempt(endpoint::FIELD, block_holding(&given.host, &cloud, location, None))?;
    }
    Ok(())
}
