//! A Kubernetes API server, for kinds that are not known at compile time. Every read is live.

mod connection;
mod discovery;
mod errors;
pub mod kubeconfig;
mod logs;
mod reading;
mod rights;
mod sending;
mod store;
#[cfg(test)]
mod tests;

pub use reading::{Detail, WatchEvent};
pub use store::kind_of;

use capwasm_descriptor::ApiKind;
use capwasm_grant::RateLimit;
use capwasm_runtime::RateLimiter;
use capwasm_runtime::call::{CallError, ErrorCode};
use connection::Connector;
use discovery::Resource;
use http::header;
use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// For an untrusted server: a few times a full page of large objects.
const MAX_REPLY_BYTES: usize = 16 << 20;

pub struct ApiClient {
    /// What to call it in messages.
    name: String,
    connector: Connector,
    client: kube::Client,
    timeout: Duration,
    throttle: Option<(RateLimit, Mutex<RateLimiter>)>,
    /// Where the throttle's clock starts.
    created: Instant,
    max_reply_bytes: usize,
    resources: Mutex<HashMap<ApiKind, Resource>>,
    unauthorized: AtomicBool,
    is_read_only: bool,
}

impl ApiClient {
    pub fn new(name: &str, mut config: kube::Config, timeout: Duration) -> Result<Self, CallError> {
        let agent = concat!("capwasm/", env!("CARGO_PKG_VERSION"));
        config.headers.push((header::USER_AGENT, header::HeaderValue::from_static(agent)));
        let connector = connection::connector(config).map_err(|error| {
            ErrorCode::Unreachable.because(format!("the kubeconfig for {name} is unusable: {error}"))
        })?;
        Ok(Self {
            name: name.to_owned(),
            client: connector(),
            connector,
            timeout,
            throttle: None,
            created: Instant::now(),
            max_reply_bytes: usize::MAX,
            resources: Mutex::default(),
            unauthorized: false.into(),
            is_read_only: false,
        })
    }

    /// Keeps to so many requests a second, after a burst.
    pub fn throttled(self, (per_second, burst): (f64, u32)) -> Self {
        Self { throttle: Some((RateLimit { per_second, burst: Some(burst) }, Mutex::default())), ..self }
    }

    /// A client on the same connections whose requests neither wait for this one's nor delay them.
    pub fn detached(&self) -> Self {
        let (name, connector, client) = (self.name.clone(), self.connector.clone(), self.client.clone());
        let (resources, unauthorized) = Default::default();
        Self { name, connector, client, throttle: None, resources, unauthorized, ..*self }
    }

    /// The same on connections of its own, so that it never draws a dead one that others have left in the pool.
    pub fn separate(&self, timeout: Duration) -> Self {
        Self { client: (self.connector)(), timeout, ..self.detached() }
    }

    /// Bounds how much one reply can make the host hold.
    pub fn untrusted(self) -> Self {
        Self { max_reply_bytes: MAX_REPLY_BYTES, ..self }
    }

    /// Refuses to send anything but a GET.
    pub fn read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }

    /// Whether the server has ever refused its credentials.
    pub fn was_unauthorized(&self) -> bool {
        self.unauthorized.load(Ordering::Relaxed)
    }
}

fn malformed(error: impl std::fmt::Display) -> CallError {
    ErrorCode::Invalid.because(format!("cannot form the request: {error}"))
}
