//! Resources that carry a mark, and that no object here holds. Somebody may delete what is named, so every doubt
//! counts as held.

use crate::rehearsal::Rehearsal;
use crate::{Finding, Report, Resource, Sort, Survey};
use capwasm_contract::ownership::{Stamp, id_pointer, unique_id};
use capwasm_contract::{Cause, Object, ObjectExt, ObjectKey, links, names};
use capwasm_descriptor::Role;
use capwasm_descriptor::inquiry::{Listed, MarkedResource};
use capwasm_runtime::call::CallError;
use capwasm_runtime::{Environment, Export, Masker, inquire};
use serde_json::Value;
use std::collections::BTreeSet;

pub const MAX_TEXT_BYTES: usize = 1024;

struct Listing {
    marked: Vec<MarkedResource>,
    masker: Masker,
    unchecked: Vec<Cause>,
}

impl Survey<'_> {
    /// Asks through the InfraClusters among `manifests` or, without any manifests, through those in the cluster.
    /// Manifests without a namespace are taken to be in `home`. With
    /// a namespace, only marks of that namespace count. The report counts the clusters that gave an answer.
    pub async fn orphans(self, namespace: Option<&str>, manifests: &[Value], home: &str) -> Result<Report, CallError> {
        let (mut clusters, mut findings) = self.clusters_among(manifests, home).await?;
        let kinds = self.plugin.descriptor.kinds.iter().filter(|kind| kind.role == Role::Cluster);
        for kind in kinds.filter(|_| manifests.is_empty()) {
            clusters.extend(self.rehearsal.snapshot().list(&kind.api_kind(), namespace).await?);
        }
        let (mut listings, mut answered) = (Vec::new(), 0);
        for (index, cluster) in clusters.iter().enumerate() {
            let mut listing = self.list_marked(cluster).await?;
            answered += usize::from(listing.unchecked.is_empty() || !listing.marked.is_empty());
            findings
                .extend(listing.unchecked.drain(..).map(|why| Finding::because(Sort::Unchecked, &cluster.key(), why)));
            listings.push(listing);
            (self.progress)(index + 1, clusters.len());
        }
        // The objects are read after the resources, so that a new machine is no orphan.
        let (later, mut judged) = (Rehearsal::new(&self.plugin, self.rehearsal.world.clone()), BTreeSet::new());
        for (cluster, Listing { marked, masker, .. }) in clusters.iter().zip(listings) {
            let mut suspects = Vec::new();
            for resource in marked.into_iter().filter(|one| judged.insert(identity(one))) {
                let Some(holder) = holder(&resource).filter(|key| namespace.is_none_or(|one| one == key.namespace))
                else {
                    continue;
                };
                suspects.extend(self.why_unheld(&later, &resource, &holder).await?.map(|why| (resource, holder, why)));
            }
            if suspects.is_empty() {
                continue;
            }
            // And the resources again, so that neither is one whose deletion ended in between.
            let again = self.list_marked(cluster).await?;
            findings
                .extend(again.unchecked.into_iter().map(|why| Finding::because(Sort::Unchecked, &cluster.key(), why)));
            let remaining = BTreeSet::from_iter(again.marked.iter().map(identity));
            for (resource, holder, why) in suspects.into_iter().filter(|(one, ..)| remaining.contains(&identity(one))) {
                let [kind, id, name] =
                    [&resource.kind, &resource.id, &resource.name].map(|text| masker.display(text, MAX_TEXT_BYTES));
                let resource = Some(Resource { kind, id, name });
                findings.push(Finding { resource, ..Finding::because(Sort::Orphan, &holder, why) });
            }
        }
        Ok(Report::new(answered, findings))
    }

    async fn list_marked(&self, cluster: &Object) -> Result<Listing, CallError> {
        let unsupported = || Cause::new("Unsupported", "the plugin cannot list its resources");
        let asked = inquire(&self.plugin, &self.rehearsal.for_call().0, cluster.clone(), Export::ListMarked).await?;
        let Some(inquiry) = asked else {
            return Ok(Listing { marked: Vec::new(), masker: Masker::default(), unchecked: vec![unsupported()] });
        };
        let (listed, malformed) = document::<Listed>(inquiry.document);
        let parts =
            listed.unchecked.iter().map(|why| Cause::new("NotListed", inquiry.masker.display(why, MAX_TEXT_BYTES)));
        let unchecked = parts.chain(listed.unsupported.then(unsupported)).chain(inquiry.stop.or(malformed)).collect();
        Ok(Listing { marked: listed.marked, masker: inquiry.masker, unchecked })
    }

    async fn why_unheld(
        &self,
        later: &Rehearsal,
        resource: &MarkedResource,
        holder: &ObjectKey,
    ) -> Result<Option<Cause>, CallError> {
        if holder.kind == names::cluster().group_kind() {
            return self.why_cluster_holds_nothing(later, holder).await;
        }
        let Some(kind) = self.plugin.descriptor.kind(&holder.kind) else { return Ok(None) };
        let pointer = id_pointer(kind).unwrap_or_else(|| "/spec/providerID".to_owned());
        let id = resource.unique_id.as_ref().map(|id| id.trim().to_lowercase());
        if let Some(id) = &id
            && !later.with_unique_id(&kind.api_kind(), &pointer, id).await?.iter().all(is_abandoned)
        {
            return Ok(None);
        }
        Ok(match later.snapshot().get(&kind.api_kind(), &holder.namespace, &holder.name).await? {
            None => Some(gone()),
            Some(object) if is_abandoned(&object) => Some(abandoned()),
            Some(object) => id
                .and(unique_id(&object, &pointer))
                .map(|held| Cause::new("HoldsAnother", format!("that object holds {held}"))),
        })
    }

    /// An InfraCluster outlives a Cluster that was removed by force, and still cleans up for it.
    async fn why_cluster_holds_nothing(
        &self,
        later: &Rehearsal,
        cluster: &ObjectKey,
    ) -> Result<Option<Cause>, CallError> {
        let mut backing = Vec::new();
        for kind in self.plugin.descriptor.kinds.iter().filter(|kind| kind.role == Role::Cluster) {
            backing.extend(later.snapshot().list(&kind.api_kind(), Some(&cluster.namespace)).await?);
        }
        backing.retain(|one| links::claimed_cluster(one) == Some(&cluster.name));
        if !backing.is_empty() {
            return Ok(backing.iter().all(is_abandoned).then(abandoned));
        }
        Ok(later.snapshot().get(&names::cluster(), &cluster.namespace, &cluster.name).await?.is_none().then(gone))
    }
}

