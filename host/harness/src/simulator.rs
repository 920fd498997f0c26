//! Starts simulators and speaks their control protocol: see tests/simulators/README.md.

use crate::locked;
use crate::scenario::{SimulatorSpec, Values};
use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use url::{Host, Url};

/// Generous, since tests share their machine with builds.
const TIMEOUT: Duration = Duration::from_secs(120);
/// How long a simulator has to clean up after itself.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Resource {
    pub kind: String,
    pub id: String,
    pub name: String,
    pub seeded: bool,
    #[serde(rename = "providerID", skip_serializing_if = "Option::is_none")]
    pub provider_id: Option<String>,
    pub running: bool,
    pub details: Value,
}

impl Resource {
    /// Whether `kind`, `kind/name` or `kind/id` covers it.
    pub fn is_named(&self, reference: &str) -> bool {
        match reference.split_once('/') {
            Some((kind, name)) => self.kind == kind && (self.name == name || self.id == name),
            None => self.kind == reference,
        }
    }
}

impl std::fmt::Display for Resource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{} (id {})", self.kind, self.name, self.id)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Stats {
    pub mutations: u64,
    pub calls: BTreeMap<String, u64>,
}

/// All that a simulator has of each sort, if it says.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Names {
    pub calls: Option<Vec<String>>,
    pub kinds: Option<Vec<String>>,
    pub actions: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct Greeting {
    control: String,
    pub endpoint: String,
    #[serde(default)]
    pub variables: Values,
}

pub struct Simulator {
    pub greeting: Greeting,
    spec: SimulatorSpec,
    client: reqwest::Client,
    /// Its virtual time, which is moved only when something is about to look.
    elapsed: Mutex<Duration>,
    process: Option<Child>,
}

impl Simulator {
    /// Its endpoint, and each variable that is a loopback URL.
    pub fn origins(&self) -> Result<Vec<Url>> {
        let endpoint = &self.greeting.endpoint;
        let mut origins =
            vec![Url::parse(endpoint).with_context(|| format!("the simulator's endpoint is {endpoint:?}"))?];
        for url in self.greeting.variables.values().filter_map(|value| Url::parse(value.as_str()?).ok()) {
            let is_loopback = match url.host() {
                Some(Host::Ipv4(address)) => address.is_loopback(),
                Some(Host::Ipv6(address)) => address.is_loopback(),
                host => host == Some(Host::Domain("localhost")),
            };
            let is_new = origins.iter().all(|known| known.origin() != url.origin());
            if is_loopback && is_new && matches!(url.scheme(), "http" | "https") {
                origins.push(url);
            }
        }
        Ok(origins)
    }

    /// Moves its time forward to the harness's.
    pub async fn catch_up(&self, elapsed: Duration) -> Result<()> {
        let behind = elapsed.saturating_sub(std::mem::replace(&mut locked(&self.elapsed), elapsed));
        if !behind.is_zero() {
            self.request::<Value>(Method::POST, &["advance"], json!({"seconds": behind.as_secs_f64()})).await?;
        }
        Ok(())
    }

    pub async fn resources(&self) -> Result<Vec<Resource>> {
        self.request(Method::GET, &["resources"], Value::Null).await
    }

    pub async fn stats(&self) -> Result<Stats> {
        self.request(Method::GET, &["stats"], Value::Null).await
    }

    /// `calls` are for a simulator that cannot list its own. One that does not know this request tells nothing.
    pub async fn names(&self, calls: &[&str]) -> Names {
        self.request(Method::POST, &["names"], json!({"calls": calls})).await.unwrap_or_default()
    }

    pub async fn remove(&self, resource: &Resource) -> Result<Value> {
        self.request(Method::DELETE, &["resources", &resource.kind, &resource.id], Value::Null).await
    }

    pub async fn action(&self, name: &str, body: &Values) -> Result<Value> {
        self.request(Method::POST, &["actions", name], json!(body)).await
    }

    async fn reset(&self) -> Result<Value> {
        *locked(&self.elapsed) = Duration::ZERO;
        self.request(Method::POST, &["reset"], json!({})).await
    }

