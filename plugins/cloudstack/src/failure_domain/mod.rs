//! CloudStackFailureDomain: resolves the zone and the network, and empties itself with care when it is removed.

pub mod check;
mod drain;

use drain::machines_of;

use crate::api::*;
use crate::check::Place;
use crate::client::records::{Network, Zone};
use crate::client::{self, Client, Wanted, the_only};
use crate::{connection, family, isolated_network::may_carry_endpoint, names, origin};
use capwasm_sdk::{Checklist, prelude::*};

type DomainPass = Pass<CloudStackFailureDomain>;

impl Reconcile for CloudStackFailureDomain {
    fn reconcile(pass: &mut DomainPass) -> Result<()> {
        let client = connection::connect(&pass.object.spec)?;
        let network = resolve_zone_and_network(pass, &client)?;
        if network.as_ref().is_some_and(|network| network.r#type != "Isolated") {
            return Ok(());
        }
        let isolated = ensure_isolated_network(pass, network.as_ref())?;
        await_isolated_network(&isolated, network.as_ref())
    }

    fn delete(pass: &mut DomainPass) -> Result<()> {
        let networks = own_isolated_networks(pass)?;
        if drain::living_cluster(pass)?.is_some_and(|cluster| cluster.spec.entry(&pass.object.spec.name).is_some()) {
            // A deletion cannot be undone. The cluster makes this object again, which takes over what it leaves.
            disown(pass, networks)?;
            return disown(pass, own_affinity_groups(pass)?);
        }
        let heir = heir_to_network(pass)?;
        if heir.is_none() {
            protect_endpoint(pass, &networks)?;
        }
        drain::machines(pass)?;
        let groups = family::remove_all(&own_affinity_groups(pass)?);
        match heir {
            Some(heir) => hand_over(pass, networks, &heir)?,
            None => family::remove_all(&networks)?,
        }
        groups
    }

    /// The endpoint is left to the cluster's check, which sees all of its networks.
    fn check(pass: &mut DomainPass, list: &mut Checklist) -> Result<()> {
        let Some(place) = Place::reach(list, "spec".to_owned(), pass.object.spec.clone())? else { return Ok(()) };
        check::network(list, &place, "").map(drop)
    }
}

fn disown<C: Resource>(pass: &DomainPass, mut children: Vec<Object<C>>) -> Result<()> {
    let owner = pass.object.as_owner();
    children.iter_mut().try_for_each(|child| Api::local().update(child, |child| child.metadata.remove_owner(&owner)))
}

/// Once it is known, its ID stands for the installation, where another may have a zone of the same name.
fn find_zone(pass: &DomainPass, client: &Client) -> Result<Zone> {
    let wanted = &pass.object.spec.zone;
    match connection::resolved_zone(&pass.object) {
        None => Ok(client.zone(Wanted { name: wanted.name.given(), id: wanted.id.given() })?),
        Some(id) => {
            let zone = client.zone(Wanted { name: None, id: Some(id) });
            if let Err(client::Error::NotFound(_)) = zone {
                origin::confirm_zone(client, id)?;
            }
            Ok(zone?)
        }
    }
}

/// `None` means that an isolated network is to be made.
fn find_own_network(pass: &DomainPass, client: &Client, zone_id: &str) -> Result<Option<Network>> {
    let wanted = &pass.object.spec.zone.network;
    // Its CloudStackIsolatedNetwork knows the network under any name, and among namesakes.
    if wanted.r#type.given().is_none()
        && let Some(id) = own_isolated_networks(pass)?.into_iter().find_map(|isolated| isolated.spec.id)
        && let Some(network) = client.network(&id)?
    {
        return Ok(Some(network));
    }
    let found = find_network(client, wanted, zone_id)?;
    if found.is_none() && pass.object.is_provisioned() && !wanted.is_isolated() {
        let message = format!("network {} is gone, or the Secret's keys are another account's", wanted.name);
        return Err(Stop::transient("NetworkNotFound", message));
    }
    Ok(found)
}

