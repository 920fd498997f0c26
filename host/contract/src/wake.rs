//! Whatever a pass waits for also wakes it: the host notes what each pass read, and runs it again when that changes.

use crate::{Object, ObjectExt, ObjectKey, Pairs, Selector, names, rewording::is_rewording};
use capwasm_descriptor::GroupKind;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};

/// An object was created, changed or removed.
#[derive(Clone, Debug)]
pub struct Change {
    pub key: ObjectKey,
    /// Those that it has now.
    pub finalizers: Vec<String>,
    /// It only puts the status in other words.
    pub is_rewording: bool,
    version: u64,
    /// Before and after, as far as it existed. None if the change does not concern those who only listed the object.
    labels: Vec<Pairs>,
}

impl Change {
    /// The change from one state of an object to the next, or `None` if it wakes nobody.
    pub fn between(before: Option<&Object>, after: Option<&Object>) -> Option<Self> {
        let key = after.or(before)?.key();
        let (mut wakes_listers, mut is_reworded) = (true, false);
        if let (Some(before), Some(after)) = (before, after) {
            let is_core_owner = key.kind.group == names::CORE_GROUP && matches!(&*key.kind.kind, "Cluster" | "Machine");
            wakes_listers = !(is_core_owner && before.tells_the_same_as(after));
            // No watch tells of a server that was switched off or removed, but its Node then stops being ready.
            // A Node that becomes ready wakes nobody.
            let lost_its_node = before.is_node_ready() && !after.is_node_ready();
            if before.version() == after.version() || !(wakes_listers || lost_its_node) {
                return None;
            }
            is_reworded = is_rewording(before, after);
        }
        let labels = before.into_iter().chain(after).filter(|_| wakes_listers).map(Object::labels).cloned().collect();
        let finalizers = after.into_iter().flat_map(Object::finalizers).map(str::to_owned).collect();
        let version = after.map_or(u64::MAX, Object::version);
        Some(Self { key, finalizers, is_rewording: is_reworded, version, labels })
    }

    /// For a change that a new list has shown. It wakes every reader, since a restore of etcd turns versions back.
    pub fn out_of_order(self) -> Self {
        Self { version: u64::MAX, ..self }
    }
}

/// What a list asked for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Selection {
    kind: GroupKind,
    namespace: Option<String>,
    selector: Selector,
}

impl Selection {
    fn covers(&self, change: &Change) -> bool {
        self.kind == change.key.kind
            && self.namespace.as_ref().is_none_or(|namespace| *namespace == change.key.namespace)
            && change.labels.iter().any(|labels| self.selector.matches_by(|key| labels.get(key)))
    }
}

/// What one pass has seen.
#[derive(Clone, Debug, Default)]
pub struct Reads {
    /// The version seen; 0 for an object found missing.
    objects: BTreeMap<ObjectKey, u64>,
    /// Each with the newest version listed: older changes were part of the answer.
    lists: Vec<(Selection, u64)>,
}

impl Reads {
    /// Notes a read. A pass that saw two versions of an object may have acted on the older one, so that one counts.
    pub fn read(&mut self, key: ObjectKey, found: Option<&Object>) {
        self.objects.entry(key).or_insert(found.map_or(0, Object::version));
    }

    /// Notes the pass's own write on top of version `replaced`. Its echo wakes nobody, unless another writer's
    /// change lies between what the pass read and what it wrote.
    pub fn wrote(&mut self, replaced: u64, written: &Object) {
        let seen = self.objects.entry(written.key()).or_insert(replaced);
        if *seen == replaced {
            *seen = written.version();
        }
    }

    /// Whether this is the version that the pass read, or one that only its own writes lead to.
    pub fn has_seen(&self, object: &Object) -> bool {
        self.objects.get(&object.key()) == Some(&object.version())
    }

    /// Notes a list of one namespace, or of all.
    pub fn listed(&mut self, kind: GroupKind, namespace: Option<&str>, selector: Selector, found: &[Object]) {
        let version = found.iter().map(Object::version).max().unwrap_or(0);
        self.lists.push((Selection { kind, namespace: namespace.map(str::to_owned), selector }, version));
    }

