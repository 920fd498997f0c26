//! Where an object's resources were made.
//!
//! Another installation, or another account's keys, would truthfully say that they are not there. A zone's ID stands
//! for the installation, so a new address of the same one is followed.

use crate::api::{CloudStackMachine, OptionalText};
use crate::client::{Caller, Client};
use crate::connection::Site;
use capwasm_sdk::prelude::*;

/// Holds the domain's ID and the account's name.
fn account_annotation<K: Resource>() -> &'static str {
    if K::KIND == CloudStackMachine::KIND {
        "cloudstack.wasm.cluster.x-k8s.io/vm-account"
    } else {
        "cloudstack.wasm.cluster.x-k8s.io/account"
    }
}

/// The domain's ID and the name of the recorded account.
pub fn account<K: Resource>(object: &Object<K>) -> Option<(&str, &str)> {
    object.annotation(account_annotation::<K>())?.split_once('/')
}

/// For a resource that has been found. A project needs no account: the keys of an outsider fail to find it.
pub fn record<K: Resource>(object: &mut Object<K>, site: &Site, domain_id: &str, account: &str) {
    object.record_installation(&site.zone_id);
    if site.domain.project.given().is_none() && !account.is_empty() {
        object.metadata.annotations.insert(account_annotation::<K>().to_owned(), format!("{domain_id}/{account}"));
    }
}

/// For a resource that this caller has found, but need not own.
pub fn record_caller<K: Resource>(object: &mut Object<K>, site: &Site, caller: Option<&Caller>) {
    let (domain_id, account) = caller.map_or(("", ""), |caller| (&caller.domain_id, &caller.name));
    record(object, site, domain_id, account);
}

/// Once the resource is gone, so that the next may be made elsewhere.
pub fn forget<K: Resource>(object: &mut Object<K>) {
    object.forget_installation();
    object.metadata.annotations.remove(account_annotation::<K>());
}

pub fn confirm_zone(client: &Client, zone_id: &str) -> Result<()> {
    if client.knows_zone(zone_id)? {
        return Ok(());
    }
    let message = format!(
        "its infrastructure was made in zone {zone_id}, but the Secret's api-url now leads to an installation without \
         that zone. Point it back. If that installation is gone for good, run capwasm abandon"
    );
    Err(Stop::transient("OtherInstallation", message))
}

pub fn confirm_installation<K: Resource>(object: &Object<K>, site: &Site) -> Result<()> {
    confirm_zone(&site.client, object.installation().unwrap_or(&site.zone_id))
}

/// For a resource that is not listed, such as "VM 1234".
pub fn confirm_gone<K: Resource>(object: &Object<K>, site: &Site, resource: &str) -> Result<()> {
    confirm_installation(object, site)?;
    let Some((domain_id, name)) = account(object) else { return Ok(()) };
    match site.client.with_own_keys().sees_account(domain_id, name) {
        Ok(false) => {
            let message =
                format!("{resource} is of account {name}, which the Secret's keys cannot see: restore its keys");
            Err(Stop::transient("AccountChanged", message))
        }
        Err(error) if !error.is_forbidden() => Err(error.into()),
        _ => Ok(()),
    }
}
