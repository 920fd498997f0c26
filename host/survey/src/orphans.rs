//! Resources that carry a mark, and that no object here holds.

use crate::holders::Holders;
use crate::rehearsal::Rehearsal;
use crate::{Finding, Report, Resource, Sort, Survey};
use capwasm_contract::{Cause, Object, ObjectExt, ObjectKey, names};
use capwasm_descriptor::Role;
use capwasm_descriptor::inquiry::{Listed, MarkedResource};
use capwasm_runtime::call::CallError;
use capwasm_runtime::{Export, Masker, inquire};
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
    /// Manifests without a namespace are taken to be in `home`. With a `namespace`, only its marks count. The report
    /// counts the clusters that gave an answer.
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
        let later = Rehearsal::new(&self.plugin, self.rehearsal.world.clone());
        let listed = listings.iter().flat_map(|listing| &listing.marked);
        let (holders, mut judged) = (Holders::read(&self.plugin.descriptor, &later, listed).await?, BTreeSet::new());
        for (cluster, Listing { marked, masker, .. }) in clusters.iter().zip(listings) {
            let mut suspects = Vec::new();
            for resource in marked.into_iter().filter(|one| judged.insert(identity(one))) {
                let Some(holder) = holder(&resource).filter(|key| namespace.is_none_or(|one| one == key.namespace))
                else {
                    continue;
                };
                suspects.extend(holders.judge(&resource, &holder).map(|why| (resource, holder, why)));
            }
            if suspects.is_empty() {
                continue;
            }
            // Then the resources are listed again, so that one whose deletion ended in between is no orphan either.
            let again = self.list_marked(cluster).await?;
            findings
                .extend(again.unchecked.into_iter().map(|why| Finding::because(Sort::Unchecked, &cluster.key(), why)));
            let remaining = BTreeSet::from_iter(again.marked.iter().map(identity));
            for (resource, holder, (sort, why)) in
                suspects.into_iter().filter(|(one, ..)| remaining.contains(&identity(one)))
            {
                let [kind, id, name] =
                    [&resource.kind, &resource.id, &resource.name].map(|text| masker.display(text, MAX_TEXT_BYTES));
                let resource = Some(Resource { kind, id, name });
                findings.push(Finding { resource, ..Finding::because(sort, &holder, why) });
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
