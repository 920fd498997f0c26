//! The availability zone of a new server, in a cluster that has failure domains. A server is never moved.

use super::{MachinePass, Site, record};
use crate::api::{Disk, DiskType, DiskZone, IonosCloudMachine, Zone};
use crate::client::Server;
use capwasm_sdk::kinds::{CONTROL_PLANE_LABEL, DEPLOYMENT_NAME_LABEL, cluster_selector};
use capwasm_sdk::prelude::*;

pub const FIELD: &str = "spec.availabilityZone";
const SET_NAME_LABEL: &str = "cluster.x-k8s.io/set-name";

/// `None` leaves it to the machine's own `availabilityZone`. It needs [`Site::lock`].
pub fn choose(pass: &mut MachinePass, site: &Site) -> Result<Option<Zone>> {
    let offered = &site.infra_cluster.spec.failure_domains;
    match (pass.object.spec.availability_zone.fixed(), assigned(pass, site)?) {
        (Some(fixed), Some(assigned)) if fixed != assigned => {
            let message = format!("using {}, since {FIELD} rules out {}", fixed.name(), assigned.name());
            log::warning_event("FailureDomainRuledOut", &message);
            Ok(None)
        }
        (Some(_), _) => Ok(None),
        (None, Some(assigned)) => Ok(Some(assigned)),
        (None, None) if offered.is_empty() => Ok(None),
        (None, None) => match record::zone(&pass.object).filter(|earlier| offered.contains(earlier)) {
            Some(earlier) => Ok(Some(earlier)),
            None => {
                let zone = emptiest(offered, &peers(&pass.object, site)?);
                zone.map(|zone| record::store_zone(pass, zone).map(|()| zone)).transpose()
            }
        },
    }
}

/// The Machine's failure domain. In a cluster without any, that means nothing, as it does upstream.
pub fn assigned(pass: &MachinePass, site: &Site) -> Result<Option<Zone>> {
    let (machine, offered) = (pass.machine()?, &site.infra_cluster.spec.failure_domains);
    let Some(name) = machine.spec.failure_domain.as_deref().filter(|name| !name.is_empty() && !offered.is_empty())
    else {
        return Ok(None);
    };
    let zone = Zone::named(name).filter(|zone| offered.contains(zone)).ok_or_else(|| {
        let offered = Vec::from_iter(offered.iter().map(|zone| zone.name())).join(", ");
        Stop::invalid_spec("the Machine's spec.failureDomain", format!("the cluster has no {name:?}, only {offered}"))
    })?;
    // A conflict is an error only for a worker, whose failure domain the user wrote. A control plane picks one without
    // knowing what its template allows.
    match pass.object.spec.availability_zone.fixed().filter(|fixed| *fixed != zone && !machine.is_control_plane()) {
        Some(fixed) => Err(Stop::invalid_spec(
            FIELD,
            format!("it is {}, but the Machine's failure domain is {name}", fixed.name()),
        )),
        None => Ok(Some(zone)),
    }
}

/// A machine that does the same work, and has a zone.
struct Peer {
    zone: Zone,
    is_of_same_set: bool,
}

/// Those of its MachineDeployment, or else the cluster's control plane or its other single machines.
fn peers(machine: &Object<IonosCloudMachine>, site: &Site) -> Result<Vec<Peer>> {
    let group = match (machine.label(DEPLOYMENT_NAME_LABEL), machine.label(CONTROL_PLANE_LABEL)) {
        (Some(deployment), _) => format!("{DEPLOYMENT_NAME_LABEL}={deployment}"),
        (None, Some(_)) => CONTROL_PLANE_LABEL.to_owned(),
        (None, None) => format!("!{DEPLOYMENT_NAME_LABEL},!{CONTROL_PLANE_LABEL}"),
    };
    let (selector, mut peers) = (format!("{},{group}", cluster_selector(&site.cluster_name)), Vec::new());
    for other in Api::<IonosCloudMachine>::local().cached().scan(&selector)? {
        let other = other?;
        let is_of_same_set = other.label(SET_NAME_LABEL) == machine.label(SET_NAME_LABEL);
        peers.extend(record::zone(&other).filter(|_| !other.is_deleting()).map(|zone| Peer { zone, is_of_same_set }));
    }
    Ok(peers)
}

/// The machine's own MachineSet counts first, since a rollout ends with that alone.
fn emptiest(offered: &[Zone], peers: &[Peer]) -> Option<Zone> {
    offered.iter().copied().min_by_key(|&zone| {
        let there = peers.iter().filter(|peer| peer.zone == zone);
        (there.clone().filter(|peer| peer.is_of_same_set).count(), there.count())
    })
}

/// Servers that are apart should not share their storage either. Not every location has zones for SSDs.
pub fn of_disk(disk: &Disk, chosen: Option<Zone>) -> DiskZone {
    match (disk.availability_zone, disk.disk_type, chosen) {
        (DiskZone::Auto, DiskType::Hdd, Some(Zone::One)) => DiskZone::One,
        (DiskZone::Auto, DiskType::Hdd, Some(Zone::Two)) => DiskZone::Two,
        (given, ..) => given,
    }
}

/// The cloud does not say where it has put a server whose zone is AUTO.
pub fn report(pass: &mut MachinePass, site: &Site, server: &Server) {
    let zone = server.properties.availability_zone.as_deref().and_then(Zone::named);
    if let Some(zone) = zone.filter(|_| !site.infra_cluster.spec.failure_domains.is_empty()) {
        pass.set_failure_domain(zone.name());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_new_set_ends_up_even_wherever_the_old_one_is(old in prop::collection::vec(any::<bool>(), 0..9), size in 0..9) {
            let zone = |is_first| if is_first { Zone::One } else { Zone::Two };
            let mut peers = Vec::from_iter(old.iter().map(|&first| Peer { zone: zone(first), is_of_same_set: false }));
            for _ in 0..size {
                peers.push(Peer { zone: emptiest(&[Zone::One, Zone::Two], &peers).unwrap(), is_of_same_set: true });
            }
            let count = |zone| peers[old.len()..].iter().filter(|peer| peer.zone == zone).count();
            prop_assert!(count(Zone::One).abs_diff(count(Zone::Two)) <= 1);
        }
    }
}
