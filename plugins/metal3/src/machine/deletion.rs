//! Deletion: the host is wiped and given back, never deleted.

use super::lookup::{held_host, other_hosts};
use super::{MachinePass, association::edit_bmc_secret, data, pause, reuse, saved_status, template, tie};
use crate::api::host::{self, BareMetalHost, Host};
use crate::api::machine::{CleaningMode, Metal3Machine, host_name};
use crate::api::{Reference, name_in};
use crate::data::Section;
use crate::names::{BLOCK_MOVE, FAST_TRACK_SETTING, HOST_STATUS, NODE_REUSE};
use crate::power;
use capwasm_sdk::{kinds::CLUSTER_NAME_LABEL, prelude::*, tasks::DESTROYING};

pub fn run(pass: &mut MachinePass) -> Result<()> {
    let mut hosts = Vec::from_iter(held_host(&pass.object).map_err(failed)?);
    hosts.iter_mut().try_for_each(|host| stop_host(pass, host))?;
    // Only now, since a list makes every change to any host wake this machine.
    let mut others = other_hosts(&pass.object, &hosts).map_err(failed)?;
    others.iter_mut().try_for_each(|host| stop_host(pass, host))?;
    hosts.append(&mut others);
    // Not before the host has stopped: until then it answers on the addresses that the claim holds.
    data::release(&pass.object).map_err(|stop| stop.with_reason("DisassociateM3MetaDataFailed"))?;
    let status = &mut pass.object.status;
    (status.rendered_data, status.meta_data, status.network_data) = (None, None, None);
    if hosts.is_empty() {
        return warn_of_host_left_alone(&pass.object).map_err(failed);
    }
    hosts.into_iter().try_for_each(|host| give_back(pass, host)).map_err(failed)
}

fn failed(stop: Stop) -> Stop {
    stop.with_reason("DeletionFailed")
}

/// A machine that holds no host may still name one that runs.
fn warn_of_host_left_alone(machine: &Object<Metal3Machine>) -> Result<()> {
    let Some(id) = machine.provider_id() else { return Ok(()) };
    let (namespace, name) = match Vec::from_iter(id.trim_start_matches("metal3://").split('/'))[..] {
        [namespace, name, _] => (namespace, Some(name)),
        _ => (machine.namespace(), host_name(machine)),
    };
    let Some(name) = name.filter(|name| !name.is_empty()) else { return Ok(()) };
    let hosts = Api::<BareMetalHost>::local().cached();
    if namespace != machine.namespace() || hosts.get(name)?.is_some_and(|host| host.spec.has_installation()) {
        let host = format!("BareMetalHost {namespace}/{name}");
        Stop::not_owned(host, "its spec.consumerRef does not name this machine").warn();
    }
    Ok(())
}

/// Has the host wiped, and waits until nothing of the machine's runs on it.
fn stop_host(pass: &mut MachinePass, host: &mut Host) -> Result<()> {
    template::follow(pass).and_then(|()| deprovision(pass, host)).map_err(failed)?;
    // After a move or a restore, a running host has no state until baremetal-operator has read the saved one.
    let awaits_status = host.status.state().is_empty() && host.annotation(HOST_STATUS).is_some();
    // If baremetal-operator saw the host before a status was saved, it takes the host for a new one, though it runs.
    let may_be_running = pass.object.provider_id().is_some() && host.status.is_unexamined();
    if awaits_status || may_be_running || !host.status.is_at_rest() {
        return Err(host::awaited(host, "Deleting"));
    }
    Ok(())
}

fn deprovision(pass: &MachinePass, host: &mut Host) -> Result<()> {
    let (cluster, was_installed) = (cluster_name(pass, host)?, host.spec.has_installation());
    Api::local().update(host, |host| {
        saved_status::reconstruct(&pass.object, host);
        uninstall(&pass.object, host, pass.is_on(FAST_TRACK_SETTING));
        pause::lift(host, &cluster);
    })?;
    if was_installed {
        log::event(DESTROYING, &format!("wiping BareMetalHost {}", host.name()));
    }
    Ok(())
}

