//! The three places that credentials come from. The host keeps each Secret for as long as an object names it.

use crate::api::{IdentityKind, VSphereCluster, VSphereClusterIdentity};
use crate::client::Credentials;
use capwasm_sdk::prelude::*;

pub const SHARED_SECRET: &str = "capv-manager-bootstrap-credentials";
/// Upstream and release 0.1.0 set it. The host removes it once nothing names the Secret.
pub const SECRET_FINALIZER: &str = "vspherecluster/infrastructure.cluster.x-k8s.io";

resource!(Namespace, "v1", Empty, Empty);

/// The credentials of a cluster and its machines. `home` is the provider's own namespace.
pub fn of_cluster(cluster: &Object<VSphereCluster>, home: &str) -> Result<Credentials> {
    let secret = match &cluster.spec.identity_ref {
        None => return controller_wide(home),
        Some(reference) if reference.kind == IdentityKind::Secret => secret(cluster.namespace(), &reference.name)?,
        Some(reference) => secret(home, &usable_identity(&reference.name, cluster.namespace())?.spec.secret_name)?,
    };
    in_secret(&secret)
}

pub fn in_secret(secret: &Object<Secret>) -> Result<Credentials> {
    Ok(Credentials { username: secret.require_word("username")?, password: secret.require_password("password")? })
}

pub fn secret(namespace: &str, name: &str) -> Result<Object<Secret>> {
    let secret = Api::<Secret>::local().in_namespace(namespace).cached().get(name)?;
    secret.ok_or_else(|| Stop::waiting("SecretNotAvailable", format!("Secret {namespace}/{name} not found")))
}

pub fn controller_wide(home: &str) -> Result<Credentials> {
    let secret = secret(home, SHARED_SECRET)?;
    // The parser's own message would quote the password.
    let Credentials { username, password } = serde_saphyr::from_str(&secret.require_text("credentials.yaml")?)
        .map_err(|_| secret.invalid("must map username and password to text in credentials.yaml"))?;
    let password = password.trim_end_matches(['\r', '\n']).to_owned();
    log::mask(&password);
    Ok(Credentials { username: username.trim().to_owned(), password })
}

fn usable_identity(name: &str, namespace: &str) -> Result<Object<VSphereClusterIdentity>> {
    let identity = Api::<VSphereClusterIdentity>::local().cached().require(name)?;
    let is_allowed = match identity.spec.allowed_namespaces.as_ref().map(|allowed| &allowed.selector) {
        None => false,
        Some(None) => true,
        Some(Some(selector)) => {
            selector.matches(&Api::<Namespace>::local().cached().require(namespace)?.metadata.labels)
        }
    };
    if !is_allowed {
        let message =
            format!("VSphereClusterIdentity {name}: spec.allowedNamespaces does not admit namespace {namespace}");
        return Err(Stop::waiting("NamespaceNotAllowed", message));
    }
    if identity.status.ready != Some(true) {
        return Err(Stop::waiting("IdentityNotReady", format!("VSphereClusterIdentity {name} is not ready")));
    }
    Ok(identity)
}

/// Whether the cluster logs in with a Secret of its own namespace, which lends it nobody else's rights.
pub fn are_local(cluster: &Object<VSphereCluster>) -> bool {
    cluster.spec.identity(IdentityKind::Secret).is_some()
}

/// Upstream and release 0.1.0 made a cluster or identity the owner of the user's Secret, which would be collected with it.
pub fn disown(namespace: &str, name: &str) -> Result<()> {
    let secrets = Api::<Secret>::local().in_namespace(namespace).cached();
    let Some(mut secret) = secrets.get(name)? else { return Ok(()) };
    secrets.update(&mut secret, |secret| {
        let owners = &mut secret.metadata.owner_references;
        // A controlling reference is that of whoever made the Secret for this one object.
        owners.retain(|owner| {
            owner.controller == Some(true) || !(owner.is::<VSphereCluster>() || owner.is::<VSphereClusterIdentity>())
        });
    })
}
