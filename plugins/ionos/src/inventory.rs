//! What carries a mark: boot volumes, and the servers that they were made with.

use crate::api::IonosCloudMachine;
use crate::client::{Cloud, Datacenter, ServerSummary};
use crate::names;
use capwasm_sdk::{Inventory, prelude::*};

pub fn list(cloud: &Cloud, inventory: &mut Inventory) -> Result<()> {
    for id in cloud.datacenter_ids()? {
        match list_in(&cloud.datacenter(&id), inventory) {
            Err(stop) if stop.cause != Cause::CredentialsRejected => inventory.unchecked(stop),
            listed => listed?,
        }
    }
    Ok(())
}

fn list_in(datacenter: &Datacenter, inventory: &mut Inventory) -> Result<()> {
    let volumes = datacenter.volumes()?;
    let marked = Vec::from_iter(volumes.iter().filter_map(|volume| Some((volume, names::mark_in(volume.name())?.0))));
    let servers = if marked.is_empty() { Vec::new() } else { datacenter.servers()? };
    for (volume, mark) in marked {
        // A user's own server may have the volume attached for a repair, and has no mark for that.
        let is_its_server = |server: &&ServerSummary| {
            let is_named = mark.split_once('/').is_some_and(|(_, machine)| machine == server.name);
            server.volumes.contains(&volume.id) && (is_named || server.boot_volume.as_ref() == Some(&volume.id))
        };
        match servers.iter().find(is_its_server) {
            Some(ServerSummary { id, name, .. }) => {
                inventory.add::<IonosCloudMachine>("server", id, name, &mark, Some(names::provider_id(id)));
            }
            None => inventory.add::<IonosCloudMachine>("volume", &volume.id, volume.name(), &mark, None),
        }
    }
    Ok(())
}