fn is_abandoned(object: &Object) -> bool {
    Stamp::of(object) == Some(Stamp::Abandoned)
}

fn abandoned() -> Cause {
    Cause::new("HolderAbandoned", "that object was abandoned")
}

fn gone() -> Cause {
    Cause::new("HolderGone", "there is no such object here")
}

/// Two installations may use the same ID.
fn identity(resource: &MarkedResource) -> [String; 4] {
    [&resource.kind, &resource.id, &resource.mark, &resource.unique_id.clone().unwrap_or_default()].map(String::clone)
}

/// `None` for text that is no mark.
fn holder(resource: &MarkedResource) -> Option<ObjectKey> {
    let (namespace, name) = resource.mark.trim().split_once('/')?;
    let is_name = !name.is_empty() && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
    (names::is_dns_label(namespace) && is_name).then(|| ObjectKey::new(resource.holder.clone(), namespace, name))
}

/// What a plugin returned, and what is wrong with it. The parser's words are left out, since they may quote a secret.
pub fn document<T: Default + serde::de::DeserializeOwned>(document: Value) -> (T, Option<Cause>) {
    match serde_json::from_value(document) {
        Ok(document) => (document, None),
        Err(_) => (
            T::default(),
            Some(Cause::new("InvalidResult", "the plugin's result is not the document that the interface describes")),
        ),
    }
}
