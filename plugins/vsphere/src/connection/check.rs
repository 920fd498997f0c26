//! Logging in for `capwasm check`.

use super::{Override, of_cluster};
use crate::api::VSphereCluster;
use crate::client::{VCenter, sdk_url};
use crate::settings::{self, GOVMOMI_MODE};
use capwasm_sdk::{Checklist, prelude::*};

/// A failure is put down to the cluster, unless the object names another server and the credentials are not at fault.
pub fn log_in<K: Resource>(
    pass: &Pass<K>,
    cluster: &Object<VSphereCluster>,
    own: Override,
    list: &mut Checklist,
) -> Result<VCenter> {
    settings::require_mode(pass, GOVMOMI_MODE)?;
    let is_elsewhere = own.server.as_deref().is_some_and(|server| sdk_url(server) != sdk_url(&cluster.spec.server));
    let vcenter = list.about(cluster, |list| list.needs("spec.identityRef", of_cluster(pass, cluster, own)))?;
    let Err(stop) = vcenter.check().map_err(Stop::from) else { return Ok(vcenter) };
    let field = match &*stop.reason {
        "CredentialsRejected" | "NoPermission" => "spec.identityRef",
        "CertificateNotTrusted" => "spec.thumbprint",
        _ => "spec.server",
    };
    if is_elsewhere && field != "spec.identityRef" {
        list.needs(field, Err(stop))
    } else {
        list.about(cluster, |list| list.needs(field, Err(stop)))
    }
}
