//! Creates and deletes a cluster's entry.

use super::recognition::{self, Recognition};
use super::{CONDITION, ENTRY_UID, Identity, SETTING, is_wanted, tolerate};
use crate::api::{CloudStackCluster, CloudStackMachine, OptionalText};
use crate::client::records::is_destroyed;
use crate::client::{Entry, NewEntry};
use crate::{cluster::store_uid, connection::Site, family, origin};
use capwasm_sdk::{Intent, prelude::*};
use std::collections::BTreeSet;

type ClusterPass = Pass<CloudStackCluster>;

/// The failure domain whose credentials have made the entry, or have asked for it.
const HOME: Intent = Intent("cloudstack.wasm.cluster.x-k8s.io/entry-failure-domain");

/// Deletes an entry that is no longer wanted, or whose failure domain is leaving with its credentials. Tells whether
/// that is done.
pub fn withdraw(pass: &mut ClusterPass) -> Result<bool> {
    let cluster = &pass.object;
    let stays = match HOME.subject(cluster) {
        Some(home) => is_wanted(pass, cluster) && cluster.spec.entry(home).is_some(),
        // An edit can take the annotation and the field at once. Only the status then shows that there was an entry.
        None => {
            let was_synced = cluster.condition(CONDITION).is_some() && cluster.status.cloud_stack_cluster_id.is_some();
            cluster.spec.sync_with_acs == Some(true) || !was_synced
        }
    };
    if stays {
        return Ok(true);
    }
    let result = delete(pass);
    Ok(tolerate(pass, result)?.is_some())
}

pub fn sync(pass: &mut ClusterPass) -> Result<()> {
    if is_wanted(pass, &pass.object) {
        let result = ensure(pass);
        tolerate(pass, result)?.into_iter().for_each(|()| pass.mark_true(CONDITION, "Synced"));
    } else if pass.object.spec.sync_with_acs == Some(true) {
        pass.mark_false(CONDITION, "Disabled", format!("the grant turns the setting {SETTING} off"));
    } else {
        pass.clear_condition(CONDITION);
    }
    Ok(())
}

/// For a cluster that is being deleted.
pub fn remove(pass: &mut ClusterPass) -> Result<()> {
    if HOME.subject(&pass.object).or(pass.object.status.cloud_stack_cluster_id.given()).is_some() {
        return delete(pass);
    }
    // The cluster has no record of an entry, but may be from an older backup, so it looks for one. A lookup that fails,
    // as with credentials that have never worked, does not hold the deletion up.
    let may_have_one = || find(pass).map_or_else(|stop| stop.reason == recognition::UNCLEAR, |found| found.is_some());
    if is_wanted(pass, &pass.object) && may_have_one() { delete(pass) } else { Ok(()) }
}

fn ensure(pass: &mut ClusterPass) -> Result<()> {
    let Some((site, entries)) = find(pass)? else {
        pass.object.status.cloud_stack_cluster_id = None;
        return create(pass);
    };
    note_home(pass, &site)?;
    let identity = Identity::of(pass, &pass.object)?;
    if let Some(uid) = entries[0].name.strip_prefix(&identity.stem).filter(|_| entries[0].name != identity.name) {
        pass.update(|cluster| store_uid(cluster, ENTRY_UID, uid))?;
    }
    pass.object.status.cloud_stack_cluster_id = Some(entries[0].id.clone());
    // Names may repeat, so a request that arrived late has made a second one.
    entries[1..].iter().try_for_each(|twin| discard(pass, &site, twin))
}

fn note_home(pass: &mut ClusterPass, site: &Site) -> Result<()> {
    let caller = site.client.caller()?;
    pass.update(|cluster| {
        HOME.note(cluster, &site.domain.name);
        origin::record_caller(cluster, site, caller.as_ref());
    })
}

fn create(pass: &mut ClusterPass) -> Result<()> {
    let first = pass.object.spec.failure_domains.first().map(|entry| entry.name.as_str());
    let site = Site::open(pass, HOME.subject(&pass.object).or(first).unwrap_or_default())?;
    note_home(pass, &site)?;
    let Identity { name, description, .. } = &Identity::of(pass, &pass.object)?;
    let id = site.client.create_entry(&NewEntry {
        name,
        description,
        zone_id: &site.zone_id,
        network_id: site.network_id(),
        endpoint_host: &pass.object.spec.control_plane_endpoint.host,
    })?;
    log::event("Synced", &format!("The cluster is listed in CloudStack's Kubernetes service as {id}"));
    pass.object.status.cloud_stack_cluster_id = Some(id);
    Ok(())
}