    async fn request<T: DeserializeOwned>(&self, method: Method, path: &[&str], body: Value) -> Result<T> {
        let control = &self.greeting.control;
        let mut url = Url::parse(control).with_context(|| format!("the simulator's control URL is {control:?}"))?;
        url.path_segments_mut().ok().context("the control URL has no host")?.pop_if_empty().extend(path);
        let what = format!("the simulator's {method} /{}", path.join("/"));
        let request = self.client.request(method, url).header("content-type", "application/json");
        let request = if body.is_null() { request } else { request.body(body.to_string()) };
        let response = request.send().await.with_context(|| what.clone())?;
        let (status, text) = (response.status(), response.text().await.with_context(|| what.clone())?);
        ensure!(status.is_success(), "{what}: {status}: {}", text.trim());
        serde_json::from_str(if text.trim().is_empty() { "null" } else { &text }).context(what)
    }
}

/// Simulators that are reset between runs, since that is much quicker than starting one.
pub struct Simulators {
    directories: Vec<PathBuf>,
    client: reqwest::Client,
    all: Mutex<Vec<Arc<Simulator>>>,
}

impl Simulators {
    /// Looks for programs in these directories, then on `PATH`.
    pub fn new(directories: Vec<PathBuf>) -> Result<Self> {
        // It fails only if there is a provider already.
        #[expect(deprecated, reason = "the control protocol is plain HTTP, and the client only insists on having one")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(TIMEOUT).build()?;
        Ok(Self { directories, client, all: Mutex::default() })
    }

    /// A simulator in its initial state, which is the caller's until it drops it.
    pub async fn lease(&self, spec: &SimulatorSpec) -> Result<Arc<Simulator>> {
        let is_idle = |one: &&Arc<Simulator>| one.spec == *spec && Arc::strong_count(one) == 1;
        let idle = locked(&self.all).iter().find(is_idle).cloned();
        if let Some(simulator) = idle {
            return simulator.reset().await.map(|_| simulator);
        }
        let (greeting, process) = match spec.control.clone().zip(spec.endpoint.clone()) {
            Some((control, endpoint)) => (Greeting { control, endpoint, variables: spec.variables.clone() }, None),
            None => start(self.command(spec)?).await.map(|(greeting, process)| (greeting, Some(process)))?,
        };
        let (spec, client) = (spec.clone(), self.client.clone());
        let simulator = Arc::new(Simulator { greeting, spec, client, elapsed: Mutex::default(), process });
        if simulator.process.is_none() {
            simulator.reset().await?;
        }
        locked(&self.all).push(simulator.clone());
        Ok(simulator)
    }

    fn command(&self, spec: &SimulatorSpec) -> Result<Command> {
        if let [program, arguments @ ..] = &spec.command[..] {
            let mut command = Command::new(program);
            command.args(arguments);
            return Ok(command);
        }
        let file = format!("sim-{}", spec.name.as_deref().unwrap_or_default());
        let path = std::env::var_os("PATH").unwrap_or_default();
        let directories = self.directories.iter().cloned().chain(std::env::split_paths(&path));
        let program = directories.map(|directory| directory.join(&file)).find(|path| path.is_file());
        let mut command = Command::new(program.with_context(|| {
            let searched: Vec<_> = self.directories.iter().map(|directory| directory.display().to_string()).collect();
            format!("there is no {file} in {} or on PATH; build it, or give --simulator-dir", searched.join(", "))
        })?);
        command.arg("--virtual-time");
        Ok(command)
    }

    /// Lets each simulator end by itself, and kills one that does not.
    pub async fn stop(&self) {
        let all = std::mem::take(&mut *locked(&self.all));
        for mut process in all.into_iter().filter_map(|simulator| Arc::into_inner(simulator)?.process) {
            // Waiting closes its standard input.
            let _ = tokio::time::timeout(GRACE, process.wait()).await;
        }
    }
}

async fn start(mut command: Command) -> Result<(Greeting, Child)> {
    let program = command.as_std().get_program().display().to_string();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
    let mut process = command.spawn().with_context(|| format!("cannot start the simulator {program}"))?;
    let (mut output, mut line) = (BufReader::new(process.stdout.take().context("its output is piped")?), String::new());
    let silence = || format!("the simulator {program} printed no line in {TIMEOUT:?}");
    tokio::time::timeout(TIMEOUT, output.read_line(&mut line)).await.with_context(silence)??;
    ensure!(!line.is_empty(), "the simulator {program} ended without printing its addresses");
    // A full pipe would stop it.
    tokio::spawn(async move { tokio::io::copy(&mut output, &mut tokio::io::sink()).await });
    let greeting = serde_json::from_str(&line);
    Ok((greeting.with_context(|| format!("the simulator {program} began with {line:?}"))?, process))
}
