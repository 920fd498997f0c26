//! What a machine stores about itself, so that it outlives a move, a restore and an edit of its spec.

use super::MachinePass;
use crate::api::{IonosCloudMachine, Zone};
use crate::client::{Server, Volume};
use crate::names;
use capwasm_sdk::{Mark, prelude::*};
use std::collections::BTreeSet;

const TOKEN_ANNOTATION: &str = "infrastructure.cluster.x-k8s.io/creation-token";
/// The ID of a boot volume that has no mark to be found by, should its server go first.
const VOLUME_ANNOTATION: &str = "ionoscloud.infrastructure.cluster.x-k8s.io/boot-volume";
/// The MachineDeployments whose failover block the machine has asked for, separated by commas.
const DEPLOYMENTS_ANNOTATION: &str = "ionoscloud.infrastructure.cluster.x-k8s.io/failover-blocks";
/// The zone that the provider chose for it, by which others go before its server exists.
const ZONE_ANNOTATION: &str = "ionoscloud.infrastructure.cluster.x-k8s.io/zone";

type Subject = Object<IonosCloudMachine>;

/// Tells the machine's server from one that another management cluster made under the same namespace and name.
///
/// It is the UID that the Machine had at first. That outlasts a machine object that is replaced. It is copied to an
/// annotation before anything is made, since a move or a restore gives out new UIDs.
pub fn token(pass: &MachinePass) -> Result<Option<String>> {
    let owner = pass.object.metadata.owner::<Machine>().map(|owner| owner.uid.clone());
    let stored = pass.object.creation_token().map(str::to_owned);
    Ok(stored.or(pass.try_machine()?.map(|machine| machine.metadata.uid)).or(owner))
}

pub fn store_token(pass: &mut MachinePass) -> Result<()> {
    let token = token(pass)?.map(|token| (TOKEN_ANNOTATION.to_owned(), token));
    pass.update(|machine| machine.metadata.annotations.extend(token))
}

/// The name that the boot volume of a server has if it was made for this very machine.
pub fn boot_volume_name(pass: &MachinePass) -> Result<Option<String>> {
    Ok(token(pass)?.map(|token| names::boot_volume(pass.object.name(), pass.object.namespace(), &token)))
}

/// The token in a volume's name, if that has the machine's mark.
pub fn token_of<'a>(machine: &Subject, volume: &'a Volume) -> Option<&'a str> {
    names::mark_in(volume.name()).filter(|(mark, _)| mark == Mark::of(machine).as_str()).map(|(_, token)| token)
}

/// By name, since the cloud may boot from any volume, and the others hold the workload's data.
pub fn boot_volume<'a>(machine: &Subject, server: &'a Server) -> Option<&'a Volume> {
    let marked = server.volumes().iter().filter(|volume| token_of(machine, volume).is_some());
    let marked = marked.min_by_key(|volume| token_of(machine, volume) != machine.creation_token());
    marked.or_else(|| server.volume(&names::unmarked_boot_volume(machine.name())))
}

pub fn is_recorded_volume(machine: &Subject, volume: &Volume) -> bool {
    machine.annotation(VOLUME_ANNOTATION) == Some(&volume.id)
}

pub fn deployments(machine: &Subject) -> BTreeSet<String> {
    machine.annotation(DEPLOYMENTS_ANNOTATION).into_iter().flat_map(|list| list.split(',')).map(str::to_owned).collect()
}

/// Where its server was last seen, or else is to be made.
pub fn zone(machine: &Subject) -> Option<Zone> {
    machine.json()["status"]["failureDomain"].as_str().or(machine.annotation(ZONE_ANNOTATION)).and_then(Zone::named)
}

pub fn store_zone(pass: &mut MachinePass, zone: Zone) -> Result<()> {
    pass.update(|machine| drop(machine.metadata.annotations.insert(ZONE_ANNOTATION.to_owned(), zone.name().to_owned())))
}

/// Stores the server's ID, what tells its boot volume, and whose failover block it is to share, all in one write.
pub fn store(pass: &mut MachinePass, server: &Server, deployment: Option<&str>) -> Result<()> {
    let volume = boot_volume(&pass.object, server).map(|volume| match token_of(&pass.object, volume) {
        Some(token) => (TOKEN_ANNOTATION.to_owned(), token.to_owned()),
        None => (VOLUME_ANNOTATION.to_owned(), volume.id.clone()),
    });
    let deployments = deployment.map(|deployment| {
        let mut all = deployments(&pass.object);
        all.insert(deployment.to_owned());
        (DEPLOYMENTS_ANNOTATION.to_owned(), Vec::from_iter(all).join(","))
    });
    pass.update(|machine| {
        if machine.provider_id().is_none() {
            machine.spec.provider_id = Some(names::provider_id(&server.id));
        }
        machine.metadata.annotations.extend(volume.into_iter().chain(deployments));
    })
}

/// Stores the ID of a server that was found by name. If it has no mark, the host must first see who else holds that ID.
pub fn adopt(pass: &mut MachinePass, server: &Server, deployment: Option<&str>) -> Result<()> {
    store(pass, server, deployment)?;
    if server.volumes().iter().any(|volume| token_of(&pass.object, volume).is_some()) {
        return Ok(());
    }
    Err(Stop::waiting("Adopting", format!("server {} has no mark, and is taken over", server.id)).after_seconds(1))
}