/// The cluster's entries, of which there is at least one, and first the one in use. Without a record any failure domain
/// may have them: the upstream controller does not go by their order.
fn find(pass: &ClusterPass) -> Result<Option<(Site, Vec<Entry>)>> {
    let (cluster, home) = (&pass.object, HOME.subject(&pass.object));
    let (identity, known) = (Identity::of(pass, cluster)?, cluster.status.cloud_stack_cluster_id.given());
    let all = || cluster.spec.failure_domains.iter().map(|entry| entry.name.as_str()).collect();
    let (mut scopes, mut searched) = (BTreeSet::new(), Vec::new());
    for name in home.map_or_else(all, |home| vec![home]) {
        let Some(site) = Site::try_open_own(pass, name)? else {
            warn_kept(&identity.name, &format!("failure domain {name} is gone, and its credentials with it"));
            continue;
        };
        if !scopes.insert(site.client.scope()) {
            continue;
        }
        let mut entries = site.client.entries_named(&identity.name)?;
        if let Some(id) = known.filter(|id| entries.iter().all(|entry| entry.id != *id)) {
            entries.extend(site.client.entry(id)?.filter(|entry| identity.matches(entry)));
        }
        entries.sort_by_key(|entry| (Some(entry.id.as_str()) != known, entry.virtualmachines.is_empty()));
        if !entries.is_empty() {
            return Ok(Some((site, entries)));
        }
        origin::confirm_gone(cluster, &site, "its entry in the Kubernetes service")?;
        searched.push(site);
    }
    let mut unclear = None;
    for site in searched {
        match recognition::by_members(pass, &identity, &site)? {
            Recognition::Own(entry) => return Ok(Some((site, vec![entry]))),
            Recognition::Unclear(stop) => unclear = Some(stop),
            Recognition::Absent => {}
        }
    }
    unclear.map_or(Ok(None), Err)
}

fn delete(pass: &mut ClusterPass) -> Result<()> {
    let result = find(pass).and_then(|found| {
        let Some((site, entries)) = found else { return Ok(()) };
        entries.iter().try_for_each(|entry| discard(pass, &site, entry))
    });
    match result {
        Err(stop) if stop.reason == "CommandNotAllowed" => {
            let name = Identity::of(pass, &pass.object)?.name;
            warn_kept(pass.object.status.cloud_stack_cluster_id.given().unwrap_or(&name), &stop.message);
        }
        Err(stop) if stop.reason == recognition::UNCLEAR => {
            log::warning_event("Kept", &format!("Keeping an entry in CloudStack's Kubernetes service: {stop}"));
        }
        result => result?,
    }
    pass.object.status.cloud_stack_cluster_id = None;
    pass.update(|cluster| {
        HOME.withdraw(cluster);
        origin::forget(cluster);
    })
}

/// Only an empty entry is deleted, so that no server, whatever its version, has a VM to destroy along with it.
fn discard(pass: &ClusterPass, site: &Site, entry: &Entry) -> Result<()> {
    if entry.virtualmachines.is_empty() {
        return Ok(site.client.delete_entry(entry)?);
    }
    let machines = family::in_cluster::<CloudStackMachine, _>(pass)?;
    let own = BTreeSet::from_iter(machines.iter().filter_map(|machine| machine.spec.vm_id()));
    let (leaving, others): (Vec<_>, Vec<_>) =
        entry.virtualmachines.iter().partition(|vm| is_destroyed(&vm.state) || own.contains(vm.id.as_str()));
    if !leaving.is_empty() {
        site.client.remove_from_entry(entry, &Vec::from_iter(leaving.iter().map(|vm| vm.id.clone())))?;
        let message = "the cluster's entry in the Kubernetes service is being emptied";
        return Err(Stop::waiting("RemovingEntry", message).after_seconds(2));
    }
    warn_kept(&entry.id, &format!("it lists VM {}, which is not the cluster's", others[0].name));
    Ok(())
}

fn warn_kept(entry: &str, why: &str) {
    log::warning_event("Kept", &format!("Keeping entry {entry} in CloudStack's Kubernetes service: {why}"));
}
