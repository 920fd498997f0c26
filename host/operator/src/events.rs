//! Writes Kubernetes Events in the background, best effort, and a repeated one only now and then.

use crate::api::ApiClient;
use capwasm_contract::{Object, ObjectExt};
use capwasm_runtime::{call::Event, locked};
use jiff::Timestamp;
use k8s_openapi::api::{core::v1::ObjectReference, events::v1 as events};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta};
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::sync::mpsc;

/// The API server keeps an Event for an hour, so one that still holds stays visible.
const REPEAT_AFTER: Duration = Duration::from_secs(30 * 60);
const MAX_WAITING: usize = 1024;
const MAX_REMEMBERED: usize = 16 << 10;

pub struct Events {
    /// `flush` sends `None`, to learn when all before it has been sent.
    queue: mpsc::Sender<Option<Box<events::Event>>>,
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
        if self.0.len() >= MAX_REMEMBERED {
            self.0.clear();
        }
        self.0.insert(identity, now);
    }
}

impl Events {
    pub fn start(api: Arc<ApiClient>) -> Self {
        let (queue, mut waiting) = mpsc::channel::<Option<Box<events::Event>>>(MAX_WAITING);
        tokio::spawn(async move {
            while let Some(event) = waiting.recv().await {
                let Some(event) = event else { continue };
                if let Err(error) =
                    api.create_typed(event.metadata.namespace.as_deref().unwrap_or_default(), &*event).await
                {
                    tracing::debug!("dropped an event: {error}");
                }
            }
        });
        Self { queue, recent: Mutex::default() }
    }

    pub fn record(&self, plugin: &str, object: &Object, event: Event) {
        let (mut recent, now) = (locked(&self.recent), Instant::now());
        let identity = recent.0.hasher().hash_one((object.uid(), &event));
        if !recent.holds(identity, now) && self.queue.try_send(Some(manifest(plugin, object, event).into())).is_ok() {
            recent.add(identity, now);
        }
    }

    /// Waits until all that was recorded has been sent.
    pub async fn flush(&self) {
        let _ = self.queue.send(None).await;
        let _ = self.queue.reserve_many(MAX_WAITING).await;
    }
}

fn manifest(plugin: &str, object: &Object, Event { warning, reason, message }: Event) -> events::Event {
    let text = |text: &str| Some(text.to_owned());
    events::Event {
        metadata: ObjectMeta {
            generate_name: Some(format!("{}-", object.name())),
            namespace: text(if object.namespace().is_empty() { "default" } else { object.namespace() }),
            ..ObjectMeta::default()
        },
        regarding: Some(ObjectReference {
            api_version: text(object.api_version()),
            kind: text(object.kind()),
            namespace: text(object.namespace()),
            name: text(object.name()),
            uid: text(object.uid()),
            ..ObjectReference::default()
        }),
        type_: text(if warning { "Warning" } else { "Normal" }),
        action: text("Reconcile"),
        reason: Some(reason),
        note: Some(message),
        event_time: Some(MicroTime(Timestamp::now())),
        reporting_controller: Some(format!("wasm.cluster.x-k8s.io/{plugin}")),
        reporting_instance: text("capwasm"),
        ..events::Event::default()
    }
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