    /// Whether the pass would see something else now.
    pub fn is_affected_by(&self, change: &Change) -> bool {
        match self.objects.get(&change.key) {
            Some(&seen) => change.version > seen,
            None => self.lists.iter().any(|(selection, seen)| change.version > *seen && selection.covers(change)),
        }
    }
}

/// The reads of many subjects' last passes, by what they read. Keys and selections are hashed to keep it small.
pub struct WakeIndex<S> {
    hasher: RandomState,
    /// The version that each subject saw. The subject is never `None`, which only marks the start of a range.
    seen: BTreeMap<(u64, Option<S>), u64>,
    read_by: BTreeMap<S, Box<[u64]>>,
    /// Many subjects make the same list, so a change is compared with each selection once.
    selections: HashMap<u64, Selection>,
}

impl<S> Default for WakeIndex<S> {
    fn default() -> Self {
        let (hasher, seen, read_by, selections) = Default::default();
        Self { hasher, seen, read_by, selections }
    }
}

impl<S: Clone + Ord> WakeIndex<S> {
    /// Replaces what is known of a subject's reads.
    pub fn insert(&mut self, subject: &S, reads: Reads) {
        self.remove(subject);
        let mut read: Vec<_> = reads.objects.iter().map(|(key, seen)| (self.hasher.hash_one(key), *seen)).collect();
        for (selection, seen) in reads.lists {
            let hash = self.hasher.hash_one(&selection);
            self.selections.insert(hash, selection);
            read.push((hash, seen));
        }
        for &(hash, seen) in &read {
            let oldest = self.seen.entry((hash, Some(subject.clone()))).or_insert(seen);
            *oldest = seen.min(*oldest);
        }
        self.read_by.insert(subject.clone(), read.into_iter().map(|(hash, _)| hash).collect());
    }

    pub fn remove(&mut self, subject: &S) {
        for hash in self.read_by.remove(subject).unwrap_or_default() {
            self.seen.remove(&(hash, Some(subject.clone())));
            if self.readers(hash).next().is_none() {
                self.selections.remove(&hash);
            }
        }
    }

    pub fn contains(&self, subject: &S) -> bool {
        self.read_by.contains_key(subject)
    }

    /// The subjects whose last pass would see something else now. One may be named twice.
    pub fn woken_by(&self, change: &Change) -> Vec<S> {
        let object = self.hasher.hash_one(&change.key);
        let lists = self.selections.iter().filter(|(_, selection)| selection.covers(change));
        let by_list = lists.flat_map(|(hash, _)| self.readers(*hash));
        let only_by_list = by_list.filter(|(subject, _)| !self.seen.contains_key(&(object, Some((*subject).clone()))));
        let behind = self.readers(object).chain(only_by_list).filter(|(_, seen)| change.version > *seen);
        behind.map(|(subject, _)| subject.clone()).collect()
    }

