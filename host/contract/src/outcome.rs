//! What a plugin returns, and the limits that core's schemas put on it.

use crate::{ObjectExt, names::is_qualified_name};
use capwasm_descriptor::Role;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const MAX_MESSAGE: usize = 2048;
const MAX_REASON: usize = 128;
/// Cluster API's schemas hold 32 conditions, and the host needs two for `Ready` and `Paused`.
const MAX_CONDITIONS: usize = 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub report: Report,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// Ready or, from `delete`, gone. With the seconds after which to look again.
    Done(Option<u32>),
    Waiting(Cause, Option<u32>),
    Transient(Cause),
    Permanent(Cause),
    CredentialsRejected(Cause),
}

impl Verdict {
    pub fn cause(&self) -> Option<&Cause> {
        match self {
            Self::Done(_) => None,
            Self::Waiting(cause, _) | Self::Transient(cause) | Self::Permanent(cause) => Some(cause),
            Self::CredentialsRejected(cause) => Some(cause),
        }
    }

    pub fn is_failure(&self) -> bool {
        !matches!(self, Self::Done(_) | Self::Waiting(..))
    }
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, report: Report::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub reason: String,
    pub message: String,
}

impl Cause {
    /// Makes the reason one CamelCase word and shortens the message, so that core accepts its copy of the condition.
    pub fn new(reason: &str, message: impl Into<String>) -> Self {
        let words = reason.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let joined: String = words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
        let mut reason = joined.trim_start_matches(|character: char| character.is_ascii_digit()).to_owned();
        reason.truncate(MAX_REASON);
        if reason.is_empty() {
            reason.push_str("NoReasonReported");
        }
        let mut message = message.into();
        if message.len() > MAX_MESSAGE {
            message.truncate(message.floor_char_boundary(MAX_MESSAGE));
            message.push('…');
        }
        Self { reason, message }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Report {
    #[serde(rename = "providerID")]
    pub provider_id: Option<String>,
    pub addresses: Option<Vec<Address>>,
    pub failure_domain: Option<String>,
    pub endpoint: Option<Endpoint>,
    pub failure_domains: Option<Vec<FailureDomain>>,
    pub capacity: Option<Capacity>,
    pub conditions: Vec<Condition>,
    pub cleared_conditions: Vec<String>,
    /// A merge patch for the rest of the status.
    pub status: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Address {
    pub r#type: AddressType,
    pub address: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum AddressType {
    Hostname,
    InternalIP,
    ExternalIP,
    InternalDNS,
    ExternalDNS,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    pub host: String,
    pub port: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FailureDomain {
    pub name: String,
    pub control_plane: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Capacity {
    pub resources: BTreeMap<String, String>,
    pub architecture: Option<String>,
    pub operating_system: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub r#type: String,
    pub status: ConditionStatus,
    #[serde(flatten)]
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ConditionStatus {
    True,
    False,
    Unknown,
}

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}

fn ensure_length(what: &str, text: &str, max: usize) -> Result<(), String> {
    let length = text.chars().count();
    ensure((1..=max).contains(&length), || format!("{what} has {length} characters, not 1 to {max}"))
}

fn ensure_count(what: &str, count: usize, max: usize) -> Result<(), String> {
    ensure(count <= max, || format!("{count} {what} are more than the {max} allowed"))
}

impl Outcome {
    /// Says what would break the contract if this outcome of `reconcile-*` or `delete` were stored on `object`.
    pub fn check(&self, role: Role, object: &impl ObjectExt) -> Result<(), String> {
        self.report.check_role(role)?;
        self.report.check_limits()?;
        match (object.provider_id(), &self.report.provider_id) {
            (Some(stored), Some(reported)) => ensure(stored == reported, || {
                format!("provider ID {reported:?} is not the stored {stored:?}: a machine is one server for life")
            }),
            (None, None) if role == Role::Machine && !object.is_deleting() => {
                ensure(!matches!(self.verdict, Verdict::Done(_)), || "ready without a provider ID".to_owned())
            }
            _ => Ok(()),
        }
    }
}

impl Report {
    fn check_role(&self, role: Role) -> Result<(), String> {
        [
            ("a provider ID", self.provider_id.is_some(), Role::Machine),
            ("addresses", self.addresses.is_some(), Role::Machine),
            ("a failure domain", self.failure_domain.is_some(), Role::Machine),
            ("an endpoint", self.endpoint.is_some(), Role::Cluster),
            ("failure domains", self.failure_domains.is_some(), Role::Cluster),
            ("capacity", self.capacity.is_some(), Role::Template),
        ]
        .into_iter()
        .try_for_each(|(fact, given, owner)| {
            ensure(!given || role == owner, || format!("only a {owner:?} kind can report {fact}"))
        })
    }

    fn check_limits(&self) -> Result<(), String> {
        self.provider_id.iter().try_for_each(|id| ensure_length("the provider ID", id, 512))?;
        self.failure_domain.iter().try_for_each(|name| ensure_length("the failure domain", name, 256))?;
        let addresses = self.addresses.as_deref().unwrap_or_default();
        ensure_count("addresses", addresses.len(), 256)?;
        addresses.iter().try_for_each(|entry| ensure_length("an address", &entry.address, 256))?;
        if let Some(endpoint) = &self.endpoint {
            ensure_length("the endpoint's host", &endpoint.host, 512)?;
            ensure(endpoint.port != 0, || "the endpoint's port is 0".to_owned())?;
        }
        let domains = self.failure_domains.as_deref().unwrap_or_default();
        ensure_count("failure domains", domains.len(), 100)?;
        let mut names = BTreeSet::new();
        for FailureDomain { name, .. } in domains {
            ensure_length("a failure domain's name", name, 256)?;
            ensure(names.insert(name), || format!("failure domain {name:?} is listed twice"))?;
        }
        ensure_count("conditions", self.conditions.len(), MAX_CONDITIONS)?;
        for kind in self.conditions.iter().map(|condition| &condition.r#type).chain(&self.cleared_conditions) {
            ensure(is_qualified_name(kind), || format!("{kind:?} is not a condition type"))?;
            ensure(kind != "Ready" && kind != "Paused", || {
                format!("condition {kind} is the host's, and a plugin cannot set it")
            })?;
        }
        ensure(self.status.as_ref().is_none_or(Value::is_object), || "the status patch is not an object".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    fn check(role: Role, spec: Value, report: Value) -> Result<(), String> {
        let outcome = Outcome { verdict: Verdict::Done(None), report: serde_json::from_value(report).unwrap() };
        outcome.check(role, &json!({"spec": spec}))
    }

    #[test]
    fn a_ready_machine_has_one_provider_id_for_life() {
        assert_eq!(check(Role::Machine, json!({}), json!({"providerID": "a"})), Ok(()));
        assert_eq!(check(Role::Machine, json!({"providerID": "a"}), json!({})), Ok(()));
        assert_eq!(check(Role::Machine, json!({}), json!({})).unwrap_err(), "ready without a provider ID");
        let changed = check(Role::Machine, json!({"providerID": "a"}), json!({"providerID": "A"}));
        assert!(changed.unwrap_err().contains("one server for life"));
    }

    #[test]
    fn facts_that_core_would_refuse_fail_the_call() {
        let domain = json!({"name": "a", "controlPlane": true});
        let condition = |kind| json!({"conditions": [{"type": kind, "status": "True", "reason": "A", "message": ""}]});
        for (role, report, problem) in [
            (Role::Machine, json!({"providerID": "x".repeat(513)}), "513 characters"),
            (Role::Machine, json!({"addresses": [{"type": "Hostname", "address": ""}]}), "an address has 0"),
            (Role::Machine, json!({"addresses": vec![json!({"type": "Hostname", "address": "a"}); 257]}), "257"),
            (Role::Cluster, json!({"endpoint": {"host": "a", "port": 0}}), "port is 0"),
            (Role::Cluster, json!({"failureDomains": [domain, domain]}), "listed twice"),
            (Role::Cluster, json!({"providerID": "a"}), "only a Machine kind"),
            (Role::Helper, condition("Ready"), "the host's"),
            (Role::Helper, condition("a b"), "not a condition type"),
            (Role::Helper, json!({"status": 1}), "not an object"),
        ] {
            let error = check(role, json!({}), report).unwrap_err();
            assert!(error.contains(problem), "{error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_reason_becomes_one_word_and_any_message_fits(reason in ".{0,300}", message in ".{0,1500}") {
            let cause = Cause::new(&reason, message);
            prop_assert!(cause.reason.starts_with(|first: char| first.is_ascii_alphabetic()));
            prop_assert!(cause.reason.len() <= MAX_REASON && cause.reason.chars().all(|c| c.is_ascii_alphanumeric()));
            prop_assert!(cause.message.len() <= MAX_MESSAGE + 3);
        }
    }

    #[test]
    fn a_phrase_becomes_camel_case() {
        assert_eq!(Cause::new("no capacity-left", "").reason, "NoCapacityLeft");
        assert_eq!(Cause::new("WaitingforVM", "").reason, "WaitingforVM");
    }
}
