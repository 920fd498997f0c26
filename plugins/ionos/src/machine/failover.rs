//! IP failover: NICs on a LAN share an address, and the LAN's entry for it names one of them as its master.
//!
//! The cloud's rules set the order. A NIC must hold the address before an entry can name it. A second NIC can take the
//! address only once there is an entry, and the entry can go only with the last of them. A master cannot be deleted.

use super::{Site, busy, lan};
use crate::api::IonosCloudMachine;
use crate::client::{FailoverEntry, Lan, Nic, Queue, Server, Write};
use crate::names;
use crate::tasks::Requests;
use capwasm_sdk::kinds::cluster_selector;
use capwasm_sdk::prelude::*;

/// Succeeds once the server's primary NIC holds the address, and its LAN has an entry for it.
pub fn join(
    machine: &Object<IonosCloudMachine>,
    site: &Site,
    requests: &mut Requests,
    server: &Server,
    ip: &str,
) -> Result<()> {
    let nic_name = names::primary_nic(machine.name());
    let no_nic = || Stop::transient("NICNotFound", format!("the server has no NIC named {nic_name}"));
    let seen = server.nic(&nic_name).ok_or_else(no_nic)?;
    let lan_id = seen.properties.lan.to_string();
    if seen.holds(ip) && read_lan(site, &lan_id)?.has_entry(ip) {
        return Ok(());
    }

    site.lock()?;
    let queue = site.queue()?;
    queue.wait_for("the server", |request| request.changes(&site.datacenter.path_of("servers", &server.id)))?;
    lan::wait_for_changes(site, &queue, &lan_id)?;
    let lan = read_lan(site, &lan_id)?;
    let nic = lan.nics()?.iter().find(|nic| nic.id == seen.id).ok_or_else(no_nic)?;
    match (nic.holds(ip), lan.has_entry(ip)) {
        (true, true) => Ok(()),
        (true, false) => {
            let write = Write::set_failover(&site.datacenter, &lan.id, &with_master(&lan, nic, ip)?);
            Err(requests.send(&format!("making the server the failover master of {ip}"), &write))
        }
        (false, has_entry) => {
            if !has_entry {
                wait_for_first_holder(&queue, &lan, ip)?;
            }
            let ips = [&nic.properties.ips[..], &[ip.to_owned()]].concat();
            let write = Write::set_nic_ips(&site.datacenter, &server.id, &nic.id, &ips);
            Err(requests.send(&format!("adding {ip} to NIC {nic_name}"), &write))
        }
    }
}

fn wait_for_first_holder(queue: &Queue, lan: &Lan, ip: &str) -> Result<()> {
    wait_for_newcomers(queue, ip)?;
    match lan.holders(ip)?.first() {
        Some(first) => {
            let message =
                format!("NIC {} holds {ip}, and LAN {} has no failover entry for it yet", label(first), lan.id);
            Err(busy("WaitingForFailoverEntry", message))
        }
        None => Ok(()),
    }
}

fn wait_for_newcomers(queue: &Queue, ip: &str) -> Result<()> {
    queue.wait_for(&format!("another NIC that takes {ip}"), |request| request.gives_a_nic(ip))
}

/// The LAN's entries with one for `ip`. It replaces the NIC's entry for an earlier endpoint, unless others share that.
fn with_master(lan: &Lan, nic: &Nic, ip: &str) -> Result<Vec<FailoverEntry>> {
    let mut entries = lan.properties.ip_failover.clone();
    let nics = lan.nics()?;
    let is_shared = |ip: &str| nics.iter().any(|other| other.id != nic.id && other.holds(ip));
    match entries.iter_mut().find(|entry| entry.nic_uuid == nic.id && !is_shared(&entry.ip)) {
        Some(earlier) => earlier.ip = ip.to_owned(),
        None => entries.push(FailoverEntry { ip: ip.to_owned(), nic_uuid: nic.id.clone() }),
    }
    Ok(entries)
}

/// Succeeds once no entry names a NIC of the server. It needs [`Site::lock`].
pub fn leave(site: &Site, requests: &mut Requests, queue: &Queue, server: &Server) -> Result<()> {
    for nic in server.nics().iter().filter(|nic| !nic.properties.ips.is_empty()) {
        let lan_id = nic.properties.lan.to_string();
        lan::wait_for_changes(site, queue, &lan_id)?;
        let Some(lan) = site.datacenter.lan(&lan_id)? else { continue };
        if let Some(index) = lan.properties.ip_failover.iter().position(|entry| entry.nic_uuid == nic.id) {
            let (purpose, entries) = resign(site, queue, &lan, index)?;
            return Err(requests.send(&purpose, &Write::set_failover(&site.datacenter, &lan.id, &entries)));
        }
    }
    Ok(())
}

/// The LAN's entries, with the one at `index` handed on or removed.
fn resign(site: &Site, queue: &Queue, lan: &Lan, index: usize) -> Result<(String, Vec<FailoverEntry>)> {
    let mut entries = lan.properties.ip_failover.clone();
    let FailoverEntry { ip, nic_uuid } = entries[index].clone();
    let mut others = lan.holders(&ip)?;
    others.retain(|other| other.id != nic_uuid);
    if others.is_empty() {
        wait_for_newcomers(queue, &ip)?;
        entries.remove(index);
        return Ok((format!("removing the failover entry of {ip}"), entries));
    }
    let members = Api::<IonosCloudMachine>::local().list(&cluster_selector(&site.cluster_name))?;
    let Some(successor) = successor(&others, &members).or_else(|| fellow_master(lan, &others, &nic_uuid)) else {
        return Err(busy("WaitingForFailoverGroup", format!("the other servers that share {ip} are deleted first")));
    };
    entries[index].nic_uuid = successor.id.clone();
    Ok((format!("handing {ip} over to NIC {}", label(successor)), entries))
}

/// The NIC of the newest member, or failing that a stranger's. Never one that is leaving too: it may be half gone, and
/// two such could hand the entry back and forth for ever.
fn successor<'a>(holders: &[&'a Nic], members: &[Object<IonosCloudMachine>]) -> Option<&'a Nic> {
    let member =
        |nic: &Nic| members.iter().find(|member| nic.properties.name == Some(names::primary_nic(member.name())));
    let staying = holders.iter().copied().filter(|nic| !member(nic).is_some_and(Object::is_deleting));
    staying.max_by_key(|nic| member(nic).map(|member| (member.metadata.creation_timestamp, member.name())))
}

/// If masters that are being deleted hold each other's addresses, each would wait for the other. So they hand their
/// entries to the NIC with the greatest ID. That one cannot be half deleted, because the cloud deletes no master.
fn fellow_master<'a>(lan: &Lan, holders: &[&'a Nic], own_id: &str) -> Option<&'a Nic> {
    let is_master = |nic: &Nic| lan.properties.ip_failover.iter().any(|entry| entry.nic_uuid == nic.id);
    holders.iter().copied().filter(|nic| is_master(nic) && nic.id.as_str() > own_id).max_by_key(|nic| &nic.id)
}

fn read_lan(site: &Site, id: &str) -> Result<Lan> {
    site.datacenter.lan(id)?.ok_or_else(|| Stop::transient("LANNotFound", format!("the server's LAN {id} is gone")))
}

fn label(nic: &Nic) -> &str {
    nic.properties.name.as_deref().unwrap_or(&nic.id)
}
