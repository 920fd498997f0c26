//! CloudStackCluster: one CloudStackFailureDomain per entry. Its passes call the cloud only for `spec.syncWithACS`.

mod check;
mod inventory;

use crate::api::*;
use crate::kubernetes_service::{self, CLUSTER_FINALIZER, drop_finalizer};
use crate::{family, names};
use capwasm_sdk::{Checklist, FailureDomain, Inventory, Mark, prelude::*};

type ClusterPass = Pass<CloudStackCluster>;

const FIRST_UID: &str = "cloudstack.wasm.cluster.x-k8s.io/first-uid";

impl Reconcile for CloudStackCluster {
    fn reconcile(pass: &mut ClusterPass) -> Result<()> {
        drop_finalizer(pass, CLUSTER_FINALIZER)?;
        check_entries(pass)?;
        remember_first_uid(pass)?;
        publish_failure_domains(pass)?;
        let domains = create_failure_domains(pass)?;
        let is_withdrawn = kubernetes_service::entry::withdraw(pass)?;
        if is_withdrawn {
            delete_unlisted_failure_domains(pass)?;
        }
        pass.track("FailureDomainsReady", "Ready", |_| await_failure_domains(&domains))?;
        await_endpoint(pass)?;
        if is_withdrawn { kubernetes_service::entry::sync(pass) } else { Ok(()) }
    }

    fn delete(pass: &mut ClusterPass) -> Result<()> {
        drop_finalizer(pass, CLUSTER_FINALIZER)?;
        let mut domains = own_failure_domains(pass)?;
        domains.iter_mut().try_for_each(|domain| follow_secret(pass, domain))?;
        kubernetes_service::entry::remove(pass)?;
        family::remove_all(&domains)?;
        remove_strays(pass)
    }

    fn check(pass: &mut ClusterPass, list: &mut Checklist) -> Result<()> {
        check::cluster(pass, list)
    }

    fn list_marked(pass: &mut ClusterPass, inventory: &mut Inventory) -> Result<()> {
        inventory::list(pass, inventory)
    }
}

/// A Cluster that was removed by force and made again may have another CloudStackCluster, under the same label.
fn own_failure_domains(pass: &ClusterPass) -> Result<Vec<Object<CloudStackFailureDomain>>> {
    let mut domains = family::in_cluster::<CloudStackFailureDomain, _>(pass)?;
    domains.retain(|domain| !family::has_other_controller(domain, &pass.object.as_owner()));
    Ok(domains)
}

/// Groups and networks whose CloudStackFailureDomain has gone without them need this object's entry to be deleted.
fn remove_strays(pass: &ClusterPass) -> Result<()> {
    let others = family::in_cluster::<CloudStackFailureDomain, _>(pass)?;
    let is_stray = |name: &str| others.iter().all(|domain| domain.spec.name != name);
    let mut groups = family::in_cluster::<CloudStackAffinityGroup, _>(pass)?;
    groups.retain(|group| is_stray(group.spec.failure_domain_name.text()));
    let mut networks = family::in_cluster::<CloudStackIsolatedNetwork, _>(pass)?;
    networks.retain(|network| is_stray(&network.spec.failure_domain_name));
    family::remove_all(&groups).and(family::remove_all(&networks))
}

/// Comes first, so that a broken list removes no failure domain.
fn check_entries(pass: &ClusterPass) -> Result<()> {
    match unusable_entries(&pass.object.spec.failure_domains).first() {
        Some(problem) => Err(Stop::permanent("InvalidSpec", format!("{} {}", problem.field, problem.message))),
        None => Ok(()),
    }
}

/// The UID in the cluster's cloud tags, which a move or a restore must not change.
pub fn first_uid(cluster: &Object<CloudStackCluster>) -> &str {
    stored_uid(cluster, FIRST_UID).unwrap_or(&cluster.metadata.uid)
}

