//! Which failure domain a machine is in.

use super::{MachinePass, record};
use crate::api::{CloudStackCluster, CloudStackFailureDomain, OptionalText};
use crate::names::FAILURE_DOMAIN_LABEL;
use crate::origin;
use crate::{connection::Site, family};
use capwasm_sdk::{Mark, prelude::*};
use md5::{Digest, Md5};

/// Such a cluster has no CloudStackFailureDomains, so its machines go by its entries.
pub fn is_externally_managed(cluster: &Object<CloudStackCluster>) -> bool {
    cluster.annotation("cluster.x-k8s.io/managed-by").is_some()
}

/// Stores the machine's failure domain, and returns its name.
pub fn place(pass: &mut MachinePass, machine: &Object<Machine>) -> Result<String> {
    let name = choose(pass, machine)?;
    let hash = family::domain_object_name(pass, &name)?;
    pass.update(|object| {
        record::prepare(object, machine);
        object.spec.failure_domain_name = Some(name.clone());
        object.metadata.labels.insert(FAILURE_DOMAIN_LABEL.to_owned(), hash);
    })?;
    Ok(name)
}

fn choose(pass: &MachinePass, machine: &Object<Machine>) -> Result<String> {
    let (cluster, spec) = (pass.infra_cluster::<CloudStackCluster>()?, &pass.object.spec);
    if let (None, Some(id)) = (spec.failure_domain_name.given(), spec.vm_id()) {
        return locate(pass, &cluster, id)?.ok_or_else(|| super::gone(pass, id));
    }
    let Some(name) = spec.failure_domain_name.given().or(machine.spec.failure_domain.given()) else {
        let none = || Stop::permanent("FailureDomainNotFound", "the cluster has no failure domain");
        return by_lot(pass, &cluster).ok_or_else(none);
    };
    // A machine that may have a VM is left to the failure domain, which moves one at a time.
    if cluster.spec.entry(name).is_none() && !record::may_have_vm(&pass.object) {
        check_listed(pass, machine, name)?;
    }
    Ok(name.to_owned())
}

/// Chooses a failure domain by a hash. That depends only on names, so a machine that has lost its record looks for its
/// VM in the failure domain where it was deployed.
pub fn by_lot(pass: &MachinePass, cluster: &Object<CloudStackCluster>) -> Option<String> {
    let names = cluster.spec.failure_domains.iter().map(|entry| &entry.name);
    names.max_by_key(|name| Md5::digest(format!("{}/{name}", Mark::of(&pass.object)))).cloned()
}

/// The failure domain of a VM that is known only by its ID, or `None` if all of them say that they lack it.
fn locate(pass: &MachinePass, cluster: &Object<CloudStackCluster>, id: &str) -> Result<Option<String>> {
    let listed = cluster.spec.failure_domains.iter().map(|entry| entry.name.clone());
    let leaving = family::in_cluster::<CloudStackFailureDomain, _>(pass)?.into_iter().map(|domain| domain.spec.name);
    let mut names = Vec::from_iter(listed.chain(leaving.filter(|name| cluster.spec.entry(name).is_none())));
    let wanted = pass.try_machine()?.and_then(|machine| machine.spec.failure_domain).or_else(|| by_lot(pass, cluster));
    names.sort_by_key(|name| Some(name) != wanted.as_ref());
    let (mut seen_from, mut failure) = (None, None);
    for name in names {
        let is_there = Site::open(pass, &name).and_then(|site| match site.client.vm(id)? {
            Some(vm) => Ok(Some(vm.zoneid == site.zone_id && vm.may_be_in(site.network_id()))),
            None => origin::confirm_zone(&site.client, &site.zone_id).map(|()| None),
        });
        match is_there {
            Ok(Some(true)) => return Ok(Some(name)),
            Ok(Some(false)) => seen_from = seen_from.or(Some(name)),
            Ok(None) => {}
            Err(stop) => failure = failure.or(Some(stop)),
        }
    }
    failure.map_or(Ok(seen_from), Err)
}

/// Where a machine that is being deleted looks for its VM. It may have lost its own record of that.
pub fn to_search(pass: &MachinePass) -> Result<Option<String>> {
    if let Some(name) = pass.object.spec.failure_domain_name.given() {
        return Ok(Some(name.to_owned()));
    }
    let Some(cluster) = pass.try_infra_cluster::<CloudStackCluster>()? else { return Ok(None) };
    let known = match pass.object.spec.vm_id() {
        Some(id) => locate(pass, &cluster, id)?,
        None => pass.try_machine()?.and_then(|machine| machine.spec.failure_domain).filter(|name| !name.is_empty()),
    };
    Ok(known.or_else(|| by_lot(pass, &cluster)))
}

/// Waits until the failure domain can take a new VM. It is read live, after the label that holds up its deletion.
pub fn await_open(pass: &MachinePass, machine: &Object<Machine>, name: &str) -> Result<()> {
    let domain = Api::<CloudStackFailureDomain>::local().get(&family::domain_object_name(pass, name)?)?;
    if domain.as_ref().is_none_or(Object::is_deleting) {
        check_listed(pass, machine, name)?;
    }
    if domain.is_some_and(|domain| domain.is_provisioned()) || is_externally_managed(&pass.infra_cluster()?) {
        return Ok(());
    }
    Err(Stop::waiting("WaitingForFailureDomain", format!("failure domain {name} is not ready")))
}

/// Deletes a Machine without a VM whose failure domain has been removed, so that its owner makes another.
fn check_listed(pass: &MachinePass, machine: &Object<Machine>, name: &str) -> Result<()> {
    let cluster = Api::<CloudStackCluster>::local().require(pass.infra_cluster::<CloudStackCluster>()?.name())?;
    if cluster.spec.entry(name).is_some() {
        return Ok(());
    }
    let is_leaving = Api::<CloudStackFailureDomain>::local().get(&family::domain_object_name(pass, name)?)?.is_some();
    let was_listed = is_leaving || machine.is_control_plane();
    // If the name comes from a template, deleting the Machine is no use, since each replacement would name it again.
    let is_from_template = pass.object.spec.failure_domain_name.given().is_some()
        || machine.metadata.owner_references.iter().any(|owner| owner.kind == "MachineSet");
    let message =
        format!("failure domain {name} is not in spec.failureDomains of CloudStackCluster {}", cluster.name());
    if pass.object.label(FAILURE_DOMAIN_LABEL).is_none() && (is_from_template || !was_listed) {
        return Err(Stop::permanent("FailureDomainNotFound", message));
    }
    Api::local().delete(machine)?;
    Err(Stop::waiting("FailureDomainRemoved", format!("{message}, so the Machine is deleted")))
}
