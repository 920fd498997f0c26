//! The vCenter that has a VSphereVM's VM, at whichever address it answers.

use super::error::{Error, Result};
use super::{VmPass, lookup};
use crate::api::{CloneSpec, VSphereCluster, VSphereMachine, condition::PROVISIONED, may_exist};
use crate::client::{VCenter, sdk_url};
use crate::connection::{self, Override};
use capwasm_sdk::prelude::*;

type Work<T> = fn(&mut VmPass, &VCenter) -> Result<T>;

pub fn with_vcenter<T>(pass: &mut VmPass, cluster: &Object<VSphereCluster>, work: Work<T>) -> Result<T> {
    let mut is_misdirected = false;
    let result = attempt(pass, cluster, work, &mut is_misdirected);
    if is_misdirected && follow(pass, cluster)? { attempt(pass, cluster, work, &mut is_misdirected) } else { result }
}

/// `is_misdirected` tells whether the address led to no vCenter, or to the wrong one. An outage says nothing about
/// the VM, so it leaves the VM's own condition alone.
fn attempt<T>(
    pass: &mut VmPass,
    cluster: &Object<VSphereCluster>,
    work: Work<T>,
    is_misdirected: &mut bool,
) -> Result<T> {
    let own = address(&pass.object.spec.vm);
    let choose = |pass: &VmPass| connection::of_cluster(pass, cluster, own);
    connection::with_vcenter(pass, choose, |pass, vcenter| {
        let result = check(pass, vcenter).and_then(|()| work(pass, vcenter));
        let Some(error) = result.as_ref().err().filter(|error| !error.stop().is_contention()) else { return result };
        let stop = error.stop();
        let is_silent = vcenter.answered() == Some(false);
        *is_misdirected =
            matches!(error, Error::OtherInstallation(_)) || is_silent && stop.cause != Cause::CredentialsRejected;
        // The SDK reports an outage of the API server only by this reason. Such an outage says nothing about the VM.
        if !is_silent && stop.reason != "ApiServerUnavailable" {
            pass.mark_false(PROVISIONED, &stop.reason, &stop.message);
        }
        result
    })
}

/// References to tasks and VMs mean something else in another vCenter, so this comes before any is used.
fn check(pass: &VmPass, vcenter: &VCenter) -> Result<()> {
    match pass.object.installation() {
        Some(recorded) if recorded != vcenter.id()? => lookup::confirm_installation(pass, vcenter),
        _ => Ok(()),
    }
}

pub fn address(spec: &CloneSpec) -> Override {
    Override { server: spec.server.clone(), thumbprint: spec.thumbprint.clone() }
}

/// Takes the server that the machine or the cluster now names, if that is the same vCenter. Any other would truthfully
/// say that it has no such VM.
fn follow(pass: &mut VmPass, cluster: &Object<VSphereCluster>) -> Result<bool> {
    // While there can be no VM, the machine copies its whole spec to this object, with any new address.
    if !may_exist(&pass.object) {
        return Ok(false);
    }
    let of_machine = pass.try_infra_machine::<VSphereMachine>()?.map(|machine| address(&machine.spec.vm));
    let of_cluster =
        Override { server: Some(cluster.spec.server.clone()), thumbprint: cluster.spec.thumbprint.clone() };
    let present = sdk_url(pass.object.spec.vm.server.as_ref().unwrap_or(&cluster.spec.server));
    for other in of_machine.into_iter().chain([of_cluster]) {
        let Some(server) = other.server.as_ref().filter(|server| sdk_url(server) != present) else { continue };
        let vcenter = connection::of_cluster(pass, cluster, other.clone()).map_err(Error::from);
        match vcenter.and_then(|vcenter| is_the_same(pass, &vcenter)) {
            Ok(true) => {
                log::event("NewServer", &format!("its vCenter is now reached at {server}"));
                pass.update(|vm| (vm.spec.vm.server, vm.spec.vm.thumbprint) = (other.server, other.thumbprint))?;
                return Ok(true);
            }
            Err(error) if connection::must_propagate(error.stop()) => return Err(error),
            Ok(false) | Err(_) => {}
        }
    }
    Ok(false)
}

fn is_the_same(pass: &VmPass, vcenter: &VCenter) -> Result<bool> {
    match pass.object.installation() {
        Some(recorded) => Ok(recorded == vcenter.current_id()?),
        None => lookup::is_in(pass, vcenter),
    }
}
