//! Real HTTP. It follows no redirect, reads no proxy variable and dials only the addresses that the gate checked.

mod handshake;
mod tls;

pub use handshake::client_identity;
pub use tls::crypto_provider;

use crate::call::{CallError, ErrorCode, HttpResponse, Identity};
use async_trait::async_trait;
use capwasm_grant::Trust;
use std::collections::HashMap;
use std::error::Error;
use std::net::{IpAddr, SocketAddr};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
const LOOKUP_LIFETIME: Duration = Duration::from_secs(30);
/// Arbitrary: far more endpoints than one host talks to at a time.
const MAX_ENTRIES: usize = 256;
/// Plugins choose their certificates, so a count alone would not bound what the clients hold.
const MAX_KEPT_TLS_BYTES: usize = 4 << 20;

/// Sends requests that the gate has allowed.
#[async_trait]
pub trait Transport: Send + Sync {
    async fn resolve(&self, name: &str) -> Result<Vec<IpAddr>, CallError>;

    async fn send(&self, request: Outbound) -> Result<HttpResponse, CallError>;
}

/// A request that the gate has allowed.
#[derive(Clone, Debug)]
pub struct Outbound {
    pub method: String,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    pub operation: Option<String>,
    pub connection: Connection,
    pub timeout: Duration,
    pub max_body_bytes: usize,
}

/// How to connect. Connections are reused only between requests that agree on all of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Connection {
    pub plugin: String,
    pub host: String,
    /// What `host` stands for. Empty if it is an address itself, or a proxy resolves it.
    pub addresses: Vec<IpAddr>,
    pub proxy: Option<String>,
    pub trust: Trust,
    pub identity: Option<Identity>,
}

/// The size of what a client is built from.
pub(crate) fn tls_bytes(trust: &Trust, identity: Option<&Identity>) -> usize {
    let identity = identity.into_iter().flat_map(|identity| [&identity.certificate, &identity.key]);
    trust.ca_bundle.iter().chain(&trust.thumbprints).chain(identity).map(|text| size_of::<String>() + text.len()).sum()
}

#[derive(Default)]
pub struct HttpTransport {
    clients: Mutex<HashMap<Connection, reqwest::Client>>,
    lookups: Mutex<HashMap<String, (Instant, Vec<IpAddr>)>>,
}

impl HttpTransport {
    fn keep_client(&self, connection: Connection, client: reqwest::Client) {
        let mut clients = crate::locked(&self.clients);
        let kept: usize = clients.keys().map(|kept| tls_bytes(&kept.trust, kept.identity.as_ref())).sum();
        if clients.len() >= MAX_ENTRIES || kept >= MAX_KEPT_TLS_BYTES {
            clients.clear();
        }
        clients.insert(connection, client);
    }

    fn keep_addresses(&self, name: &str, addresses: Vec<IpAddr>) {
        let mut lookups = crate::locked(&self.lookups);
        if lookups.len() >= MAX_ENTRIES {
            lookups.clear();
        }
        lookups.insert(name.to_owned(), (Instant::now(), addresses));
    }

    fn client(&self, connection: &Connection) -> Result<reqwest::Client, String> {
        if let Some(client) = crate::locked(&self.clients).get(connection) {
            return Ok(client.clone());
        }
        let mut builder = reqwest::Client::builder()
            .tls_backend_preconfigured(tls::config(&connection.trust, connection.identity.as_ref())?)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .no_proxy()
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(IDLE_TIMEOUT)
            .user_agent(concat!("capwasm/", env!("CARGO_PKG_VERSION")));
        if let Some(proxy) = &connection.proxy {
            builder = builder.proxy(reqwest::Proxy::all(proxy).map_err(|_| "the proxy's URL is unusable")?);
        } else if !connection.addresses.is_empty() {
            let addresses: Vec<_> = connection.addresses.iter().map(|&address| SocketAddr::new(address, 0)).collect();
            builder = builder.resolve_to_addrs(&connection.host, &addresses);
        }
        let client = builder.build().map_err(|error| root_cause(&error))?;
        self.keep_client(connection.clone(), client.clone());
        Ok(client)
    }
}

