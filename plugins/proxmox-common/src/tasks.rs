//! The one Proxmox task that a machine waits for. Each step also finds out from Proxmox alone whether it is done.

use crate::VmHolder;
use crate::client::{Client, Upid};
use capwasm_sdk::prelude::*;
use capwasm_sdk::tasks::{Polling, Tracker};

pub use capwasm_sdk::tasks::{CREATING, DESTROYING};
pub const DOWNLOADING: &str = "Downloading";

pub fn tracker<M: VmHolder>(pass: &mut Pass<M>) -> &mut Tracker {
    let generation = pass.object.generation();
    let tracker = M::tracker(&mut pass.object.status);
    tracker.generation = generation;
    tracker
}

/// Waits for the task that an earlier pass started.
pub fn follow<M: VmHolder>(pass: &mut Pass<M>, client: &Client) -> Result<()> {
    tracker(pass).follow(|task| client.progress(&task.id))
}

/// Starts a task, unless the same step has just been tried. Either way the pass ends here.
pub fn start<M: VmHolder>(
    pass: &mut Pass<M>,
    reason: &str,
    step: String,
    begin: impl FnOnce() -> Result<Upid>,
) -> Stop {
    tracker(pass).start(reason, &step, || begin().map(String::from))
}

/// Waits for a creation whose task is not on record. Each look takes many requests, so they grow rarer.
pub fn await_creation<M: VmHolder>(machine: &Object<M>, message: impl Into<String>) -> Stop {
    const POLLING: Polling = Polling { age_divisor: 3, shortest_seconds: 2, longest_seconds: 15 };
    let since = machine.metadata.creation_timestamp.unwrap_or_default();
    Stop::waiting(CREATING, message).after_seconds(POLLING.seconds(since, system::now()))
}
