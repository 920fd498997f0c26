//! CloudStackAffinityGroup: one affinity group in the cloud.

use crate::api::{
    CloudStackAffinityGroup, CloudStackCluster, CloudStackFailureDomain, CloudStackMachine, OptionalText,
};
use crate::check::{Place, privileges};
use crate::client::records::{AffinityGroup, is_destroyed};
use crate::{connection::Site, family};
use crate::{names, origin};
use capwasm_sdk::{Checklist, kinds::CLUSTER_NAME_LABEL, prelude::*};

type GroupPass = Pass<CloudStackAffinityGroup>;

impl Reconcile for CloudStackAffinityGroup {
    fn reconcile(pass: &mut GroupPass) -> Result<()> {
        let site = Site::open(pass, pass.object.spec.failure_domain_name.text())?;
        let (group, caller, cluster) = (find_or_create(pass, &site)?, site.client.caller()?, pass.cluster_name()?);
        let domain = family::domain_object_name(pass, pass.object.spec.failure_domain_name.text())?;
        let domain = Api::<CloudStackFailureDomain>::local().cached().get(&domain)?.filter(|it| !it.is_deleting());
        pass.update(|object| {
            (object.spec.id, object.spec.r#type) = (Some(group.id), Some(group.r#type));
            origin::record_caller(object, &site, caller.as_ref());
            object.metadata.labels.insert(CLUSTER_NAME_LABEL.to_owned(), cluster);
            // This owner keeps the group when the machine that asked for it is gone.
            domain.iter().for_each(|domain| object.metadata.set_owner(domain.as_owner()));
        })
    }

    fn delete(pass: &mut GroupPass) -> Result<()> {
        let Some(name) = pass.object.spec.name.given() else { return Ok(()) };
        let site = Site::open(pass, pass.object.spec.failure_domain_name.text())?;
        let description = family::description(pass)?;
        // The upstream controller's groups have no description.
        let is_generated = names::is_generated_affinity_group(name, &pass.cluster_name()?);
        let is_own =
            |group: &AffinityGroup| group.description == description || group.description.is_empty() && is_generated;
        let Some(group) = find(pass, &site, name)?.filter(is_own) else { return Ok(()) };
        if group.description.is_empty() && is_used_by_others(pass, &site, &group)? {
            return Ok(());
        }
        // A deletion that reports an error may have taken effect; the next pass then finds nothing.
        Ok(site.client.delete_affinity_group(&group)?)
    }

    fn check(pass: &mut GroupPass, list: &mut Checklist) -> Result<()> {
        let (spec, cluster) = (&pass.object.spec, pass.infra_cluster::<CloudStackCluster>()?);
        let place = Place::named(pass, list, "spec.failureDomainName", spec.failure_domain_name.text())?;
        let Some((name, place)) = list.attempt("spec.name", name(pass))?.zip(place) else { return Ok(()) };
        if let Some(None) = list.attempt("spec.name", place.client.affinity_group_named(name).map_err(Stop::from))? {
            if spec.r#type.given().is_none() {
                list.mistake("spec.type", format_args!("is needed, since there is no affinity group {name:?} yet"));
            }
            list.about(&cluster, |list| place.needs_commands(list, privileges::AFFINITY))?;
        }
        Ok(())
    }
}

fn name(pass: &GroupPass) -> Result<&str> {
    pass.object.spec.name.given().ok_or_else(|| Stop::permanent("InvalidSpec", "spec.name is empty"))
}

/// A generated name lacks the namespace, so a copy of the cluster would take the original's group for its own.
fn is_used_by_others(pass: &GroupPass, site: &Site, group: &AffinityGroup) -> Result<bool> {
    let machines = family::in_cluster::<CloudStackMachine, _>(pass)?;
    for id in &group.members {
        if let Some(machine) = machines.iter().find(|machine| machine.spec.vm_id() == Some(id)) {
            return Err(Stop::waiting("WaitingForMachines", format!("machine {} is still in it", machine.name())));
        }
        if let Some(vm) = site.client.vm(id)?.filter(|vm| !is_destroyed(&vm.state)) {
            let message = format!("Keeping affinity group {}, which is still used by VM {}", group.name, vm.name);
            log::warning_event("Kept", &message);
            return Ok(true);
        }
    }
    Ok(false)
}

fn find(pass: &GroupPass, site: &Site, name: &str) -> Result<Option<AffinityGroup>> {
    let (named, id) = (site.client.affinity_group_named(name)?, pass.object.spec.id.given());
    let Some(id) = id.filter(|id| named.as_ref().is_none_or(|named| named.id != *id)) else { return Ok(named) };
    // An administrator's keys list another account's group only by its ID.
    if let Some(known) = site.client.affinity_group(id)?.filter(|known| known.name.eq_ignore_ascii_case(name)) {
        return Ok(Some(known));
    }
    origin::confirm_gone(&pass.object, site, &format!("affinity group {name}"))?;
    Ok(named)
}

fn find_or_create(pass: &GroupPass, site: &Site) -> Result<AffinityGroup> {
    let client = &site.client;
    let spec = &pass.object.spec;
    let name = name(pass)?;
    if let Some(group) = find(pass, site, name)? {
        return Ok(group);
    }
    origin::confirm_installation(&pass.object, site)?;
    client.create_affinity_group(name, spec.r#type.text(), &family::description(pass)?)?;
    Err(Stop::transient("NotFound", format!("CloudStack says that affinity group {name} exists, but does not list it")))
}