fn resolve_zone_and_network(pass: &mut DomainPass, client: &Client) -> Result<Option<Network>> {
    let zone = find_zone(pass, client)?;
    let network = find_own_network(pass, client, &zone.id)?;
    pass.update(|domain| {
        domain.record_installation(&zone.id);
        let stored = &mut domain.spec.zone;
        (stored.id, stored.name) = (Some(zone.id), Some(zone.name));
        if let Some(network) = network.clone() {
            let stored = &mut stored.network;
            (stored.id, stored.name, stored.r#type) = (Some(network.id), network.name, Some(network.r#type));
            stored.routing_mode = network.ip4routing;
        }
    })?;
    Ok(network)
}

/// By name, else by ID. Once its type is recorded, the ID comes first, so that a namesake cannot take its place.
pub fn find_network(client: &Client, wanted: &NetworkSpec, zone_id: &str) -> Result<Option<Network>> {
    let by_id = || wanted.id.given().map_or(Ok(None), |id| client.network(id));
    if wanted.r#type.given().is_some()
        && let Some(network) = by_id()?
    {
        return Ok(Some(network));
    }
    let Some(name) = non_empty(&wanted.name) else {
        let missing = Stop::transient("NotFound", format!("network: No match found for {}", wanted.id.text()));
        return by_id()?.ok_or(missing).map(Some);
    };
    let named = client.networks_named(name, zone_id)?;
    if named.len() != 1
        && let Some(network) = by_id()?
    {
        return Ok(Some(network));
    }
    Ok(the_only("network", name, named)?)
}

fn ensure_isolated_network(pass: &DomainPass, found: Option<&Network>) -> Result<Object<CloudStackIsolatedNetwork>> {
    let (cluster, wanted) = (pass.infra_cluster::<CloudStackCluster>()?, &pass.object.spec.zone.network);
    let spec = IsolatedNetworkSpec {
        name: Some(wanted.name.to_lowercase()),
        id: found.map(|network| network.id.clone()),
        failure_domain_name: pass.object.spec.name.clone(),
        control_plane_endpoint: cluster.spec.control_plane_endpoint.clone(),
        layout: wanted.layout.clone(),
    };
    let name = names::isolated_network(cluster.name(), &wanted.name);
    let stored = family::isolated_network(pass, &name, spec.id.given().or(wanted.id.given()))?;
    family::ensure_child(&family::child(pass, stored.as_ref().map_or(&name, |stored| &stored.metadata.name), spec)?)
}

fn await_isolated_network(isolated: &Object<CloudStackIsolatedNetwork>, found: Option<&Network>) -> Result<()> {
    family::await_ready(isolated, "WaitingForIsolatedNetwork", &format!("network {}", isolated.spec.name.text()))?;
    if found.is_some_and(|network| network.id == isolated.spec.id.text()) {
        return Ok(());
    }
    // Also seen for a moment when the network was created just after this pass looked for it.
    let message = format!(
        "CloudStackIsolatedNetwork {} stands for a network that this failure domain does not see; \
         a cluster's isolated networks need distinct names",
        isolated.name()
    );
    Err(Stop::transient("NetworkMismatch", message))
}

fn own_affinity_groups(pass: &DomainPass) -> Result<Vec<Object<CloudStackAffinityGroup>>> {
    let mut groups = family::in_cluster::<CloudStackAffinityGroup, _>(pass)?;
    groups.retain(|group| group.spec.failure_domain_name.text() == pass.object.spec.name);
    Ok(groups)
}

fn own_isolated_networks(pass: &DomainPass) -> Result<Vec<Object<CloudStackIsolatedNetwork>>> {
    let mut networks = family::in_cluster::<CloudStackIsolatedNetwork, _>(pass)?;
    networks.retain(|network| network.spec.failure_domain_name == pass.object.spec.name);
    Ok(networks)
}

/// Another failure domain that shares this one's CloudStackIsolatedNetwork. One that is being deleted too counts only
/// while it has machines, so that two never hand the network back and forth.
fn heir_to_network(pass: &DomainPass) -> Result<Option<Object<CloudStackFailureDomain>>> {
    let own = &pass.object.spec.zone;
    for other in family::in_cluster::<CloudStackFailureDomain, _>(pass)? {
        let zone = &other.spec.zone;
        let shares = other.name() != pass.object.name()
            && (&zone.id, &zone.network.id) == (&own.id, &own.network.id)
            && zone.network.name.to_lowercase() == own.network.name.to_lowercase();
        if shares && (!other.is_deleting() || !machines_of(&other)?.is_empty()) {
            return Ok(Some(other));
        }
    }
    Ok(None)
}

fn protect_endpoint(pass: &DomainPass, networks: &[Object<CloudStackIsolatedNetwork>]) -> Result<()> {
    match networks.iter().find(|network| may_carry_endpoint(network)) {
        Some(network) if drain::living_cluster(pass)?.is_some_and(|cluster| cluster.is_provisioned()) => {
            let message = format!(
                "network {} carries the control-plane endpoint, and no other failure domain uses it",
                network.spec.name.text()
            );
            Err(Stop::waiting("HoldsControlPlaneEndpoint", message))
        }
        _ => Ok(()),
    }
}

fn hand_over(
    pass: &DomainPass,
    networks: Vec<Object<CloudStackIsolatedNetwork>>,
    heir: &Object<CloudStackFailureDomain>,
) -> Result<()> {
    networks.into_iter().try_for_each(|mut network| {
        Api::local().update(&mut network, |network| {
            network.spec.failure_domain_name = heir.spec.name.clone();
            network.metadata.remove_owner(&pass.object.as_owner());
            network.metadata.set_owner(heir.as_controller());
        })
    })
}
