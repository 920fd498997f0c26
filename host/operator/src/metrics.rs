//! Prometheus metrics. Their names and labels are a promise to users: see docs/reference/metrics.md.

mod endpoints;
mod objects;

pub use objects::Fleet;

use capwasm_contract::Verdict;
use capwasm_runtime::call::{CallError, HttpResponse};
use capwasm_runtime::{GuestError, PassResult};
use endpoints::Endpoints;
use objects::Fleets;
use prometheus_client::encoding::text::{encode, encode_registry};
use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram};
use prometheus_client::registry::{Metric, Registry};
use std::time::Duration;

const PASS_SECONDS: [f64; 9] = [0.001, 0.005, 0.025, 0.1, 0.5, 1.0, 5.0, 15.0, 60.0];

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    registry: Registry,
    passes: Family<Labels, Counter>,
    errors: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
    refusals: Family<Labels, Counter>,
    traps: Family<Labels, Counter>,
    http_requests: Family<Labels, Counter>,
    webhook_requests: Family<Labels, Counter>,
    queued: Family<Labels, Gauge>,
    running: Family<Labels, Gauge>,
    ready: Family<Labels, Gauge>,
    up_to_date: Family<Labels, Gauge>,
    pub leader: Gauge,
    endpoints: Endpoints,
    pub fleets: Fleets,
}

fn labels(plugin: &str, more: &[(&'static str, &str)]) -> Labels {
    [("plugin", plugin)].iter().chain(more).map(|(name, value)| (*name, (*value).to_owned())).collect()
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("capwasm");
        let histograms = Family::new_with_constructor((|| Histogram::new(PASS_SECONDS)) as fn() -> Histogram);
        Self {
            passes: add(&mut registry, "passes", "Passes, by how they ended", Family::default()),
            errors: add(&mut registry, "pass_errors", "Passes that ended in a failure", Family::default()),
            durations: add(&mut registry, "pass_duration_seconds", "How long passes took", histograms),
            refusals: add(&mut registry, "refusals", "Passes in which the grant refused a call", Family::default()),
            traps: add(&mut registry, "traps", "Calls that trapped or exceeded a limit", Family::default()),
            http_requests: add(&mut registry, "http_requests", "Plugins' HTTP requests, by status", Family::default()),
            webhook_requests: add(&mut registry, "webhook_requests", "Webhook calls, by result", Family::default()),
            queued: add(&mut registry, "queue_depth", "Objects that are due and wait for a slot", Family::default()),
            running: add(&mut registry, "running_passes", "Passes under way", Family::default()),
            ready: add(&mut registry, "plugin_ready", "1 if the plugin is loaded and lacks nothing", Family::default()),
            up_to_date: add(
                &mut registry,
                "plugin_up_to_date",
                "0 while the plugin's file is refused",
                Family::default(),
            ),
            leader: add(&mut registry, "leader", "1 if this replica is the one that acts", Gauge::default()),
            endpoints: Endpoints::new(&mut registry),
            fleets: Fleets::default(),
            registry,
        }
    }

    /// In the OpenMetrics text format.
    pub fn text(&self) -> String {
        let mut text = String::new();
        let _ = encode_registry(&mut text, &self.registry);
        let _ = encode(&mut text, &self.fleets.census(jiff::Timestamp::now()));
        text
    }

    pub fn pass(&self, plugin: &str, kind: &str, result: &PassResult, duration: Duration) {
        let verdict = result.called.as_ref().map(|(_, verdict)| verdict);
        let (outcome, is_error) = match (&result.error, verdict) {
            (Some(error), _) if error.is_contention() => ("conflict", false),
            (Some(_), _) => ("host_error", true),
            (None, None) => ("not_called", false),
            (None, Some(Verdict::Done(_))) => ("done", false),
            (None, Some(Verdict::Waiting(..))) => ("waiting", false),
            (None, Some(Verdict::Transient(_))) => ("transient", true),
            (None, Some(Verdict::Permanent(_))) => ("permanent", true),
            (None, Some(Verdict::CredentialsRejected(_))) => ("credentials_rejected", true),
        };
        let is_trap = result.guest_error.as_ref().is_some_and(GuestError::is_plugins_fault);
        let (of_plugin, of_kind) = (labels(plugin, &[]), labels(plugin, &[("kind", kind)]));
        self.passes.get_or_create(&labels(plugin, &[("kind", kind), ("result", outcome)])).inc();
        self.durations.get_or_create(&of_kind).observe(duration.as_secs_f64());
        // Adding zero makes the series exist, so that an alert sees its first increase.
        self.errors.get_or_create(&of_kind).inc_by(is_error.into());
        self.refusals.get_or_create(&of_plugin).inc_by(result.refused.into());
        self.traps.get_or_create(&of_plugin).inc_by(is_trap.into());
    }

    pub fn http_request(
        &self,
        plugin: &str,
        origin: &str,
        reply: &Result<HttpResponse, CallError>,
        duration: Duration,
    ) {
        self.endpoints.observe(plugin, origin, reply, duration);
        let code = reply.as_ref().map_or_else(|_| "none".to_owned(), |reply| reply.status.to_string());
        self.http_requests.get_or_create(&labels(plugin, &[("code", &code)])).inc();
    }

    pub fn webhook_request(&self, plugin: &str, webhook: &str, result: &str) {
        self.webhook_requests.get_or_create(&labels(plugin, &[("webhook", webhook), ("result", result)])).inc();
    }

    /// The gauges of queued and of running passes.
    pub fn load(&self, plugin: &str) -> [Gauge; 2] {
        [&self.queued, &self.running].map(|family| family.get_or_create(&labels(plugin, &[])).clone())
    }

    pub fn state(&self, plugin: &str, is_ready: bool, is_up_to_date: bool) {
        self.ready.get_or_create(&labels(plugin, &[])).set(is_ready.into());
        self.up_to_date.get_or_create(&labels(plugin, &[])).set(is_up_to_date.into());
    }

    /// Removes the gauges of a plugin that is not meant to run here.
    pub fn forget(&self, plugin: &str) {
        for family in [&self.queued, &self.running, &self.ready, &self.up_to_date] {
            family.remove(&labels(plugin, &[]));
        }
    }
}
