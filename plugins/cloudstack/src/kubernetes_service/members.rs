//! Puts a machine's VM into its cluster's entry, and takes it out.

use super::{CONDITION, Identity, is_wanted, tolerate};
use crate::api::{CloudStackCluster, CloudStackMachine, OptionalText};
use crate::client::{self, Entry, records::Vm};
use crate::connection::Site;
use capwasm_sdk::prelude::*;

type MachinePass = Pass<CloudStackMachine>;

/// An entry comes with all of its VMs in full, so a cluster's machines share one reading of it for this long.
const REMEMBERED_SECONDS: u32 = 300;

pub fn join(pass: &mut MachinePass, site: &Site, machine: &Object<Machine>, vm: &Vm) -> Result<()> {
    let cluster = pass.infra_cluster::<CloudStackCluster>()?;
    if !is_wanted(pass, &cluster) {
        pass.clear_condition(CONDITION);
        return Ok(());
    }
    let result = add(&Identity::of(pass, &cluster)?, &cluster, site, machine, vm);
    tolerate(pass, result)?.into_iter().for_each(|()| pass.mark_true(CONDITION, "Synced"));
    Ok(())
}

fn add(
    identity: &Identity,
    cluster: &Object<CloudStackCluster>,
    site: &Site,
    machine: &Object<Machine>,
    vm: &Vm,
) -> Result<()> {
    let id = cluster.status.cloud_stack_cluster_id.given().ok_or_else(|| {
        Stop::waiting("WaitingForEntry", format!("CloudStackCluster {} has no entry yet", cluster.name()))
    })?;
    let key = format!("public/{}", cache::key(&["members", &site.client.scope(), id]));
    if cache::get(&key).is_some_and(|members| members.split(',').any(|member| member == vm.id)) {
        return Ok(());
    }
    let entry = own_entry(identity, site, id)?.ok_or_else(|| {
        let message =
            format!("entry {id} is gone, or is not of the account or project of failure domain {}", site.domain.name);
        Stop::transient("EntryNotFound", message)
    })?;
    let mut members = Vec::from_iter(entry.virtualmachines.iter().map(|member| member.id.as_str()));
    if !members.contains(&vm.id.as_str()) {
        site.client.add_to_entry(&entry, &vm.id, machine.is_control_plane())?;
        members.push(&vm.id);
    }
    cache::set(&key, &members.join(","), REMEMBERED_SECONDS);
    Ok(())
}

/// The entry of that ID, if it is this cluster's. The owner of any other could delete it together with the VMs in it.
fn own_entry(identity: &Identity, site: &Site, id: &str) -> client::Result<Option<Entry>> {
    Ok(site.client.entry(id)?.filter(|entry| identity.matches(entry)))
}

/// Comes before the VM is destroyed: an expunged one cannot be taken out, and stays in the entry's size. A refusal must
/// not keep the VM running.
pub fn leave(pass: &MachinePass, site: &Site, vm: &Vm) -> Result<()> {
    let Some(cluster) = pass.try_infra_cluster::<CloudStackCluster>()? else { return Ok(()) };
    let Some(id) = cluster.status.cloud_stack_cluster_id.given() else { return Ok(()) };
    let left = own_entry(&Identity::of(pass, &cluster)?, site, id).and_then(|entry| {
        let entry = entry.filter(|entry| entry.virtualmachines.iter().any(|member| member.id == vm.id));
        entry.map_or(Ok(()), |entry| site.client.remove_from_entry(&entry, std::slice::from_ref(&vm.id)))
    });
    match left {
        Err(error) if error.is_refusal() => {
            log::warn("the VM still counts in its cluster's entry", &[("cause", &error.into_message())]);
            Ok(())
        }
        left => Ok(left?),
    }
}
