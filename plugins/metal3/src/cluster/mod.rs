//! A Metal3Cluster stands for no infrastructure: it passes on its endpoint and failure domains.

mod check;
mod inventory;

use crate::api::{Time, cluster::Metal3Cluster};
use capwasm_sdk::{Checklist, FailureDomain, Inventory, prelude::*};

const INFRASTRUCTURE_READY: &str = "BaremetalInfrastructureReady";

impl Reconcile for Metal3Cluster {
    fn reconcile(pass: &mut Pass<Self>) -> Result<()> {
        publish_failure_domains(pass);
        let endpoint = pass.track(INFRASTRUCTURE_READY, "Ready", publish_endpoint);
        note_failure(pass, endpoint.as_ref().err());
        endpoint?;
        pass.object.status.last_updated.get_or_insert_with(Time::now);
        Ok(())
    }

    fn check(pass: &mut Pass<Self>, list: &mut Checklist) -> Result<()> {
        check::run(&pass.object, list)
    }

    fn list_marked(_: &mut Pass<Self>, inventory: &mut Inventory) -> Result<()> {
        inventory::list(inventory)
    }
}

fn publish_failure_domains(pass: &mut Pass<Metal3Cluster>) {
    let domains = pass.object.spec.failure_domains.iter().cloned().map(|domain| FailureDomain {
        name: domain.name,
        control_plane: domain.control_plane.unwrap_or(false),
        attributes: domain.attributes.into_iter().collect(),
    });
    pass.set_failure_domains(domains.collect());
}

fn publish_endpoint(pass: &mut Pass<Metal3Cluster>) -> Result<()> {
    let endpoint = pass.object.spec.control_plane_endpoint.clone().unwrap_or_default();
    if endpoint.host.is_empty() {
        return Err(Stop::permanent("ControlPlaneEndpointFailed", "spec.controlPlaneEndpoint.host is not set"));
    }
    // Stores the default port, which Cluster API would not see otherwise.
    pass.set_endpoint(endpoint.host, endpoint.port);
    Ok(())
}

fn note_failure(pass: &mut Pass<Metal3Cluster>, failure: Option<&Stop>) {
    let deprecated = &mut pass.object.status.deprecated;
    if failure.is_some() || deprecated.is_some() {
        let status = &mut deprecated.get_or_insert_default().v1beta1;
        status.failure_reason = failure.map(|_| "InvalidConfiguration".to_owned());
        status.failure_message = failure.map(|stop| stop.message.clone());
    }
}
