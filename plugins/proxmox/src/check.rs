//! What `capwasm check` looks up for a ProxmoxCluster.

use crate::api::{ProxmoxCluster, given};
use crate::connection::Connection;
use crate::machine::inventory::Inventory;
use crate::preflight::Preflight;
use capwasm_sdk::{Checklist, prelude::*};

pub const CREDENTIALS: &str = "spec.serverRef.secretRef";

/// Logs in. A failure is the cluster's, whichever object is being checked.
pub fn connect(cluster: &Object<ProxmoxCluster>, list: &mut Checklist) -> Result<(Connection, Inventory)> {
    list.about(cluster, |list| {
        let proxmox = list.needs(CREDENTIALS, Connection::open(cluster))?;
        let reached = proxmox.client.installation().and_then(|installation| cluster.check_installation(&installation));
        let is_rejected = reached.as_ref().is_err_and(|stop| stop.cause == Cause::CredentialsRejected);
        list.needs(if is_rejected { CREDENTIALS } else { "spec.serverRef.endpoint" }, reached)?;
        let inventory = Inventory::take(&proxmox.client)?;
        Ok((proxmox, inventory))
    })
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
