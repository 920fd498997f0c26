//! A handle on a simulator; see `tests/simulators/README.md` for the protocol.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use async_trait::async_trait;
use http::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Infrastructure, Process, Server, Variables, background, loopback, workspace};

/// A running simulator, on real time. It stops when this is dropped.
pub struct Simulator {
    /// The origin of the simulated service.
    pub endpoint: String,
    /// What manifests need in order to use it.
    pub variables: Variables,
    control: String,
    _process: Process,
}

/// Something that exists in a simulator.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Resource {
    /// `server` for anything that boots as a machine.
    pub kind: String,
    /// Unique within its kind.
    pub id: String,
    /// For a server, its host name.
    pub name: String,
    /// Whether it stands for the user's own.
    pub seeded: bool,
    /// What a cloud controller would give a server's Node.
    #[serde(rename = "providerID")]
    pub provider_id: Option<String>,
    /// Whether a server has booted.
    pub running: bool,
    /// Whatever else the simulator tells.
    pub details: Value,
}

/// A simulator's requests since its last reset.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Stats {
    /// All of them.
    pub requests: u64,
    /// Those that asked for a change to a resource.
    pub mutations: u64,
    /// The bodies of requests and replies.
    pub bytes: u64,
    /// Requests by name.
    pub calls: BTreeMap<String, u64>,
}

impl Stats {
    /// How often one call was made.
    pub fn count(&self, call: &str) -> u64 {
        self.calls.get(call).copied().unwrap_or_default()
    }
}

#[derive(Deserialize)]
struct Greeting {
    control: String,
    endpoint: String,
    variables: Variables,
}

impl Simulator {
    /// Builds and starts `tests/simulators/cmd/<name>`.
    pub async fn start(name: &str) -> Result<Self> {
        let own = name.to_owned();
        Self::spawn(name, Command::new(background::blocking(move || capwasm_artifacts::build::simulator(&own)).await?))
            .await
    }

    /// Starts any program that speaks the protocol.
    pub async fn spawn(name: &str, mut command: Command) -> Result<Self> {
        let name = name.to_owned();
        background::blocking(move || {
            let directory = workspace::directory(&format!("sim-{name}"))?;
            command.env("TMPDIR", directory.join(workspace::SCRATCH)).stdin(Stdio::piped()).stdout(Stdio::piped());
            let process = Process::spawn_with_own_stdio(command, &directory.join("simulator.log"))?;

            let (stdout, mut line) = (process.child().stdout.take().context("stdout is piped")?, String::new());
            BufReader::new(stdout).read_line(&mut line)?;
            let Greeting { control, endpoint, variables } = serde_json::from_str(&line)
                .with_context(|| format!("sim-{name} began with {line:?} and logged {:?}", process.log()))?;
            Ok(Self { endpoint, variables, control, _process: process })
        })
        .await
    }

    /// Everything that exists.
    pub async fn resources(&self) -> Result<Vec<Resource>> {
        self.request(Method::GET, "resources", json!({})).await
    }

    /// The resources that are not seeded.
    pub async fn created(&self) -> Result<Vec<Resource>> {
        Ok(self.resources().await?.into_iter().filter(|resource| !resource.seeded).collect())
    }

    /// The resources of one kind that are not seeded.
    pub async fn created_of(&self, kind: &str) -> Result<Vec<Resource>> {
        Ok(self.created().await?.into_iter().filter(|resource| resource.kind == kind).collect())
    }

    /// The servers that are not seeded.
    pub async fn servers(&self) -> Result<Vec<Resource>> {
        self.created_of("server").await
    }

    /// Removes a resource behind the provider's back.
    pub async fn remove(&self, resource: &Resource) -> Result<()> {
        let path = format!("resources/{}/{}", resource.kind, resource.id);
        self.request::<Value>(Method::DELETE, &path, json!({})).await.map(drop)
    }

    /// The requests since the last reset.
    pub async fn stats(&self) -> Result<Stats> {
        self.request(Method::GET, "stats", json!({})).await
    }

    /// Returns to the state at start.
    pub async fn reset(&self) -> Result<()> {
        self.request::<Value>(Method::POST, "reset", json!({})).await.map(drop)
    }

    /// Runs one of this simulator's own actions, and returns its reply.
    pub async fn action(&self, name: &str, arguments: Value) -> Result<Value> {
        self.request(Method::POST, &format!("actions/{name}"), arguments).await
    }

    async fn request<T: DeserializeOwned>(&self, method: Method, path: &str, body: Value) -> Result<T> {
        let reply = loopback::request(method, format!("{}/{path}", self.control), body.to_string()).await?;
        serde_json::from_str(&reply).with_context(|| format!("reading the simulator's reply to {path}"))
    }
}

#[async_trait]
impl Infrastructure for Simulator {
    fn variables(&self) -> Variables {
        self.variables.clone()
    }

    async fn running_servers(&self, _namespace: &str) -> Result<Vec<Server>> {
        // Seeded ones too: a provider may adopt a server.
        let servers = self.resources().await?.into_iter().filter(|one| one.kind == "server" && one.running);
        Ok(servers
            .map(|one| Server {
                machine: one.name.clone(),
                name: one.name,
                provider_id: one.provider_id,
                ..Server::default()
            })
            .collect())
    }

    async fn leftovers(&self) -> Result<Vec<String>> {
        Ok(self.created().await?.iter().map(|one| format!("{} {} ({})", one.kind, one.name, one.id)).collect())
    }

    fn simulator(&self) -> Option<&Simulator> {
        Some(self)
    }
}
