//! From what a plugin returned and what the gate saw, to what `Ready` says and when the object is due again.

use super::Next;
use super::policy::{Circumstances, Race};
use crate::call::{ErrorCode, Level};
use crate::gate::{Gate, Pace};
use crate::{Export, GuestError, Masker, locked};
use capwasm_contract::{Cause, ObjectExt, ObjectKey, Outcome, Readiness, Verdict};
use capwasm_descriptor::Kind;
use jiff::Timestamp;

const MAX_MESSAGE_BYTES: usize = 2048;

pub(super) struct Conclusion {
    /// Masked, and within the contract's limits.
    pub outcome: Outcome,
    pub readiness: Readiness,
    pub next: Next,
    pub wake: Vec<ObjectKey>,
}

pub(super) fn conclude(
    gate: &mut Gate,
    kind: &Kind,
    export: Export,
    answer: Result<Outcome, GuestError>,
) -> Conclusion {
    let mut outcome = answer.unwrap_or_else(|error| Verdict::Transient(explain(&error, gate.pace())).into());
    if let Some(observer) = gate.observer.take() {
        observer.finished(&outcome, &gate.masker);
    }
    if let Some(problem) = outcome.check(kind.role, &gate.object).err().filter(|_| export.is_stored()) {
        outcome = Verdict::Permanent(Cause { reason: "InvalidResult".to_owned(), message: problem }).into();
    }
    mask(&gate.masker, &mut outcome);
    let (locked_until, wake) = settle_credentials(gate, &mut outcome.verdict);
    // The Secrets are named only after the lockout is placed, since other namespaces with the same values share it.
    if let Verdict::CredentialsRejected(cause) = &mut outcome.verdict {
        gate.credentials.values().for_each(|secret| cause.message += &format!(" ({secret})"));
    }
    let mut race = settle_object_error(gate, &mut outcome.verdict);
    // Waiting in the host's own queue for an endpoint says nothing about a running server's health.
    if gate.findings.missed_turn && gate.object.is_provisioned() && !gate.object.is_deleting() {
        race = Race::Lost;
        outcome.report.conditions.clear();
    }
    let findings = &gate.findings;
    let circumstances = Circumstances {
        is_deletion: export == Export::Delete,
        refusal: findings.refusal.as_ref().map(|message| gate.masker.display(message, MAX_MESSAGE_BYTES)),
        lockout: locked_until.map(|until| until.duration_since(gate.env.now()).unsigned_abs()),
        lock_rivals: findings.lost_lock.then(|| locked(&gate.plugin.shared.locks).rivals(&gate.key)),
        race,
    };
    let (next, readiness) = (circumstances.next(&outcome.verdict), circumstances.readiness(&outcome.verdict));
    match &readiness {
        // One line for the credentials is enough, however many objects use them.
        Readiness::Failed(_) if findings.lockout.is_some() => {}
        Readiness::Failed(Cause { reason, message }) => gate.log(Level::Warn, &format!("{reason}: {message}"), &[]),
        Readiness::Waiting(Cause { reason, message }) => gate.log(Level::Debug, &format!("{reason}: {message}"), &[]),
        _ => circumstances
            .refusal
            .iter()
            .for_each(|refusal| gate.log(Level::Warn, &format!("NotGranted: {refusal}"), &[])),
    }
    Conclusion { outcome, readiness, next, wake }
}

fn explain(error: &GuestError, pace: Pace) -> Cause {
    let mut cause = error.cause();
    if let (GuestError::Time(_), Pace::Slow(origin)) = (error, pace) {
        cause.message += &format!(", because {origin} answers slowly");
    }
    cause
}

fn mask(masker: &Masker, outcome: &mut Outcome) {
    let of_verdict = match &mut outcome.verdict {
        Verdict::Done(_) => None,
        Verdict::Waiting(cause, _) | Verdict::Transient(cause) | Verdict::Permanent(cause) => Some(cause),
        Verdict::CredentialsRejected(cause) => Some(cause),
    };
    for cause in outcome.report.conditions.iter_mut().map(|condition| &mut condition.cause).chain(of_verdict) {
        *cause = Cause::new(&masker.display(&cause.reason, 256), masker.display(&cause.message, MAX_MESSAGE_BYTES));
    }
}

/// Names a refusal, which the interface can only give to a plugin as an outage. Returns whether the last call
/// lost a race.
fn settle_object_error(gate: &mut Gate, verdict: &mut Verdict) -> Race {
    let error = gate.findings.object_error.take();
    let code = error.as_ref().map(|error| error.code);
    if let (Some(error), Some(ErrorCode::Forbidden), Verdict::Transient(cause)) = (&error, code, verdict) {
        *cause = gate.warn_of_refusal(error);
    }
    let can_last = matches!(code, Some(ErrorCode::NotFound | ErrorCode::AlreadyExists));
    match (gate.plugin.shared.lost_races.note(&gate.key, can_last), error) {
        (true, _) => Race::KeepsLosing,
        (false, Some(error)) if error.is_contention() => Race::Lost,
        (false, _) => Race::None,
    }
}

/// Places, keeps or lifts the lockout of the pass's credentials. Returns when it ends, and whom to wake.
fn settle_credentials(gate: &Gate, verdict: &mut Verdict) -> (Option<Timestamp>, Vec<ObjectKey>) {
    let (findings, mut lockouts) = (&gate.findings, locked(&gate.plugin.shared.lockouts));
    match (&*verdict, &findings.lockout) {
        (Verdict::Done(_), Some(_)) => (None, Vec::new()),
        (_, Some((cause, until))) => {
            *verdict = Verdict::CredentialsRejected(cause.clone());
            (Some(*until), Vec::new())
        }
        (Verdict::CredentialsRejected(cause), None) => {
            (findings.last_used.map(|key| lockouts.reject(key, cause.clone(), gate.env.now())), Vec::new())
        }
        // One object's lasting error must not keep good credentials from all the others.
        (Verdict::Transient(_), None) => {
            (None, findings.probes.intersection(&findings.accepted).flat_map(|key| lockouts.lift(key)).collect())
        }
        (_, None) if findings.lost_lock || findings.last_used.is_none() => (None, Vec::new()),
        (_, None) => (None, findings.probes.iter().flat_map(|key| lockouts.lift(key)).collect()),
    }
}