    fn readers(&self, hash: u64) -> impl Iterator<Item = (&S, u64)> {
        let readers = self.seen.range((hash, None)..).take_while(move |((read, _), _)| *read == hash);
        readers.filter_map(|((_, subject), seen)| Some((subject.as_ref()?, *seen)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::merge::applied;
    use serde_json::{Value, json};

    fn patched(object: &Object, patch: &Value) -> Object {
        applied(&object.decode().unwrap(), patch).into()
    }

    fn host(version: u64, pool: &str) -> Object {
        let metadata =
            json!({"namespace": "n", "name": "h", "resourceVersion": version.to_string(), "labels": {"pool": pool}});
        json!({"apiVersion": "a.io/v1", "kind": "Host", "metadata": metadata}).into()
    }

    fn wakes(reads: &Reads, before: Option<Object>, after: Option<Object>) -> bool {
        let change = Change::between(before.as_ref(), after.as_ref()).unwrap();
        let mut index = WakeIndex::default();
        index.insert(&"subject", reads.clone());
        assert_eq!(!index.woken_by(&change).is_empty(), reads.is_affected_by(&change));
        index.remove(&"subject");
        assert!(index.seen.is_empty() && index.selections.is_empty() && index.woken_by(&change).is_empty());
        reads.is_affected_by(&change)
    }

    #[test]
    fn an_object_wakes_its_reader_when_it_appears_changes_or_goes() {
        let (mut missed, mut found) = (Reads::default(), Reads::default());
        missed.read(host(0, "").key(), None);
        found.read(host(0, "").key(), Some(&host(5, "a")));
        assert!(wakes(&missed, None, Some(host(1, "a"))));
        assert!(!wakes(&found, Some(host(4, "a")), Some(host(5, "a"))));
        assert!(wakes(&found, Some(host(5, "a")), Some(host(6, "a"))));
        assert!(wakes(&found, Some(host(5, "a")), None));
    }

    #[test]
    fn a_write_does_not_wake_its_writer_unless_it_covered_another_change() {
        for (replaced, expected) in [(5, false), (6, true)] {
            let mut reads = Reads::default();
            reads.read(host(0, "").key(), Some(&host(5, "a")));
            reads.wrote(replaced, &host(7, "a"));
            assert_eq!(wakes(&reads, Some(host(replaced, "a")), Some(host(7, "a"))), expected);
        }
    }

    #[test]
    fn a_list_is_woken_by_objects_entering_or_leaving_its_selection() {
        let mut reads = Reads::default();
        reads.listed(host(0, "").group_kind(), Some("n"), "pool=a".parse().unwrap(), &[]);
        assert!(wakes(&reads, Some(host(1, "b")), Some(host(2, "a"))));
        assert!(wakes(&reads, Some(host(1, "a")), Some(host(2, "b"))));
        assert!(!wakes(&reads, Some(host(1, "b")), Some(host(2, "c"))));
        assert!(!wakes(&reads, None, Some(patched(&host(2, "a"), &json!({"metadata": {"namespace": "other"}})))));
    }

    #[test]
    fn subjects_that_share_a_list_are_woken_each_by_what_it_saw() {
        let (mut index, change) = (WakeIndex::default(), Change::between(None, Some(&host(5, "a"))).unwrap());
        for (subject, listed) in [("early", &[3][..]), ("late", &[5]), ("twice", &[3, 5]), ("gone", &[3])] {
            let mut reads = Reads::default();
            for &version in listed {
                reads.listed(host(0, "").group_kind(), Some("n"), "pool=a".parse().unwrap(), &[host(version, "a")]);
            }
            index.insert(&subject, reads);
        }
        index.remove(&"gone");
        assert_eq!(index.woken_by(&change), ["early", "twice"]);
    }

    #[test]
    fn a_clusters_counters_wake_nobody_but_its_pause_does() {
        let cluster = |version, patch| {
            patched(
                &patched(&host(version, ""), &json!({"apiVersion": names::CORE_API_VERSION, "kind": "Cluster"})),
                &patch,
            )
        };
        let change = |patch| Change::between(Some(&cluster(1, json!({}))), Some(&cluster(2, patch)));
        assert!(change(json!({"status": {"workers": {"replicas": 3}}})).is_none());
        assert!(change(json!({"spec": {"paused": true}})).is_some());
    }

    #[test]
    fn a_node_that_fails_wakes_those_that_read_its_machine_and_not_those_that_listed_it() {
        let machine = |version, node: &str| {
            let status = json!({"conditions": [{"type": "NodeReady", "status": node}]});
            patched(
                &host(version, "a"),
                &json!({"apiVersion": names::CORE_API_VERSION, "kind": "Machine", "status": status}),
            )
        };
        let (up, mut own, mut sibling) = (machine(1, "True"), Reads::default(), Reads::default());
        own.read(up.key(), Some(&up));
        sibling.listed(up.group_kind(), Some("n"), Selector::default(), std::slice::from_ref(&up));
        for down in [machine(2, "Unknown"), machine(2, "False")] {
            assert!(wakes(&own, Some(up.clone()), Some(down.clone())));
            assert!(!wakes(&sibling, Some(up.clone()), Some(down.clone())));
            assert!(Change::between(Some(&down), Some(&machine(3, "True"))).is_none());
        }
    }
}
