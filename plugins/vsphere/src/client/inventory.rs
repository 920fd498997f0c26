//! Finding the objects that a spec names.
//!
//! One call reads the names of everything but VMs. It is made only before a clone, and its answers are shared for a
//! minute, so its cost does not grow with the number of machines.

use super::VCenter;
use super::error::{Error, NameProblem, Result};
use super::names::{self, Entry, Name, ObjectType};
use super::properties::{Properties, Query};
use super::xml::{Element, Ref};
use capwasm_sdk::lock;
use std::collections::{BTreeMap, BTreeSet};

/// How long a renamed object may still be found under its old name.
pub(super) const LOOKUP_SECONDS: u32 = 60;

/// The name and parent of each object.
#[derive(Clone)]
pub(super) struct Inventory(BTreeMap<Ref, (String, Option<Ref>)>);

impl Inventory {
    fn add(&mut self, objects: Vec<Properties>) {
        let parent =
            |found: &Properties| ["parentFolder", "parentVApp", "parent"].iter().find_map(|path| found.reference(path));
        let place = |found: &Properties| (found.text("name").to_owned(), parent(found));
        self.0.extend(objects.iter().map(|found| (found.object.clone(), place(found))));
    }

    /// The root folder is the one without a parent, and has no place in paths.
    fn path(&self, object: &Ref) -> Vec<String> {
        let ancestors = std::iter::successors(self.0.get(object), |(_, parent)| self.0.get(parent.as_ref()?));
        let below_root = ancestors.take(self.0.len()).filter(|(_, parent)| parent.is_some());
        let mut path: Vec<_> = below_root.map(|(name, _)| name.clone()).collect();
        path.reverse();
        path
    }

    fn entries(&self, object_type: ObjectType) -> Vec<Entry> {
        let objects = self.0.keys().filter(|object| object_type.kinds().contains(&object.kind.as_str()));
        objects.map(|object| Entry { object: object.clone(), path: self.path(object) }).collect()
    }

    fn find(&self, object_type: ObjectType, datacenter: Name, name: Name) -> Result<Ref> {
        self.find_among(&self.entries(object_type), object_type, datacenter, name)
    }

    fn find_among(&self, entries: &[Entry], object_type: ObjectType, datacenter: Name, name: Name) -> Result<Ref> {
        let datacenters = self.entries(ObjectType::Datacenter);
        let datacenter = only(ObjectType::Datacenter, datacenter, &datacenters, &[])?;
        if object_type == ObjectType::Datacenter {
            return Ok(datacenter.object.clone());
        }
        let home = [&datacenter.path[..], &[object_type.home().to_owned()]].concat();
        Ok(only(object_type, name, entries, &home)?.object.clone())
    }

    /// What there is of the type in the datacenter, each written with as many names as `like` has.
    fn choices(&self, object_type: ObjectType, datacenter: Name, like: &str) -> Vec<String> {
        let datacenter = self.find(ObjectType::Datacenter, datacenter, datacenter);
        let home = datacenter.map(|found| [self.path(&found), vec![object_type.home().to_owned()]].concat());
        let entries = self.entries(object_type).into_iter();
        let written = entries.filter(|entry| home.iter().all(|home| entry.path.starts_with(home))).map(|entry| {
            let skipped =
                if like.starts_with('/') { 0 } else { entry.path.len().saturating_sub(like.split('/').count()) };
            let path = names::unescape(&entry.path[skipped..].join("/"));
            if like.starts_with('/') { format!("/{path}") } else { path }
        });
        Vec::from_iter(BTreeSet::from_iter(written))
    }

    pub(super) fn name(&self, object: &Ref) -> &str {
        self.0.get(object).map_or("", |(name, _)| name)
    }
}

