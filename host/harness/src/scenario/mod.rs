//! A scenario with everything that it includes, read and checked before anything runs.

mod format;
#[cfg(test)]
mod fuzz;
mod shorthand;
mod variables;

pub use format::*;
pub use shorthand::{Several, Short};
pub use variables::{Variables, plain};

use crate::{pattern, yaml};
use anyhow::{Context, Result, anyhow, bail, ensure};
use capwasm_grant::GrantSpec;
use capwasm_manifests::yaml::read_manifests;
use serde_json::Value;
use serde_saphyr::Spanned;
use std::collections::BTreeMap;
use std::path::Path;

/// What a pattern sees of a request.
pub const REQUEST_FIELDS: [&str; 8] = ["method", "url", "path", "query", "operation", "headers", "body", "status"];

/// The size of the largest fleet in the benchmark.
const MAX_COPIES: u32 = 10_000;
/// A week. An object that polls has a pass every few seconds of it.
const MAX_SECONDS: u32 = 7 * 24 * 3600;
const VERSION: u32 = 1;
const MAX_INCLUDE_DEPTH: usize = 16;

#[derive(Debug, Default)]
pub struct Scenario {
    pub description: String,
    pub simulator: Option<SimulatorSpec>,
    pub grant: Option<GrantSpec>,
    pub endpoint: Values,
    pub settings: Values,
    pub variables: Values,
    pub hosts: BTreeMap<String, Several<String>>,
    pub crds: Vec<Value>,
    pub kinds: Vec<PlainKind>,
    pub ipam: BTreeMap<String, Pool>,
    pub stand_ins: BTreeMap<String, Vec<Placed<Rule>>>,
    pub may_remain: Vec<String>,
    pub may_delete: Vec<String>,
    pub skip: BTreeMap<Check, String>,
    pub steps: Vec<Placed<Task>>,
}

/// Something with the file and line that it was written at.
#[derive(Debug)]
pub struct Placed<T> {
    pub place: String,
    pub value: T,
}

#[derive(Debug)]
pub struct Task {
    pub step: Step,
    /// The `with` of each `include` around it, outermost first.
    pub scopes: Vec<Values>,
    /// What a `load` or a `check` names.
    pub manifests: Vec<Value>,
    /// Whether later steps may depend on one of its patterns.
    pub captures: bool,
}

impl Scenario {
    pub fn read(path: &Path) -> Result<Self> {
        let mut scenario = Self::default();
        scenario.absorb(path, &[])?;
        ensure!(!scenario.steps.is_empty(), "{}: there are no steps", path.display());
        Ok(scenario)
    }

    /// Why a check is left out, if it is.
    pub fn skips(&self, check: Check) -> Option<&str> {
        let parents: &[Check] = match check {
            Check::Sweep => &[],
            Check::Edits => &[Check::Sweep, Check::Deletion, Check::Conformance],
            check if check.needs_deletion() => &[Check::Deletion, Check::Conformance],
            _ => &[Check::Conformance],
        };
        [check].iter().chain(parents).find_map(|check| self.skip.get(check)).map(String::as_str)
    }

    fn absorb(&mut self, path: &Path, scopes: &[Values]) -> Result<()> {
        ensure!(scopes.len() <= MAX_INCLUDE_DEPTH, "{} includes itself", path.display());
        let file = read_file(path, scopes.is_empty())?;
        let directory = path.parent().unwrap_or(Path::new(""));
        for included in &file.include.0 {
            self.absorb(&directory.join(included), &[scopes, &[Values::new()]].concat())?;
        }
        if let Some(Short(simulator)) = file.simulator {
            self.simulator = Some(checked_simulator(simulator, directory).with_context(|| path.display().to_string())?);
        }
        if let Some(grant) = file.grant {
            self.grant = Some(read_grant(&directory.join(grant))?);
        }
        for crds in file.crds.0 {
            self.crds.extend(read_manifests(&directory.join(crds))?);
        }
        for (name, rules) in file.stand_ins {
            let rules = rules.into_iter().map(|rule| placed(path, rule, |rule| rule.when.iter().collect()));
            let rules: Vec<Placed<Rule>> = rules.collect::<Result<_>>()?;
            if let Some(rule) = rules.iter().find(|rule| rule.value.after > MAX_SECONDS) {
                bail!("{}: after is at most {MAX_SECONDS} seconds", rule.place);
            }
            self.stand_ins.insert(name, rules);
        }
        if let Some((check, _)) = file.skip.iter().find(|(_, reason)| reason.trim().is_empty()) {
            bail!("{}: skipping {check} needs a reason", path.display());
        }
        if scopes.is_empty() {
            self.description = file.description.unwrap_or_default();
        }
        self.endpoint.extend(file.endpoint);
        self.settings.extend(file.settings);
        self.variables.extend(file.variables);
        self.hosts.extend(file.hosts);
        self.kinds.extend(file.kinds);
        self.ipam.extend(file.ipam);
        self.may_remain.extend(file.may_remain.0);
        self.may_delete.extend(file.may_delete.0);
        self.skip.extend(file.skip);
        for step in file.steps {
            let Placed { place, value: step } = placed(path, step, patterns_of)?;
            let manifests = match &step {
                _ if step.is_empty() => bail!("{place}: the step names nothing"),
                Step::Include(Short(Include { file, with })) => {
                    self.absorb(&directory.join(file), &[scopes, std::slice::from_ref(with)].concat())?;
                    continue;
                }
                Step::Load(Short(load)) if load.count > Some(MAX_COPIES) => {
                    bail!("{place}: count is at most {MAX_COPIES}")
                }
                Step::Advance(seconds) if *seconds > MAX_SECONDS => {
                    bail!("{place}: advance is at most {MAX_SECONDS} seconds")
                }
                Step::Load(Short(Load { file, .. })) | Step::Check(CheckStep { file, .. }) => {
                    read_manifests(&directory.join(file)).context(place.clone())?
                }
                Step::Reply(reply) => check_reply(reply).map(|()| Vec::new()).context(place.clone())?,
                _ => Vec::new(),
            };
            let captures = patterns_of(&step).iter().any(|pattern| pattern.to_string().contains("$capture"));
            self.steps.push(Placed { place, value: Task { step, scopes: scopes.to_vec(), manifests, captures } });
        }
        Ok(())
    }
}