#[async_trait]
impl Transport for HttpTransport {
    async fn resolve(&self, name: &str) -> Result<Vec<IpAddr>, CallError> {
        if let Some((_, addresses)) =
            crate::locked(&self.lookups).get(name).filter(|(at, _)| at.elapsed() < LOOKUP_LIFETIME)
        {
            return Ok(addresses.clone());
        }
        let failed = |why: &dyn Error| ErrorCode::Unreachable.because(format!("cannot resolve {name}: {why}"));
        let found = tokio::time::timeout(CONNECT_TIMEOUT, tokio::net::lookup_host((name, 0))).await;
        let found = found.map_err(|error| failed(&error).after_timeout())?.map_err(|error| failed(&error))?;
        let mut addresses: Vec<_> = found.map(|address| address.ip()).collect();
        addresses.sort();
        addresses.dedup();
        self.keep_addresses(name, addresses.clone());
        Ok(addresses)
    }

    async fn send(&self, request: Outbound) -> Result<HttpResponse, CallError> {
        let origin = request.url.origin().ascii_serialization();
        let invalid = |problem: String| ErrorCode::Invalid.because(format!("{origin}: {problem}"));
        let method = request.method.parse().map_err(|_| invalid("bad method".to_owned()))?;
        let mut builder = self.client(&request.connection).map_err(invalid)?.request(method, request.url);
        for (name, value) in &request.headers {
            builder = builder.header(name, value);
        }
        // Some servers refuse a write without a length, even one with no body.
        if !request.body.is_empty() || matches!(&*request.method, "POST" | "PUT" | "PATCH") {
            builder = builder.header("content-length", request.body.len()).body(request.body);
        }
        let mut response = builder.timeout(request.timeout).send().await.map_err(|error| failure(&origin, &error))?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| failure(&origin, &error))? {
            if body.len() + chunk.len() > request.max_body_bytes {
                return Err(ErrorCode::Unavailable.because(format!("{origin}: the reply exceeds spec.limits.bodyMiB")));
            }
            body.extend_from_slice(&chunk);
        }
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let phrase = response.extensions().get::<hyper::ext::ReasonPhrase>().map(|phrase| text(phrase.as_bytes()));
        Ok(HttpResponse {
            status: response.status().as_u16(),
            reason: phrase.or_else(|| response.status().canonical_reason().map(str::to_owned)).unwrap_or_default(),
            headers: response
                .headers()
                .iter()
                .map(|(name, value)| (name.to_string(), text(value.as_bytes())))
                .collect(),
            body,
        })
    }
}

/// The innermost error, which says what happened without repeating the URL and its query.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    causes(error).last().unwrap_or(error).to_string()
}

/// An error and all that it wraps. An I/O error's `source` skips the one directly inside it.
pub fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<std::io::Error>() {
        Some(io) => io.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
}

fn failure(origin: &str, error: &reqwest::Error) -> CallError {
    let cause = if error.source().is_some() { root_cause(error) } else { "the request failed".to_owned() };
    match tls::refusal(error) {
        Some(refusal) => ErrorCode::Untrusted.because(format!("{origin}: {refusal}")),
        None if error.is_builder() => ErrorCode::Invalid.because(format!("{origin}: {cause}")),
        None => {
            let code = if error.is_connect() { ErrorCode::Unreachable } else { ErrorCode::Unavailable };
            if error.is_timeout() {
                code.because(format!("{origin}: no complete answer in time")).after_timeout()
            } else {
                code.because(format!("{origin}: {cause}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clients_with_large_bundles_do_not_pile_up() {
        let transport = HttpTransport::default();
        for index in 0..40 {
            let padded = format!("{}{index:040}", " ".repeat(MAX_KEPT_TLS_BYTES / 16));
            let trust = Trust { thumbprints: vec![padded], ..Trust::default() };
            let (plugin, host) = ("toy".to_owned(), "localhost".to_owned());
            let connection = Connection { plugin, host, addresses: Vec::new(), proxy: None, trust, identity: None };
            transport.client(&connection).unwrap();
            assert!(crate::locked(&transport.clients).len() <= 16);
        }
    }
}
