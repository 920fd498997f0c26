//! A cluster's Secret, and the account in it.

use crate::api::IonosCloudCluster;
use crate::client::Cloud;
use crate::names::SECRET_FINALIZER_PREFIX;
use capwasm_sdk::{Checklist, prelude::*};

pub fn open(cluster: &Object<IonosCloudCluster>) -> Result<Cloud> {
    with_secret(&Api::local().require(&cluster.spec.credentials_ref.name)?)
}

/// The same for a check. It tries the token with a request that needs no privilege.
pub fn check(cluster: &Object<IonosCloudCluster>, list: &mut Checklist) -> Result<Cloud> {
    let tried = open(cluster).and_then(|cloud| cloud.datacenter_ids().map(|_| cloud));
    list.about(cluster, |list| list.needs("spec.credentialsRef.name", tried))
}

pub fn with_secret(secret: &Object<Secret>) -> Result<Cloud> {
    let trust = secret.word("caBundle").map_or_else(http::Trust::default, http::Trust::ca_bundle);
    let token = secret.require_word("token")?.trim_start_matches("Bearer ").to_owned();
    Ok(Cloud::new(secret.word("apiURL").as_deref(), token, trust))
}

/// Earlier controllers made clusters the Secret's owners, so that it went with the last of them. They also held it by
/// finalizers, as the host does now.
pub fn disown(secret: &mut Object<Secret>) -> Result<()> {
    // A Secret that is being deleted can take no finalizer of the host's, so there the old ones must stay.
    let is_held = !secret.is_deleting();
    Api::local().update(secret, |secret| {
        secret.metadata.owner_references.retain(|owner| !owner.is::<IonosCloudCluster>());
        secret.metadata.finalizers.retain(|finalizer| !(is_held && finalizer.starts_with(SECRET_FINALIZER_PREFIX)));
    })
}
