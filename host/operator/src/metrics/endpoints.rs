//! How each endpoint answers.

use super::{Labels, add, labels};
use capwasm_runtime::call::{CallError, ErrorCode, HttpResponse};
use capwasm_runtime::locked;
use prometheus_client::metrics::{counter::Counter, family::Family, histogram::Histogram};
use prometheus_client::registry::Registry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const REQUEST_SECONDS: [f64; 8] = [0.01, 0.05, 0.25, 1.0, 2.5, 5.0, 10.0, 30.0];
/// For one plugin. Under a wildcard, tenants choose the endpoints.
const MAX_ENDPOINTS: usize = 32;
/// One that has had no request for so long gives up its series to a new one.
const DISUSED_AFTER: Duration = Duration::from_secs(3600);
const OTHER_ENDPOINT: &str = "other";
const RESULTS: [&str; 7] = ["ok", "client_error", "throttled", "server_error", "untrusted", "timeout", "unreachable"];

pub struct Endpoints {
    requests: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
    /// By plugin: the endpoints that have series of their own, and when each was last called.
    last_used: Mutex<HashMap<String, BTreeMap<String, Instant>>>,
}

impl Endpoints {
    pub fn new(registry: &mut Registry) -> Self {
        let histograms = Family::new_with_constructor((|| Histogram::new(REQUEST_SECONDS)) as fn() -> Histogram);
        Self {
            requests: add(registry, "endpoint_requests", "Requests to each endpoint, by result", Family::default()),
            durations: add(
                registry,
                "endpoint_request_duration_seconds",
                "How long requests to each endpoint took",
                histograms,
            ),
            last_used: Mutex::default(),
        }
    }

    pub fn observe(&self, plugin: &str, origin: &str, reply: &Result<HttpResponse, CallError>, duration: Duration) {
        let endpoint = ("endpoint", self.label(plugin, origin, Instant::now()));
        self.requests.get_or_create(&labels(plugin, &[endpoint, ("result", result(reply))])).inc();
        self.durations.get_or_create(&labels(plugin, &[endpoint])).observe(duration.as_secs_f64());
    }

    fn label<'a>(&self, plugin: &str, origin: &'a str, now: Instant) -> &'a str {
        let mut last_used = locked(&self.last_used);
        let known = last_used.entry(plugin.to_owned()).or_default();
        if known.len() >= MAX_ENDPOINTS && !known.contains_key(origin) {
            for (disused, _) in known.extract_if(.., |_, used| *used + DISUSED_AFTER <= now) {
                let endpoint = ("endpoint", disused.as_str());
                self.durations.remove(&labels(plugin, &[endpoint]));
                for result in RESULTS {
                    self.requests.remove(&labels(plugin, &[endpoint, ("result", result)]));
                }
            }
        }
        // A host's name may hold a quotation mark, and the encoder escapes nothing.
        if origin.contains('"') || (known.len() >= MAX_ENDPOINTS && !known.contains_key(origin)) {
            return OTHER_ENDPOINT;
        }
        known.insert(origin.to_owned(), now);
        origin
    }
}

fn result(reply: &Result<HttpResponse, CallError>) -> &'static str {
    let [ok, client_error, throttled, server_error, untrusted, timeout, unreachable] = RESULTS;
    match reply.as_ref().map(|reply| reply.status) {
        Ok(429) => throttled,
        Ok(500..) => server_error,
        Ok(400..) => client_error,
        Ok(_) => ok,
        Err(error) if error.code == ErrorCode::Untrusted => untrusted,
        Err(error) if error.timed_out => timeout,
        Err(_) => unreachable,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plugin_has_few_endpoints_with_series_of_their_own_and_disused_ones_make_room() {
        let mut registry = Registry::default();
        let (endpoints, failure) = (Endpoints::new(&mut registry), Err(ErrorCode::Unreachable.because("refused")));
        for index in 0..100 {
            endpoints.observe("toy", &format!("https://{index}.example"), &failure, Duration::ZERO);
        }
        let series = || {
            let mut text = String::new();
            prometheus_client::encoding::text::encode(&mut text, &registry).unwrap();
            text.lines().filter(|line| line.starts_with("endpoint_requests_total")).count()
        };
        assert_eq!(series(), MAX_ENDPOINTS + 1);
        assert_eq!(endpoints.label("another", "https://new.example", Instant::now()), "https://new.example");
        assert_eq!(
            endpoints.label("toy", "https://new.example", Instant::now() + DISUSED_AFTER),
            "https://new.example"
        );
        assert_eq!(series(), 1);
    }
}