/// An included file may leave its version out.
fn read_file(path: &Path, needs_version: bool) -> Result<File> {
    // A later format's keys would be reported as misspelt, so the version is read on its own.
    let versions: Vec<Value> = yaml::read_all(path)?;
    let [document] = &versions[..] else { bail!("{}: a scenario is exactly one YAML document", path.display()) };
    match document.get("version") {
        Some(version) if plain(version) != VERSION.to_string() => {
            bail!("{}: this harness reads scenarios of version {VERSION}, not {version}", path.display())
        }
        _ => {}
    }
    let file: File = yaml::read_all(path)?.pop().unwrap_or_default();
    ensure!(file.version.is_some() || !needs_version, "{}: `version: {VERSION}` is missing", path.display());
    Ok(file)
}

fn placed<T>(path: &Path, item: Spanned<T>, patterns: fn(&T) -> Vec<&Value>) -> Result<Placed<T>> {
    let place = format!("{}:{}", path.display(), item.referenced.line());
    patterns(&item.value).into_iter().try_for_each(pattern::check).map_err(|error| anyhow!("{place}: {error}"))?;
    Ok(Placed { place, value: item.value })
}

fn patterns_of(step: &Step) -> Vec<&Value> {
    match step {
        Step::Reply(reply) => reply.when.iter().collect(),
        Step::Action(Short(action)) => action.expect.iter().collect(),
        Step::Check(CheckStep { expect, .. }) | Step::Plan(Look { expect }) | Step::Orphans(Look { expect }) => {
            vec![expect]
        }
        Step::Expect(expect) => {
            let Expect { objects, conditions, resources, calls, events, logs, requests, mutations, writes, passes } =
                &**expect;
            let maps = [objects, resources, calls].into_iter().chain(conditions.values());
            let others = [events, logs, requests, mutations, writes, passes];
            maps.flat_map(Values::values).chain(others.into_iter().flatten()).collect()
        }
        _ => Vec::new(),
    }
}

/// A reply that never fits would leave its requests to the simulator, and the scenario would pass unnoticed.
fn check_reply(reply: &Reply) -> Result<()> {
    let mut keys = reply.when.iter().filter_map(Value::as_object).flat_map(|fields| fields.keys());
    match keys.find(|key| !key.starts_with('$') && !REQUEST_FIELDS.contains(&key.as_str())) {
        Some(key) => bail!("when: a request has no {key}; it has {}", REQUEST_FIELDS.join(", ")),
        None => Ok(()),
    }
}

fn checked_simulator(mut spec: SimulatorSpec, directory: &Path) -> Result<SimulatorSpec> {
    let forms = [spec.name.is_some(), !spec.command.is_empty(), spec.control.is_some()];
    ensure!(
        forms.iter().filter(|given| **given).count() == 1 && spec.control.is_some() == spec.endpoint.is_some(),
        "simulator takes a name, or a command, or both control and endpoint"
    );
    ensure!(
        spec.variables.is_empty() || spec.control.is_some(),
        "simulator takes variables only beside control; use the top-level key `variables`"
    );
    for word in spec.command.iter_mut().filter(|word| word.starts_with("./") || word.starts_with("../")) {
        *word = std::path::absolute(directory.join(&word))?.display().to_string();
    }
    Ok(spec)
}

/// The spec of the first `WasmProvider` in a YAML file.
pub fn read_grant(path: &Path) -> Result<GrantSpec> {
    let provider = read_manifests(path)?.into_iter().find(|document| document["kind"] == "WasmProvider");
    let mut provider =
        provider.with_context(|| format!("{} has no document with `kind: WasmProvider`", path.display()))?;
    // A shipped grant leaves its server to variables, and a run gets the simulator's in any case.
    if let Some(endpoints) = provider.pointer_mut("/spec/endpoints").and_then(Value::as_array_mut) {
        endpoints.retain(|endpoint| !endpoint.to_string().contains("${"));
    }
    GrantSpec::of(&provider).map_err(|cause| anyhow!("{}: {}", path.display(), cause.message))
}
