//! Pairs a machine with one host.
//!
//! The choice is stored on the machine before the host is claimed, so that a claim of unknown outcome is repeated on
//! the same host. The claim is conditional on the version that was read, so that only one machine's can land.

use super::choice::{Choice, Search};
use super::{
    ASSOCIATED, Installation, MachinePass, creation, data, held_host, pause, reuse, saved_status, selector, tie,
};
use crate::api::host::{self, BareMetalHost, Consumer, Host};
use crate::api::machine::host_name;
use crate::names::{BLOCK_MOVE, CHOSEN_HOST, HOST_ANNOTATION, NODE_REUSE};
use capwasm_sdk::{api::Error, kinds::CLUSTER_NAME_LABEL, prelude::*};

const SUCCESS: &str = "AssociateBareMetalHostSuccess";
const REUSED: &str = "AssociateBareMetalHostViaNodeReuseSuccess";
const FAILED: &str = "AssociateBareMetalHostFailed";
/// How long a chosen host may be missing before another is chosen. In a restore from backup it may only be late.
const MISSING_HOST_SECONDS: i64 = 300;

/// The machine's host, claimed and not paused by the provider.
pub fn ensure(pass: &mut MachinePass) -> Result<Host> {
    let was_reused = pass.object.condition(ASSOCIATED).is_some_and(|condition| condition.reason == REUSED);
    let (host, reused) =
        pass.track(ASSOCIATED, SUCCESS, |pass| associate(pass).map_err(|stop| stop.with_reason(FAILED)))?;
    if reused || was_reused {
        pass.mark_true(ASSOCIATED, REUSED);
    }
    Ok(host)
}

/// The host, and whether it had been kept for reuse.
fn associate(pass: &mut MachinePass) -> Result<(Host, bool)> {
    let cluster = pass.cluster()?;
    // A faulty spec must not take a host from machines that could use it.
    let installation = Installation::from_spec(pass)?;
    let mut host = match annotated_host(pass, &cluster, &installation)? {
        Some(host) => host,
        None => choose(pass, &cluster)?,
    };
    let reused = host.label(NODE_REUSE).is_some();
    let is_new = !host.spec.is_consumed_by(&pass.object);
    let was_installed = if is_new { installation.is_on(&host) } else { host.spec.has_installation() };
    if is_new && !was_installed {
        if pass.object.provider_id().is_some() {
            return Err(lost(format!("BareMetalHost {} has been released", host.name())));
        }
        data::discard(&pass.object)?;
    }
    let chose_now = host_name(&pass.object).is_none();
    record(pass, Some(&host))?;
    let claimed = claim(pass, &cluster, &mut host, &installation);
    if chose_now && is_new && claimed.as_ref().is_err_and(Stop::is_contention) {
        // The host has changed, and may no longer qualify.
        record(pass, None)?;
    }
    claimed?;
    if is_new {
        log::event("HostClaimed", &format!("Claimed BareMetalHost {}", host.name()));
    }
    if !was_installed && host.spec.has_installation() {
        creation::announce(&host);
    }
    // Secrets are read live, so this is not repeated once it has been done.
    if is_new || !pass.object.condition(ASSOCIATED).is_some_and(|condition| condition.is_true()) {
        label_bmc_secret(&host, cluster.name())?;
    }
    Ok((host, reused))
}

fn annotated_host(
    pass: &mut MachinePass,
    cluster: &Object<Cluster>,
    installation: &Installation,
) -> Result<Option<Host>> {
    let Some(name) = host_name(&pass.object).map(str::to_owned) else { return Ok(None) };
    let host = Api::<BareMetalHost>::local().cached().get(&name)?;
    if host.as_ref().is_some_and(|host| host.spec.is_consumed_by(&pass.object)) {
        return Ok(host);
    }
    // Anybody can edit the annotation. A host that names the machine may be running it already.
    if let Some(held) = held_host(&pass.object)? {
        if held.name() != name {
            let kept = held.name();
            let message = format!("It keeps BareMetalHost {kept}. To use {name} instead, replace the Machine");
            log::warning_event("HostKept", &message);
        }
        return Ok(Some(held));
    }
    let Some(mut host) = host else { return forget_missing_host(pass, &name).map(|()| None) };
    let message = match host::rival(&host, cluster) {
        Some(rival) => rival,
        None if is_outdated_choice(pass, cluster, &host, installation)? => {
            format!("BareMetalHost {name} is no longer available")
        }
        None => return Ok(Some(host)),
    };
    // Drop any owner reference, or the garbage collector would delete the host with this machine.
    Api::local().update(&mut host, |host| host.metadata.remove_owner(&pass.object.as_owner()))?;
    if pass.object.provider_id().is_some() {
        return Err(lost(message));
    }
    record(pass, None)?;
    log::warning_event("HostTaken", &message);
    Ok(None)
}

/// A host that the user has named, or on which the machine has run, is waited for however long it takes.
fn forget_missing_host(pass: &mut MachinePass, name: &str) -> Result<()> {
    let missing = Stop::waiting(FAILED, format!("BareMetalHost {name} not found"));
    if pass.object.annotation(CHOSEN_HOST) != Some(name) || pass.object.provider_id().is_some() {
        return Err(missing);
    }
    let reported = pass.object.condition(ASSOCIATED).filter(|condition| condition.message == missing.message);
    let since = reported.and_then(|condition| condition.last_transition_time);
    let waited = since.map_or(0, |since| system::now().as_second() - since.as_second());
    if let Ok(seconds @ 1..) = u32::try_from(MISSING_HOST_SECONDS - waited) {
        return Err(missing.after_seconds(seconds));
    }
    record(pass, None)?;
    log::warning_event("HostGone", &format!("BareMetalHost {name} is gone, so another is chosen"));
    Ok(())
}

