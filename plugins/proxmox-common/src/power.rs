//! Whether a VM runs, and making it so.

use crate::client::{Client, Upid, Vm};
use crate::{VmHolder, tasks};
use capwasm_sdk::prelude::*;

pub const RUNNING: &str = "running";
pub const STOPPED: &str = "stopped";
pub const UNEXPECTED_STATE: &str = "UnexpectedState";
/// The HA manager works in rounds of ten seconds, and takes several for a request.
const HA_SECONDS: i64 = 120;

pub fn observe<M: VmHolder>(pass: &mut Pass<M>, client: &Client, vm: &Vm) -> Result<String> {
    let state = client.state(vm)?;
    M::note_state(&mut pass.object.status, &state);
    Ok(state)
}

/// Proxmox refuses nearly everything while a backup, a migration or a snapshot holds the VM. The lock of a
/// hibernated VM never lifts by itself, and bars neither its start nor its removal.
pub fn require_unlocked(vm: &Vm) -> Result<()> {
    let locked = |lock| Stop::waiting("VMLocked", format!("VM {} is locked ({lock})", vm.id)).after_seconds(5);
    vm.config.get("lock").filter(|&lock| lock != "suspended").map_or(Ok(()), |lock| Err(locked(lock)))
}

pub fn stop<M: VmHolder>(pass: &mut Pass<M>, client: &Client, vm: &Vm) -> Stop {
    change(pass, client, vm, "stop", "Stopping")
}

pub fn ensure_running<M: VmHolder>(pass: &mut Pass<M>, client: &Client, vm: &Vm, state: &str) -> Result<()> {
    if state == RUNNING {
        return Ok(());
    }
    require_unlocked(vm)?;
    let (verb, reason) = match state {
        STOPPED => ("start", "Starting"),
        "paused" => ("resume", "Resuming"),
        _ => return Err(Stop::transient(UNEXPECTED_STATE, format!("VM {} is in the state {state}", vm.id))),
    };
    Err(change(pass, client, vm, verb, reason))
}

fn change<M: VmHolder>(pass: &mut Pass<M>, client: &Client, vm: &Vm, verb: &str, reason: &str) -> Stop {
    let step = format!("{} VM {}", reason.to_lowercase(), vm.id);
    if let Some(task) = tasks::tracker(pass).task.as_ref().filter(|task| task.step == step)
        && Upid::try_from(task.id.clone()).is_ok_and(|upid| upid.is_ha_request())
        && task.since.is_some_and(|since| system::now().duration_since(since).as_secs() < HA_SECONDS)
    {
        return Stop::waiting(reason, step).after_seconds(5);
    }
    tasks::start(pass, reason, step, || client.change_state(vm, verb))
}