fn uninstall(machine: &Object<Metal3Machine>, host: &mut Host, fast_track: bool) {
    let spec = &mut host.spec;
    if spec.has_installation() {
        (spec.image, spec.custom_deploy, spec.user_data) = (None, None, None);
    }
    let forget = |on_host: &mut Option<Reference>, section: Section, supplied: [&Option<Reference>; 2]| {
        let rendered = section.secret_name(machine.name());
        on_host.take_if(|secret| secret.name == rendered || supplied.map(name_in).contains(&Some(&secret.name)));
    };
    forget(&mut spec.meta_data, Section::MetaData, [&machine.spec.meta_data, &machine.status.meta_data]);
    forget(&mut spec.network_data, Section::NetworkData, [&machine.spec.network_data, &machine.status.network_data]);
    spec.automated_cleaning_mode = machine.spec.automated_cleaning_mode.or(spec.automated_cleaning_mode);
    // Without cleaning no ramdisk boots, so a host left on would go on running the old system.
    let boots_ramdisk = spec.automated_cleaning_mode != Some(CleaningMode::Disabled);
    spec.online = spec.disable_power_off || (fast_track && boots_ramdisk);
    power::withdraw(host);
}

fn give_back(pass: &MachinePass, mut host: Host) -> Result<()> {
    let cluster = cluster_name(pass, &host)?;
    let unlabel = |metadata: &mut capwasm_sdk::Metadata| {
        metadata.labels.retain(|key, value| key != CLUSTER_NAME_LABEL || *value != cluster);
    };
    let reuse_label = reuse::label_on_release(pass)?;
    if !shares_bmc_secret(&host, &cluster)? {
        edit_bmc_secret(&host, |secret| unlabel(&mut secret.metadata))?;
    }
    Api::local().update(&mut host, |host| {
        host.spec.consumer_ref = None;
        tie::undo(&pass.object, host);
        host.metadata.annotations.remove(BLOCK_MOVE);
        unlabel(&mut host.metadata);
        host.metadata.labels.extend(reuse_label.map(|group| (NODE_REUSE.to_owned(), group)));
    })?;
    log::event("HostReleased", &format!("Released BareMetalHost {}", host.name()));
    Ok(())
}

/// Only installed hosts count, or two that are released together would each leave the label to the other.
fn shares_bmc_secret(host: &Host, cluster: &str) -> Result<bool> {
    for other in Api::<BareMetalHost>::local().cached().scan("")? {
        let other = other?;
        let is_in_use = other.label(CLUSTER_NAME_LABEL) == Some(cluster) && other.spec.has_installation();
        if is_in_use && other.name() != host.name() && other.spec.bmc.credentials_name == host.spec.bmc.credentials_name
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// With the Cluster gone, the label that the claim put on the host still has its name.
fn cluster_name(pass: &MachinePass, host: &Host) -> Result<String> {
    let labelled = pass.object.label(CLUSTER_NAME_LABEL).or(host.label(CLUSTER_NAME_LABEL)).unwrap_or_default();
    Ok(pass.try_cluster()?.map_or(labelled.to_owned(), |cluster| cluster.metadata.name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{host, machine};
    use serde_json::json;

    #[test]
    fn a_released_host_stays_on_only_if_it_must_or_fast_track_can_use_it() {
        for (spec, fast_track, online) in [
            (json!({"online": true}), false, false),
            (json!({"online": true}), true, true),
            (json!({"automatedCleaningMode": "disabled"}), true, false),
            (json!({"automatedCleaningMode": "disabled", "disablePowerOff": true}), false, true),
        ] {
            let mut host = host("h", json!({"spec": spec}));
            uninstall(&machine(json!({})), &mut host, fast_track);
            assert_eq!(host.spec.online, online, "{spec} with fast track {fast_track}");
        }
    }

    #[test]
    fn only_the_references_that_the_machine_supplied_are_cleared() {
        let left = |machine_fields, network_data: &str| {
            let spec = json!({"image": {"url": "u"}, "userData": {"name": "b"}, "networkData": {"name": network_data}});
            let mut host = host("h", json!({"spec": spec}));
            uninstall(&machine(machine_fields), &mut host, false);
            assert!(!host.spec.has_installation() && host.spec.user_data.is_none());
            host.spec.network_data.is_some()
        };
        assert!(!left(json!({}), "m-networkdata"));
        assert!(!left(json!({"spec": {"networkData": {"name": "given"}}}), "given"));
        assert!(!left(json!({"status": {"networkData": {"name": "renamed"}}}), "renamed"));
        assert!(left(json!({}), "the-hosts-own"));
    }
}
