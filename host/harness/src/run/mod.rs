//! One run of a scenario, from an empty cluster and a fresh simulator.

mod copying;
mod expect;
mod moment;
mod names;
mod passes;
mod queue;
mod relocate;
mod snapshot;
mod steps;
mod survey;
mod teardown;
mod users;

pub use copying::Ids;
pub use moment::Moment;
pub use relocate::Order;
pub use snapshot::{Snapshot, is_ready};
pub use survey::Command;
pub use users::is_users_secret;

use crate::clusters::Clusters;
use crate::controllers::{Controllers, Surroundings};
use crate::scenario::Variables;
use crate::simulator::{Resource, Simulator};
use crate::stage::Stage;
use crate::store::Store;
use crate::world::{Fault, Journal, Network, Probe, World};
use crate::{Clock, run::expect::Marks};
use anyhow::{Context, Result};
use capwasm_contract::ObjectExt;
use capwasm_descriptor::Kind;
use capwasm_runtime::Plugin;
use queue::Queue;
use serde_json::Value;
use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::{Arc, MutexGuard};
use teardown::Ledger;
use url::Url;

const SCRIPTED_ENDPOINT: &str = "https://api.example.test";
/// What a granted name stands for when all replies are scripted. It is reserved for documentation, and never dialled.
const SCRIPTED_ADDRESS: IpAddr = IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// As written: each expectation must hold.
    Clean,
    /// On the way to a check. Expectations only capture.
    Again,
    /// The same, with a fault in the call at this position.
    Faulty(usize, Fault),
    /// The same, until the host dies right after the call at this position.
    CutOff(usize),
    /// The same, until the pass that makes the call at this position has ended.
    Until(usize),
}

/// Why a run can show nothing, through no fault of the plugin's.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Inconclusive(pub String);

/// Ends the steps of a run in [`Mode::CutOff`] or [`Mode::Until`].
#[derive(Debug, thiserror::Error)]
#[error("the run was cut off")]
pub struct CutOff;

pub struct Run {
    pub stage: Arc<Stage>,
    pub world: Arc<World>,
    pub ledger: Ledger,
    /// Those after each pass that changed something, if they are wanted.
    pub moments: Option<Vec<Arc<Moment>>>,
    mode: Mode,
    grant: Value,
    pub plugin: Arc<Plugin>,
    variables: Variables,
    controllers: Controllers,
    queue: Queue,
    marks: Marks,
    is_second_fleet: bool,
}

impl Run {
    pub async fn start(stage: Arc<Stage>, mode: Mode) -> Result<Self> {
        let (subject, scenario) = (&stage.subject, &stage.scenario);
        let simulator = match &scenario.simulator {
            Some(spec) => Some(subject.simulators.lease(spec).await?),
            None => None,
        };
        let origins = simulator.as_deref().map(Simulator::origins).transpose()?;
        let granted = origins.clone().unwrap_or(vec![Url::parse(SCRIPTED_ENDPOINT)?]);
        let variables = variables(simulator.as_deref(), &granted[0])?.with(&scenario.variables)?;
        let grant = stage.grant(&granted, &variables)?;
        let plugin = subject.under(&grant, Arc::default())?;
        let fault = match mode {
            Mode::Faulty(position, fault) => Some((position, fault)),
            Mode::CutOff(position) => Some((position, Fault::Crash)),
            Mode::Clean | Mode::Again | Mode::Until(_) => None,
        };
        let clock = Arc::new(Clock::default());
        let network = Network {
            probe: Arc::new(Probe::new(fault)),
            clock: clock.clone(),
            simulator,
            second: Default::default(),
            origins: origins.unwrap_or_default(),
            hosts: hosts(&stage, &plugin, &variables)?,
            http: subject.http.clone(),
            replies: Default::default(),
            mutations: (mode == Mode::Clean).then(Default::default),
            reads: plugin.grant.spec.reads.clone(),
        };
        let clusters = Clusters::new(stage.management_kinds.clone(), stage.workload_kinds.clone(), clock);
        let recorder =
            subject.recorder.clone().filter(|_| mode == Mode::Clean).map(|recorder| (recorder, plugin.clone()));
        let (world, queue) = (Arc::new(World::new(clusters, network, recorder)), Queue::new(&plugin));
        let (ledger, moments, controllers, marks, is_second_fleet) = Default::default();
        let mut run = Self {
            stage,
            world,
            ledger,
            moments,
            mode,
            grant,
            plugin,
            variables,
            controllers,
            queue,
            marks,
            is_second_fleet,
        };
        let resources = run.resources().await?;
        run.ledger.note_intervention(&[], &resources);
        Ok(run)
    }

