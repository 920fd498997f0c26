//! The cluster's LAN in one datacenter. Its first machine creates it, and its last deletes it.
//!
//! All of this needs [`Site::lock`].

use super::{MachinePass, Site, busy};
use crate::api::MachineSpec;
use crate::client::{LanSummary, Queue, Write};
use crate::tasks::{self, Requests};
use capwasm_sdk::prelude::*;

/// The datacenter's LANs, and the queue as it was just before they were read.
pub struct Networks {
    pub queue: Queue,
    lans: Vec<LanSummary>,
    /// The ID of the primary NIC's LAN.
    pub primary: String,
}

pub fn ensure(pass: &mut MachinePass, site: &Site) -> Result<Networks> {
    tracked(site, |requests| {
        let queue = site.queue()?;
        let lans = site.first_look(pass)?;
        let primary = match &pass.object.spec.network_id {
            Some(id) => existing(&lans, id, "spec.networkID")?.id.clone(),
            None => ensure_own(site, requests, &queue, &lans)?,
        };
        Ok(Networks { queue, lans, primary })
    })
}

fn ensure_own(site: &Site, requests: &mut Requests, queue: &Queue, lans: &[LanSummary]) -> Result<String> {
    let name = site.lan_name();
    queue.wait_for(&format!("LAN {name}"), |request| request.creates("lans", &name))?;
    match own(site, lans)[..] {
        [] => Err(requests.send(&format!("creating LAN {name}"), &Write::create_lan(&site.datacenter, &name))),
        [lan] => Ok(lan.id.clone()),
        // A second host, or a very slow reply, has let another creation through.
        ref twins => {
            remove_empty(site, requests, queue, twins)?;
            Err(Stop::transient("AmbiguousLAN", format!("{} LANs are named {name}, and each has a NIC", twins.len())))
        }
    }
}

impl Networks {
    /// A NIC that names a missing LAN would have the cloud make one, which nobody would ever delete.
    pub fn wait_until_usable(&self, spec: &MachineSpec, site: &Site) -> Result<()> {
        let mut needed = vec![existing(&self.lans, &self.primary, "spec.networkID")?];
        for (field, id) in additional(spec) {
            needed.push(existing(&self.lans, &id, &field)?);
        }
        for lan in needed {
            wait_for_changes(site, &self.queue, &lan.id)?;
            if !lan.is_available() {
                return Err(busy("LANBusy", format!("LAN {} is not available yet", lan.id)));
            }
        }
        Ok(())
    }
}

/// The LANs of the further NICs, each after its field.
pub fn additional(spec: &MachineSpec) -> impl Iterator<Item = (String, String)> {
    let networks = spec.additional_networks.iter().enumerate();
    networks.map(|(index, one)| (format!("spec.additionalNetworks[{index}].networkID"), one.network_id.to_string()))
}

/// Returns the datacenter's LANs once ours is gone, or has a NIC that keeps it.
pub fn remove_if_unused(site: &Site, queue: &Queue) -> Result<Vec<LanSummary>> {
    tracked(site, |requests| {
        let name = site.lan_name();
        queue.wait_for(&format!("LAN {name}"), |request| request.creates("lans", &name))?;
        let lans = site.datacenter.lans()?;
        remove_empty(site, requests, queue, &own(site, &lans))?;
        Ok(lans)
    })
}

/// Succeeds once each of these has a NIC. The newest goes first, so that two hosts spare the same one.
fn remove_empty(site: &Site, requests: &mut Requests, queue: &Queue, lans: &[&LanSummary]) -> Result<()> {
    for LanSummary { id, .. } in lans.iter().rev() {
        let Some(lan) = site.datacenter.lan(id)? else { continue };
        if lan.nics()?.is_empty() {
            wait_for_changes(site, queue, id)?;
            queue.wait_for(&format!("a new server on LAN {id}"), |request| request.creates_server_on(id))?;
            let step = format!("deleting LAN {} ({id})", site.lan_name());
            return Err(requests.send(&step, &Write::delete_lan(&site.datacenter, id)));
        }
    }
    Ok(())
}

pub fn wait_for_changes(site: &Site, queue: &Queue, lan: &str) -> Result<()> {
    queue.wait_for(&format!("LAN {lan}"), |request| request.changes(&site.datacenter.path_of("lans", lan)))
}

/// Those that bear the cluster's name, oldest first.
pub fn own<'a>(site: &Site, lans: &'a [LanSummary]) -> Vec<&'a LanSummary> {
    let name = Some(site.lan_name());
    let mut own: Vec<_> = lans.iter().filter(|lan| lan.properties.name == name).collect();
    own.sort_by_key(|lan| (lan.metadata.created_date, &lan.id));
    own
}

fn existing<'a>(lans: &'a [LanSummary], id: &str, field: &str) -> Result<&'a LanSummary> {
    let found = lans.iter().find(|lan| lan.id == id);
    found.ok_or_else(|| Stop::transient("LANNotFound", format!("{field}: the datacenter has no LAN {id:?}")))
}

/// Every machine of the cluster in this datacenter waits for a LAN's request.
fn tracked<T>(site: &Site, steps: impl FnOnce(&mut Requests) -> Result<T>) -> Result<T> {
    let key = cache::key(&[&site.datacenter.path(), site.infra_cluster.namespace(), &site.cluster_name]);
    tasks::shared(site.datacenter.cloud, &key, steps)
}
