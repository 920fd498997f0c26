//! VSphereDeploymentZone: ready once vCenter is as the zone and its failure domain say. It changes nothing there.

mod check;
mod placement;
mod validation;

use crate::api::condition::{FAILURE_DOMAIN_VALIDATED, PLACEMENT_READY, VCENTER_AVAILABLE};
use crate::api::{VSphereCluster, VSphereDeploymentZone, VSphereFailureDomain, VSphereMachine};
use crate::client::{Endpoint, VCenter, sdk_url};
use crate::connection::{self, Override, credentials};
use crate::settings::CREDENTIALS_NAMESPACE;
use capwasm_sdk::{Checklist, prelude::*};
pub use placement::Placement;

pub const FINALIZER: &str = "vspheredeploymentzone.infrastructure.cluster.x-k8s.io";

type ZonePass = Pass<VSphereDeploymentZone>;

impl Reconcile for VSphereDeploymentZone {
    fn reconcile(pass: &mut ZonePass) -> Result<()> {
        let mut placement = read_failure_domain(pass)?;
        connection::with_vcenter(pass, borrow_credentials, |pass, vcenter| validate(pass, vcenter, &placement))?;
        Api::local().update(&mut placement.domain, |domain| domain.metadata.set_owner(pass.object.as_owner()))
    }

    fn delete(pass: &mut ZonePass) -> Result<()> {
        // The cache may lag, so only its answer "none" is confirmed by a live list.
        for machines in [Api::local().cached(), Api::local()] {
            if let Some(machine) = first_machine(pass.object.name(), machines)? {
                return Err(Stop::waiting("Deleting", format!("Machine {machine} is still in it")));
            }
        }
        release_failure_domain(pass)
    }

    fn check(pass: &mut ZonePass, list: &mut Checklist) -> Result<()> {
        check::zone(pass, list)
    }
}

fn read_failure_domain(pass: &mut ZonePass) -> Result<Placement> {
    Placement::of_zone(pass.object.clone()).inspect_err(|stop| {
        if stop.cause != Cause::Transient {
            pass.mark_false(FAILURE_DOMAIN_VALIDATED, "ValidationFailed", &stop.message);
            // A failure domain that has yet to be applied leaves `ready` unset, so that new clusters go on waiting for
            // this zone.
            let ready = &mut pass.object.status.ready;
            *ready = (ready.is_some() || stop.cause == Cause::Permanent).then_some(false);
        }
    })
}

/// A zone has no credentials of its own. Those of a cluster that has logged in are tried first.
fn borrow_credentials(pass: &ZonePass) -> Result<VCenter> {
    let server = pass.object.spec.server.as_deref();
    let server = server.ok_or_else(|| Stop::invalid_spec("spec.server", "a zone needs its vCenter"))?;
    let mut clusters = Api::<VSphereCluster>::local().in_namespace("*").cached().list("")?;
    clusters.retain(|cluster| sdk_url(&cluster.spec.server) == sdk_url(server));
    clusters.sort_by_cached_key(|cluster| {
        let has_logged_in = cluster.condition(VCENTER_AVAILABLE).is_some_and(|condition| condition.is_true());
        (!has_logged_in, cluster.spec.identity_ref.is_none())
    });
    for cluster in &clusters {
        match connection::of_cluster(pass, cluster, Override::default()) {
            Err(stop) if stop.cause != Cause::Transient => {}
            other => return other,
        }
    }
    let credentials = credentials::controller_wide(pass.setting(CREDENTIALS_NAMESPACE))
        .map_err(|stop| stop.context("no VSphereCluster has credentials for this server"))?;
    Ok(VCenter::new(Endpoint::new(server, Vec::new()), credentials))
}

fn validate(pass: &mut ZonePass, vcenter: &VCenter, placement: &Placement) -> Result<()> {
    let pool = report(pass, PLACEMENT_READY, "Ready", validation::constraint(placement, vcenter))?;
    report(pass, FAILURE_DOMAIN_VALIDATED, "Validated", validation::failure_domain(placement, pool, vcenter))?;
    pass.object.status.ready = Some(true);
    Ok(())
}

/// An outage leaves `ready` alone, or core would start moving control-plane machines out of the zone.
fn report<T>(pass: &mut ZonePass, condition: &str, reason: &str, result: validation::Result<T>) -> Result<T> {
    if let Err(validation::Error::Mismatch(_)) = result {
        pass.object.status.ready = Some(false);
    }
    pass.track(condition, reason, |_| Ok(result?))
}

fn first_machine(zone: &str, machines: Api<Machine>) -> Result<Option<String>> {
    let kind = VSphereMachine::group_kind();
    for machine in machines.in_namespace("*").scan("")? {
        let machine = machine?;
        let reference = &machine.spec.infrastructure_ref;
        let is_ours = (&reference.api_group, &reference.kind) == (&kind.group, &kind.kind);
        if is_ours && !machine.is_deleting() && machine.spec.failure_domain.as_deref() == Some(zone) {
            return Ok(Some(format!("{}/{}", machine.namespace(), machine.name())));
        }
    }
    Ok(None)
}

/// The failure domain goes with the last zone that owns it, unless another that is not ready yet names it.
fn release_failure_domain(pass: &ZonePass) -> Result<()> {
    let (domains, name, owner) =
        (Api::<VSphereFailureDomain>::local(), &pass.object.spec.failure_domain, pass.object.as_owner());
    let Some(mut domain) = domains.get(name)? else { return Ok(()) };
    let zones = Api::<VSphereDeploymentZone>::local().list("")?;
    let is_needed = zones.iter().any(|zone| !zone.is_deleting() && zone.spec.failure_domain == *name);
    match &domain.metadata.owner_references[..] {
        [only] if only.names_same_object(&owner) && !is_needed => domains.delete(&domain),
        _ => domains.update(&mut domain, |domain| domain.metadata.remove_owner(&owner)),
    }
}
