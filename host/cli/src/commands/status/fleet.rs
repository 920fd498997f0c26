//! The plugins' objects, and the Clusters and Machines that they back.

use super::troubles::{State, Trouble, cause_of, time};
use crate::management::Management;
use crate::progress;
use anyhow::{Context, Result};
use capwasm_contract::{Cause, Object, ObjectExt, ObjectKey, Selector, links, names};
use capwasm_runtime::ObjectStore;
use capwasm_runtime::call::Freshness;
use futures::{StreamExt, stream};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

pub const REQUESTS_AT_ONCE: usize = 8;
const NOT_TRUE: [&str; 2] = ["False", "Unknown"];

/// Each object is kept as its text, with its plugin's name. Only the few that are not ready are parsed any further.
#[derive(Default)]
pub struct Fleet {
    pub clusters: Vec<(String, Object)>,
    pub machines: Vec<(String, Object)>,
    pub own: Vec<(String, Object)>,
    /// Each kind that could not be listed, and why.
    unread: Vec<(String, String)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterState {
    pub namespace: String,
    pub name: String,
    pub plugin: String,
    pub is_paused: bool,
    pub is_deleting: bool,
    pub machines: usize,
    pub ready_machines: usize,
    /// Whether none of its objects is unready or being deleted.
    pub is_ready: bool,
    pub created: Option<Timestamp>,
}

impl Fleet {
    pub async fn read(cluster: &Management, namespace: Option<&str>) -> Result<Self> {
        let own = cluster.kinds.iter().filter(|known| known.is_namespaced || namespace.is_none());
        let kinds =
            Vec::from_iter([names::cluster(), names::machine()].into_iter().chain(own.map(|known| known.kind.clone())));
        let (progress, all, mut fleet) =
            (progress::begin("Reading the fleet".to_owned()), Selector::default(), Self::default());
        let lists = stream::iter(&kinds).map(|kind| cluster.api.list(kind, namespace, &all, Freshness::Live));
        let mut lists = lists.buffered(REQUESTS_AT_ONCE).enumerate();
        while let Some((index, listed)) = lists.next().await {
            let kind = &kinds[index];
            progress(index + 1, kinds.len());
            match (cluster.plugin_kind(&kind.group_kind()), listed) {
                (Some(known), Ok(objects)) => {
                    fleet.own.extend(objects.into_iter().map(|one| (known.plugin.clone(), one)))
                }
                (Some(_), Err(error)) => fleet.unread.push((kind.kind.clone(), error.message)),
                (None, listed) => {
                    let backed =
                        |one: Object| Some((cluster.plugin_kind(&one.infrastructure_ref()?.kind)?.plugin.clone(), one));
                    let into = if *kind == names::cluster() { &mut fleet.clusters } else { &mut fleet.machines };
                    into.extend(listed.with_context(|| format!("cannot list {kind}"))?.into_iter().filter_map(backed));
                }
            }
        }
        Ok(fleet)
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.clusters.iter().chain(&self.machines).chain(&self.own).map(|(_, object)| object)
    }

    pub fn states(&self) -> (Vec<ClusterState>, Vec<Trouble>) {
        let mut clusters = BTreeMap::from_iter(
            self.clusters.iter().map(|(plugin, one)| ((one.namespace(), one.name()), ClusterState::of(plugin, one))),
        );
        let owners = || self.clusters.iter().chain(&self.machines).map(|(_, owner)| owner);
        let backing = BTreeSet::from_iter(owners().filter_map(Object::infrastructure_ref));
        let (mut found, mut unwell) = (Vec::new(), BTreeSet::<ObjectKey>::new());
        // An owner only repeats what is wrong with the plugin's object, so that comes first.
        for object in self.own.iter().map(|(_, object)| object).chain(owners()) {
            let name = if object.api_kind() == names::cluster() {
                Some(object.name())
            } else {
                links::claimed_cluster(object)
            };
            let mut cluster = name.and_then(|name| clusters.get_mut(&(object.namespace(), name)));
            let is_explained = object.infrastructure_ref().is_some_and(|target| unwell.contains(&target));
            let situation = Situation {
                is_in_paused_cluster: cluster.as_ref().is_some_and(|cluster| cluster.is_paused),
                backs_an_owner: backing.contains(&object.key()),
            };
            let trouble = situation.trouble(object);
            let is_unwell = trouble.as_ref().is_some_and(|trouble| trouble.state != State::Paused);
            if let Some(cluster) = &mut cluster {
                let is_machine = object.api_kind() == names::machine();
                cluster.is_ready &= !is_unwell;
                cluster.machines += usize::from(is_machine);
                cluster.ready_machines += usize::from(is_machine && !is_unwell && !is_explained);
            }
            unwell.extend(is_unwell.then(|| object.key()));
            found.extend(trouble.filter(|trouble| !is_explained || trouble.state != State::NotReady));
        }
        let unread =
            |(kind, why): &(String, String)| Trouble::new(State::Unchecked, kind, "", Cause::new("CannotList", why));
        found.extend(self.unread.iter().map(unread));
        (clusters.into_values().collect(), found)
    }
}

impl ClusterState {
    fn of(plugin: &str, cluster: &Object) -> Self {
        Self {
            namespace: cluster.namespace().to_owned(),
            name: cluster.name().to_owned(),
            plugin: plugin.to_owned(),
            is_paused: cluster.is_paused(),
            is_deleting: cluster.is_deleting(),
            machines: 0,
            ready_machines: 0,
            is_ready: true,
            created: cluster.created(),
        }
    }
}

struct Situation {
    is_in_paused_cluster: bool,
    /// Whether a Cluster or Machine waits for the object.
    backs_an_owner: bool,
}

impl Situation {
    fn trouble(&self, object: &Object) -> Option<Trouble> {
        let is_annotated = object.annotation(names::PAUSED_ANNOTATION).is_some();
        let may_be_paused =
            is_annotated || object.is_paused() || object.paused_message().is_some_and(|why| !why.is_empty());
        if object.ready_reason() == Some("Ready") && !object.is_deleting() && !may_be_paused {
            return None;
        }
        let tree = json!({"status": object.part("/status")});
        let stated = cause_of(&tree, "Paused", &["True"]);
        let since = stated.as_ref().and_then(|(_, since)| *since);
        let pause = match stated {
            _ if object.is_paused() => Some("spec.paused is set".to_owned()),
            _ if is_annotated => Some(format!("it has the annotation {}", names::PAUSED_ANNOTATION)),
            _ if self.is_in_paused_cluster => Some("its Cluster is paused".to_owned()),
            stated => stated.map(|(cause, _)| cause.message),
        };
        let pause = pause.map(|why| Cause::new("Paused", why));
        let unready = cause_of(&tree, "Ready", &NOT_TRUE);
        if object.is_deleting() {
            let cause =
                pause.or_else(|| Some(cause_of(&tree, "Deleting", &["True"]).or(unready)?.0)).unwrap_or_else(|| {
                    Cause::new("WaitingForFinalizers", format!("it still has {}", object.finalizers().join(", ")))
                });
            return Some(Trouble::of(
                State::Deleting,
                object,
                (cause, time(&object.part("/metadata/deletionTimestamp"))),
            ));
        }
        let unready = unready
            .or_else(|| self.silence(object, &tree).filter(|_| pause.is_none()).map(|cause| (cause, object.created())));
        // A paused Cluster stands for all of its objects.
        let is_own_pause = object.is_paused() || is_annotated || !self.is_in_paused_cluster;
        match unready {
            Some(unready) => Some(Trouble::of(State::NotReady, object, unready)),
            None => pause.filter(|_| is_own_pause).map(|cause| Trouble::of(State::Paused, object, (cause, since))),
        }
    }

