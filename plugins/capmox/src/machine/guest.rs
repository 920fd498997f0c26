//! Waits for a new guest's agent to answer, and for its cloud-init to finish.

use super::MachinePass;
use capwasm_proxmox_common::client::{Client, Exit, Vm};
use capwasm_proxmox_common::record;
use capwasm_sdk::{prelude::*, tasks::Polling};

const WAITING: &str = "WaitingForCloudInit";
const POLLING: Polling = Polling { age_divisor: 10, shortest_seconds: 2, longest_seconds: 20 };
const PROCESS_SECONDS: u32 = 300;
/// cloud-init has finished, with errors that it got over.
const DEGRADED: i64 = 2;

pub fn await_readiness(pass: &MachinePass, client: &Client, vm: &Vm) -> Result<()> {
    let (machine, spec) = (&pass.object, &pass.object.spec);
    // Its Machine gets the provider ID only once it has been ready, and keeps that through a move.
    let was_ready = machine.is_provisioned() || pass.machine()?.provider_id().is_some();
    if was_ready || !spec.waits_for_agent() {
        return Ok(());
    }
    let seconds = POLLING.seconds(machine.metadata.creation_timestamp.unwrap_or_default(), system::now());
    let wait = |what: &'static str, check: &'static str| {
        move |stop: Stop| match stop.reason.as_str() {
            "RequestFailed" => {
                let message = format!("{what} in VM {}. If the guest has none, set spec.checks.{check}. {stop}", vm.id);
                Stop::waiting(WAITING, message).after_seconds(seconds)
            }
            _ => stop,
        }
    };
    client.ping_agent(vm).map_err(wait("the guest agent does not answer yet", "skipQemuGuestAgent"))?;
    if !spec.waits_for_cloud_init() {
        return Ok(());
    }
    let key = format!("public/process/{}", cache::key(&[client.base_url(), &record::uuid(machine)]));
    let exit =
        cloud_init_status(client, vm, &key).map_err(wait("cloud-init cannot be asked", "skipCloudInitStatus"))?;
    let running = || Stop::waiting(WAITING, format!("cloud-init is still running in VM {}", vm.id));
    let Some(Exit { code, output, .. }) = exit else { return Err(running().after_seconds(1)) };
    if ["running", "not started"].iter().any(|state| output.contains(state)) {
        return Err(running().after_seconds(seconds));
    }
    match code {
        Some(0) => {}
        Some(DEGRADED) => log::warning_event(
            "CloudInitDegraded",
            &format!("cloud-init in VM {} finished with recoverable errors: see its log in the VM", vm.id),
        ),
        _ => {
            let message =
                format!("cloud-init has failed in VM {}; see its log there. spec.checks can skip this check", vm.id);
            return Err(Stop::transient("CloudInitFailed", message));
        }
    }
    Ok(())
}

/// `None` while the command runs. Its process ID is kept under `key` until then.
fn cloud_init_status(client: &Client, vm: &Vm, key: &str) -> Result<Option<Exit>> {
    let known = cache::get(key).and_then(|text| text.parse().ok());
    cache::remove(key);
    let pid = known.map_or_else(|| client.run_in_guest(vm, &["cloud-init", "status"]), Ok)?;
    let exit = client.exit_in_guest(vm, pid)?;
    if exit.is_none() {
        cache::set(key, &pid.to_string(), PROCESS_SECONDS);
    }
    Ok(exit)
}
