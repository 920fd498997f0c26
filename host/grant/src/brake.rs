//! How many servers a plugin may destroy in a period, and the record that counts them.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The `WasmProvider` has an entry for each counted server in its status, and must stay small.
const MAX_SERVERS: u32 = 1000;

/// Once more servers than this are to be destroyed in a period, deletions wait for the operator.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Brake {
    /// How many servers may be destroyed in the period. With 0, every deletion waits.
    #[schemars(range(max = MAX_SERVERS))]
    pub servers: u32,
    /// The length of the period.
    #[schemars(range(min = 1))]
    pub minutes: u32,
    /// Deletions that began until this time, such as 2030-01-01T12:00:00Z, go ahead and are not counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", pattern(r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$"))]
    pub allow_until: Option<Timestamp>,
}

/// What the brake has counted. It is kept here so that it outlasts a restart, and so that shards share it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct BrakeRecord {
    /// When the brake began to hold deletions.
    #[schemars(with = "Option<String>")]
    pub holding_since: Option<Timestamp>,
    /// The servers whose deletion it has let begin lately.
    pub deletions: Vec<Deletion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Deletion {
    pub namespace: String,
    pub kind: String,
    pub name: String,
    #[schemars(with = "String")]
    pub time: Timestamp,
}

/// An object that asks to destroy a server.
pub struct Applicant {
    /// The server, by the object that stands for it, and the present time.
    pub deletion: Deletion,
    /// When the applicant was created. A name can be used again, for another server.
    pub created: Timestamp,
    /// When its deletion was asked for.
    pub began: Timestamp,
}

impl Brake {
    pub(crate) fn check(&self) -> Result<(), String> {
        match (self.servers, self.minutes) {
            (..=MAX_SERVERS, 1..) => Ok(()),
            (_, 0) => Err("spec.brake.minutes must be at least 1".to_owned()),
            _ => Err(format!("spec.brake.servers must be at most {MAX_SERVERS}")),
        }
    }

    /// Whether the operator has allowed what happened at this time.
    pub fn allows(&self, time: Timestamp) -> bool {
        self.allow_until.is_some_and(|until| time <= until)
    }

    /// Whether a deletion counts against the limit. While the brake holds, counted deletions do not expire: otherwise
    /// it would only slow down the loss of a fleet.
    pub fn counts(&self, deletion: &Deletion, record: &BrakeRecord, now: Timestamp) -> bool {
        let end = record.holding_since.filter(|since| !self.allows(*since)).unwrap_or(now);
        !self.allows(deletion.time)
            && end.duration_since(deletion.time) < SignedDuration::from_mins(self.minutes.into())
    }

    /// Whether the server may be destroyed. If that changes the record, it must be stored first.
    pub fn admit(&self, record: &mut BrakeRecord, applicant: &Applicant) -> bool {
        let Applicant { deletion: wanted, created, began } = applicant;
        let is_counted = |known: &Deletion| {
            (&known.namespace, &known.kind, &known.name) == (&wanted.namespace, &wanted.kind, &wanted.name)
                && *created <= known.time
                && (*began <= known.time || self.counts(known, record, wanted.time))
        };
        if self.allows(*began) || record.deletions.iter().any(is_counted) {
            return true;
        }
        // The API server's clock may be ahead of the host's.
        let time = wanted.time.max(*began).max(*created);
        let counted = record.deletions.iter().filter(|known| self.counts(known, record, wanted.time)).count();
        if counted >= self.servers as usize {
            record.holding_since = record.holding_since.filter(|since| !self.allows(*since)).or(Some(time));
            return false;
        }
        record.holding_since = None;
        record.deletions.push(Deletion { time, ..wanted.clone() });
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO_AN_HOUR: Brake = Brake { servers: 2, minutes: 60, allow_until: None };

    fn at(minute: i64) -> Timestamp {
        Timestamp::from_second(minute * 60).unwrap()
    }

    fn applicant(name: &str, began: i64, now: i64) -> Applicant {
        let deletion = Deletion { namespace: "n".into(), kind: "Toy".into(), name: name.into(), time: at(now) };
        Applicant { deletion, created: at(0), began: at(began) }
    }

    /// A record that has let `a` and `b` go at minute 1, and holds `c`.
    fn holding() -> BrakeRecord {
        let mut record = BrakeRecord::default();
        let admitted = ["a", "a", "b", "c"].map(|name| TWO_AN_HOUR.admit(&mut record, &applicant(name, 1, 1)));
        assert_eq!((admitted, record.deletions.len()), ([true, true, true, false], 2));
        record
    }

    #[test]
    fn a_steady_trickle_is_never_held() {
        let mut record = BrakeRecord::default();
        for minute in (1..600).step_by(30) {
            assert!(TWO_AN_HOUR.admit(&mut record, &applicant(&minute.to_string(), minute, minute)));
        }
    }

    #[test]
    fn time_releases_nothing_and_what_has_begun_is_finished() {
        let mut record = holding();
        assert!(!TWO_AN_HOUR.admit(&mut record, &applicant("c", 1, 5000)));
        assert!(!TWO_AN_HOUR.admit(&mut record, &applicant("d", 5000, 5000)));
        assert!(TWO_AN_HOUR.admit(&mut record, &applicant("a", 1, 5000)));
        assert_eq!(record, holding());
    }

    #[test]
    fn a_new_server_under_an_old_name_counts() {
        assert!(!TWO_AN_HOUR.admit(&mut holding(), &Applicant { created: at(2), ..applicant("a", 3, 3) }));
    }

    #[test]
    fn allowing_lets_go_what_has_begun_and_the_count_starts_again() {
        let (mut record, brake) = (holding(), Brake { allow_until: Some(at(10)), ..TWO_AN_HOUR });
        assert!(["c", "d", "e"].iter().all(|name| brake.admit(&mut record, &applicant(name, 10, 11))));
        assert_eq!(["f", "g", "h"].map(|name| brake.admit(&mut record, &applicant(name, 11, 11))), [true, true, false]);
        assert_eq!(record.holding_since, Some(at(11)));
    }

    #[test]
    fn a_higher_limit_lets_the_difference_go() {
        let (mut record, brake) = (holding(), Brake { servers: 3, ..TWO_AN_HOUR });
        assert_eq!(["c", "d"].map(|name| brake.admit(&mut record, &applicant(name, 1, 2))), [true, false]);
    }
}
