//! Whether a VM that a lookup has turned up is the VSphereVM's own. Anybody can write a UUID into a spec.

use super::{VmPass, bootstrap, metadata, notes::Notes};
use crate::api::{VSphereCluster, VSphereVM};
use crate::client::Vm;
use crate::connection::credentials;
use capwasm_sdk::{Bootstrap, Mark, Marked, prelude::*};

/// Not a guestinfo key, which the guest could write.
pub const MARK_KEY: &str = "capwasm.owner";

pub enum Ownership {
    /// The VM has the object's mark, or is tied to it by something that no spec can set.
    Proven,
    /// The VM has no mark, and looks like the object's.
    Likely,
    /// It must be left alone, for this reason.
    Refused(Stop),
}

/// The entry for a clone's advanced configuration.
pub fn mark(object: &Object<VSphereVM>) -> (String, String) {
    (MARK_KEY.to_owned(), Mark::of(object).to_string())
}

pub fn has_mark(object: &Object<VSphereVM>, vm: &Vm) -> bool {
    marked(object, vm) == Marked::Own
}

fn marked(object: &Object<VSphereVM>, vm: &Vm) -> Marked {
    Mark::of(object).judge(vm.extra_config.get(MARK_KEY).map(String::as_str))
}

pub fn judge(pass: &VmPass, vm: &Vm) -> Result<Ownership> {
    let (object, name) = (&pass.object, format!("VM {}", vm.name));
    let refused = |why: &str| Ok(Ownership::Refused(Stop::not_owned(&name, why)));
    // A template is refused whatever its mark says, since other machines may be cloned from it.
    match marked(object, vm) {
        _ if vm.is_template => refused("it is a template"),
        Marked::Other(holder) => Ok(Ownership::Refused(Stop::marked_for(&name, &holder))),
        Marked::Own => Ok(Ownership::Proven),
        Marked::Unmarked if is_tied(object, vm) => Ok(Ownership::Proven),
        Marked::Unmarked => match holder(vm)? {
            Some(holder) => refused(&format!("VSphereVM {holder} holds it")),
            None if has_objects_name(pass, vm)? || has_bootstrap_data(pass, vm)? => Ok(Ownership::Likely),
            None => refused(&format!(
                "nothing shows that it was made for this machine. If it was, set {MARK_KEY} to {} in its advanced \
                 configuration",
                Mark::of(object)
            )),
        },
    }
}

fn is_tied(object: &Object<VSphereVM>, vm: &Vm) -> bool {
    object.status.vm_ref == Some(vm.object.to_string()) || object.metadata.uid.eq_ignore_ascii_case(&vm.instance_uuid)
}

/// The VSphereVM that holds this VM. It must have one of the VM's UUIDs too, since another vCenter may use the same
/// reference for another VM.
fn holder(vm: &Vm) -> Result<Option<Mark>> {
    for other in Api::<VSphereVM>::local().in_namespace("*").cached().scan("")? {
        let other = other?;
        if super::record::has_uuid(&other, vm) && is_tied(&other, vm) {
            return Ok(Some(Mark::of(&other)));
        }
    }
    Ok(None)
}

/// Anybody can choose a name, so it counts only for those who could reach the VM with their own password anyway.
fn has_objects_name(pass: &VmPass, vm: &Vm) -> Result<bool> {
    let name = pass.object.name();
    let is_named = vm.name == name || metadata::stored(&vm.extra_config).is_some_and(|its| its["instance-id"] == name);
    Ok(is_named && pass.try_infra_cluster::<VSphereCluster>()?.is_some_and(|cluster| credentials::are_local(&cluster)))
}

/// Data that is gone, as in a terminating namespace, shows nothing and holds up nothing.
pub fn bootstrap_data(pass: &VmPass) -> Result<Option<Bootstrap>> {
    match pass.bootstrap_data() {
        Err(stop) if stop.cause == Cause::Transient => Err(stop),
        data => Ok(data.ok().filter(|data| !bootstrap::extra_config(data).is_empty())),
    }
}

pub fn has_bootstrap_data(pass: &VmPass, vm: &Vm) -> Result<bool> {
    Ok(bootstrap_data(pass)?.is_some_and(|data| match Notes::parse(&vm.notes).filter(|_| vm.is_unfinished) {
        Some(notes) => notes.are_for(&data),
        None => bootstrap::extra_config(&data).iter().all(|(key, value)| vm.extra_config.get(key) == Some(value)),
    }))
}
