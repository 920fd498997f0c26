//! A Metal3Machine claims a host, has it installed, and ties it to its Node.

mod association;
mod check;
mod choice;
mod creation;
mod data;
mod deletion;
mod label_sync;
mod lookup;
mod pause;
mod provider_id;
mod reuse;
mod saved_status;
mod selector;
mod template;
mod tie;

use crate::api::Time;
use crate::api::host::{self, Host};
use crate::api::machine::Metal3Machine;
use crate::remediation;
use capwasm_sdk::{Checklist, prelude::*};
use creation::Installation;
pub use label_sync::prefixes as label_sync_prefixes;
pub use lookup::held_host;

pub const ASSOCIATED: &str = "AssociateBareMetalHost";
const DATA_ASSOCIATED: &str = "AssociateMetal3MachineMetaData";

type MachinePass = Pass<Metal3Machine>;

impl Reconcile for Metal3Machine {
    fn reconcile(pass: &mut MachinePass) -> Result<()> {
        let cluster = pass.infra_cluster().map_err(|stop| stop.with_reason("WaitingforMetal3Cluster"));
        let cluster = cluster.inspect_err(|stop| pass.mark_false(ASSOCIATED, &stop.reason, &stop.message))?;
        template::follow(pass)?;
        remediation::adopt(&pass.machine()?)?;
        let mut host = association::ensure(pass)?;
        report_addresses(pass, &host);
        let installation = data::ensure(pass, &host)?;
        installation.ensure(pass, &mut host)?;
        refuse_if_it_is_going(&host)?;
        provider_id::ensure(pass, &cluster, &host)?;
        label_sync::run(pass, &cluster, &host)?;
        refuse_if_it_is_off(pass, &host)
    }

    fn delete(pass: &mut MachinePass) -> Result<()> {
        deletion::run(pass).inspect_err(|stop| {
            if !stop.is_contention() {
                pass.mark_false(DATA_ASSOCIATED, &stop.reason, &stop.message);
            }
        })
    }

    fn paused(pass: &mut MachinePass) -> Result<()> {
        pause::follow_cluster(pass)?;
        pause::unblock_move(pass)
    }

    fn check(pass: &mut MachinePass, list: &mut Checklist) -> Result<()> {
        check::run(pass, list)
    }
}

/// A machine whose host is being deleted or wiped must not stay ready, or a scale-down could remove a healthy one
/// instead.
fn refuse_if_it_is_going(host: &Host) -> Result<()> {
    if host.is_deleting() {
        return Err(Stop::waiting("BareMetalHostDeleted", format!("BareMetalHost {} is being deleted", host.name())));
    }
    if host.status.state() == "deprovisioning" {
        return Err(host::awaited(host, "WaitingForBareMetalHost"));
    }
    Ok(())
}

/// The host stays off, since people switch one off for maintenance. The power of a detached host is not known.
fn refuse_if_it_is_off(pass: &mut MachinePass, host: &Host) -> Result<()> {
    let is_on = host.spec.online && host.status.powered_on;
    if is_on || host.status.state() != "provisioned" || host::is_detached(host) {
        return Ok(());
    }
    // After a move, Cluster API must first learn again that the machine has been provisioned.
    if !pass.object.is_provisioned() {
        pass.recheck_after_seconds(1);
        return Ok(());
    }
    let (name, power) = (host.name(), if host.spec.online { "is off" } else { "is switched off (spec.online)" });
    Err(Stop::waiting("BareMetalHostOffline", format!("BareMetalHost {name} {power}{}", host::obstacles(host))))
}

fn report_addresses(pass: &mut MachinePass, host: &Host) {
    // A host has no hardware details for a moment after a move. The addresses have not changed.
    let addresses = addresses(host);
    if addresses.is_empty() {
        return;
    }
    let stored = pass.object.json()["status"]["addresses"].as_array().into_iter().flatten();
    if !stored.map(|stored| stored["address"].as_str()).eq(addresses.iter().map(|new| Some(new.address.as_str()))) {
        pass.object.status.last_updated = Some(Time::now());
    }
    pass.set_addresses(addresses);
}

fn addresses(host: &Host) -> Vec<Address> {
    const UPSTREAM_LIMIT: usize = 32;
    let hardware = &host.status.hardware;
    let names = [AddressType::Hostname, AddressType::InternalDns].map(|type_| (type_, &hardware.hostname));
    let ips = hardware.nics.iter().filter(|nic| !nic.ip.is_empty()).map(|nic| (AddressType::InternalIp, &nic.ip));
    let all = ips.take(UPSTREAM_LIMIT - names.len()).chain(names).filter(|(_, address)| !address.is_empty());
    all.map(|(type_, address)| Address::new(type_, address)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn addresses_are_those_of_the_nics_and_then_the_host_name() {
        let listed = |hardware| {
            let host = crate::fixtures::host("h", json!({"status": {"hardware": hardware}}));
            addresses(&host).into_iter().map(|address| (address.type_, address.address)).collect::<Vec<_>>()
        };
        let nics = json!([{"ip": "192.0.2.1"}, {"name": "down"}]);
        let ip = (AddressType::InternalIp, "192.0.2.1".to_owned());
        assert_eq!(listed(json!({"nics": nics})), std::slice::from_ref(&ip));
        assert_eq!(
            listed(json!({"nics": nics, "hostname": "n"})),
            [ip, (AddressType::Hostname, "n".to_owned()), (AddressType::InternalDns, "n".to_owned())]
        );
    }
}
