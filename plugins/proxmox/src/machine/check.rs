//! What `capwasm check` looks up for a ProxmoxMachine.

use super::{MachinePass, choices, clone, parameters, placement};
use crate::api::{self, given};
use crate::check::connect;
use capwasm_proxmox_common::preflight::Preflight;
use capwasm_sdk::{Checklist, prelude::*};

pub fn machine(pass: &MachinePass, list: &mut Checklist) -> Result<()> {
    let (proxmox, inventory) = connect(&pass.infra_cluster()?, list)?;
    let (spec, wanted) = (&pass.object.spec, choices::user_choices(&pass.object));
    if pass.object.provider_id().is_some() {
        return Ok(());
    }
    let mut check = Preflight::new(&proxmox.client, &inventory, list);
    // Admission has named whatever keeps these from being put together.
    if let Ok(settings) = parameters::from_spec(spec) {
        check.list.extend(parameters::check_privilege(&settings, proxmox.client.is_root()).err());
    }
    check.list.attempt("metadata.annotations", placement::id_rule(pass))?;
    check.node("spec.node", wanted.node);
    check.node("spec.failureDomain", given(&spec.failure_domain));
    check.nodes("spec.allowedNodes", &spec.allowed_nodes);
    check.pool("spec.pool", given(&spec.pool))?;
    check.disk_storage("spec.storage", wanted.storage)?;
    check.bridges(api::devices(spec).map(|(path, device)| (format!("spec.{path}.bridge"), device.bridge.as_str())))?;
    check.vm_id(&pass.object)?;
    clone::source(spec).map(|source| check.templates(&source)).transpose()?;
    check.vm_privileges("spec", proxmox.pool(spec))?;
    let mut node = inventory.live().next().map(|(node, _)| node.name.clone());
    if check.knows_all_names
        && let Some(placement) = check.attempt("spec", placement::choose(pass, &proxmox, &inventory, &[]))?
    {
        check.storage_privileges("spec", &placement.storage, &proxmox.storage().id)?;
        if given(&spec.network.name_server).is_none() || given(&spec.network.search_domain).is_none() {
            check.privileges("spec", &format!("/nodes/{}", placement.node), &["Sys.Audit"])?;
        }
        node = Some(placement.node);
    }
    spec.image.as_ref().zip(node).map_or(Ok(()), |(image, node)| image_url(&image.url, &node, &mut check))
}

fn image_url(url: &str, node: &str, check: &mut Preflight) -> Result<()> {
    const FIELD: &str = "spec.image.url";
    // Proxmox asks with HEAD, which some servers refuse although they would serve the file.
    let says_nothing = |stop: &Stop| ["'403", "'405", "'501"].iter().any(|status| stop.message.contains(status));
    match check.client.probe_url(node, url) {
        Err(stop) if says_nothing(&stop) => check.list.unchecked(FIELD, stop),
        probed => {
            check.list.attempt(FIELD, probed.map_err(|stop| stop.context(format!("{node} cannot fetch it"))))?;
        }
    }
    Ok(())
}
