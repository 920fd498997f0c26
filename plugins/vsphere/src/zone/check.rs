//! `capwasm check` for a VSphereDeploymentZone and its failure domain.

use super::{Placement, ZonePass, borrow_credentials, validation};
use crate::api::CloneSpec;
use crate::checker::Checker;
use crate::client::{Name, ObjectType};
use crate::settings::{self, GOVMOMI_MODE};
use crate::{inventory, vm};
use capwasm_sdk::{Checklist, prelude::*};

pub fn zone(pass: &ZonePass, list: &mut Checklist) -> Result<()> {
    settings::require_mode(pass, GOVMOMI_MODE)?;
    let Some(placement) = &Placement::checked(pass.object.clone(), list)? else { return Ok(()) };
    let logged_in = borrow_credentials(pass).and_then(|vcenter| Ok(vcenter.check().map(|_| vcenter)?));
    let vcenter = &list.needs("spec.server", logged_in)?;
    // Looked up as a machine's, these names give the same findings as the machines in the zone.
    let mut spec = CloneSpec::default();
    placement.apply(&mut spec);
    let checker = &mut Checker { list, vcenter, placement: Some(placement), datacenter: inventory::datacenter(&spec) };
    let Some(datacenter) = vm::check::datacenter(checker)? else { return Ok(()) };
    let mut find = |object_type, name: Option<Name>| match name.filter(|name| name.value.is_some()) {
        Some(name) => checker.found(name, vcenter.find(object_type, checker.datacenter, name)),
        None => Ok(None),
    };
    find(ObjectType::Folder, Some(inventory::folder_name(&spec)))?;
    find(ObjectType::Datastore, Some(inventory::datastore_name(&spec)))?;
    find(ObjectType::DatastoreCluster, inventory::datastore_cluster_name(&spec))?;
    let pool = find(ObjectType::ResourcePool, Some(inventory::pool_name(&spec)))?;
    let cluster = find(ObjectType::ComputeCluster, placement.compute_cluster_name())?;
    vm::check::networks(&spec, checker)?;
    for mismatch in validation::mismatches(placement, &datacenter, cluster.as_ref(), pool.as_ref(), vcenter)? {
        checker.attempt::<()>("spec.topology", Err(mismatch))?;
    }
    match cluster.filter(|_| placement.topology().hosts.is_some()) {
        Some(cluster) => checker.privileges(
            "spec.topology.hosts",
            "the compute cluster",
            &[&cluster],
            &["Host.Inventory.EditCluster"],
        ),
        None => Ok(()),
    }
}
