//! Finds or creates the network and its VPC.

use super::record::{CREATES_NETWORK, CREATES_VPC};
use super::{ClusterTag, NetworkPass, twins};
use crate::api::{NetworkLayout, OptionalText, VpcSpec};
use crate::client::NewNetwork;
use crate::client::records::{Network, Vpc};
use crate::{connection::Site, origin};
use capwasm_sdk::prelude::*;

const OFFERING: &str = "DefaultIsolatedNetworkOfferingWithSourceNatService";
const TIER_OFFERING: &str = "DefaultIsolatedNetworkOfferingForVpcNetworks";
const VPC_OFFERING: &str = "Default VPC offering";

pub fn network_offering(layout: &NetworkLayout, is_tier: bool) -> &str {
    layout.offering.given().unwrap_or(if is_tier { TIER_OFFERING } else { OFFERING })
}

pub fn vpc_offering(vpc: &VpcSpec) -> &str {
    vpc.offering.given().unwrap_or(VPC_OFFERING)
}

pub fn no_vpc(name: &str) -> Stop {
    Stop::transient("NotFound", format!("VPC: No match found for {name}"))
}

pub fn ensure(pass: &mut NetworkPass, site: &Site, tag: &ClusterTag) -> Result<Network> {
    let found = find(pass, site, tag)?;
    let vpc = match &found {
        Some(network) => network.vpcid.given().map_or(Ok(None), |id| site.client.vpc(id))?,
        None => ensure_vpc(pass, site, tag)?,
    };
    if let Some(network) = found.as_ref().filter(|_| !pass.object.is_provisioned()) {
        check_vpc(&pass.object.spec.layout, network, vpc.as_ref())?;
    }
    if let Some(vpc) = &vpc {
        adopt_vpc(pass, site, tag, vpc)?;
    }
    let network = match found {
        Some(network) => network,
        None => create(pass, site, tag, vpc.as_ref())?,
    };
    let caller = site.client.caller()?;
    pass.update(|object| {
        origin::record_caller(object, site, caller.as_ref());
        object.spec.id = Some(network.id.clone());
        object.spec.layout.gateway = network.gateway.clone();
        object.spec.layout.netmask = network.netmask.clone();
    })?;
    tag.apply(&site.client, &network, is_new(pass, site, tag, &network)?)?;
    pass.update(|object| CREATES_NETWORK.withdraw(object))?;
    if pass.object.is_provisioned() {
        twins::tidy(pass, site, tag, &network, vpc.as_ref())?;
    }
    Ok(network)
}

/// Whether this object made it, and has yet to tag it. Without the record, one that has been in use does not count: its
/// tag was taken off in order to keep it.
pub fn is_new(pass: &NetworkPass, site: &Site, tag: &ClusterTag, network: &Network) -> Result<bool> {
    if CREATES_NETWORK.covers(&pass.object, &network.displaytext) {
        return Ok(true);
    }
    Ok(!pass.object.is_provisioned()
        && network.displaytext == tag.display_text(pass)?
        && network.tags.is_empty()
        && site.client.addresses_of_network(network)?.is_empty())
}

pub fn is_new_vpc(pass: &NetworkPass, tag: &ClusterTag, vpc: &Vpc) -> Result<bool> {
    let is_untagged = !pass.object.is_provisioned() && vpc.tags.is_empty();
    Ok(CREATES_VPC.covers(&pass.object, &vpc.displaytext)
        || is_untagged && vpc.displaytext == tag.display_text(pass)?)
}

/// A network is found by its name alone, so it may be a tier of another VPC than the one asked for.
pub fn check_vpc(layout: &NetworkLayout, network: &Network, vpc: Option<&Vpc>) -> Result<()> {
    let Some(wanted) = &layout.vpc else { return Ok(()) };
    let (wanted, found) = match (wanted.id.given(), wanted.name.given()) {
        (Some(id), _) => (id, network.vpcid.given()),
        (None, Some(name)) => (name, vpc.map(|vpc| vpc.name.as_str())),
        (None, None) => return Ok(()),
    };
    if found.is_some_and(|found| found.to_lowercase() == wanted.to_lowercase()) {
        return Ok(());
    }
    let message = format!("network.vpc: network {} exists outside VPC {wanted}; choose another name", network.name);
    Err(Stop::permanent("NetworkInAnotherVPC", message))
}

