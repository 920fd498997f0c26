//! Finds a machine's VM, and tells whether it is the machine's own.
//!
//! Anybody can write an ID into a spec, or give a VM a name. So a VM gets its machine's mark in the command that
//! deploys it, and one without a mark needs other evidence.

use super::{MachinePass, record};
use crate::api::OptionalText;
use crate::client::records::{Vm, is_destroyed};
use crate::names::{MARK_DETAIL, TOKEN_DETAIL};
use crate::{client, connection::Site, origin};
use capwasm_sdk::{Mark, Marked, prelude::*};

pub enum Found {
    Own(Box<Vm>),
    /// With the reason to leave it alone.
    Foreign(Stop),
    Nothing,
}

pub fn judge_mark(pass: &MachinePass, vm: &Vm) -> Marked {
    Mark::of(&pass.object).judge(vm.detail(MARK_DETAIL))
}

/// The details to deploy a VM with.
pub fn marks(pass: &MachinePass, machine: &Object<Machine>) -> [(String, String); 2] {
    let token = record::stored_token(&pass.object).unwrap_or(&machine.metadata.uid);
    [(MARK_DETAIL.to_owned(), Mark::of(&pass.object).to_string()), (TOKEN_DETAIL.to_owned(), token.to_owned())]
}

/// `Nothing` comes only from the installation and account in which the VM was seen.
pub fn by_id(pass: &MachinePass, site: &Site, id: &str) -> Result<Found> {
    let name = format!("VM {id}");
    let Some(vm) = listed(site, id)? else {
        return origin::confirm_gone(&pass.object, site, &name).map(|()| Found::Nothing);
    };
    let objection = match judge_mark(pass, &vm) {
        Marked::Own => None,
        Marked::Other(holder) => Some(Stop::marked_for(name, &holder)),
        Marked::Unmarked => missing_evidence(pass, site, &vm)?.map(|why| Stop::not_owned(name, why)),
    };
    Ok(objection.map_or_else(|| Found::Own(Box::new(vm)), Found::Foreign))
}

/// Looks the VM up with the keys of the failure domain's account. Those may not show a destroyed VM, so if they were
/// borrowed through an administrator, the administrator's keys are asked for that.
fn listed(site: &Site, id: &str) -> Result<Option<Vm>> {
    let vm = site.client.vm(id)?;
    if vm.is_some() || !site.client.has_borrowed_keys() {
        return Ok(vm);
    }
    let Some(vm) = site.client.with_own_keys().vm(id)?.filter(|vm| is_destroyed(&vm.state)) else { return Ok(None) };
    Ok(site.client.caller()?.is_some_and(|caller| caller.is(&vm.domainid, &vm.account)).then_some(vm))
}

fn missing_evidence(pass: &MachinePass, site: &Site, vm: &Vm) -> Result<Option<String>> {
    let (object, domain) = (&pass.object, &site.domain.name);
    let is_known = object.is_provisioned();
    // An administrator's keys list any account's VM by its ID.
    let is_others = origin::account(object) != Some((&vm.domainid, &vm.account))
        && site.client.caller()?.is_some_and(|caller| !caller.is(&vm.domainid, &vm.account));
    let fault = if is_others {
        format!("is not of the account of failure domain {domain}")
    } else if vm.zoneid != site.zone_id {
        format!("is not in the zone of failure domain {domain}")
    } else if !is_known && !vm.name.eq_ignore_ascii_case(object.name()) {
        format!("is not named {}", object.name())
    } else if !is_known && !vm.may_be_in(site.network_id()) {
        format!("is not in the network of failure domain {domain}")
    } else {
        return Ok(None);
    };
    Ok(Some(format!("it has no mark and {fault}")))
}

pub fn by_name(pass: &MachinePass, site: &Site) -> Result<Found> {
    judge_namesake(pass, namesake(pass, site)?)
}

/// The VM with the machine's name. Host names are unique only within a network, so other networks do not count.
pub fn namesake(pass: &MachinePass, site: &Site) -> client::Result<Option<Vm>> {
    site.client.vm_named(pass.object.name(), &site.zone_id, site.network_id())
}

pub fn judge_namesake(pass: &MachinePass, vm: Option<Vm>) -> Result<Found> {
    let name = pass.object.name();
    let Some(vm) = vm else { return Ok(Found::Nothing) };
    let adoption = "if it is this machine's, put that ID in spec.instanceID";
    let advice = match judge_mark(pass, &vm) {
        Marked::Own if has_own_token(pass, &vm)? => return Ok(Found::Own(Box::new(vm))),
        Marked::Unmarked if record::was_made_without_mark(&pass.object) => return Ok(Found::Own(Box::new(vm))),
        Marked::Own => format!("it was made for an earlier Machine, or in another management cluster; {adoption}"),
        Marked::Unmarked => adoption.to_owned(),
        Marked::Other(holder) => format!("it was made for {holder}"),
    };
    let message = format!("VM {} is already named {name}, and is left alone: {advice}", vm.id);
    Ok(Found::Foreign(Stop::transient("NameTaken", message)))
}

fn has_own_token(pass: &MachinePass, vm: &Vm) -> Result<bool> {
    let Some(token) = vm.detail(TOKEN_DETAIL) else { return Ok(false) };
    let is_machines = pass.try_machine()?.is_some_and(|machine| machine.metadata.uid == token);
    Ok(is_machines || record::stored_token(&pass.object) == Some(token))
}

/// Another machine may hold an unmarked VM. The host sees that only once both have the provider ID, so the pass that
/// stores it ends here.
pub fn let_the_host_compare(pass: &mut MachinePass, vm: &Vm) -> Result<()> {
    if pass.object.spec.provider_id.given().is_some() || judge_mark(pass, vm) == Marked::Own {
        return Ok(());
    }
    pass.update(|object| record::store_id(object, &vm.id))?;
    Err(Stop::waiting("AdoptingInstance", format!("VM {} has no mark, and is being adopted", vm.id)).after_seconds(1))
}