/// Anything may happen to a host between the choice and the claim. One that the user has named is not judged.
fn is_outdated_choice(
    pass: &MachinePass,
    cluster: &Object<Cluster>,
    host: &Host,
    installation: &Installation,
) -> Result<bool> {
    let machine = &pass.object;
    let is_choice = machine.annotation(CHOSEN_HOST) == Some(host.name()) && machine.provider_id().is_none();
    Ok(is_choice && !installation.is_on(host) && matches!(judge(pass, cluster, [Ok(host.clone())])?, Choice::None(_)))
}

fn judge(
    pass: &MachinePass,
    cluster: &Object<Cluster>,
    hosts: impl IntoIterator<Item = Result<Host>>,
) -> Result<Choice> {
    let machine = pass.machine()?;
    let selector = selector::from_spec(pass.object.spec.host_selector.as_ref())?;
    let failure_domain = machine.spec.failure_domain.as_deref().or(pass.object.spec.failure_domain.as_deref());
    let mut search = Search::new(&pass.object, cluster, selector, failure_domain);
    for host in hosts {
        search.consider(&host?);
    }
    let group = if search.met_reserved_host() { reuse::Group::of(&machine)?.map(|group| group.label) } else { None };
    Ok(search.finish(group.as_deref()))
}

fn choose(pass: &MachinePass, cluster: &Object<Cluster>) -> Result<Host> {
    // Not needed for safety, but it spares machines that start together from choosing the same host.
    lock::acquire(&format!("hosts/{}", pass.object.namespace()))?;
    let hosts = Api::<BareMetalHost>::local().cached();
    match judge(pass, cluster, hosts.scan("")?)? {
        Choice::Held(name) => hosts.require(&name),
        _ if pass.object.provider_id().is_some() => Err(lost("no BareMetalHost names it as consumer".to_owned())),
        Choice::AnyOf(candidates) => {
            let chosen = &candidates[(system::random() % candidates.len() as u64) as usize];
            let mut host = hosts.require(&chosen.name)?;
            // The claim must be conditional on the version that was judged.
            host.metadata.resource_version.clone_from(&chosen.version);
            Ok(host)
        }
        Choice::None(why) => Err(Stop::waiting(FAILED, why)),
    }
}

pub fn lost(why: String) -> Stop {
    Stop::permanent(FAILED, format!("{why}; a machine that has run is never installed again, so delete its Machine"))
}

fn record(pass: &mut MachinePass, host: Option<&Host>) -> Result<()> {
    let failure_domain = pass.machine()?.spec.failure_domain;
    let is_choice = host_name(&pass.object).is_none();
    pass.update(|machine| {
        let annotations = &mut machine.metadata.annotations;
        if let Some(host) = host {
            annotations.insert(HOST_ANNOTATION.into(), format!("{}/{}", host.namespace(), host.name()));
            annotations.extend(is_choice.then(|| (CHOSEN_HOST.to_owned(), host.name().to_owned())));
            annotations.insert(BLOCK_MOVE.into(), String::new());
        } else {
            annotations.retain(|key, _| ![HOST_ANNOTATION, CHOSEN_HOST, BLOCK_MOVE].contains(&key.as_str()));
        }
        machine.spec.failure_domain = failure_domain.or(machine.spec.failure_domain.take());
    })
}

fn claim(pass: &MachinePass, cluster: &Object<Cluster>, host: &mut Host, installation: &Installation) -> Result<()> {
    let machine = &pass.object;
    let take = |host: &mut Host| {
        // The user may name a host that has an image of its own, and that is installed only once it is on.
        let is_new = !host.spec.is_consumed_by(machine) && machine.provider_id().is_none();
        host.spec.online |= is_new && host.spec.has_installation();
        host.spec.consumer_ref = Some(Consumer::of(machine));
        host.metadata.labels.insert(CLUSTER_NAME_LABEL.to_owned(), cluster.name().to_owned());
        host.metadata.labels.remove(NODE_REUSE);
        saved_status::reconstruct(machine, host);
        pause::lift(host, cluster.name());
        if machine.spec.data_template.is_none() {
            installation.apply(machine, host);
        }
    };
    let labelled = Api::local().typed_errors().update(host, |host| {
        take(host);
        tie::by_label(host);
    });
    match labelled {
        Err(Error::NotGranted(_)) => Api::local().update(host, |host| {
            take(host);
            tie::by_owner(machine, host);
        }),
        result => Ok(result?),
    }
}

/// Several hosts may share one Secret, so another cluster's label stays.
fn label_bmc_secret(host: &Host, cluster: &str) -> Result<()> {
    edit_bmc_secret(host, |secret| {
        secret.metadata.labels.entry(CLUSTER_NAME_LABEL.to_owned()).or_insert_with(|| cluster.to_owned());
    })
}

pub fn edit_bmc_secret(host: &Host, change: impl FnOnce(&mut Object<Secret>)) -> Result<()> {
    let (secrets, name) = (Api::<Secret>::local(), &host.spec.bmc.credentials_name);
    if !name.is_empty()
        && let Some(mut secret) = secrets.get(name)?
    {
        secrets.update(&mut secret, change)?;
    }
    Ok(())
}