    /// What can be said of an object that has no `Ready` condition.
    fn silence(&self, object: &Object, tree: &Value) -> Option<Cause> {
        let is_waited_for = self.backs_an_owner && object.annotation(names::MANAGED_BY_ANNOTATION).is_none();
        let is_silent = object.ready_reason().is_none() && !object.is_provisioned();
        (is_silent && (is_waited_for || tree["status"]["ready"] == false))
            .then(|| Cause::new("NotProvisioned", "it has no Ready condition that would say why"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use capwasm_contract::merge;

    fn object(kind: &str, name: &str, more: Value) -> (String, Object) {
        let api_version = if kind == "Box" { "a.io/v1" } else { names::CORE_API_VERSION };
        let metadata = json!({"namespace": "n", "name": name, "labels": {names::CLUSTER_NAME_LABEL: "c"}});
        let mut base = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata});
        if kind == "Machine" {
            base["spec"] = json!({"infrastructureRef": {"apiGroup": "a.io", "kind": "Box", "name": name}});
        }
        ("box".to_owned(), Object::of(&merge::applied(&base, &more)))
    }

    fn says(r#type: &str, status: &str, reason: &str) -> Value {
        json!({"status": {"conditions": [{"type": r#type, "status": status, "reason": reason}]}})
    }

    fn summary(fleet: &Fleet) -> Vec<String> {
        let line = |one: &Trouble| format!("{:?} {} {} {}", one.state, one.kind, one.name, one.reason);
        fleet.states().1.iter().map(line).collect()
    }

    #[test]
    fn each_cause_is_named_once_on_the_object_that_knows_it() {
        let going = json!({"metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z", "finalizers": ["f"]}});
        let (ready, unready) = (says("Ready", "True", "Ready"), says("Ready", "False", "NotReady"));
        let pairs = [
            ("well", ready.clone(), ready.clone()),
            ("refused", says("Ready", "False", "CredentialsRejected"), unready.clone()),
            ("nodeless", ready.clone(), unready.clone()),
            ("unseen", json!({}), unready),
            ("draining", ready.clone(), merge::applied(&going, &says("Deleting", "True", "DrainingNode"))),
            ("held", merge::applied(&going, &ready), ready),
        ];
        let mut fleet = Fleet { clusters: vec![object("Cluster", "c", json!({}))], ..Fleet::default() };
        for (name, own, machine) in pairs {
            fleet.own.push(object("Box", name, own));
            fleet.machines.push(object("Machine", name, machine));
        }
        fleet.own.push(object("Box", "template", json!({})));
        let expected = [
            "NotReady Box refused CredentialsRejected",
            "NotReady Box unseen NotProvisioned",
            "Deleting Box held WaitingForFinalizers",
            "NotReady Machine nodeless NotReady",
            "Deleting Machine draining DrainingNode",
        ];
        assert_eq!(summary(&fleet), expected);
        let cluster = fleet.states().0.remove(0);
        assert_eq!((cluster.is_ready, cluster.ready_machines, cluster.machines), (false, 1, 6));

        fleet.clusters = vec![object("Cluster", "c", json!({"spec": {"paused": true}}))];
        fleet.machines.clear();
        assert_eq!(summary(&fleet), [expected[0], "Deleting Box held Paused", "Paused Cluster c Paused"]);
    }
}
