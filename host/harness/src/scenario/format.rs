//! A scenario file as it is written: see docs/scenarios.md.

use super::shorthand::{Several, Short, or_empty};
use capwasm_descriptor::Scope;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_saphyr::Spanned;
use std::{collections::BTreeMap, fmt, net::IpAddr, path::PathBuf};

pub type Values = BTreeMap<String, Value>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct File {
    pub version: Option<u32>,
    pub description: Option<String>,
    pub include: Several<PathBuf>,
    pub simulator: Option<Short<SimulatorSpec>>,
    pub grant: Option<PathBuf>,
    #[serde(deserialize_with = "or_empty")]
    pub endpoint: Values,
    #[serde(deserialize_with = "or_empty")]
    pub settings: Values,
    #[serde(deserialize_with = "or_empty")]
    pub variables: Values,
    #[serde(deserialize_with = "or_empty")]
    pub hosts: BTreeMap<String, Several<String>>,
    pub crds: Several<PathBuf>,
    #[serde(deserialize_with = "or_empty")]
    pub kinds: Vec<PlainKind>,
    #[serde(deserialize_with = "or_empty")]
    pub ipam: BTreeMap<String, Pool>,
    #[serde(deserialize_with = "or_empty")]
    pub stand_ins: BTreeMap<String, Vec<Spanned<Rule>>>,
    pub may_remain: Several<String>,
    pub may_delete: Several<String>,
    #[serde(deserialize_with = "or_empty")]
    pub skip: BTreeMap<Check, String>,
    #[serde(deserialize_with = "or_empty")]
    pub steps: Vec<Spanned<Step>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SimulatorSpec {
    pub name: Option<String>,
    pub command: Vec<String>,
    pub control: Option<String>,
    pub endpoint: Option<String>,
    pub variables: Values,
}

impl From<String> for SimulatorSpec {
    fn from(name: String) -> Self {
        Self { name: Some(name), ..Self::default() }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PlainKind {
    pub api_version: String,
    pub kind: String,
    #[serde(default)]
    pub scope: Scope,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pool {
    pub first: IpAddr,
    pub size: u32,
    pub prefix: u8,
    pub gateway: Option<IpAddr>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub r#for: String,
    pub when: Option<Value>,
    #[serde(default)]
    pub after: u32,
    #[serde(default)]
    pub apply: Several<Value>,
    pub patch: Option<Value>,
    #[serde(default)]
    pub delete: Several<String>,
}

/// What the harness checks beyond a scenario's own expectations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Check {
    /// All but the sweep and the edits.
    Conformance,
    Steady,
    Pause,
    Move,
    Restore,
    Deletion,
    EarlyDeletion,
    ServerGone,
    OwnerGone,
    Teardown,
    Copy,
    Drill,
    #[serde(rename = "typedID")]
    TypedId,
    Pruning,
    Secrets,
    ReadOnly,
    Sweep,
    Edits,
}

impl Check {
    /// Whether it can show nothing unless a plain deletion leaves nothing.
    pub fn needs_deletion(self) -> bool {
        use Check::*;
        matches!(self, EarlyDeletion | ServerGone | OwnerGone | Teardown | Copy | Drill | TypedId | Edits)
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Step {
    Apply(Several<Value>),
    Load(Short<Load>),
    Include(Short<Include>),
    Patch(Values),
    Delete(Several<String>),
    ForceDelete(Several<String>),
    ForegroundDelete(Several<String>),
    Settle,
    Advance(u32),
    Reconcile(String),
    Resync,
    Restart,
    Move,
    Restore,
    Drill,
    Claim,
    Abandon(Several<String>),
    Copy(BTreeMap<String, String>),
    Grant(Value),
    Action(Short<Action>),
    Remove(Several<String>),
    Reply(Box<Reply>),
    Stop(Several<String>),
    Start(Several<String>),
    Mark,
    Check(CheckStep),
    Plan(Look),
    Orphans(Look),
    Expect(Box<Expect>),
}

impl Step {
    /// Whether all is at rest after it.
    pub fn settles(&self) -> bool {
        matches!(self, Self::Settle | Self::Resync)
    }

    /// Wrong indentation leaves a step so, and it would then pass unnoticed.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Apply(manifests) => manifests.0.is_empty(),
            Self::Patch(patches) => patches.is_empty(),
            Self::Delete(names) | Self::ForceDelete(names) | Self::Remove(names) => names.0.is_empty(),
            Self::Stop(names) | Self::Start(names) => names.0.is_empty(),
            Self::Expect(expect) => **expect == Expect::default(),
            _ => false,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Load {
    pub file: PathBuf,
    #[serde(default)]
    pub with: Values,
    #[serde(default)]
    pub patch: Values,
    pub count: Option<u32>,
}

impl From<String> for Load {
    fn from(file: String) -> Self {
        Self { file: file.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckStep {
    pub file: PathBuf,
    #[serde(default)]
    pub with: Values,
    #[serde(default)]
    pub patch: Values,
    pub expect: Value,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Look {
    pub expect: Value,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Include {
    pub file: PathBuf,
    #[serde(default)]
    pub with: Values,
}

impl From<String> for Include {
    fn from(file: String) -> Self {
        Self { file: file.into(), with: Values::new() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub name: String,
    #[serde(default)]
    pub body: Values,
    pub expect: Option<Value>,
}

impl From<String> for Action {
    fn from(name: String) -> Self {
        Self { name, body: Values::new(), expect: None }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    pub when: Option<Value>,
    pub times: Option<u32>,
    pub status: Option<u16>,
    pub reason: Option<String>,
    pub headers: Values,
    pub body: Value,
    pub fault: Option<ReplyFault>,
    pub clear: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ReplyFault {
    Unreachable,
    Lost,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    pub objects: Values,
    pub conditions: BTreeMap<String, Values>,
    pub resources: Values,
    pub calls: Values,
    pub events: Option<Value>,
    pub logs: Option<Value>,
    pub requests: Option<Value>,
    pub mutations: Option<Value>,
    pub writes: Option<Value>,
    pub passes: Option<Value>,
}
