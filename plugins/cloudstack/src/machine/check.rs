//! Checks all that deploying a machine's VM would look up.

use super::{MachinePass, REMOVES_BOOTSTRAP_DATA, Size, affinity, creation, nics, placement, quota};
use crate::api::*;
use crate::check::{Place, privileges};
use crate::client::{self, Sort, Wanted, records::ServiceOffering};
use crate::failure_domain::find_network;
use capwasm_sdk::{Checklist, prelude::*};

pub fn machine(pass: &MachinePass, list: &mut Checklist) -> Result<()> {
    let spec = &pass.object.spec;
    // What it was deployed from may rightly be gone by now.
    if spec.vm_id().is_some() {
        return Ok(());
    }
    let (cluster, machine) = (pass.infra_cluster::<CloudStackCluster>()?, pass.machine()?);
    let given = spec.failure_domain_name.given().or(machine.spec.failure_domain.given());
    let Some(domain) = given.map(str::to_owned).or_else(|| placement::by_lot(pass, &cluster)) else { return Ok(()) };
    let makes_group = list.attempt("spec.affinity", affinity::wanted(spec))?.flatten().is_some();
    let Some(place) = Place::named(pass, list, "spec.failureDomainName", &domain)? else { return Ok(()) };
    let commands = [
        (true, privileges::MACHINES),
        (pass.is_on(REMOVES_BOOTSTRAP_DATA), &["updateVirtualMachine"]),
        (spec.data_disk().is_some(), privileges::DATA_DISK),
        (makes_group, privileges::AFFINITY),
    ];
    for (_, commands) in commands.iter().filter(|(is_needed, _)| *is_needed) {
        list.about(&cluster, |list| place.needs_commands(list, commands))?;
    }
    catalog(list, &place, spec)?;
    key_pair(list, &place, spec)?;
    groups(list, &place, spec)?;
    networks(list, &place, spec)
}

fn look_up<'a, T>(
    list: &mut Checklist,
    place: &Place,
    (field, sort): (&str, Sort),
    wanted: &'a NameOrId,
    lookup: impl FnOnce(Wanted<'a>) -> client::Result<T>,
) -> Result<Option<T>> {
    // Admission has named one that has neither.
    if !wanted.is_given() {
        return Ok(None);
    }
    let name = wanted.name.given().filter(|_| wanted.id.given().is_none());
    let field = format!("{field}.{}", if name.is_some() { "name" } else { "id" });
    place.found(list, &field, sort, name, lookup(wanted.into()))
}

/// Returns the offering. `parent` is the path of the spec.
pub fn template_and_offering(
    list: &mut Checklist,
    place: &Place,
    parent: &str,
    spec: &MachineSpec,
) -> Result<Option<ServiceOffering>> {
    let (client, zone) = (&place.client, place.zone_id.as_deref());
    let (template, offering) = (&format!("{parent}.template"), &format!("{parent}.offering"));
    look_up(list, place, (template, Sort::Template), &spec.template, |it| client.template(it, zone))?;
    look_up(list, place, (offering, Sort::Offering), &spec.offering, |it| client.service_offering(it, zone))
}

fn catalog(list: &mut Checklist, place: &Place, spec: &MachineSpec) -> Result<()> {
    let (client, zone) = (&place.client, place.zone_id.as_deref());
    if let Some(offering) = template_and_offering(list, place, "spec", spec)? {
        let size = Size::of(&offering, spec);
        if size.cpus == 0 || size.memory_mib == 0 {
            let message =
                format!("offering {:?} is a custom one, so it needs cpuNumber and memory here", offering.name);
            list.mistake("spec.details", message);
        }
        list.attempt("spec.offering", quota::check(&client.rooms(), &size))?;
    }
    let Some(disk) = spec.data_disk() else { return Ok(()) };
    let what = ("spec.diskOffering", Sort::DiskOffering);
    if let Some(offering) = look_up(list, place, what, &disk.offering, |it| client.disk_offering(it, zone))? {
        list.attempt("spec.diskOffering.customSizeInGB", creation::disk_size(&offering, disk))?;
    }
    Ok(())
}

/// A pass leaves the key pair and the groups to the server, so its role need not be able to list them.
fn if_listable<T>(list: &mut Checklist, field: &str, result: client::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_forbidden() => {
            list.unchecked(field, error.into_message());
            Ok(None)
        }
        result => list.attempt(field, result.map_err(Stop::from)),
    }
}

fn key_pair(list: &mut Checklist, place: &Place, spec: &MachineSpec) -> Result<()> {
    let Some(wanted) = spec.ssh_key.given() else { return Ok(()) };
    let names = if_listable(list, "spec.sshKey", place.client.names(Sort::KeyPair, None))?;
    if let Some(names) = names.filter(|names| !names.iter().any(|name| name.eq_ignore_ascii_case(wanted))) {
        list.unknown("spec.sshKey", Sort::KeyPair.word(), wanted, names);
    }
    Ok(())
}

fn groups(list: &mut Checklist, place: &Place, spec: &MachineSpec) -> Result<()> {
    for (index, id) in spec.affinity_group_ids.iter().enumerate() {
        let field = format!("spec.affinityGroupIDs[{index}]");
        if let Some(None) = if_listable(list, &field, place.client.affinity_group(id))? {
            list.mistake(field, format_args!("there is no affinity group with the ID {id:?}"));
        }
    }
    Ok(())
}

fn networks(list: &mut Checklist, place: &Place, spec: &MachineSpec) -> Result<()> {
    let (Some(site), Some(first)) = (place.site(), spec.networks.first()) else { return Ok(()) };
    // A failure is the cluster's to report.
    let own = find_network(&site.client, &site.domain.zone.network, &site.zone_id).ok().flatten();
    let mut domain = site.domain.zone.network.clone();
    if let Some(own) = &own {
        (domain.id, domain.name) = (Some(own.id.clone()), own.name.clone());
    }
    let is_first_right = list.attempt("spec.networks[0]", nics::check_first(first, &domain))?.is_some();
    // The failure domain's network may be yet to be made.
    for (index, nic) in spec.networks.iter().enumerate().skip(usize::from(own.is_none() || !is_first_right)) {
        let field = format!("spec.networks[{index}]");
        match nics::usable_network_id(&site, nic) {
            Err(stop) if stop.reason == "NotFound" && nic.id.given().is_none() => {
                place.unknown(list, &format!("{field}.name"), Sort::Network, &nic.name);
            }
            result => drop(list.attempt(field, result)?),
        }
    }
    Ok(())
}
