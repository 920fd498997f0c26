//! An IonosCloudMachine is one server with its boot volume, and a share in its cluster's LAN and failover address.

mod addresses;
mod check;
mod creation;
mod deletion;
mod failover;
mod image;
mod lan;
mod lookup;
mod record;
mod report;
mod shared_ip;
mod site;
mod zone;

use crate::api::{IonosCloudMachine, MACHINE_PROVISIONED};
use crate::client::{BUSY_SECONDS, busy};
use crate::tasks::Requests;
use capwasm_sdk::{Checklist, prelude::*};
pub use deletion::VOLUMES_SETTING;
use shared_ip::SharedIp;
use site::Site;

type MachinePass = Pass<IonosCloudMachine>;

impl Reconcile for IonosCloudMachine {
    fn reconcile(pass: &mut MachinePass) -> Result<()> {
        pass.track(MACHINE_PROVISIONED, "Provisioned", |pass| {
            refuse_if_failed(&pass.object)?;
            site::visit(pass, provision)
        })
    }

    fn delete(pass: &mut MachinePass) -> Result<()> {
        site::visit(pass, dismantle)?;
        addresses::claims(pass)?.release(|_| false)
    }

    fn check(pass: &mut MachinePass, list: &mut Checklist) -> Result<()> {
        check::run(pass, list)
    }
}

fn provision(pass: &mut MachinePass, site: &Site, requests: &mut Requests) -> Result<()> {
    let shared = SharedIp::wanted_by(pass)?;
    let server = creation::ensure(pass, site, requests, shared.as_ref().and_then(SharedIp::deployment))?;
    zone::report(pass, site, &server);
    addresses::claims(pass)?.keep_or_warn(pass)?;
    if pass.object.is_provisioned() && server.is_running() && !server.is_at_rest() {
        // Attaching a volume makes a healthy server busy. That is no reason to call it unready.
        pass.recheck_after_seconds(BUSY_SECONDS);
        return Ok(());
    }
    creation::power_on(site, requests, &server)?;
    report::nics(pass, &server);
    let ip = shared.map(|shared| shared.ensure(pass, site, requests)).transpose()?;
    report::addresses(pass, site, &server, ip.as_deref())?;
    if let Some(ip) = ip {
        failover::join(&pass.object, site, requests, &server, &ip)?;
    }
    creation::remove_late_twin(pass, site, requests, &server)
}

fn dismantle(pass: &mut MachinePass, site: &Site, requests: &mut Requests) -> Result<()> {
    if !site.may_hold_anything(&pass.object)? {
        return Ok(());
    }
    site.lock()?;
    let queue = site.queue()?;
    deletion::remove_servers(pass, site, requests, &queue)?;
    deletion::remove_stray_volumes(pass, site, requests, &queue)?;
    let lans = lan::remove_if_unused(site, &queue)?;
    shared_ip::release_if_unused(pass, site, requests, &queue, &lans)
}

fn refuse_if_failed(machine: &Object<IonosCloudMachine>) -> Result<()> {
    match machine.status.failure_message.as_ref().or(machine.status.failure_reason.as_ref()) {
        Some(failure) => Err(Stop::permanent("MachineFailed", format!("its status records a failure: {failure}"))),
        None => Ok(()),
    }
}