    pub fn journal(&self) -> MutexGuard<'_, Journal> {
        self.world.probe.journal()
    }

    /// Adds a heading to the trace.
    pub fn announce(&self, what: &str) {
        self.world.probe.trace(what.to_owned());
    }

    pub fn store(&self) -> &Store {
        &self.world.clusters.management
    }

    /// The objects of those of the plugin's kinds that are wanted.
    pub fn own_objects(&self, is_wanted: impl Fn(&Kind) -> bool) -> Vec<Arc<Value>> {
        let kinds = self.plugin.descriptor.kinds.iter().filter(|kind| is_wanted(kind));
        kinds.flat_map(|kind| self.store().of_kind(&kind.group_kind())).collect()
    }

    pub fn is_own(&self, object: &Value) -> bool {
        self.plugin.descriptor.kind(&object.group_kind()).is_some()
    }

    /// The simulator, as it is at this moment of virtual time.
    pub async fn simulator(&self) -> Result<&Simulator> {
        let simulator = self.world.network.simulator.as_deref().context("this needs a simulator")?;
        simulator.catch_up(self.world.clock.elapsed()).await.map(|()| simulator)
    }

    fn has_simulator(&self) -> bool {
        self.world.network.simulator.is_some()
    }

    pub async fn resources(&self) -> Result<Vec<Resource>> {
        if self.has_simulator() { self.simulator().await?.resources().await } else { Ok(Vec::new()) }
    }

    fn with_controllers(&mut self, act: fn(&mut Controllers, &Surroundings) -> Result<()>) -> Result<()> {
        let around = Surroundings {
            clusters: &self.world.clusters,
            plugin: &self.plugin.descriptor,
            scenario: &self.stage.scenario,
            variables: &self.variables,
            elapsed: self.world.clock.elapsed(),
            is_second_fleet: self.is_second_fleet,
        };
        act(&mut self.controllers, &around)
    }
}

fn variables(simulator: Option<&Simulator>, endpoint: &Url) -> Result<Variables> {
    let mut variables = Variables::default();
    variables.set("ENDPOINT", simulator.map_or(SCRIPTED_ENDPOINT, |simulator| &simulator.greeting.endpoint));
    variables.set("ENDPOINT_HOST", endpoint.host_str().context("the endpoint has no host")?);
    variables.set("ENDPOINT_PORT", endpoint.port_or_known_default());
    for (name, value) in simulator.iter().flat_map(|simulator| &simulator.greeting.variables) {
        variables.set(name, value.clone());
    }
    Ok(variables)
}

fn hosts(stage: &Stage, plugin: &Plugin, variables: &Variables) -> Result<BTreeMap<String, Vec<IpAddr>>> {
    let scripted = plugin.grant.spec.endpoints.iter().filter(|_| stage.scenario.simulator.is_none());
    let mut hosts: BTreeMap<_, _> = scripted.map(|entry| (entry.host.clone(), vec![SCRIPTED_ADDRESS])).collect();
    for (name, addresses) in variables.expand(&stage.scenario.hosts)? {
        let parse = |text: &String| text.parse().with_context(|| format!("hosts.{name}: {text:?} is not an address"));
        let addresses = addresses.0.iter().map(parse).collect::<Result<_>>()?;
        // The gate hands names on in lower case.
        hosts.insert(name.to_lowercase(), addresses);
    }
    Ok(hosts)
}
