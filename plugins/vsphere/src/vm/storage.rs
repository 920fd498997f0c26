//! The datastore for a new VM: the one that its spec names, Storage DRS's choice, or any that suits its policy.

use crate::api::CloneSpec;
use crate::client::{Error, NewVm, ObjectType, Ref, VCenter};
use crate::inventory;
use capwasm_sdk::prelude::*;

pub fn choose(spec: &CloneSpec, vm: &NewVm, vcenter: &VCenter) -> Result<Ref> {
    let datastores = candidates(spec, vm, vcenter)?;
    let chosen = if spec.datastore_cluster.is_some() { datastores.first() } else { system::choose(&datastores) };
    Ok(chosen.cloned().unwrap_or_default())
}

/// Those that the VM may go to. There is at least one.
pub fn candidates(spec: &CloneSpec, vm: &NewVm, vcenter: &VCenter) -> Result<Vec<Ref>> {
    let policy = inventory::storage_policy(spec, vcenter)?;
    let (datastores, problem) = if let Some(name) = inventory::datastore_cluster_name(spec) {
        let cluster = vcenter.find(ObjectType::DatastoreCluster, inventory::datacenter(spec), name)?;
        let recommended = vcenter.recommended_datastores(&cluster, vm).map_err(|error| match error {
            Error::Fault(_) | Error::Other(_) => Stop::from(error).context(name.field),
            other => other.into(),
        });
        (recommended?, "no datastore that Storage DRS recommends satisfies it")
    } else if spec.datastore.is_none() && policy.is_some() {
        (vcenter.usable_datastores(vm.pool)?, "no usable datastore satisfies it")
    } else {
        (vec![inventory::datastore(spec, vcenter)?], "spec.datastore does not satisfy it")
    };
    let Some(policy) = policy else { return Ok(datastores) };
    let compatible = Some(vcenter.compatible_datastores(&policy, &datastores)?).filter(|found| !found.is_empty());
    compatible.ok_or_else(|| Stop::transient("NoCompatibleDatastore", format!("spec.storagePolicyName: {problem}")))
}
