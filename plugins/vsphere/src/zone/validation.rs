//! Comparing a zone with vCenter.

use super::Placement;
use crate::api::{TopologyTag, ZoneType};
use crate::client::{self, Name, ObjectType, Ref, VCenter};
use capwasm_sdk::Stop;

pub type Result<T> = std::result::Result<T, Error>;

pub enum Error {
    /// vCenter answered, and is not as the zone says.
    Mismatch(Stop),
    /// Nothing was learnt, as in an outage.
    Inconclusive(Stop),
}

impl From<client::Error> for Error {
    fn from(error: client::Error) -> Self {
        match error {
            client::Error::Unresolved(_) => Self::Mismatch(error.into()),
            _ => Self::Inconclusive(error.into()),
        }
    }
}

impl From<Error> for Stop {
    fn from((Error::Mismatch(stop) | Error::Inconclusive(stop)): Error) -> Self {
        stop
    }
}

/// For a name in the failure domain.
pub fn blame(placement: &Placement, error: client::Error) -> Error {
    match error.into() {
        Error::Mismatch(stop) => Error::Mismatch(placement.blame(stop)),
        inconclusive => inconclusive,
    }
}

/// Returns the zone's resource pool, if it names one.
pub fn constraint(placement: &Placement, vcenter: &VCenter) -> Result<Option<Ref>> {
    placement.find(ObjectType::Datacenter, placement.datacenter(), vcenter)?;
    let constraint = placement.zone.spec.placement_constraint.clone().unwrap_or_default();
    let find = |object_type, field, value: Option<String>| {
        value.map(|value| vcenter.find(object_type, placement.datacenter(), Name::new(field, &*value))).transpose()
    };
    let pool = find(ObjectType::ResourcePool, "spec.placementConstraint.resourcePool", constraint.resource_pool)?;
    find(ObjectType::Folder, "spec.placementConstraint.folder", constraint.folder)?;
    Ok(pool)
}

pub fn failure_domain(placement: &Placement, pool: Option<Ref>, vcenter: &VCenter) -> Result<()> {
    let cluster = placement.compute_cluster(vcenter)?;
    let datacenter = placement.find(ObjectType::Datacenter, placement.datacenter(), vcenter)?;
    match mismatches(placement, &datacenter, cluster.as_ref(), pool.as_ref(), vcenter)?.into_iter().next() {
        Some(first) => Err(Error::Mismatch(placement.blame(first))),
        None => storage_and_networks(placement, vcenter),
    }
}

/// All that is wrong with the pool's owner, the host group and the tags.
pub fn mismatches(
    placement: &Placement,
    datacenter: &Ref,
    cluster: Option<&Ref>,
    pool: Option<&Ref>,
    vcenter: &VCenter,
) -> Result<Vec<Stop>> {
    let mut mismatches = Vec::new();
    if let (Some(cluster), Some(pool)) = (cluster, pool)
        && vcenter.pool_owner(pool)? != *cluster
    {
        let message = format!(
            "spec.topology.computeCluster: it does not own the resource pool that VSphereDeploymentZone {} names in \
             spec.placementConstraint.resourcePool",
            placement.zone.name()
        );
        mismatches.push(Stop::transient("ResourcePoolNotFound", message));
    }
    let hosts = match cluster.map(|cluster| hosts(placement, cluster, vcenter)).transpose() {
        Err(Error::Mismatch(stop)) => {
            mismatches.push(stop);
            Vec::new()
        }
        other => other?.unwrap_or_default(),
    };
    let spec = &placement.domain.spec;
    for (field, reason, tag) in
        [("region", "RegionMisconfigured", &spec.region), ("zone", "ZoneMisconfigured", &spec.zone)]
    {
        let carriers = match tag.r#type {
            ZoneType::Datacenter => std::slice::from_ref(datacenter),
            ZoneType::ComputeCluster => cluster.map(std::slice::from_ref).unwrap_or_default(),
            ZoneType::HostGroup => &hosts,
        };
        let problem = missing_tag(tag, carriers, vcenter)?;
        mismatches.extend(problem.map(|problem| Stop::transient(reason, format!("spec.{field}: {problem}"))));
    }
    Ok(mismatches)
}

/// The hosts of the domain's host group, if it has one.
fn hosts(placement: &Placement, cluster: &Ref, vcenter: &VCenter) -> Result<Vec<Ref>> {
    let Some(names) = &placement.topology().hosts else { return Ok(Vec::new()) };
    let (groups, vm_group, host_group) = (vcenter.groups(cluster)?, &names.vm_group_name, &names.host_group_name);
    let problem = match groups.hosts(host_group).filter(|hosts| !hosts.is_empty()) {
        Some(hosts) if groups.has_rule(vm_group, host_group) => return Ok(hosts),
        Some(_) => format!("no rule ties VM group {vm_group:?} to host group {host_group:?}"),
        None => format!("host group {host_group:?} is missing or empty"),
    };
    Err(Error::Mismatch(Stop::transient("HostsMisconfigured", format!("spec.topology.hosts: {problem}"))))
}

fn missing_tag(tag: &TopologyTag, carriers: &[Ref], vcenter: &VCenter) -> Result<Option<String>> {
    for object in carriers {
        if !vcenter.has_tag(object, &tag.tag_category, &tag.name).map_err(Error::Inconclusive)? {
            return Ok(Some(format!("{object} has no tag {:?} of category {:?}", tag.name, tag.tag_category)));
        }
    }
    Ok(None)
}

fn storage_and_networks(placement: &Placement, vcenter: &VCenter) -> Result<()> {
    let topology = placement.topology();
    if let Some(datastore) = topology.datastore.as_deref() {
        placement.find(ObjectType::Datastore, Name::new("spec.topology.datastore", datastore), vcenter)?;
    }
    if let Some(cluster) = topology.datastore_cluster.as_deref() {
        placement.find(ObjectType::DatastoreCluster, Name::new("spec.topology.datastoreCluster", cluster), vcenter)?;
    }
    let field =
        if topology.networks.is_empty() { "spec.topology.networkConfigurations" } else { "spec.topology.networks" };
    for card in topology.cards() {
        let network = vcenter.network(placement.datacenter(), Name::new(field, &*card.network_name));
        network.map_err(|error| blame(placement, error))?;
    }
    Ok(())
}