/// A UID is stored with the namespace and name, so that a cluster made from a copy of this one's manifest gets its own.
/// Version 0.1.0 stored only the name.
pub fn stored_uid<'a>(cluster: &'a Object<CloudStackCluster>, annotation: &str) -> Option<&'a str> {
    let (holder, uid) = cluster.annotation(annotation)?.rsplit_once('/')?;
    (holder == cluster.name() || holder == Mark::of(cluster).as_str()).then_some(uid)
}

pub fn store_uid(cluster: &mut Object<CloudStackCluster>, annotation: &str, uid: &str) {
    let value = format!("{}/{uid}", Mark::of(cluster));
    cluster.metadata.annotations.insert(annotation.to_owned(), value);
}

fn remember_first_uid(pass: &mut ClusterPass) -> Result<()> {
    let uid = first_uid(&pass.object).to_owned();
    pass.update(|cluster| store_uid(cluster, FIRST_UID, &uid))
}

fn publish_failure_domains(pass: &mut ClusterPass) -> Result<()> {
    let cluster = pass.cluster_name()?;
    let domains = pass.object.spec.failure_domains.iter().map(|entry| FailureDomain {
        name: entry.name.clone(),
        control_plane: true,
        attributes: vec![("MetaHashName".to_owned(), names::failure_domain(&entry.name, &cluster))],
    });
    pass.set_failure_domains(domains.collect());
    Ok(())
}

fn create_failure_domains(pass: &ClusterPass) -> Result<Vec<Object<CloudStackFailureDomain>>> {
    let ensure = |entry: &FailureDomainSpec| {
        let wanted = family::child(pass, &family::domain_object_name(pass, &entry.name)?, entry.clone())?;
        let stored = Api::<CloudStackFailureDomain>::local().cached().get(wanted.name())?;
        if let Some(others) = stored.filter(|stored| family::has_other_controller(stored, &pass.object.as_owner())) {
            return Err(family::name_taken(&others));
        }
        let mut domain = family::ensure_child(&wanted)?;
        follow_secret(pass, &mut domain)?;
        Ok(domain)
    };
    pass.object.spec.failure_domains.iter().map(ensure).collect()
}

/// The Secret is the one thing in an entry that may change.
fn follow_secret(pass: &ClusterPass, domain: &mut Object<CloudStackFailureDomain>) -> Result<()> {
    let Some(entry) = pass.object.spec.entry(&domain.spec.name) else { return Ok(()) };
    Api::local().update(domain, |domain| domain.spec.acs_endpoint = entry.acs_endpoint.clone())
}

fn delete_unlisted_failure_domains(pass: &mut ClusterPass) -> Result<()> {
    let mut unlisted = own_failure_domains(pass)?;
    unlisted.retain(|domain| pass.object.spec.entry(&domain.spec.name).is_none());
    match family::remove_all(&unlisted) {
        Ok(()) => pass.clear_condition("FailureDomainsRemoved"),
        // The cluster stays ready meanwhile: the move of their machines waits for exactly that.
        Err(stop) if stop.cause == Cause::Waiting(None) => {
            pass.mark_false("FailureDomainsRemoved", &stop.reason, stop.message)
        }
        Err(stop) => return Err(stop),
    }
    Ok(())
}

fn await_failure_domains(domains: &[Object<CloudStackFailureDomain>]) -> Result<()> {
    domains.iter().try_for_each(|domain| {
        family::await_ready(domain, "WaitingForFailureDomain", &format!("failure domain {}", domain.spec.name))
    })
}

fn await_endpoint(pass: &ClusterPass) -> Result<()> {
    let from_cluster = pass.cluster()?.spec.control_plane_endpoint.unwrap_or_default();
    let own = &pass.object.spec.control_plane_endpoint;
    if (own.host.is_empty() || own.port == 0) && (from_cluster.host.is_empty() || from_cluster.port == 0) {
        let message =
            "spec.controlPlaneEndpoint needs a host and a port: only an isolated network with NAT supplies them";
        return Err(Stop::waiting("WaitingForControlPlaneEndpoint", message));
    }
    Ok(())
}
