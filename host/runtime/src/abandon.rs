//! Letting objects go while their infrastructure stays. `capwasm abandon`, the harness and a blocked object's deletion
//! share this.

use crate::call::{CallError, ErrorCode, Freshness};
use crate::{ObjectStore, Part, Plugin};
use capwasm_contract::ownership::{ABANDONED, Stamp};
use capwasm_contract::{Object, ObjectExt, ObjectKey, OwnerRef, Selector, items, links, names};
use capwasm_descriptor::{ApiKind, GroupKind, Verb};
use capwasm_grant::GrantSpec;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const ATTEMPTS: usize = 8;

/// What to abandon, within one namespace.
#[derive(Clone, Copy, Debug)]
pub enum Extent<'a> {
    /// The object that this key names, usually an InfraMachine, with its helpers.
    Object(&'a ObjectKey),
    /// All that belongs to the Cluster of this name.
    Cluster(&'a str),
    Namespace,
}

/// Those of a namespace's objects, all of plugins' kinds, that an extent covers. Whatever an object owns comes before
/// it, so that an interrupted run leaves no helper whose server goes when its abandoned owner does.
pub fn select<O: ObjectExt>(objects: Vec<O>, extent: Extent) -> Vec<O> {
    let owners = |object: &O| -> Vec<ObjectKey> {
        object.owners().into_iter().map(|owner| ObjectKey::new(owner.kind, object.namespace(), owner.name)).collect()
    };
    let is_root = |object: &O| match extent {
        // A restore drops owner references. A helper is then known by the host's annotation, or by its machine's name.
        Extent::Object(key) => {
            let is_namesake = object.name() == key.name && !object.kind().ends_with("Cluster");
            let is_helper = match object.annotation(names::MACHINE_ANNOTATION) {
                Some(machine) => machine.split_once('/') == Some((&key.kind.kind, &key.name)),
                None => is_namesake && object.owners().is_empty() && !is_template(object),
            };
            object.key() == *key || is_helper
        }
        Extent::Cluster(name) => links::claimed_cluster(object) == Some(name),
        Extent::Namespace => true,
    };
    let (mut chosen, mut rest): (Vec<_>, Vec<_>) = objects.into_iter().partition(is_root);
    let mut keys: BTreeSet<_> = chosen.iter().map(O::key).collect();
    // What several objects own, such as an affinity group, still serves those that stay.
    let users: BTreeSet<_> = rest.iter().filter(|object| !is_template(*object)).map(O::key).collect();
    let follows = |object: &O, keys: &BTreeSet<ObjectKey>| {
        let (going, staying): (Vec<_>, Vec<_>) = owners(object).into_iter().partition(|owner| keys.contains(owner));
        !going.is_empty() && !staying.iter().any(|owner| users.contains(owner))
    };
    while let Some(index) = rest.iter().position(|object| follows(object, &keys)) {
        keys.insert(rest[index].key());
        chosen.push(rest.swap_remove(index));
    }
    let is_owner: BTreeSet<_> = chosen.iter().flat_map(owners).collect();
    chosen.sort_by_key(|object| (is_owner.contains(&object.key()), object.kind().ends_with("Cluster")));
    chosen
}

fn is_template(object: &impl ObjectExt) -> bool {
    object.kind().ends_with("Template")
}

/// A foreign kind that a plugin ties to its objects, by owner references or by finalizers with these prefixes.
#[derive(Clone, Debug)]
pub struct Dependent {
    pub kind: ApiKind,
    pub finalizers: Vec<String>,
}

impl Dependent {
    /// A grant's dependent kinds, as far as `served` knows a version of them.
    pub fn all_of(grant: &GrantSpec, served: impl Fn(&GroupKind) -> Option<ApiKind>) -> Vec<Dependent> {
        let tying = grant.objects.iter().filter(|rule| {
            let ties = !rule.prefixes.finalizers.is_empty()
                || rule.fields.iter().any(|field| field == "metadata.ownerReferences");
            ties && rule.verbs.contains(&Verb::Patch)
                && !grant.kinds.contains(&rule.kind)
                && rule.kind.group != names::CORE_GROUP
        });
        tying
            .filter_map(|rule| {
                Some(Dependent { kind: served(&rule.kind)?, finalizers: rule.prefixes.finalizers.clone() })
            })
            .collect()
    }
}

impl Plugin {
    /// The host may list only the kinds that it watches.
    pub fn dependents(&self) -> Vec<Dependent> {
        let watched = self.watched_kinds();
        Dependent::all_of(&self.grant.spec, |kind| watched.iter().find(|one| one.group_kind() == *kind).cloned())
    }
}

/// Abandons what [`select`] chose. It needs no running host, and is safe to repeat. Returns the dependents that stay.
pub async fn abandon(
    store: &dyn ObjectStore,
    objects: &[impl ObjectExt + Sync],
    dependents: &[Dependent],
) -> Result<Vec<Object>, CallError> {
    // Every stamp first: an object that is being deleted takes its helpers along as soon as its finalizer goes.
    for object in objects.iter().filter(|object| !is_template(*object)) {
        let stamp = |object: &Value| {
            let is_due = Stamp::of(object) != Some(Stamp::Abandoned);
            is_due.then(|| json!({"annotations": {names::HOME_ANNOTATION: ABANDONED}}))
        };
        edit_metadata(store, object, stamp).await?;
    }
    let kept = detach_dependents(store, objects, dependents, Freshness::Live).await?;
    // A template is never blocked, so the host would give one that stays its finalizer again.
    for object in objects.iter().filter(|object| !is_template(*object) || object.is_deleting()) {
        let release = |object: &Value| {
            let (gone, kept): (Vec<_>, Vec<_>) =
                object.finalizers().into_iter().partition(|finalizer| names::is_providers_finalizer(finalizer));
            (!gone.is_empty()).then(|| json!({"finalizers": kept}))
        };
        edit_metadata(store, object, release).await?;
    }
    Ok(kept)
}

/// Takes these owners and the plugin's finalizers off their dependents, such as address claims. Those then neither go
/// with the owners nor hold up the namespace.
///
/// One dependent may own another, as a group owns its VMs. Removing that reference is not enough, because the group's
/// controller puts it back. So the group also loses its own owners, and the garbage collector never deletes it.
pub(crate) async fn detach_dependents(
    store: &dyn ObjectStore,
    owners: &[impl ObjectExt + Sync],
    dependents: &[Dependent],
    freshness: Freshness,
) -> Result<Vec<Object>, CallError> {
    let keys: BTreeSet<_> = owners.iter().map(ObjectExt::key).collect();
    let dependent_kind =
        |kind: &GroupKind| dependents.iter().map(|one| &one.kind).find(|one| one.group_kind() == *kind);
    let disown = |object: &Value| {
        (!items(&object["metadata"]["ownerReferences"]).is_empty()).then(|| json!({"ownerReferences": []}))
    };
    let mut detached = Vec::new();
    for dependent in dependents {
        let detach = |object: &Value| {
            let is_leaving = |owner: OwnerRef| {
                dependent_kind(&owner.kind).is_some()
                    || keys.contains(&ObjectKey::new(owner.kind, object.namespace(), owner.name))
            };
            let (mut finalizers, all_owners) = (object.finalizers(), items(&object["metadata"]["ownerReferences"]));
            finalizers.retain(|finalizer| !dependent.finalizers.iter().any(|prefix| finalizer.starts_with(prefix)));
            let staying: Vec<_> = all_owners.iter().filter(|owner| !is_leaving(OwnerRef::of(owner))).collect();
            let changes = finalizers != object.finalizers() || staying.len() != all_owners.len();
            changes.then(|| json!({"finalizers": finalizers, "ownerReferences": staying}))
        };
        for object in dependent.tied_to(store, owners, freshness).await? {
            for owner in object.owners() {
                if let Some(kind) = dependent_kind(&owner.kind)
                    && let Some(other) = store.get_tree(kind, object.namespace(), owner.name).await?
                {
                    edit_metadata(store, &other, disown).await?;
                }
            }
            edit_metadata(store, &object, detach).await?;
            detached.push(object);
        }
    }
    Ok(detached)
}

impl Dependent {
    /// The objects of this kind that depend on these owners, which are all in one namespace.
    pub async fn tied_to(
        &self,
        store: &dyn ObjectStore,
        owners: &[impl ObjectExt + Sync],
        freshness: Freshness,
    ) -> Result<Vec<Object>, CallError> {
        let Some(namespace) = owners.first().map(ObjectExt::namespace) else { return Ok(Vec::new()) };
        let keys: BTreeSet<_> = owners.iter().map(ObjectExt::key).collect();
        let is_leaving = |owner: OwnerRef| keys.contains(&ObjectKey::new(owner.kind, namespace, owner.name));
        let infra_clusters = owners.iter().filter(|owner| owner.kind().ends_with("Cluster"));
        let clusters: Vec<_> = infra_clusters.filter_map(links::claimed_cluster).collect();
        // A restore drops owner references, so the InfraCluster answers for what has only its label.
        let is_tied = |object: &Object| match object.owners() {
            none if none.is_empty() => links::claimed_cluster(object).is_some_and(|name| clusters.contains(&name)),
            some => some.into_iter().any(is_leaving),
        };
        match store.list(&self.kind, Some(namespace), &Selector::default(), freshness).await {
            Err(error) if error.code == ErrorCode::UnknownKind => Ok(Vec::new()),
            listed => Ok(listed?.into_iter().filter(is_tied).collect()),
        }
    }
}

/// Patches the metadata on top of other writers' changes, unless the object has gone.
async fn edit_metadata(
    store: &dyn ObjectStore,
    object: &(impl ObjectExt + Sync),
    change: impl Fn(&Value) -> Option<Value>,
) -> Result<(), CallError> {
    let (kind, namespace, name) = (object.api_kind(), object.namespace(), object.name());
    for _ in 0..ATTEMPTS {
        let current = store.get_tree(&kind, namespace, name).await?;
        let current = current.filter(|current| current.uid() == object.uid()).unwrap_or_default();
        let Some(mut metadata) = current.is_object().then(|| change(&current)).flatten() else { return Ok(()) };
        metadata["resourceVersion"] = json!(current.resource_version());
        match store.patch(&kind, namespace, name, Part::Main, &json!({"metadata": metadata})).await {
            Err(error) if error.is_contention() => {}
            patched => return patched.map(drop),
        }
    }
    Err(ErrorCode::Conflict.because(format!("{} keeps changing", object.key())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(kind: &str, name: &str, owners: &[&Value]) -> Value {
        let reference = |owner: &&Value| json!({"apiVersion": "a.io/v1", "kind": owner["kind"], "name": owner.name()});
        let metadata =
            json!({"namespace": "n", "name": name, "ownerReferences": Vec::from_iter(owners.iter().map(reference))});
        json!({"apiVersion": "a.io/v1", "kind": kind, "metadata": metadata})
    }

    #[test]
    fn a_machine_takes_its_own_helpers_along_and_none_that_another_still_uses() {
        let [one, two, template] = [("AMachine", "one"), ("AMachine", "two"), ("DataTemplate", "t")]
            .map(|(kind, name)| object(kind, name, &[]));
        let claim = object("DataClaim", "claim", &[&one, &template]);
        let (data, group) = (object("Data", "data", &[&claim, &one]), object("Group", "group", &[&one, &two]));
        let key = one.key();
        let chosen = select(vec![data, group, claim, one, two, template], Extent::Object(&key));
        assert_eq!(BTreeSet::from_iter(chosen.iter().map(Value::name)), BTreeSet::from(["claim", "data", "one"]));
    }
}
