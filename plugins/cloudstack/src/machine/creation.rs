//! Deploys the VM of a machine that has none.

use super::lookup::{self, Found};
use super::{MachinePass, Size, affinity, nics, placement, quota, record, user_data};
use crate::api::{DiskOfferingSpec, OptionalText, reserved_details};
use crate::client::{Deployment, Error, records::DiskOffering, records::Vm};
use crate::{connection::Site, names};
use capwasm_sdk::{RequestError, prelude::*};

pub fn vm(pass: &mut MachinePass, site: &Site, machine: &Object<Machine>) -> Result<Vm> {
    placement::await_open(pass, machine, &site.domain.name)?;
    super::isolated_network(pass, site)?;
    if machine.is_deleting() {
        return Err(Stop::waiting("MachineDeleted", "its Machine is being deleted"));
    }
    let id = submit(pass, site, machine).inspect_err(|stop| {
        if !matches!(stop.cause, Cause::Waiting(_)) && !stop.is_contention() {
            announce_failure(&stop.message);
        }
    })?;
    let listed = site.client.vm(&id);
    if !matches!(listed, Ok(Some(_))) {
        super::record_id(pass, &id, |_| ())?;
    }
    listed?.ok_or_else(|| Stop::waiting("InstanceNotRunning", "the VM is not listed yet").after_seconds(5))
}

pub fn announce_failure(failure: &str) {
    log::warning_event("Creating", &format!("Creating CloudStack machine failed: {failure}"));
}

fn submit(pass: &mut MachinePass, site: &Site, machine: &Object<Machine>) -> Result<String> {
    let (name, spec) = (pass.object.name().to_owned(), pass.object.spec.clone());
    check_name(&name)?;
    reserved_details("spec", &spec).pop().map_or(Ok(()), Err)?;
    pass.object.check_installation(&site.zone_id)?;
    let affinity_group_ids = affinity::group_ids(pass, site, machine)?;
    let bootstrap = pass.bootstrap_data()?;
    let offering = site.client.service_offering((&spec.offering).into(), Some(&site.zone_id))?;
    let deployment = Deployment {
        name: &name,
        display_name: machine.name(),
        zone_id: &site.zone_id,
        offering_id: offering.id.clone(),
        template_id: site.client.template((&spec.template).into(), Some(&site.zone_id))?.id,
        nics: nics::resolve(site, &spec.networks)?,
        data_disk: spec.data_disk().map(|disk| data_disk(site, disk)).transpose()?,
        key_pair: spec.ssh_key.given(),
        affinity_group_ids,
        details: spec.details.clone().into_iter().flatten().chain(lookup::marks(pass, machine)).collect(),
        user_data: user_data::encode(&bootstrap, machine.name(), &site.domain.name, spec.uncompressed_user_data),
    };
    log::mask(&deployment.user_data);
    log::mask(&http::encode(&deployment.user_data));
    quota::check(&site.client.rooms(), &Size::of(&offering, &spec))?;
    send(pass, site, &deployment)
}

fn send(pass: &mut MachinePass, site: &Site, deployment: &Deployment) -> Result<String> {
    let before = pass.object.clone();
    pass.update(|object| {
        // A refusal is likely to be repeated, and each try would cost two writes.
        if !record::was_refused(object) {
            record::note_sending(object);
        }
        object.record_installation(&site.zone_id);
    })?;
    let error = match site.client.deploy(deployment) {
        Ok(id) => return Ok(id),
        Err(error) => error,
    };
    let made = match &error {
        Error::Http(error) if error.had_no_effect() => Ok(Found::Nothing),
        // The server may have made the VM all the same.
        _ => lookup::by_name(pass, site),
    };
    // A server that has answered makes no VM later, even if it broke down.
    let is_over = error.had_no_effect() || error.is_refusal();
    match made {
        Ok(Found::Own(vm)) => {
            lookup::let_the_host_compare(pass, &vm)?;
            super::report(pass, site, &vm)?;
        }
        Ok(_) if is_over => pass.update(|object| record::note_refusal(object, &before))?,
        _ => pass.update(record::note_sending)?,
    }
    Err(user_data::explain_refusal(error, &deployment.user_data))
}

fn check_name(name: &str) -> Result<()> {
    let rule = "at most 63 letters, digits and hyphens, starting with a letter";
    let invalid =
        || Stop::permanent("InvalidName", format!("metadata.name cannot name a VM, whose name must have {rule}"));
    names::is_valid_vm_name(name).then_some(()).ok_or_else(invalid)
}

fn data_disk(site: &Site, disk: &DiskOfferingSpec) -> Result<(String, Option<i64>)> {
    let name = disk.offering.name.given().unwrap_or(disk.offering.id.text());
    let offering = (site.client.disk_offering((&disk.offering).into(), Some(&site.zone_id)))
        .map_err(|error| Stop::from(error).context(format!("could not get DiskOffering ID from {name}")))?;
    disk_size(&offering, disk).map(|size| (offering.id, size))
}

pub fn disk_size(offering: &DiskOffering, disk: &DiskOfferingSpec) -> Result<Option<i64>> {
    let size = disk.custom_size_in_gb.filter(|&size| size != 0);
    let problem = match (offering.iscustomized, size) {
        (_, Some(..0)) => "can not have a negative size",
        (true, None) => "is customized, disk size can not be 0 GB",
        (false, Some(_)) => "is not customized, disk size can not be specified",
        _ => return Ok(size),
    };
    let message = format!("spec.diskOffering.customSizeInGB: disk offering {} {problem}", offering.name);
    Err(Stop::permanent("InvalidSpec", message))
}
