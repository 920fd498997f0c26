//! Writes Kubernetes Events in the background, best effort, and a repeated one only now and then.

use crate::api::ApiClient;
use capwasm_contract::ObjectExt;
use capwasm_descriptor::ApiKind;
use capwasm_runtime::{ObjectStore, call::Event, locked};
use jiff::Timestamp;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::sync::mpsc;

const API_VERSION: &str = "events.k8s.io/v1";
/// The API server keeps an Event for an hour, so one that still holds stays visible.
const REPEAT_AFTER: Duration = Duration::from_secs(30 * 60);
const MOST_WAITING: usize = 1024;
const MOST_REMEMBERED: usize = 16 << 10;

pub struct Events {
    /// `None` is only there to be waited for.
    queue: mpsc::Sender<Option<Value>>,
    recent: Mutex<Recent>,
}

/// When each event was last sent, by its hash.
#[derive(Default)]
struct Recent(HashMap<u64, Instant>);

impl Recent {
    fn holds(&self, identity: u64, now: Instant) -> bool {
        self.0.get(&identity).is_some_and(|sent| now < *sent + REPEAT_AFTER)
    }

    fn add(&mut self, identity: u64, now: Instant) {
        // Sweeping only when the map would grow keeps the cost per event constant.
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, sent| now < *sent + REPEAT_AFTER);
        }
        if self.0.len() >= MOST_REMEMBERED {
            self.0.clear();
        }
        self.0.insert(identity, now);
    }
}

impl Events {
    pub fn start(api: Arc<ApiClient>) -> Self {
        let (queue, mut waiting) = mpsc::channel::<Option<Value>>(MOST_WAITING);
        tokio::spawn(async move {
            let kind = ApiKind::new(API_VERSION, "Event");
            while let Some(event) = waiting.recv().await {
                let Some(event) = event else { continue };
                if let Err(error) = api.create(&kind, event.namespace(), &event).await {
                    tracing::debug!("dropped an event: {error}");
                }
            }
        });
        Self { queue, recent: Mutex::default() }
    }

    pub fn record(&self, plugin: &str, object: &Value, event: Event) {
        let (mut recent, now) = (locked(&self.recent), Instant::now());
        let identity = recent.0.hasher().hash_one((object.uid(), &event));
        if !recent.holds(identity, now) && self.queue.try_send(Some(manifest(plugin, object, event))).is_ok() {
            recent.add(identity, now);
        }
    }

    /// Waits until all that was recorded has been sent.
    pub async fn flush(&self) {
        let _ = self.queue.send(None).await;
        let _ = self.queue.reserve_many(MOST_WAITING).await;
    }
}

fn manifest(plugin: &str, object: &Value, Event { warning, reason, message }: Event) -> Value {
    let namespace = if object.namespace().is_empty() { "default" } else { object.namespace() };
    json!({
        "apiVersion": API_VERSION,
        "kind": "Event",
        "metadata": {"generateName": format!("{}-", object.name()), "namespace": namespace},
        "regarding": {
            "apiVersion": object["apiVersion"], "kind": object["kind"],
            "namespace": object.namespace(), "name": object.name(), "uid": object.uid(),
        },
        "type": if warning { "Warning" } else { "Normal" },
        "action": "Reconcile",
        "reason": reason,
        "note": message,
        "eventTime": format!("{:.6}", Timestamp::now()),
        "reportingController": format!("wasm.cluster.x-k8s.io/{plugin}"),
        "reportingInstance": "capwasm",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_is_remembered_for_half_an_hour_and_old_ones_do_not_pile_up() {
        let (mut recent, start) = (Recent::default(), Instant::now());
        let at = |minute| start + Duration::from_mins(minute);
        for minute in 0..5000 {
            recent.add(minute, at(minute));
        }
        assert!(recent.holds(4971, at(5000)) && !recent.holds(4970, at(5000)));
        assert!(recent.0.len() < 500, "{} are kept", recent.0.len());
    }
}
