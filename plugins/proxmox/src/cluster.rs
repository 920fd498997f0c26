//! A ProxmoxCluster is a storage, and a list of nodes as failure domains.

use crate::api::{ProxmoxCluster, ProxmoxMachine};
use crate::client::{Node, Volume};
use crate::connection::{self, Connection};
use crate::storage::{self, Record};
use capwasm_proxmox_common::marked::{self, MAX_VMS_READ};
use capwasm_sdk::{Checklist, FailureDomain, Inventory, prelude::*};

const MAX_FAILURE_DOMAINS: usize = 100;

type ClusterPass = Pass<ProxmoxCluster>;

impl Reconcile for ProxmoxCluster {
    fn reconcile(pass: &mut ClusterPass) -> Result<()> {
        let proxmox = open(&pass.object)?;
        let installation = proxmox.client.installation()?;
        pass.object.check_installation(&installation)?;
        proxmox.storage().ensure(pass, &installation)?;
        publish_nodes(pass, &proxmox)
    }

    fn delete(pass: &mut ClusterPass) -> Result<()> {
        match open(&pass.object).and_then(|proxmox| clean_up(&proxmox)) {
            Err(stop) if storage::was_connected(&pass.object) || stop.is_contention() => Err(stop),
            _ => Ok(()),
        }
    }

    fn check(pass: &mut ClusterPass, list: &mut Checklist) -> Result<()> {
        crate::check::cluster(&pass.object, list)
    }

    fn list_marked(pass: &mut ClusterPass, inventory: &mut Inventory) -> Result<()> {
        marked::list::<ProxmoxMachine>(&Connection::open(&pass.object)?.client, inventory)
    }
}

/// Earlier controllers made clusters their Secret's owners, so that it went with the last of them. That is undone.
fn open(cluster: &Object<ProxmoxCluster>) -> Result<Connection> {
    let mut secret = connection::secret(cluster)?;
    if secret.namespace() == cluster.namespace() {
        Api::local().update(&mut secret, |secret| {
            secret.metadata.owner_references.retain(|owner| !owner.is::<ProxmoxCluster>());
        })?;
    }
    Connection::with_secret(cluster, &secret)
}

fn publish_nodes(pass: &mut ClusterPass, proxmox: &Connection) -> Result<()> {
    let allowed = &proxmox.cluster.spec.allowed_nodes;
    let nodes = proxmox.client.nodes()?.into_iter().filter(|node| allowed.is_empty() || allowed.contains(&node.name));
    let domains =
        nodes.map(|node| FailureDomain { control_plane: node.is_online(), name: node.name, attributes: Vec::new() });
    pass.set_failure_domains(domains.take(MAX_FAILURE_DOMAINS).collect());
    Ok(())
}

fn clean_up(proxmox: &Connection) -> Result<()> {
    proxmox.cluster.check_installation(&proxmox.client.installation()?)?;
    let (online, offline): (Vec<_>, Vec<_>) = proxmox.client.nodes()?.into_iter().partition(Node::is_online);
    let files = proxmox.files();
    for Node { name, .. } in &online {
        let is_image = |volume: &Volume| files.is_own(volume.file_name()) && !volume.id.ends_with(".iso");
        let (seeds, others): (Vec<_>, Vec<_>) = files
            .remove(name, &["iso", "import"], is_image)?
            .into_iter()
            .partition(|volume| files.is_own(volume.file_name()));
        if !seeds.is_empty() {
            remove_unused_seeds(proxmox, name, &online)?;
        }
        for volume in others.iter().filter(|volume| files.is_of_family(volume.file_name())) {
            let why = "it may belong to a cluster of this name in another management cluster";
            log::warning_event("FileLeftAlone", &format!("{} stays on {name}, because {why}", volume.id));
        }
    }
    remove_storages(proxmox, &online)?;
    for Node { name, .. } in &offline {
        let message = format!("{name} is offline, so any files there that begin with {} stay", files.prefix());
        log::warning_event("NodeSkipped", &message);
    }
    Ok(())
}

/// Machines remove their own seeds. One that is left may be in the drive of an abandoned VM, which cannot start without it.
fn remove_unused_seeds(proxmox: &Connection, node: &str, online: &[Node]) -> Result<()> {
    let (files, mut vms, mut in_drives) = (proxmox.files(), proxmox.client.guests()?, Vec::new());
    vms.retain(|guest| guest.kind == "qemu" && !guest.template && online.iter().any(|node| node.name == guest.node));
    // In a larger installation, a seed that is left over stays.
    let can_tell = vms.len() * online.len() <= MAX_VMS_READ;
    for guest in vms.iter().filter(|_| can_tell) {
        let vm = proxmox.client.vm(&guest.node, guest.id)?;
        in_drives.extend(vm.config.drives().map(|drive| drive.volume().to_owned()));
    }
    let is_unused = |volume: &Volume| can_tell && files.is_own(volume.file_name()) && !in_drives.contains(&volume.id);
    for volume in files.remove(node, &["iso"], is_unused)?.iter().filter(|volume| files.is_own(volume.file_name())) {
        let message = format!("{} stays on {node}, because a VM may need it to start", volume.id);
        log::warning_event("FileLeftAlone", &message);
    }
    Ok(())
}

/// Removing a definition also erases its permissions, so only one that the cluster made goes.
fn remove_storages(proxmox: &Connection, nodes: &[Node]) -> Result<()> {
    let made = Record::of(&proxmox.cluster).made;
    let named = [proxmox.storage().id, storage::default_id(&proxmox.cluster)];
    for definition in proxmox.client.storage_definitions()? {
        let (id, is_plain) = (&definition.storage, storage::is_plain(&definition));
        let why = match made.contains(id) {
            false if !is_plain || !named.contains(id) => continue,
            false => "the cluster has no record of having made it",
            true if !is_plain || holds_files(proxmox, id, nodes)? => "something else uses it",
            true => {
                proxmox.client.remove_storage_definition(id)?;
                continue;
            }
        };
        log::warning_event("StorageLeftAlone", &format!("storage {id} stays, because {why}"));
    }
    Ok(())
}

fn holds_files(proxmox: &Connection, id: &str, nodes: &[Node]) -> Result<bool> {
    for Node { name, .. } in nodes {
        let is_active = proxmox.client.node_storages(name)?.iter().any(|found| found.id == id && found.active);
        if is_active && !proxmox.client.volumes(name, id, None)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}
