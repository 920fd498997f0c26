//! Which vCenter an object talks to, and the condition that says whether it answers.

pub mod check;
pub mod credentials;

use crate::api::{VSphereCluster, broken, condition::VCENTER_AVAILABLE, refuse};
use crate::client::{Endpoint, VCenter, sdk_url};
use crate::settings::{self, CREDENTIALS_NAMESPACE, GOVMOMI_MODE};
use capwasm_sdk::prelude::*;

/// A vCenter other than the cluster's own, or another certificate for it.
#[derive(Clone, Default)]
pub struct Override {
    pub server: Option<String>,
    pub thumbprint: Option<String>,
}

/// A vCenter with the cluster's credentials.
pub fn of_cluster<K: Resource>(pass: &Pass<K>, cluster: &Object<VSphereCluster>, own: Override) -> Result<VCenter> {
    refuse(broken([(cluster.spec.server.is_empty(), "spec.server", "the VSphereCluster needs one")]))?;
    let credentials = credentials::of_cluster(cluster, pass.setting(CREDENTIALS_NAMESPACE))?;
    let (server, thumbprints) = target(&cluster.spec.server, cluster.spec.thumbprint.as_deref(), own);
    Ok(VCenter::new(Endpoint::new(&server, thumbprints), credentials))
}

/// Runs `work` on the vCenter that `choose` gives, and reports in a condition whether it answered.
pub fn with_vcenter<K: Resource, T, E: Clone + From<Stop> + Into<Stop>>(
    pass: &mut Pass<K>,
    choose: impl FnOnce(&Pass<K>) -> Result<VCenter>,
    work: impl FnOnce(&mut Pass<K>, &VCenter) -> std::result::Result<T, E>,
) -> std::result::Result<T, E> {
    settings::require_mode(pass, GOVMOMI_MODE)?;
    let vcenter = choose(pass).inspect_err(|stop| mark_unavailable(pass, stop))?;
    let result = work(pass, &vcenter);
    match (vcenter.answered(), &result) {
        (Some(false), Err(error)) => mark_unavailable(pass, &error.clone().into()),
        (Some(true), _) => pass.mark_true(VCENTER_AVAILABLE, "Available"),
        _ => {}
    }
    result
}

/// The host must hear of these, in order to call again or to hold the credentials.
pub fn must_propagate(stop: &Stop) -> bool {
    stop.is_contention() || stop.cause == Cause::CredentialsRejected
}

/// What the user must put right, such as a password or a certificate, keeps its own reason.
fn mark_unavailable<K: Resource>(pass: &mut Pass<K>, stop: &Stop) {
    let is_outage = ["EndpointUnreachable", "UnexpectedReply", "RequestFailed"].contains(&&*stop.reason);
    if !stop.is_contention() {
        pass.mark_false(VCENTER_AVAILABLE, if is_outage { "VCenterUnreachable" } else { &stop.reason }, &stop.message);
    }
}

/// The cluster's thumbprint counts for its own server too, so that a new certificate is entered in one place.
fn target(cluster_server: &str, cluster_thumbprint: Option<&str>, own: Override) -> (String, Vec<String>) {
    let server = own.server.unwrap_or_else(|| cluster_server.to_owned());
    let shared = cluster_thumbprint.filter(|_| sdk_url(&server) == sdk_url(cluster_server));
    let mut thumbprints: Vec<_> =
        own.thumbprint.as_deref().into_iter().chain(shared).map(|text| text.trim().to_owned()).collect();
    thumbprints.dedup();
    (server, thumbprints)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clusters_thumbprint_counts_only_for_the_clusters_server() {
        let thumbprints = |server: &str| {
            target("a.test", Some("NEW"), Override { server: Some(server.into()), thumbprint: Some("OLD".into()) }).1
        };
        assert_eq!(thumbprints("https://a.test/sdk"), ["OLD", "NEW"]);
        assert_eq!(thumbprints("b.test"), ["OLD"]);
    }
}
