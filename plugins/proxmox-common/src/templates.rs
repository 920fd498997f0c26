//! Finds the VM template that a spec selects, and says where its clones can go.

use crate::client::{Client, Config, Guest, NodeStorage, Vm};
use crate::inventory::Inventory;
use capwasm_sdk::prelude::*;
use std::cmp::Reverse;

const NOT_FOUND: &str = "TemplateNotFound";

/// How a spec names its template.
#[derive(Clone, Copy)]
pub enum Selector<'a> {
    Id(u64),
    Tags(&'a [String], FurtherTags),
}

/// Which tags a template may have besides the wanted ones.
#[derive(Clone, Copy, PartialEq)]
pub enum FurtherTags {
    Any,
    None,
    /// No more than any other template that matches.
    Fewest,
}

/// What a spec says about the VM to clone.
pub struct Source<'a> {
    pub selector: Selector<'a>,
    pub node: Option<&'a str>,
    pub snapshot: Option<&'a str>,
}

impl Source<'_> {
    pub fn field(&self) -> &'static str {
        match self.selector {
            Selector::Id(_) => "spec.templateID",
            Selector::Tags(..) => "spec.templateSelector",
        }
    }

    /// A deleted template's ID soon belongs to somebody's VM, which is cloned only from a snapshot named in the spec.
    pub fn admits_by_id(&self, guest: &Guest) -> bool {
        guest.template || self.snapshot.is_some()
    }

    fn select<'g>(&self, vms: impl Iterator<Item = (&'g str, &'g Guest)>) -> Vec<(&'g str, &'g Guest)> {
        let vms = vms.filter(|(node, _)| self.node.is_none_or(|source| source == *node));
        let (tags, further) = match self.selector {
            Selector::Id(id) => return vms.filter(|(_, guest)| guest.id == id && self.admits_by_id(guest)).collect(),
            Selector::Tags(tags, further) => (tags, further),
        };
        let mut found =
            Vec::from_iter(vms.filter(|(_, guest)| guest.template && tags.iter().all(|tag| guest.has_tag(tag))));
        let count =
            |guest: &Guest| guest.tags().filter(|held| !tags.iter().any(|tag| tag.eq_ignore_ascii_case(held))).count();
        let limit = match further {
            FurtherTags::Any => usize::MAX,
            FurtherTags::None => 0,
            FurtherTags::Fewest => found.iter().map(|(_, guest)| count(guest)).min().unwrap_or_default(),
        };
        found.retain(|(_, guest)| count(guest) <= limit);
        found
    }
}

#[derive(Clone)]
pub struct Template {
    pub node: String,
    pub id: u64,
    pub config: Config,
    /// That of its boot disk.
    pub storage: String,
    /// Whether all its disks are on shared storage, so that it can be cloned to another node.
    pub is_portable: bool,
}

/// The templates that a spec selects: at least one, and at most one on each node.
pub struct Templates(Vec<Template>);

impl Templates {
    pub fn find(source: &Source, client: &Client, inventory: &Inventory) -> Result<Self> {
        let (field, mut templates) = (source.field(), Vec::<Template>::new());
        for (node, guest) in source.select(inventory.vms()) {
            if templates.iter().any(|other| other.node == node) {
                return Err(ambiguous(format!("{field}: several templates on {node} match")));
            }
            templates.push(inspect(client, client.vm(node, guest.id)?)?);
        }
        if templates.is_empty() {
            let place = source.node.unwrap_or("any live node");
            return Err(Stop::transient(NOT_FOUND, format!("{field}: found no such template on {place}")));
        }
        Ok(Self(templates))
    }

    pub fn all(&self) -> &[Template] {
        &self.0
    }

    /// The one to clone for a node, or else the rest of a sentence that begins with the node's name.
    pub fn for_node(&self, node: &str) -> std::result::Result<&Template, String> {
        match &self.0[..] {
            [only] if only.is_portable => Ok(only),
            all => {
                all.iter().find(|template| template.node == node).ok_or_else(|| "cannot reach the template".to_owned())
            }
        }
    }
}

pub fn ambiguous(message: String) -> Stop {
    Stop::transient("TemplateAmbiguous", message)
}

fn inspect(client: &Client, template: Vm) -> Result<Template> {
    let storages = client.node_storages(&template.node)?;
    let is_shared = |id| storages.iter().any(|storage| storage.id == id && storage.shared);
    let storage_of = |volume: &str| volume.split_once(':').map(|(storage, _)| storage.to_owned());
    let storage = template.config.boot_disk().and_then(|disk| storage_of(disk.volume()));
    let storage = storage.ok_or_else(|| Stop::transient(NOT_FOUND, format!("VM {} has no disk", template.id)))?;
    let is_portable = template.config.drives().filter_map(|drive| storage_of(drive.volume())).all(is_shared);
    Ok(Template { node: template.node, id: template.id, config: template.config, storage, is_portable })
}

/// The one among a node's storages that takes a new VM's disk, or else the rest of a sentence that begins with the
/// node's name. Unless one is `wanted`, it is the template's or the one with the most room.
pub fn disk_storage<'a>(
    node: &str,
    storages: &'a [NodeStorage],
    wanted: Option<&str>,
    template: Option<&Template>,
) -> std::result::Result<&'a NodeStorage, String> {
    let wanted = wanted.or(template.map(|template| template.storage.as_str()));
    let disks = storages.iter().filter(|storage| storage.takes_disks() && wanted.is_none_or(|id| id == storage.id));
    let Some(disks) = disks.min_by_key(|storage| (storage.holds("backup"), Reverse(storage.free_bytes))) else {
        let named = wanted.map(|id| format!(" {id}")).unwrap_or_default();
        return Err(format!("has no active storage{named} for disks"));
    };
    if template.is_some_and(|template| template.node != node) && !disks.shared {
        return Err(format!("cannot take a clone from another node, since {} is not shared", disks.id));
    }
    Ok(disks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn further_tags_narrow_the_choice_whatever_the_order_of_the_list() {
        let template = |id, tags: &str| Guest { id, tags: tags.into(), template: true, ..Guest::default() };
        let mut guests = [template(1, "a;b;c;d"), template(2, "A;b;c"), template(3, "b"), template(4, "b;c;a;e")];
        for _ in 0..guests.len() {
            guests.rotate_left(1);
            let ids = |tags: &[&str], further| {
                let tags = Vec::from_iter(tags.iter().map(ToString::to_string));
                let source = Source { selector: Selector::Tags(&tags, further), node: None, snapshot: None };
                let found = source.select(guests.iter().map(|guest| ("pve1", guest)));
                Vec::from_iter(std::collections::BTreeSet::from_iter(found.iter().map(|(_, guest)| guest.id)))
            };
            assert_eq!(ids(&["a", "B"], FurtherTags::Any), [1, 2, 4]);
            assert_eq!(ids(&["a", "B"], FurtherTags::Fewest), [2]);
            assert_eq!((ids(&["a", "B"], FurtherTags::None), ids(&["B"], FurtherTags::None)), (vec![], vec![3]));
        }
    }
}
