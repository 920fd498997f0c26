//! What `capwasm check` looks at in a data template: by itself, and on the hosts that a machine could get.

use super::Section;
use super::sources::{Pools, Sources};
use crate::api::data::Metal3DataTemplate;
use crate::api::foreign::IPPool;
use crate::api::host::Host;
use crate::api::machine::Metal3Machine;
use crate::api::meta_data::PoolReference;
use capwasm_sdk::{Checklist, api::Error, prelude::*};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeSet;

type Template = Object<Metal3DataTemplate>;

/// The fields that name a pool, or several.
const POOL_FIELDS: [&str; 8] = [
    "ipAddressesFromPool",
    "prefixesFromPool",
    "gatewaysFromPool",
    "dnsServersFromPool",
    "fromPoolRef",
    "ipAddressFromIPPool",
    "fromIPPool",
    "dnsFromIPPool",
];
/// The fields that hold a link's ID, or several.
const LINK_FIELDS: [&str; 3] = ["link", "vlanLink", "bondLinks"];

pub fn run(template: &Template, list: &mut Checklist) {
    let links = template.spec.network_data.as_ref().and_then(|part| part.links.as_ref());
    let ids = Vec::from_iter(links.into_iter().flat_map(|links| {
        let (ethernets, bonds) = (links.ethernets.iter().map(|one| &one.link), links.bonds.iter().map(|one| &one.link));
        ethernets.chain(bonds).chain(links.vlans.iter().map(|one| &one.link)).map(|link| &link.id)
    }));
    for (field, id) in values_in(template, &LINK_FIELDS) {
        list.among(field, "link", id.as_str().unwrap_or_default(), &ids);
    }
    check_pools(named_pools(template), list);
}

/// The IPPools that a template spells out, each after its field. The host looks up pools of other kinds.
fn named_pools(template: &Template) -> Vec<(String, String)> {
    let named = values_in(template, &POOL_FIELDS).into_iter().filter_map(|(field, value)| match value.as_str() {
        Some(name) => Some((field, name.to_owned())),
        None => Some((field + ".name", PoolReference::deserialize(value).ok().filter(PoolReference::is_metal3)?.name)),
    });
    named.collect()
}

/// Each value or item under one of these keys in the template's spec, after its path.
fn values_in<'a>(template: &'a Template, keys: &[&str]) -> Vec<(String, &'a Value)> {
    let mut pending = vec![("spec".to_owned(), "", &template.json()["spec"])];
    let mut found = Vec::new();
    while let Some((path, key, value)) = pending.pop() {
        match value {
            Value::Array(items) => {
                pending.extend(items.iter().enumerate().map(|(index, item)| (format!("{path}[{index}]"), key, item)));
            }
            _ if keys.contains(&key) => found.push((path, value)),
            // A bond's parameters are free-form.
            Value::Object(fields) if key != "parameters" => {
                pending.extend(fields.iter().map(|(key, field)| (format!("{path}.{key}"), key.as_str(), field)));
            }
            _ => {}
        }
    }
    found
}

fn check_pools(wanted: Vec<(String, String)>, list: &mut Checklist) {
    let Some((first, _)) = wanted.first() else { return };
    match Api::<IPPool>::local().typed_errors().list("") {
        Ok(pools) => {
            for (field, name) in &wanted {
                list.among(field, IPPool::KIND, name, pools.iter().map(Object::name));
            }
        }
        Err(Error::KindNotServed(_)) => {
            list.mistake(first, "the cluster has no kind IPPool; install ip-address-manager")
        }
        Err(error) => list.unchecked(first, format_args!("the IPPools could not be listed: {error}")),
    }
}

/// Renders a template for one host after another, and takes no address.
pub struct Trial<'a> {
    template: &'a Template,
    machine: Object<Machine>,
    metal3_machine: &'a Object<Metal3Machine>,
    /// Of the first host that has any, since a fault of the template would repeat for each.
    faults: Vec<Stop>,
    pools: BTreeSet<String>,
}

impl<'a> Trial<'a> {
    pub fn new(template: &'a Template, pass: &'a Pass<Metal3Machine>) -> Result<Self> {
        let (machine, metal3_machine) = (pass.machine()?, &pass.object);
        Ok(Self { template, machine, metal3_machine, faults: Vec::new(), pools: BTreeSet::new() })
    }

    /// A host's NICs are not known before it has been inspected.
    pub fn render_for(&mut self, host: Host) {
        if host.status.is_unexamined() {
            return;
        }
        let sources =
            Sources { index: 0, machine: self.machine.clone(), metal3_machine: self.metal3_machine.clone(), host };
        let mut pools = Pools::default();
        let faults = Section::ALL.map(|section| section.render(&self.template.spec, &sources, &mut pools).err());
        if self.faults.is_empty() {
            self.faults.extend(faults.into_iter().flatten());
        }
        self.pools.extend(pools.used.into_values().filter(PoolReference::is_metal3).map(|pool| pool.name));
    }

    pub fn report(self, field: &str, list: &mut Checklist) {
        self.faults.iter().for_each(|fault| list.mistake(field, fault));
        // The template's own check has the pools that it spells out. The others come from annotations.
        let spelt_out = named_pools(self.template);
        let annotated = self.pools.into_iter().filter(|name| spelt_out.iter().all(|(_, other)| other != name));
        check_pools(annotated.map(|name| (field.to_owned(), name)).collect(), list);
    }
}
