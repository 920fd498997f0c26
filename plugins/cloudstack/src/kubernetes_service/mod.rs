//! `spec.syncWithACS`: an entry for the cluster in CloudStack's Kubernetes service, which lists its VMs.
//!
//! The entry is only for show. So trouble with it goes into a condition, and keeps nothing from becoming ready.

pub mod entry;
pub mod members;
mod recognition;

use crate::api::CloudStackCluster;
use crate::client::Entry;
use crate::cluster::{first_uid, stored_uid};
use crate::names;
use capwasm_sdk::prelude::*;

pub const SETTING: &str = "syncWithACS";
/// Those of the upstream controller. The kinds' own finalizers do their work here.
pub const CLUSTER_FINALIZER: &str = "ckscluster.infrastructure.cluster.x-k8s.io";
pub const MACHINE_FINALIZER: &str = "cksMachine.infrastructure.cluster.x-k8s.io";
const CONDITION: &str = "SyncedWithACS";
/// The UID in the entry's name, if that is not the cluster's first UID because the record of that was once lost.
const ENTRY_UID: &str = "cloudstack.wasm.cluster.x-k8s.io/entry-uid";

pub fn drop_finalizer<K: Resource>(pass: &mut Pass<K>, finalizer: &str) -> Result<()> {
    pass.update(|object| object.metadata.remove_finalizer(finalizer))
}

pub fn is_wanted<K: Resource>(pass: &Pass<K>, cluster: &Object<CloudStackCluster>) -> bool {
    cluster.spec.sync_with_acs == Some(true) && pass.is_on(SETTING)
}

/// What tells a cluster's entry from others.
struct Identity {
    name: String,
    /// The name without its UID.
    stem: String,
    description: String,
}

impl Identity {
    fn of<K: Resource>(pass: &Pass<K>, cluster: &Object<CloudStackCluster>) -> Result<Self> {
        let owner = pass.cluster_name()?;
        let uid = stored_uid(cluster, ENTRY_UID).unwrap_or(first_uid(cluster));
        Ok(Self {
            name: names::kubernetes_entry(&owner, cluster.name(), uid),
            stem: names::kubernetes_entry(&owner, cluster.name(), ""),
            description: names::description(cluster.namespace(), &owner),
        })
    }

    /// For an entry that is found by the ID in the status, which anybody may have written. The description serves
    /// once the UID in the name is forgotten.
    fn matches(&self, entry: &Entry) -> bool {
        entry.name == self.name || entry.description == self.description
    }
}

/// Puts a step's failure into the condition, and asks for another try. `None` says that it has failed.
fn tolerate<K: Resource, T>(pass: &mut Pass<K>, result: Result<T>) -> Result<Option<T>> {
    let stop = match result {
        Err(stop) if !stop.is_contention() && stop.cause != Cause::CredentialsRejected => stop,
        result => return result.map(Some),
    };
    let needs_a_person = matches!(stop.reason.as_str(), "CommandNotAllowed" | "RequestRefused" | "EntryNotFound");
    match stop.cause {
        Cause::Waiting(seconds) => seconds.into_iter().for_each(|seconds| pass.recheck_after_seconds(seconds)),
        _ => pass.recheck_after_seconds(if needs_a_person { 300 } else { 30 }),
    }
    pass.mark_false(CONDITION, &stop.reason, stop.message);
    Ok(None)
}
