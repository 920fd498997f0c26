//! Runs the cloud of `cloud.rs` on loopback until standard input closes, and lets capwasm's harness control it.

mod cloud;
mod http;

use cloud::Cloud;
use http::{Reply, Request};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io;
use std::sync::{LazyLock, Mutex};
use std::time::Instant;

static SIMULATION: LazyLock<Mutex<Simulation>> = LazyLock::new(|| Mutex::new(Simulation::new()));

struct Simulation {
    cloud: Cloud,
    /// None in virtual time, which passes only when the harness says so.
    started: Option<Instant>,
    advanced: f64,
    calls: BTreeMap<&'static str, u64>,
    mutations: u64,
    bytes: usize,
}

impl Simulation {
    fn new() -> Self {
        let started = std::env::args().all(|argument| argument != "--virtual-time").then(Instant::now);
        Self { cloud: Cloud::new(), started, advanced: 0.0, calls: BTreeMap::new(), mutations: 0, bytes: 0 }
    }

    /// In seconds since the start.
    fn now(&self) -> f64 {
        self.started.map_or(self.advanced, |started| started.elapsed().as_secs_f64())
    }

    fn serve(&mut self, request: &Request) -> Reply {
        let ((call, answer), now) = (cloud::route(request), self.now());
        let reply = cloud::authenticate(request).err().unwrap_or_else(|| answer(&mut self.cloud, request, now));
        *self.calls.entry(call).or_default() += 1;
        self.mutations += u64::from(request.method != "GET");
        self.bytes += http::text(&request.body).len() + http::text(&reply.1).len();
        reply
    }

    fn control(&mut self, request: &Request) -> Reply {
        match (request.method.as_str(), &request.segments()[..]) {
            ("GET", ["resources"]) => return (200, json!(self.cloud.resources(self.now()))),
            ("POST", ["names"]) => return (200, cloud::names()),
            ("GET", ["stats"]) => return (200, self.stats()),
            ("DELETE", ["resources", kind, id]) if self.cloud.remove(kind, id) => {}
            ("POST", ["actions", "stop"]) if self.cloud.stop(&request.body["name"]) => {}
            ("POST", ["reset"]) => *self = Self::new(),
            ("POST", ["advance"]) => self.advanced += request.body["seconds"].as_f64().unwrap_or_default(),
            _ => return (404, json!("there is no such resource or action")),
        }
        (200, json!({}))
    }

    fn stats(&self) -> Value {
        let requests: u64 = self.calls.values().sum();
        json!({"requests": requests, "mutations": self.mutations, "bytes": self.bytes, "calls": self.calls})
    }
}

fn main() -> io::Result<()> {
    let endpoint = http::listen(|request| SIMULATION.lock().unwrap().serve(request))?;
    let control = http::listen(|request| SIMULATION.lock().unwrap().control(request))?;
    let variables = json!({"CLOUD_URL": endpoint, "CLOUD_TOKEN": cloud::TOKEN});
    println!("{}", json!({"control": control, "endpoint": endpoint, "variables": variables}));
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}
