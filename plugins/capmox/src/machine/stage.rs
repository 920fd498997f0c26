//! How far a VM has come. A provider ID does not tell, since the upstream provider stores it as soon as it sees a clone.

use super::{MachinePass, seed};
use capwasm_proxmox_common::{client::Vm, cloning, notes, power};
use capwasm_sdk::{Marked, prelude::*};

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// It is stopped, and may still need setting up.
    Unfinished,
    /// Somebody, or its node's reboot, has started it before it had a seed.
    StartedEarly,
    /// It needs at most a start.
    Seeded,
    /// It is left as it is.
    HasRun,
}

impl Stage {
    pub fn of(pass: &MachinePass, vm: &Vm, state: &str) -> Result<Self> {
        let (machine, is_stopped) = (&pass.object, state == power::STOPPED);
        let (is_marked, has_seed) = (notes::judge(machine, vm) == Marked::Own, seed::is_inserted(vm));
        let is_fresh = cloning::is_fresh(machine, vm);
        // The plugin removes the template's drive from that slot of a clone, so an empty drive there has held a seed.
        if is_fresh || (is_marked && machine.provider_id().is_none() && !seed::is_drive_empty(vm)) {
            return Ok(match (is_stopped, has_seed && !is_fresh) {
                (true, _) => Self::Unfinished,
                (false, true) => Self::Seeded,
                (false, false) => Self::StartedEarly,
            });
        }
        let was_seeded = is_marked || machine.status.bootstrap_data_provided == Some(true) || seed::seems_ejected(vm);
        Ok(match (has_seed, was_seeded) {
            _ if !is_stopped || pass.machine()?.status.node_ref.is_some() => Self::HasRun,
            (true, _) => Self::Seeded,
            (false, true) => Self::HasRun,
            (false, false) => Self::Unfinished,
        })
    }
}
