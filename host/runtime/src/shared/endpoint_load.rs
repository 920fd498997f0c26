//! The calls that are using each endpoint. Those that wait for a slow one give up their plugin's slots, so it takes this
//! to keep them from piling up on it.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};
use tokio::sync::Semaphore;

pub(crate) struct EndpointLoad {
    pub calls: Arc<Semaphore>,
    /// Whether the last request to it was slow.
    pub is_slow: AtomicBool,
}

/// By origin and limit. An entry lasts as long as a call uses it.
#[derive(Default)]
pub(crate) struct EndpointLoads(HashMap<(String, u32), Weak<EndpointLoad>>);

impl EndpointLoads {
    pub fn of(&mut self, origin: &str, max_calls: u32) -> Arc<EndpointLoad> {
        let key = (origin.to_owned(), max_calls);
        self.0.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let load =
                Arc::new(EndpointLoad { calls: Arc::new(Semaphore::new(max_calls as usize)), is_slow: false.into() });
            self.0.retain(|_, load| load.strong_count() > 0);
            self.0.insert(key, Arc::downgrade(&load));
            load
        })
    }
}
