//! CloudStackMachineStateChecker: deletes a Machine whose VM has stopped, or runs but does not join the cluster.

use crate::api::{CloudStackMachine, CloudStackMachineStateChecker, OptionalText};
use crate::connection::Site;
use capwasm_sdk::jiff::{SignedDuration, Timestamp};
use capwasm_sdk::prelude::*;

pub const SETTING: &str = "stateChecker";
const CONDITION: &str = "Watching";
const POLL_SECONDS: u32 = 5;
const TIME_TO_JOIN: SignedDuration = SignedDuration::from_mins(5);

impl Reconcile for CloudStackMachineStateChecker {
    fn reconcile(pass: &mut Pass<Self>) -> Result<()> {
        // A checker that is off counts as ready, or every healthy machine would show up in `plan`, `status` and the
        // alerts.
        if !pass.is_on(SETTING) {
            pass.mark_false(CONDITION, "Disabled", format!("the setting {SETTING} is off"));
            return Ok(());
        }
        pass.mark_true(CONDITION, "Enabled");
        let (machine, infra) = (pass.machine()?, pass.infra_machine::<CloudStackMachine>()?);
        let state = vm_state(pass, &infra)?;
        // A live migration is not an outage.
        if !matches!(state.as_str(), "Running" | "Migrating") {
            return replace(&machine, format!("its VM is {state}"));
        }
        if machine.status.phase.text() == "Running" {
            pass.recheck_after_seconds(POLL_SECONDS);
            return Ok(());
        }
        if has_run_too_long(&infra) {
            return replace(
                &machine,
                "it has not reached the phase Running five minutes after its VM started".to_owned(),
            );
        }
        Err(Stop::waiting("WaitingForNode", "the VM runs, but its Machine is not Running yet")
            .after_seconds(POLL_SECONDS))
    }
}

/// A VM that is not listed deletes nothing: other keys in the Secret would hide every VM at once.
fn vm_state(pass: &Pass<CloudStackMachineStateChecker>, infra: &Object<CloudStackMachine>) -> Result<String> {
    let id = infra.spec.vm_id().ok_or_else(|| Stop::waiting("WaitingForInstance", "its machine has no VM yet"))?;
    let client = Site::open(pass, infra.spec.failure_domain_name.text())?.client.with_own_keys();
    let missing = Stop::waiting("InstanceNotFound", format!("VM {id} is not listed")).after_seconds(POLL_SECONDS);
    client.vm(id)?.map(|vm| vm.state).ok_or(missing)
}

fn has_run_too_long(infra: &Object<CloudStackMachine>) -> bool {
    let since = infra.status.instance_state_last_updated.text().parse::<Timestamp>();
    infra.status.instance_state.text() == "Running"
        && since.is_ok_and(|since| system::now().duration_since(since) > TIME_TO_JOIN)
}

fn replace(machine: &Object<Machine>, cause: String) -> Result<()> {
    if !machine.is_deleting() {
        log::warn("deleting an unhealthy Machine", &[("machine", machine.name()), ("cause", &cause)]);
        Api::local().delete(machine)?;
    }
    Err(Stop::waiting("MachineDeleted", format!("Machine {} is being deleted: {cause}", machine.name())))
}
