//! Whether an object holds a marked resource. Somebody may delete what none holds, so every doubt counts as held.

use crate::Sort;
use crate::rehearsal::Rehearsal;
use capwasm_contract::ownership::{Stamp, id_pointer, unique_id};
use capwasm_contract::{Cause, Object, ObjectExt, ObjectKey, links, names};
use capwasm_descriptor::inquiry::MarkedResource;
use capwasm_descriptor::{Descriptor, Role};
use capwasm_runtime::{Environment, call::CallError};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// A shorter ID could stand in a spec by chance, and mean something else.
const SHORTEST_TELLING_ID: usize = 8;

pub struct Holders<'a> {
    plugin: &'a Descriptor,
    /// The plugin's objects, and core's Clusters and Machines.
    objects: BTreeMap<ObjectKey, Object>,
    /// The unique IDs of those that are not abandoned, and every text in their specs that could be an ID.
    named: BTreeSet<String>,
    /// The unique IDs of the resources that were listed.
    listed: BTreeSet<String>,
}

fn is_abandoned(object: &Object) -> bool {
    Stamp::of(object) == Some(Stamp::Abandoned)
}

fn folded(id: &str) -> String {
    id.trim().to_lowercase()
}

/// A provider ID also counts without its prefix.
fn collect_ids(value: &Value, ids: &mut BTreeSet<String>) {
    match value {
        Value::String(text) => {
            let forms = [&**text].into_iter().chain(text.rsplit('/').next());
            ids.extend(forms.filter(|id| id.len() >= SHORTEST_TELLING_ID).map(folded));
        }
        Value::Array(items) => items.iter().for_each(|item| collect_ids(item, ids)),
        Value::Object(fields) => fields.values().for_each(|field| collect_ids(field, ids)),
        _ => {}
    }
}

impl<'a> Holders<'a> {
    pub async fn read(
        plugin: &'a Descriptor,
        cluster: &Rehearsal,
        listed: impl Iterator<Item = &MarkedResource>,
    ) -> Result<Self, CallError> {
        let listed = listed.filter_map(|resource| resource.unique_id.as_deref()).map(folded).collect();
        let mut holders = Self { plugin, objects: BTreeMap::new(), named: BTreeSet::new(), listed };
        let own = plugin.kinds.iter().filter(|kind| kind.role != Role::Template).map(|kind| kind.api_kind());
        for kind in own.chain([names::cluster(), names::machine()]) {
            let objects = cluster.snapshot().list(&kind, cluster.only_namespace()).await?;
            holders.objects.extend(objects.into_iter().map(|object| (object.key(), object)));
        }
        let mut named = BTreeSet::new();
        for object in holders.objects.values() {
            // A Machine is abandoned with its InfraMachine.
            let stamped = object.infrastructure_ref().and_then(|key| holders.objects.get(&key)).unwrap_or(object);
            if !is_abandoned(stamped) {
                named.extend(holders.id_of(object));
                collect_ids(&object.part("/spec"), &mut named);
            }
        }
        Ok(Self { named, ..holders })
    }

    fn id_of(&self, object: &Object) -> Option<String> {
        let pointer = self.plugin.kind(&object.group_kind()).and_then(id_pointer);
        unique_id(object, pointer.as_deref().unwrap_or("/spec/providerID"))
    }

    /// `None` if it is held. `holder` is the object that its mark names.
    pub fn judge(&self, resource: &MarkedResource, holder: &ObjectKey) -> Option<(Sort, Cause)> {
        let is_core = holder.kind == names::cluster().group_kind();
        let is_named = resource.unique_id.iter().chain([&resource.id]).any(|id| self.named.contains(&folded(id)));
        if is_named || (!is_core && self.plugin.kind(&holder.kind).is_none()) {
            return None;
        }
        let orphan = |reason, message: &str| Some((Sort::Orphan, Cause::new(reason, message)));
        let own = self.objects.get(holder).filter(|_| !is_core);
        let candidates = own.map_or_else(|| self.heirs(holder, is_core), |object| vec![object]);
        if candidates.is_empty() {
            return orphan("HolderGone", "there is no such object here").filter(|_| !self.objects.contains_key(holder));
        }
        if candidates.iter().all(|object| is_abandoned(object)) {
            return orphan("HolderAbandoned", "that object was abandoned");
        }
        // A hypervisor may give a server a new ID, so only a second server proves that this one is not the holder's.
        let held = resource.unique_id.as_ref().and(self.id_of(own?))?;
        match self.listed.contains(&held) {
            true => orphan("HoldsAnother", &format!("that object holds {held}")),
            false => {
                let message = format!(
                    "that object has the ID {held}, which was not found, so this may be its server under a new ID"
                );
                Some((Sort::Unchecked, Cause::new("IDDiffers", message)))
            }
        }
    }

    /// An InfraCluster cleans up for a Cluster that was removed by force, and an InfraMachine makes its helper again.
    fn heirs(&self, holder: &ObjectKey, is_cluster: bool) -> Vec<&Object> {
        let role = if is_cluster { Role::Cluster } else { Role::Machine };
        let is_heir = |object: &&Object| {
            let name = if is_cluster { links::claimed_cluster(*object) } else { links::core_owner(*object, "Machine") };
            object.namespace() == holder.namespace
                && self.plugin.kind(&object.group_kind()).is_some_and(|kind| kind.role == role)
                && (name == Some(&holder.name) || (!is_cluster && object.name() == holder.name))
        };
        self.objects.values().filter(is_heir).collect()
    }
}