fn only<'a>(object_type: ObjectType, name: Name, entries: &'a [Entry], home: &[String]) -> Result<&'a Entry> {
    let Name { field, value } = name;
    let value = value.unwrap_or(match object_type {
        ObjectType::Folder => ".",
        ObjectType::ResourcePool => "Resources",
        _ => "*",
    });
    let mut found = names::select(entries, home, value);
    // A compute cluster stands for its root pool, and a vApp counts only if no plain pool fits.
    if found.is_empty() && object_type == ObjectType::ResourcePool {
        found = names::select(entries, home, &format!("{value}/Resources"));
    } else if found.iter().any(|entry| entry.object.kind == "ResourcePool") {
        found.retain(|entry| entry.object.kind == "ResourcePool");
    }
    found.dedup_by_key(|entry| &entry.object);
    match found[..] {
        [entry] => Ok(entry),
        [] => Err(Error::unresolved(NameProblem::NotFound(object_type), format!("{field}: nothing matches {value:?}"))),
        [first, second, ..] => {
            let examples = format!("/{} and /{}", first.path.join("/"), second.path.join("/"));
            let message = format!("{field}: {value:?} matches several objects, such as {examples}");
            Err(Error::unresolved(NameProblem::Ambiguous, message))
        }
    }
}

impl VCenter {
    /// The one object in the datacenter that `name` stands for.
    pub fn find(&self, object_type: ObjectType, datacenter: Name, name: Name) -> Result<Ref> {
        let question = [&format!("{object_type:?}"), datacenter.text(), name.field, name.text()];
        self.remember(&question, LOOKUP_SECONDS, || self.resolve(self.inventory()?, object_type, datacenter, name))
    }

    /// Finds a VM, and its name, by reading the names of all VMs.
    pub(super) fn search_vms(&self, datacenter: Name, name: Name) -> Result<(Ref, String)> {
        // The machines of a new cluster all ask at once. Those that wait here find the answer remembered.
        lock::acquire(&self.lookup_key(&["all VMs"]))?;
        let inventory = self.inventory_with_vms()?;
        let vm = self.resolve(&inventory, ObjectType::VirtualMachine, datacenter, name)?;
        let name = inventory.name(&vm).to_owned();
        Ok((vm, name))
    }

    /// What a name that stood for nothing was meant to name, and the names that it could have been.
    pub fn choices(&self, problem: &NameProblem, datacenter: Name, like: &str) -> Result<(&'static str, Vec<String>)> {
        let of_type = |inventory: &Inventory, object_type: ObjectType| {
            (object_type.in_words(), inventory.choices(object_type, datacenter, like))
        };
        Ok(match *problem {
            NameProblem::NotFound(vm @ ObjectType::VirtualMachine) => of_type(&self.inventory_with_vms()?, vm),
            NameProblem::NotFound(object_type) => of_type(self.inventory()?, object_type),
            NameProblem::StoragePolicyNotFound => ("storage policy", self.storage_policy_names()?),
            NameProblem::LibraryNotFound => ("content library", self.names_in_library(None)?),
            NameProblem::LibraryItemNotFound(ref library) => ("library item", self.names_in_library(Some(library))?),
            NameProblem::Ambiguous => ("single object", Vec::new()),
        })
    }

    fn inventory_with_vms(&self) -> Result<Inventory> {
        let mut inventory = self.inventory()?.clone();
        inventory.add(self.read_all_vms(&["name", "parent", "parentVApp"])?);
        Ok(inventory)
    }

    /// These properties of every VM, and the places and notes of the vApps.
    pub(super) fn read_all_vms(&self, paths: &[&str]) -> Result<Vec<Properties>> {
        let mut vapps = self.inventory()?.0.keys().filter(|object| object.kind == "VirtualApp").cloned();
        let in_vapps = vapps.next().map(|first| {
            let query = vapps.fold(Query::new(&first), Query::also).follow_once("VirtualApp", "vm");
            query.properties("VirtualApp", &["name", "parent", "parentFolder", super::vapps::NOTES])
        });
        let mut found = Vec::new();
        for query in in_vapps.into_iter().chain([self.below_root("vmFolder")?]) {
            found.extend(self.retrieve(&query.properties("VirtualMachine", paths))?);
        }
        Ok(found)
    }