fn find(pass: &NetworkPass, site: &Site, tag: &ClusterTag) -> Result<Option<Network>> {
    if let Some(id) = pass.object.spec.id.given() {
        if let Some(network) = site.client.network(id)? {
            return Ok(Some(network));
        }
        // Another network would have neither the machines nor the endpoint.
        if pass.object.is_provisioned() {
            origin::confirm_installation(&pass.object, site)?;
            let message = format!("network {id} is gone, or the Secret's keys are another account's");
            return Err(Stop::transient("NetworkNotFound", message));
        }
        origin::confirm_gone(&pass.object, site, &format!("network {id}"))?;
    }
    named(pass, site, tag)
}

pub fn named(pass: &NetworkPass, site: &Site, tag: &ClusterTag) -> Result<Option<Network>> {
    let Some(name) = pass.object.spec.name.given() else { return Ok(None) };
    let text = tag.display_text(pass)?;
    twins::choose("network", name, site.client.networks_named(name, &site.zone_id)?, |it| it.displaytext == text)
}

pub fn vpc_named(pass: &NetworkPass, site: &Site, tag: &ClusterTag) -> Result<Option<Vpc>> {
    let Some(name) = pass.object.spec.layout.vpc.as_ref().and_then(|vpc| vpc.name.given()) else { return Ok(None) };
    let text = tag.display_text(pass)?;
    twins::choose("VPC", name, site.client.vpcs_named(name, &site.zone_id)?, |it| it.displaytext == text)
}

fn create(pass: &mut NetworkPass, site: &Site, tag: &ClusterTag, vpc: Option<&Vpc>) -> Result<Network> {
    let display_text = &tag.display_text(pass)?;
    let spec = pass.object.spec.clone();
    let name = spec.name.given().ok_or_else(|| Stop::permanent("InvalidSpec", "spec.name is empty"))?;
    let offering = network_offering(&spec.layout, vpc.is_some());
    let network = NewNetwork {
        name,
        display_text,
        zone_id: &site.zone_id,
        offering_id: &site.client.network_offering(offering, &site.zone_id)?.id,
        gateway: spec.layout.gateway.given(),
        netmask: spec.layout.netmask.given(),
        vpc_id: vpc.map(|vpc| vpc.id.as_str()),
    };
    CREATES_NETWORK.record(pass, display_text)?;
    Ok(site.client.create_network(&network)?)
}

fn ensure_vpc(pass: &mut NetworkPass, site: &Site, tag: &ClusterTag) -> Result<Option<Vpc>> {
    let wanted = pass.object.spec.layout.vpc.clone().unwrap_or_default();
    let vpc = match (wanted.id.given(), wanted.name.given()) {
        (None, None) => return Ok(None),
        (Some(id), _) => site.client.vpc(id)?.ok_or_else(|| no_vpc(id))?,
        (None, Some(name)) => match vpc_named(pass, site, tag)? {
            Some(vpc) => vpc,
            None => {
                let cidr =
                    wanted.cidr.given().ok_or_else(|| no_vpc(name).context("network.vpc has no cidr to create it"))?;
                let offering = site.client.vpc_offering(vpc_offering(&wanted), &site.zone_id)?;
                let text = &tag.display_text(pass)?;
                CREATES_VPC.record(pass, text)?;
                site.client.create_vpc(name, text, cidr, &offering.id, &site.zone_id)?;
                return Err(no_vpc(name));
            }
        },
    };
    site.client.await_vpc(&vpc, &site.zone_id)?;
    Ok(Some(vpc))
}

fn adopt_vpc(pass: &mut NetworkPass, site: &Site, tag: &ClusterTag, vpc: &Vpc) -> Result<()> {
    pass.update(|object| {
        let stored = object.spec.layout.vpc.get_or_insert_default();
        (stored.id, stored.name, stored.cidr) = (Some(vpc.id.clone()), Some(vpc.name.clone()), Some(vpc.cidr.clone()));
    })?;
    tag.apply(&site.client, vpc, is_new_vpc(pass, tag, vpc)?)?;
    pass.update(|object| CREATES_VPC.withdraw(object))
}
