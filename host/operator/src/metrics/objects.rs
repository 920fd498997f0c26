//! Gauges of the objects that are not ready or are being deleted. They are counted from the cache at each scrape, so
//! nothing is kept for them.

use super::{Labels, labels};
use crate::cache::Watch;
use capwasm_contract::{Object, ObjectExt, items, names};
use capwasm_runtime::locked;
use jiff::Timestamp;
use prometheus_client::metrics::{family::Family, gauge::Gauge};
use prometheus_client::registry::Registry;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

/// For one kind. Plugins choose their reasons, so only the most frequent get a series.
const MAX_REASONS: usize = 16;
const OTHER_REASON: &str = "Other";

/// The objects that one controller is in charge of. They are counted for as long as it holds this.
pub struct Fleet {
    pub plugin: String,
    pub watch_filter: Option<String>,
    pub watches: Vec<Arc<Watch>>,
}

#[derive(Default)]
pub struct Fleets(Mutex<Vec<Weak<Fleet>>>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Trouble {
    NotReady,
    Deleting,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Tally {
    objects: i64,
    oldest_seconds: i64,
}

impl Fleets {
    pub fn add(&self, fleet: &Arc<Fleet>) {
        let mut fleets = locked(&self.0);
        fleets.retain(|fleet| fleet.strong_count() > 0);
        fleets.push(Arc::downgrade(fleet));
    }

    pub fn census(&self, now: Timestamp) -> Registry {
        let mut registry = Registry::with_prefix("capwasm");
        let mut add = |name, help| super::add(&mut registry, name, help, Family::<Labels, Gauge>::default());
        let all = add("objects", "Objects that this replica is in charge of");
        let not_ready = [
            add("objects_not_ready", "Objects that are not ready, and not being deleted, by reason"),
            add("objects_not_ready_oldest_seconds", "How long the oldest unready object has been unready"),
        ];
        let deleting = [
            add("objects_deleting", "Objects that are being deleted, by reason"),
            add("objects_deleting_oldest_seconds", "How long ago the oldest unfinished deletion began"),
        ];
        let fleets = Vec::from_iter(locked(&self.0).iter().filter_map(Weak::upgrade));
        for (fleet, watch) in fleets.iter().flat_map(|fleet| fleet.watches.iter().map(move |watch| (fleet, watch))) {
            let mut objects = watch.objects();
            let filter = fleet.watch_filter.as_deref();
            objects.retain(|object| filter.is_none() || object.label(names::WATCH_FILTER_LABEL) == filter);
            let kind = ("kind", watch.kind().kind.as_str());
            // Two of a plugin's groups may each have a kind of that name.
            all.get_or_create(&labels(&fleet.plugin, &[kind])).inc_by(objects.len() as i64);
            for (trouble, [count, age]) in [(Trouble::NotReady, &not_ready), (Trouble::Deleting, &deleting)] {
                for (reason, tally) in tally(&objects, trouble, now) {
                    let labels = labels(&fleet.plugin, &[kind, ("reason", &reason)]);
                    count.get_or_create(&labels).inc_by(tally.objects);
                    let age = age.get_or_create(&labels);
                    age.set(age.get().max(tally.oldest_seconds));
                }
            }
        }
        registry
    }
}

fn tally(objects: &[Object], trouble: Trouble, now: Timestamp) -> BTreeMap<String, Tally> {
    let count = |tallies: &mut BTreeMap<String, Tally>, reason: &str, more: Tally| {
        let tally = tallies.entry(reason.to_owned()).or_default();
        *tally = Tally {
            objects: tally.objects + more.objects,
            oldest_seconds: tally.oldest_seconds.max(more.oldest_seconds),
        };
    };
    let (mut by_reason, mut bounded) = Default::default();
    for (object, since) in objects.iter().filter_map(|object| Some((object, since(object, trouble)?))) {
        let oldest_seconds = now.duration_since(since).as_secs().max(0);
        count(&mut by_reason, reason(object), Tally { objects: 1, oldest_seconds });
    }
    let mut frequent = Vec::from_iter(by_reason);
    frequent.sort_by_key(|(reason, tally)| (!matches!(&**reason, "Paused" | "DeletionBraked"), -tally.objects));
    for (rank, (reason, tally)) in frequent.iter().enumerate() {
        count(&mut bounded, if rank < MAX_REASONS { reason } else { OTHER_REASON }, *tally);
    }
    bounded
}

/// Anyone who may write a status can put anything there, and the encoder escapes nothing.
fn reason(object: &Object) -> &str {
    let is_plain =
        |reason: &&str| (1..=64).contains(&reason.len()) && reason.bytes().all(|byte| byte.is_ascii_alphanumeric());
    match object.paused_message() {
        Some(message) if !message.is_empty() => "Paused",
        // It has had no pass since its deletion began.
        _ if object.ready_reason() == Some("Ready") => "Deleting",
        _ => object.ready_reason().filter(is_plain).unwrap_or(OTHER_REASON),
    }
}

/// Since when the object has been in this trouble. One without a `Ready` condition is not the host's to make ready.
fn since(object: &Object, trouble: Trouble) -> Option<Timestamp> {
    match trouble {
        Trouble::Deleting => object.deleted(),
        Trouble::NotReady if object.is_deleting() || object.ready_reason()? == "Ready" => None,
        Trouble::NotReady => {
            let status = object.part("/status");
            let mut conditions = items(&status["v1beta2"]["conditions"]).iter().chain(items(&status["conditions"]));
            let ready = conditions.find(|one| one["type"] == "Ready").filter(|ready| ready["status"] != "True")?;
            ready["lastTransitionTime"].as_str().and_then(|time| time.parse().ok()).or(object.created())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn object(reason: &str, since: i64, deleted: Option<i64>) -> Object {
        let status = if reason == "Ready" { "True" } else { "False" };
        let ready = json!({"type": "Ready", "status": status, "reason": reason, "lastTransitionTime": at(since)});
        json!({"metadata": {"deletionTimestamp": deleted.map(at)}, "status": {"conditions": [ready]}}).into()
    }

    fn seen(objects: &[Object], trouble: Trouble) -> Vec<String> {
        let line = |(reason, tally): (String, Tally)| format!("{reason} {} {}", tally.objects, tally.oldest_seconds);
        tally(objects, trouble, at(100)).into_iter().map(line).collect()
    }

    #[test]
    fn objects_are_counted_by_reason_with_the_age_of_the_oldest() {
        let objects = [
            object("Ready", 0, None),
            json!({"metadata": {}}).into(),
            object("Cloning", 90, None),
            object("Cloning", 70, None),
            object("a\"} 1\n", 99, None),
            object("Unreachable", 0, Some(40)),
            object("Ready", 0, Some(95)),
        ];
        assert_eq!(seen(&objects, Trouble::NotReady), ["Cloning 2 30", "Other 1 1"]);
        assert_eq!(seen(&objects, Trouble::Deleting), ["Deleting 1 5", "Unreachable 1 60"]);
    }

    #[test]
    fn any_number_of_reasons_makes_few_series_and_loses_no_object() {
        let objects = Vec::from_iter((0..100).map(|index| object(&format!("Reason{index}"), 0, None)));
        let tallies = tally(&objects, Trouble::NotReady, at(1));
        assert_eq!((tallies.len(), tallies.values().map(|tally| tally.objects).sum()), (MAX_REASONS + 1, 100));
    }
}
