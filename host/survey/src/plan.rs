//! What the plugin would do to the fleet now.

use crate::finding::WRITES_OBJECT;
use crate::overlay::{Edit, Write};
use crate::passes::Rehearsed;
use crate::{Finding, Report, Sort, Survey};
use capwasm_contract::{Cause, ObjectExt, ObjectKey, TreeExt, Verdict, names, text};
use capwasm_descriptor::{Descriptor, Scope};
use capwasm_runtime::call::CallError;
use capwasm_runtime::decode;
use serde_json::Value;

/// These say whose an object is, and make no controller act.
const BOOKKEEPING: [&str; 3] = ["metadata.finalizers", "metadata.ownerReferences", "metadata.labels"];
const IPAM_GROUP_PREFIX: &str = "ipam.";

/// How much a write matters, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Bookkeeping,
    Object,
    /// Another controller may act on a server because of it.
    Infrastructure,
}

fn weight(plugin: &Descriptor, Write { object, edit, is_in_workload }: &Write) -> Weight {
    let is_own = !is_in_workload && plugin.kind(&object.kind).is_some();
    let is_inert = is_own || names::is_secret(&object.kind);
    let is_bookkeeping = |path: &String| {
        BOOKKEEPING.contains(&path.as_str())
            || (is_inert && (path.starts_with("metadata") || path.starts_with("status")))
    };
    match edit {
        Edit::Patch(paths) if !is_in_workload && paths.iter().all(is_bookkeeping) => Weight::Bookkeeping,
        // An own object's passes show what follows from it.
        _ if is_own => Weight::Object,
        Edit::Delete => Weight::Infrastructure,
        _ if is_inert || *is_in_workload || object.kind.group.starts_with(IPAM_GROUP_PREFIX) => Weight::Object,
        _ => Weight::Infrastructure,
    }
}

fn described(Write { object, edit, is_in_workload }: &Write) -> String {
    let place = if *is_in_workload { " in the workload cluster" } else { "" };
    match edit {
        Edit::Create => format!("would create {object}{place}"),
        Edit::Patch(paths) => format!("would change {} of {object}{place}", paths.join(", ")),
        Edit::Delete => format!("would delete {object}{place}"),
    }
}

/// The cause in a condition that has this status.
pub fn cause_in(object: &Value, r#type: &str, status: &str) -> Option<Cause> {
    let condition = object.condition(r#type).filter(|condition| condition["status"] == status)?;
    Some(Cause::new(text(&condition["reason"]), text(&condition["message"])))
}

impl Survey<'_> {
    /// Looks at the objects of one namespace, or at all.
    pub async fn plan(self, namespace: Option<&str>) -> Result<Report, CallError> {
        let (snapshot, mut keys) = (self.rehearsal.snapshot(), Vec::new());
        for kind in &self.plugin.descriptor.kinds {
            let objects = snapshot.list(&kind.api_kind(), namespace).await?;
            if kind.is_reconciled() && (namespace.is_none() || kind.scope == Scope::Namespaced) {
                keys.extend(objects.iter().map(ObjectExt::key));
            }
        }
        if !keys.is_empty() {
            snapshot.list(&names::cluster(), namespace).await?;
            snapshot.list(&names::machine(), namespace).await?;
        }
        let (objects, mut findings) = (keys.len(), Vec::new());
        for (key, rehearsed) in self.rehearse(keys, self.plugin.limits().concurrent_calls as usize).await {
            findings.extend(self.judge(&key, rehearsed).await?);
        }
        Ok(Report::new(objects, findings))
    }

    /// What reaches a server is named alone. Any other write must not hide that the object is not ready.
    async fn judge(&self, key: &ObjectKey, rehearsed: Rehearsed) -> Result<Vec<Finding>, CallError> {
        let first = |wanted| rehearsed.writes.iter().find(|write| weight(&self.plugin.descriptor, write) == wanted);
        let foreign = first(Weight::Infrastructure).map(|write| Cause::new("WritesForeignObject", described(write)));
        let request =
            rehearsed.withheld.as_ref().map(|request| Cause::new("SendsRequest", format!("would send {request}")));
        if let Some(change) = foreign.or(request) {
            return Ok(vec![Finding::because(Sort::Change, key, change)]);
        }
        let object = self.stored(key).await?;
        let gone =
            || object.is_none().then(|| "would finish its deletion, since its infrastructure is gone".to_owned());
        let write = first(Weight::Object)
            .map(described)
            .or_else(gone)
            .map(|what| (Sort::Change, Cause::new(WRITES_OBJECT, what)));
        let state = match (rehearsed.error, &object) {
            (Some(error), _) => Some((Sort::Unchecked, Cause::new("PassFailed", error.message))),
            (None, None) => None,
            (None, Some(object)) => match (cause_in(object, "Paused", "True"), rehearsed.verdict) {
                (Some(pause), _) => Some((Sort::Unchecked, pause)),
                (None, Some(Verdict::Done(_))) => None,
                (None, verdict) => cause_in(object, "Ready", "False")
                    .or_else(|| verdict?.cause().cloned())
                    .map(|cause| (Sort::NotReady, cause)),
            },
        };
        Ok(write.into_iter().chain(state).map(|(sort, cause)| Finding::because(sort, key, cause)).collect())
    }

    /// One of the plugin's objects, as the passes have left it.
    pub(crate) async fn stored(&self, key: &ObjectKey) -> Result<Option<Value>, CallError> {
        let Some(kind) = self.plugin.descriptor.kind(&key.kind) else { return Ok(None) };
        self.rehearsal
            .snapshot()
            .get(&kind.api_kind(), &key.namespace, &key.name)
            .await?
            .as_ref()
            .map(decode)
            .transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use capwasm_descriptor::Kind;

    #[test]
    fn a_write_weighs_by_what_may_act_on_it() {
        let own = Kind { group: "a.io".into(), kind: "Own".into(), ..Kind::default() };
        let plugin = Descriptor { kinds: vec![own], ..Descriptor::default() };
        let patch = |path: &str| Edit::Patch(vec![path.to_owned()]);
        for (kind, edit, is_in_workload, expected) in [
            ("Own.a.io", patch("status.ready"), false, Weight::Bookkeeping),
            ("Own.a.io", patch("spec.providerID"), false, Weight::Object),
            ("Secret", patch("metadata.finalizers"), false, Weight::Bookkeeping),
            ("Host.b.io", patch("metadata.ownerReferences"), false, Weight::Bookkeeping),
            ("Host.b.io", patch("metadata.annotations"), false, Weight::Infrastructure),
            ("IPAddressClaim.ipam.cluster.x-k8s.io", Edit::Create, false, Weight::Object),
            ("IPAddressClaim.ipam.cluster.x-k8s.io", Edit::Delete, false, Weight::Infrastructure),
            ("Node", patch("metadata.labels"), true, Weight::Object),
        ] {
            let write = Write { object: ObjectKey::new(kind.into(), "n", "o"), edit, is_in_workload };
            assert_eq!(weight(&plugin, &write), expected, "{write:?}");
        }
    }
}
