//! What is not as it should be, and equal causes in groups.

use capwasm_contract::{Cause, ObjectExt, TreeExt, ownership::BlockReason, text};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::Duration;

/// In the order in which to read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    /// Of the host or a plugin. It may well explain all the rest.
    Impaired,
    Unchecked,
    Deleting,
    NotReady,
    Paused,
}

#[derive(Debug, Serialize)]
pub struct Trouble {
    #[serde(skip)]
    pub state: State,
    #[serde(skip)]
    pub kind: String,
    #[serde(skip)]
    pub reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    pub name: String,
    pub since: Option<Timestamp>,
    pub message: String,
}

impl Trouble {
    pub fn new(state: State, kind: &str, name: &str, Cause { reason, message }: Cause) -> Self {
        Self {
            state,
            kind: kind.to_owned(),
            reason,
            namespace: String::new(),
            name: name.to_owned(),
            since: None,
            message,
        }
    }

    pub fn of(state: State, object: &impl ObjectExt, (cause, since): (Cause, Option<Timestamp>)) -> Self {
        Self {
            namespace: object.namespace().to_owned(),
            since,
            ..Self::new(state, object.kind(), object.name(), cause)
        }
    }

    pub fn is_finding(&self, now: Timestamp, grace: Duration) -> bool {
        // No waiting ends these: a person must say what becomes of the object.
        let needs_a_person = [BlockReason::Unclaimed, BlockReason::Copy].map(BlockReason::name).contains(&self.reason);
        match self.state {
            State::Impaired | State::Unchecked => true,
            State::Deleting | State::NotReady => needs_a_person || is_older(self.since, now, grace),
            State::Paused => false,
        }
    }

    /// Its message without the object's name and the IDs, which differ where the cause does not. Addresses stay.
    pub fn gist(&self) -> String {
        let words = self.message.split(|character: char| !character.is_alphanumeric() && !"-._".contains(character));
        let is_particular = |word: &str| {
            word.starts_with(&self.name)
                || word == self.namespace
                || (word.contains(char::is_numeric) && !word.contains('.'))
        };
        Vec::from_iter(words.map(|word| word.trim_end_matches('.')).filter(|word| !is_particular(word))).join(" ")
    }
}

pub fn is_older(since: Option<Timestamp>, now: Timestamp, grace: Duration) -> bool {
    since.is_none_or(|since| Duration::try_from(now.duration_since(since)).unwrap_or_default() >= grace)
}

pub fn time(value: &Value) -> Option<Timestamp> {
    text(value).parse().ok()
}

/// The cause of a condition whose status is one of these, and since when.
pub fn cause_of(object: &Value, r#type: &str, statuses: &[&str]) -> Option<(Cause, Option<Timestamp>)> {
    let condition = object.condition(r#type).filter(|condition| statuses.contains(&text(&condition["status"])))?;
    Some((Cause::new(text(&condition["reason"]), text(&condition["message"])), time(&condition["lastTransitionTime"])))
}

#[derive(Debug, Serialize)]
pub struct Group {
    pub state: State,
    pub reason: String,
    pub kind: String,
    /// The oldest first.
    pub objects: Vec<Trouble>,
}

pub fn grouped(troubles: Vec<Trouble>) -> Vec<Group> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for trouble in troubles {
        groups.entry((trouble.state, trouble.reason.clone(), trouble.kind.clone())).or_default().push(trouble);
    }
    let group = |((state, reason, kind), mut objects): (_, Vec<Trouble>)| {
        objects.sort_by_key(|trouble| trouble.since);
        Group { state, reason, kind, objects }
    };
    let mut groups = Vec::from_iter(groups.into_iter().map(group));
    groups.sort_by_key(|group| (group.state, group.objects[0].since));
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_that_waits_for_a_person_is_a_finding_at_once() {
        let now = Timestamp::UNIX_EPOCH;
        let is_finding = |reason| {
            let trouble = Trouble::new(State::NotReady, "Box", "a", Cause::new(reason, ""));
            Trouble { since: Some(now), ..trouble }.is_finding(now, Duration::from_secs(300))
        };
        assert_eq!(["Unclaimed", "Copy", "Cloning"].map(is_finding), [true, true, false]);
    }
}
