//! The rendered Secrets. The provider writes their values once, and never reads them.

use super::addresses;
use crate::api::data::Metal3Data;
use capwasm_sdk::{Metadata, kinds::CLUSTER_NAME_LABEL, prelude::*};

const TYPE: &str = "infrastructure.cluster.x-k8s.io/secret";

/// Whether the Secret exists. One that the data has not recorded yet must be owned by it, because a Secret left by an
/// earlier machine would hold addresses that have been given up since.
pub fn exists(data: &Object<Metal3Data>, name: &str, is_recorded: bool) -> Result<bool> {
    let secrets = Api::<Secret>::local();
    let Some(mut secret) = secrets.get(name)? else { return Ok(false) };
    let owners = &secret.metadata.owner_references;
    if !is_recorded && !owners.iter().any(|owner| owner.uid == data.metadata.uid) {
        return Err(Stop::waiting("SecretInUse", format!("Secret {name} belongs to something else")));
    }
    // A restore from backup drops owner references. Without them, nothing would move or delete these objects.
    if owners.is_empty() && secret.json()["type"] == TYPE {
        addresses::adopt_all(data)?;
        secrets.update(&mut secret, |secret| secret.metadata.set_owner(data.as_owner()))?;
    }
    Ok(true)
}

pub fn create(data: &Object<Metal3Data>, name: &str, cluster: &str, key: &str, text: &str) -> Result<()> {
    let mut metadata = Metadata { name: name.to_owned(), ..Metadata::default() };
    metadata.labels.insert(CLUSTER_NAME_LABEL.to_owned(), cluster.to_owned());
    metadata.set_owner(data.as_controller());
    Api::local().create_secret(&metadata, TYPE, &[(key, text.as_bytes())]).map(drop)
}
