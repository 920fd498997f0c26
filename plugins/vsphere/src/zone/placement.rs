//! What a zone means for a VM.

use super::validation;
use crate::api::{
    CloneSpec, NetworkConfiguration, NetworkDevice, Topology, VSphereDeploymentZone, VSphereFailureDomain, refuse,
};
use crate::client::{Name, ObjectType, Ref, VCenter};
use crate::inventory;
use capwasm_sdk::{Checklist, prelude::*};

/// A zone with its failure domain.
pub struct Placement {
    pub(super) zone: Object<VSphereDeploymentZone>,
    pub(super) domain: Object<VSphereFailureDomain>,
}

impl Placement {
    /// `None` if the Machine names no failure domain.
    pub fn of(machine: &Object<Machine>) -> Result<Option<Self>> {
        Self::zone_of(machine)?.map(Self::of_zone).transpose()
    }

    pub fn zone_of(machine: &Object<Machine>) -> Result<Option<Object<VSphereDeploymentZone>>> {
        let name = machine.spec.failure_domain.as_deref().filter(|name| !name.is_empty());
        name.map(|name| Api::local().cached().require(name)).transpose()
    }

    /// For `check`. `None` if the failure domain's spec has mistakes, which are then put down to its own fields.
    pub fn checked(zone: Object<VSphereDeploymentZone>, list: &mut Checklist) -> Result<Option<Self>> {
        let domain = list.about(&zone, |list| list.needs("spec.failureDomain", domain_of(&zone)))?;
        let violations = domain.spec.violations();
        let is_usable = violations.is_empty();
        list.about(&domain, |list| list.extend(violations));
        Ok(is_usable.then_some(Self { zone, domain }))
    }

    pub(super) fn of_zone(zone: Object<VSphereDeploymentZone>) -> Result<Self> {
        let placement = Self { domain: domain_of(&zone)?, zone };
        refuse(placement.domain.spec.violations()).map_err(|stop| placement.blame(stop))?;
        Ok(placement)
    }

    pub fn topology(&self) -> &Topology {
        &self.domain.spec.topology
    }

    /// Says which object the field in a message belongs to.
    pub fn blame(&self, stop: Stop) -> Stop {
        stop.context(format_args!("VSphereFailureDomain {}", self.domain.name()))
    }

    pub(super) fn datacenter(&self) -> Name<'_> {
        Name::new("spec.topology.datacenter", &*self.topology().datacenter)
    }

    /// Finds what a field of the failure domain names.
    pub(super) fn find(&self, object_type: ObjectType, name: Name, vcenter: &VCenter) -> validation::Result<Ref> {
        vcenter.find(object_type, self.datacenter(), name).map_err(|error| validation::blame(self, error))
    }

    pub(super) fn compute_cluster_name(&self) -> Option<Name<'_>> {
        self.topology().compute_cluster.as_deref().map(|name| Name::new("spec.topology.computeCluster", name))
    }

    pub fn compute_cluster(&self, vcenter: &VCenter) -> validation::Result<Option<Ref>> {
        self.compute_cluster_name().map(|name| self.find(ObjectType::ComputeCluster, name, vcenter)).transpose()
    }

    /// Has `note` write about the object and field from which a machine's field gets its value.
    pub fn at_origin<T>(&self, list: &mut Checklist, field: &str, note: impl FnOnce(&mut Checklist, &str) -> T) -> T {
        let (topology, constraint) = (self.topology(), self.zone.spec.placement_constraint.clone().unwrap_or_default());
        let card = (0..topology.cards().len()).find(|&card| field == inventory::network_field(card));
        let in_domain = match (field, card) {
            ("spec.folder", _) if constraint.folder.is_some() => {
                return list.about(&self.zone, |list| note(list, "spec.placementConstraint.folder"));
            }
            ("spec.resourcePool", _) if constraint.resource_pool.is_some() => {
                return list.about(&self.zone, |list| note(list, "spec.placementConstraint.resourcePool"));
            }
            ("spec.datacenter", _) => "spec.topology.datacenter".to_owned(),
            ("spec.datastore", _) if topology.datastore.is_some() => "spec.topology.datastore".to_owned(),
            ("spec.datastoreCluster", _) if topology.datastore_cluster.is_some() => {
                "spec.topology.datastoreCluster".to_owned()
            }
            (_, Some(card)) if card < topology.networks.len() => format!("spec.topology.networks[{card}]"),
            (_, Some(card)) => format!("spec.topology.networkConfigurations[{card}].networkName"),
            _ if ["spec.topology", "spec.region", "spec.zone"].iter().any(|own| field.starts_with(own)) => {
                field.to_owned()
            }
            _ => return note(list, field),
        };
        list.about(&self.domain, |list| note(list, &in_domain))
    }

    /// Overrides what the zone has a say in.
    pub fn apply(&self, spec: &mut CloneSpec) {
        let (topology, constraint) = (self.topology(), self.zone.spec.placement_constraint.clone().unwrap_or_default());
        spec.datacenter = Some(topology.datacenter.clone());
        replace(&mut spec.server, self.zone.spec.server.clone());
        replace(&mut spec.folder, constraint.folder);
        replace(&mut spec.resource_pool, constraint.resource_pool);
        if topology.datastore.is_some() || topology.datastore_cluster.is_some() {
            (spec.datastore, spec.datastore_cluster) = (topology.datastore.clone(), topology.datastore_cluster.clone());
        }
        let (cards, devices) = (topology.cards(), &mut spec.network.devices);
        devices.resize_with(devices.len().max(cards.len()), NetworkDevice::default);
        devices.iter_mut().zip(cards).for_each(|(device, card)| configure(device, card));
    }
}

fn domain_of(zone: &Object<VSphereDeploymentZone>) -> Result<Object<VSphereFailureDomain>> {
    Api::local().cached().require(&zone.spec.failure_domain)
}

fn configure(device: &mut NetworkDevice, card: NetworkConfiguration) {
    device.network_name = card.network_name;
    replace(&mut device.dhcp4, card.dhcp4);
    replace(&mut device.dhcp6, card.dhcp6);
    replace(&mut device.dhcp4_overrides, card.dhcp4_overrides);
    replace(&mut device.dhcp6_overrides, card.dhcp6_overrides);
    replace_list(&mut device.nameservers, card.nameservers);
    replace_list(&mut device.search_domains, card.search_domains);
    replace_list(&mut device.addresses_from_pools, card.addresses_from_pools);
}

fn replace<T>(field: &mut Option<T>, value: Option<T>) {
    *field = value.or(field.take());
}

fn replace_list<T>(field: &mut Vec<T>, values: Vec<T>) {
    if !values.is_empty() {
        *field = values;
    }
}
