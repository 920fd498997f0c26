//! A ProxmoxCluster is a set of address pools. Nothing is made for it in Proxmox.

use crate::api::{Named, NodeLocation, NodeLocations, ProxmoxCluster, ProxmoxMachine};
use crate::connection::{self, Connection, SECRET_FINALIZER};
use crate::pools;
use capwasm_proxmox_common::{VmHolder, marked, preflight::Preflight};
use capwasm_sdk::kinds::{CONTROL_PLANE_LABEL, cluster_selector};
use capwasm_sdk::{Checklist, Inventory, api, prelude::*};

pub const AVAILABLE: &str = "ProxmoxAvailable";

type ClusterPass = Pass<ProxmoxCluster>;

impl Reconcile for ProxmoxCluster {
    fn reconcile(pass: &mut ClusterPass) -> Result<()> {
        pass.track(AVAILABLE, "Provisioned", |pass| {
            let proxmox = Connection::open(pass, &pass.object)?;
            let unreachable = |stop: Stop| {
                if stop.reason == "EndpointUnreachable" { stop.with_reason("ProxmoxUnreachable") } else { stop }
            };
            pass.bind_installation(&proxmox.client.installation().map_err(unreachable)?)
        })?;
        release_secret(&pass.object)?;
        pools::ensure(pass)?;
        locate_machines(pass)
    }

    /// The pools go by garbage collection, which waits until their addresses have been given back.
    fn delete(pass: &mut ClusterPass) -> Result<()> {
        release_secret(&pass.object)
    }

    fn check(pass: &mut ClusterPass, list: &mut Checklist) -> Result<()> {
        let (proxmox, inventory) = Connection::check(pass, &pass.object, list)?;
        Preflight::new(&proxmox.client, &inventory, list).nodes("spec.allowedNodes", &pass.object.spec.allowed_nodes);
        Ok(())
    }

    fn list_marked(pass: &mut ClusterPass, inventory: &mut Inventory) -> Result<()> {
        marked::list::<ProxmoxMachine>(&Connection::open(pass, &pass.object)?.client, inventory)
    }
}

/// The upstream provider made clusters their Secret's owners, so that it went with the last of them. That is undone.
fn release_secret(cluster: &Object<ProxmoxCluster>) -> Result<()> {
    let Some((namespace, name)) = connection::reference(cluster) else { return Ok(()) };
    let secrets = Api::<Secret>::local().in_namespace(namespace).typed_errors();
    let mut secret = match secrets.get(name) {
        Ok(Some(secret)) => secret,
        Ok(None) | Err(api::Error::NotGranted(_) | api::Error::Invalid(_)) => return Ok(()),
        Err(error) => return Err(error.into()),
    };
    // The host cannot put its finalizer on a Secret that is being deleted, so that one must keep upstream's for now.
    if secret.is_deleting() && !cluster.is_deleting() {
        return Ok(());
    }
    let change = |secret: &mut Object<Secret>| {
        let (is_deleting, owners) = (secret.is_deleting(), &mut secret.metadata.owner_references);
        owners.retain(|owner| !owner.is::<ProxmoxCluster>() || (is_deleting && owner.name != cluster.name()));
        if secret.metadata.owner::<ProxmoxCluster>().is_none() {
            secret.metadata.remove_finalizer(SECRET_FINALIZER);
        }
    };
    Ok(secrets.update(&mut secret, change)?)
}

fn locate_machines(pass: &mut ClusterPass) -> Result<()> {
    let mut locations = NodeLocations::default();
    for machine in Api::<ProxmoxMachine>::local().cached().scan(&cluster_selector(&pass.cluster_name()?))?.flatten() {
        let Some(node) = ProxmoxMachine::node(&machine).map(str::to_owned) else { continue };
        let is_control_plane = machine.label(CONTROL_PLANE_LABEL).is_some();
        let list = if is_control_plane { &mut locations.control_plane } else { &mut locations.workers };
        list.push(NodeLocation {
            machine: Named { name: machine.metadata.name },
            node,
            zone: machine.spec.network.zone,
        });
    }
    pass.object.status.node_locations = Some(locations);
    Ok(())
}
