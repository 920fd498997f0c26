//! What `capwasm check` looks up for a ProxmoxCluster.

use crate::api::{ProxmoxCluster, given};
use crate::connection::Connection;
use capwasm_proxmox_common::inventory::Inventory;
use capwasm_proxmox_common::preflight::{self, Preflight};
use capwasm_sdk::{Checklist, prelude::*};

pub fn connect(cluster: &Object<ProxmoxCluster>, list: &mut Checklist) -> Result<(Connection, Inventory)> {
    preflight::connect(
        cluster,
        list,
        ["spec.serverRef.secretRef", "spec.serverRef.endpoint"],
        Connection::open(cluster),
    )
}

pub fn cluster(cluster: &Object<ProxmoxCluster>, list: &mut Checklist) -> Result<()> {
    let (proxmox, inventory) = connect(cluster, list)?;
    let mut check = Preflight::new(&proxmox.client, &inventory, list);
    check.nodes("spec.allowedNodes", &cluster.spec.allowed_nodes);
    check.pool("spec.pool", given(&cluster.spec.pool))?;
    match proxmox.storage().definition()? {
        None => check.privileges("spec.storage", "/storage", &["Datastore.Allocate"])?,
        Some(storage) if !storage.takes_files() => {
            let problem =
                format_args!("storage {} is of the type {}, which cannot hold files", storage.storage, storage.kind);
            check.list.mistake("spec.storage.name", problem);
        }
        Some(_) => {}
    }
    Ok(())
}
