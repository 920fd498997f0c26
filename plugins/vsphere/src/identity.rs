//! VSphereClusterIdentity: credentials that several namespaces share.

use crate::api::{IdentityKind, VSphereCluster, VSphereClusterIdentity, condition::AVAILABLE};
use crate::connection::credentials;
use crate::settings::CREDENTIALS_NAMESPACE;
use capwasm_sdk::{Checklist, prelude::*};

pub const FINALIZER: &str = "vsphereclusteridentity/infrastructure.cluster.x-k8s.io";

impl Reconcile for VSphereClusterIdentity {
    fn reconcile(pass: &mut Pass<Self>) -> Result<()> {
        check_secret(pass)
    }

    fn delete(pass: &mut Pass<Self>) -> Result<()> {
        if let Some(user) = first_user(pass.object.name())? {
            // It stays usable, or that cluster's VMs could never be destroyed.
            check_secret(pass)?;
            return Err(Stop::waiting("Deleting", format!("VSphereCluster {user} still uses it")));
        }
        credentials::disown(pass.setting(CREDENTIALS_NAMESPACE), &pass.object.spec.secret_name)
    }

    fn check(pass: &mut Pass<Self>, list: &mut Checklist) -> Result<()> {
        let secret = credentials::secret(pass.setting(CREDENTIALS_NAMESPACE), &pass.object.spec.secret_name);
        list.attempt("spec.secretName", secret.and_then(|secret| credentials::in_secret(&secret))).map(drop)
    }
}

fn check_secret(pass: &mut Pass<VSphereClusterIdentity>) -> Result<()> {
    let checked = pass.track(AVAILABLE, "Available", |pass| {
        let (namespace, name) = (pass.setting(CREDENTIALS_NAMESPACE), &pass.object.spec.secret_name);
        credentials::disown(namespace, name)?;
        credentials::secret(namespace, name).map(drop)
    });
    match &checked {
        Err(stop) if stop.cause == Cause::Transient => {}
        _ => pass.object.status.ready = Some(checked.is_ok()),
    }
    checked
}

fn first_user(identity: &str) -> Result<Option<String>> {
    let clusters = Api::<VSphereCluster>::local().in_namespace("*").cached().list("")?;
    let user =
        clusters.iter().find(|cluster| cluster.spec.identity(IdentityKind::VSphereClusterIdentity) == Some(identity));
    Ok(user.map(|cluster| format!("{}/{}", cluster.namespace(), cluster.name())))
}