    /// Paths through a switch, a host and the like cost another call, so they are tried last.
    fn resolve(&self, inventory: &Inventory, object_type: ObjectType, datacenter: Name, name: Name) -> Result<Ref> {
        let holders = object_type.listed_by();
        match inventory.find(object_type, datacenter, name) {
            Err(error) if error.is_no_such(object_type) && !holders.is_empty() && name.text().contains('/') => {}
            other => return other,
        }
        let query = self.everywhere()?.follow("ComputeResource", "host");
        let query = holders.iter().fold(query, |query, (kind, list)| query.properties(kind, &["name", "parent", list]));
        let mut entries = Vec::new();
        for holder in self.retrieve(&query)? {
            let above = self.inventory()?.path(&holder.reference("parent").unwrap_or_default());
            for object in holders.iter().flat_map(|(_, list)| holder.items(list)).filter_map(Element::to_ref) {
                let names = [holder.text("name"), inventory.name(&object)].map(str::to_owned);
                entries.push(Entry { object, path: [&above[..], &names].concat() });
            }
        }
        inventory.find_among(&entries, object_type, datacenter, name)
    }

    fn everywhere(&self) -> Result<Query> {
        let folders = ["hostFolder", "datastoreFolder", "networkFolder"].into_iter();
        let query = folders.fold(self.below_root("vmFolder")?, |query, folder| query.follow("Datacenter", folder));
        Ok(query.follow("ComputeResource", "resourcePool").follow("ResourcePool", "resourcePool"))
    }

    /// A query that visits all that is in this folder of each datacenter.
    pub(super) fn below_root(&self, folder: &'static str) -> Result<Query> {
        Ok(Query::new(&self.content()?.root_folder).follow("Folder", "childEntity").follow("Datacenter", folder))
    }

    pub(super) fn inventory(&self) -> Result<&Inventory> {
        if let Some(inventory) = self.inventory.get() {
            return Ok(inventory);
        }
        let kinds = ["Folder", "Datacenter", "ComputeResource", "ResourcePool", "Datastore", "Network"];
        let query = kinds.iter().fold(self.everywhere()?, |query, kind| query.properties(kind, &["name", "parent"]));
        let mut inventory = Inventory(BTreeMap::new());
        inventory.add(self.retrieve(&query)?);
        Ok(self.inventory.get_or_init(|| inventory))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use capwasm_sdk::Stop;

    /// Each object is `Kind:name` and its parent's index.
    fn inventory(objects: &[(&str, usize)]) -> Inventory {
        let object = |index: usize| Ref::new(&Ref::parse(objects[index].0).unwrap().kind, &format!("id-{index}"));
        let place =
            |index: usize| (Ref::parse(objects[index].0).unwrap().id, (index > 0).then(|| object(objects[index].1)));
        Inventory((0..objects.len()).map(|index| (object(index), place(index))).collect())
    }

    const ONE_OF_EACH: [(&str, usize); 9] = [
        ("Folder:Datacenters", 0),
        ("Datacenter:dc", 0),
        ("Folder:vm", 1),
        ("Folder:host", 1),
        ("ClusterComputeResource:c", 3),
        ("ResourcePool:Resources", 4),
        ("ResourcePool:child", 5),
        ("Folder:datastore", 1),
        ("Datastore:ds", 7),
    ];

    const ANY: Name = Name { field: "spec.datastore", value: None };

    #[test]
    fn without_a_name_the_only_candidate_is_taken() {
        for (object_type, id) in
            [(ObjectType::Folder, "id-2"), (ObjectType::ResourcePool, "id-5"), (ObjectType::Datastore, "id-8")]
        {
            assert_eq!(inventory(&ONE_OF_EACH).find(object_type, ANY, ANY).unwrap().id, id);
        }
    }

    #[test]
    fn several_candidates_are_an_error_that_names_the_field() {
        let inventory = inventory(&[&ONE_OF_EACH[..], &[("Datastore:other", 7)]].concat());
        assert_eq!(
            Stop::from(inventory.find(ObjectType::Datastore, Name::new("", "dc"), ANY).unwrap_err()).message,
            r#"spec.datastore: "*" matches several objects, such as /dc/datastore/ds and /dc/datastore/other"#
        );
        assert_eq!(
            Stop::from(inventory.find(ObjectType::Folder, Name::new("", "elsewhere"), ANY).unwrap_err()).reason,
            "DatacenterNotFound"
        );
    }
}
