//! What a machine remembers of its deployment until its VM's ID is stored, since the reply may be lost.

use crate::api::{CloudStackMachine, OptionalText, PROVIDER_ID_PREFIX};
use crate::names::FAILURE_DOMAIN_LABEL;
use capwasm_sdk::jiff::{SignedDuration, Timestamp};
use capwasm_sdk::{Intent, prelude::*};

type InfraMachine = Object<CloudStackMachine>;

/// `false`, `refused`, or the time of the last request that may have taken effect.
const REQUESTED: Intent = Intent("cloudstack.wasm.cluster.x-k8s.io/vm-requested");
/// The token that goes with the mark, which is the UID that the Machine had at first. It is stored because a move
/// changes that UID. If it is lost, the Machine's present UID stands in for it.
const FIRST_UID: &str = "cloudstack.wasm.cluster.x-k8s.io/first-machine-uid";
const NEVER: &str = "false";
const REFUSED: &str = "refused";
/// How long a busy server may hold a request before its VM is listed.
const TIME_TO_APPEAR: SignedDuration = SignedDuration::from_mins(3);

/// A machine that has its failure domain's label but has lost the annotation may have asked for a VM. That only means
/// that one is looked for, and gives the machine no right to any.
pub fn may_have_vm(object: &InfraMachine) -> bool {
    let is_open = match REQUESTED.subject(object) {
        Some(state) => state != NEVER,
        None => object.label(FAILURE_DOMAIN_LABEL).is_some(),
    };
    object.spec.vm_id().is_some() || is_open
}

pub fn was_never_made(object: &InfraMachine) -> bool {
    REQUESTED.covers(object, NEVER)
}

/// Version 0.1.0 recorded its request too, but sent no mark and stored no token.
pub fn was_made_without_mark(object: &InfraMachine) -> bool {
    time(object).is_some() && object.annotation(FIRST_UID).is_none()
}

pub fn prepare(object: &mut InfraMachine, machine: &Object<Machine>) {
    if !may_have_vm(object) {
        REQUESTED.note(object, NEVER);
    }
    if object.spec.vm_id().is_none() && !was_made_without_mark(object) {
        object.metadata.annotations.entry(FIRST_UID.to_owned()).or_insert_with(|| machine.metadata.uid.clone());
    }
}

pub fn was_refused(object: &InfraMachine) -> bool {
    REQUESTED.covers(object, REFUSED)
}

pub fn note_sending(object: &mut InfraMachine) {
    REQUESTED.note(object, &format!("{:.0}", system::now()));
}

/// `before` is the object as it was ahead of the request. An earlier request may still count.
pub fn note_refusal(object: &mut InfraMachine, before: &InfraMachine) {
    let earlier_counts = may_yet_appear(before) || was_made_without_mark(before);
    REQUESTED.note(object, REQUESTED.subject(before).filter(|_| earlier_counts).unwrap_or(REFUSED));
}

pub fn stored_token(object: &InfraMachine) -> Option<&str> {
    object.annotation(FIRST_UID)
}

/// Once the VM has been seen.
pub fn store_id(object: &mut InfraMachine, id: &str) {
    object.spec.instance_id = Some(id.to_owned());
    REQUESTED.withdraw(object);
    if object.spec.provider_id.given().is_none() {
        object.spec.provider_id = Some(format!("{PROVIDER_ID_PREFIX}{id}"));
    }
}

pub fn may_yet_appear(object: &InfraMachine) -> bool {
    time(object).is_some_and(|since| system::now().duration_since(since) < TIME_TO_APPEAR)
}

fn time(object: &InfraMachine) -> Option<Timestamp> {
    REQUESTED.subject(object)?.parse().ok()
}
