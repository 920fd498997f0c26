//! The deployment zones that a cluster offers to Cluster API.

use super::ClusterPass;
use crate::api::{VSphereDeploymentZone, condition::FAILURE_DOMAINS_READY};
use crate::client::sdk_url;
use capwasm_sdk::{FailureDomain, prelude::*};

type Zone = Object<VSphereDeploymentZone>;

pub fn report(pass: &mut ClusterPass) -> Result<()> {
    let Some(selector) = &pass.object.spec.failure_domain_selector else {
        pass.clear_condition(FAILURE_DOMAINS_READY);
        pass.set_failure_domains(Vec::new());
        return Ok(());
    };
    let server = Some(sdk_url(&pass.object.spec.server));
    let mut zones = Api::<VSphereDeploymentZone>::local().cached().list("")?;
    zones.retain(|zone| {
        !zone.is_deleting()
            && selector.matches(&zone.metadata.labels)
            && zone.spec.server.as_deref().map(sdk_url) == server
    });
    let (ready, others): (Vec<_>, Vec<_>) = zones.iter().partition(|zone| zone.status.ready == Some(true));
    let names: Vec<_> = others.iter().map(|zone| zone.name()).collect();
    let message = format!("these VSphereDeploymentZones are not ready: {}", names.join(", "));
    if others.is_empty() {
        pass.mark_true(FAILURE_DOMAINS_READY, "Ready");
    } else {
        pass.mark_false(FAILURE_DOMAINS_READY, "NotReady", &message);
    }
    // A new cluster waits until every zone has been checked, or core would put its first machines into the quickest.
    if !pass.object.is_provisioned() && others.iter().any(|zone| zone.status.ready.is_none()) {
        return Err(Stop::waiting("WaitingForFailureDomains", message));
    }
    pass.set_failure_domains(ready.into_iter().map(failure_domain).collect());
    Ok(())
}

fn failure_domain(zone: &Zone) -> FailureDomain {
    let control_plane = zone.spec.control_plane == Some(true);
    FailureDomain { name: zone.name().to_owned(), control_plane, attributes: Vec::new() }
}
