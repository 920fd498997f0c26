//! Checks a failure domain's network, and what making it would take.

use super::find_network;
use crate::api::{NetworkLayout, OptionalText, non_empty};
use crate::check::{Place, privileges};
use crate::client::records::{Network, Vpc};
use crate::client::{Sort, the_only};
use crate::connection::Site;
use crate::isolated_network::{self as isolated, is_unattached, serves};
use capwasm_sdk::{Checklist, prelude::*};

/// Whether a network can carry the cluster's endpoint.
pub enum Carrier {
    Able,
    /// With the reason.
    Unable(String),
    /// It has no NAT, so the endpoint is the user's business.
    NotMeantTo,
    /// Another mistake is in the way.
    Unknown,
}

/// `host` is the endpoint's, or empty.
pub fn network(list: &mut Checklist, place: &Place, host: &str) -> Result<Carrier> {
    place.needs_commands(list, privileges::MACHINES)?;
    let (wanted, field) = (&place.domain.zone.network, format!("{}.zone.network", place.field));
    let Some(site) = place.site() else { return Ok(Carrier::Unknown) };
    let Some(found) = list.attempt(&field, find_network(&site.client, wanted, &site.zone_id))? else {
        return Ok(Carrier::Unknown);
    };
    let layout = Layout { place, site: &site, field: &field, wanted: &wanted.layout };
    let (has_nat, vpc) = match &found {
        Some(network) if network.r#type != "Isolated" => return Ok(Carrier::NotMeantTo),
        Some(network) => (Some(network.ip4routing.is_none()), layout.of_existing(list, network)?),
        None => layout.of_new(list)?,
    };
    match has_nat {
        Some(true) => endpoint(list, place, &site, host, found.as_ref(), vpc.as_ref()),
        Some(false) => Ok(Carrier::NotMeantTo),
        None => Ok(Carrier::Unknown),
    }
}

fn endpoint(
    list: &mut Checklist,
    place: &Place,
    site: &Site,
    host: &str,
    network: Option<&Network>,
    vpc: Option<&Vpc>,
) -> Result<Carrier> {
    place.needs_commands(list, privileges::BALANCER)?;
    let Some(host) = non_empty(host) else {
        return place.needs_commands(list, privileges::NEW_ADDRESS).map(|()| Carrier::Able);
    };
    let address = site.client.public_address(&site.zone_id, host).map_err(Stop::from);
    let (network_id, vpc_id) = (network.map_or("", |it| &it.id), vpc.map(|it| it.id.as_str()));
    let problem = match list.attempt(format_args!("{}.acsEndpoint", place.field), address)? {
        None => return Ok(Carrier::Unknown),
        Some(Some(address)) if serves(&address, network_id, vpc_id) => return Ok(Carrier::Able),
        Some(Some(address)) if is_unattached(&address) => {
            return place.needs_commands(list, privileges::NEW_ADDRESS).map(|()| Carrier::Able);
        }
        Some(Some(_)) => "belongs to another network",
        Some(None) => "is not a public address of the zone, or is another account's",
    };
    // The usual cause is a misspelt shared network, whose endpoint is a private address.
    let name = &site.domain.zone.network.name;
    let cause = match network {
        Some(_) => String::new(),
        None => {
            format!(". It needs to be one, since there is no network {name:?} and an isolated one would be created")
        }
    };
    Ok(Carrier::Unable(format!("{host} {problem}{cause}")))
}

struct Layout<'a> {
    place: &'a Place,
    site: &'a Site,
    /// The path of the network's spec.
    field: &'a str,
    wanted: &'a NetworkLayout,
}

impl Layout<'_> {
    /// Returns the network's VPC.
    fn of_existing(&self, list: &mut Checklist, network: &Network) -> Result<Option<Vpc>> {
        let field = format!("{}.vpc", self.field);
        let vpc = network.vpcid.given().map_or(Ok(None), |id| self.site.client.vpc(id));
        let Some(vpc) = list.attempt(&field, vpc.map_err(Stop::from))? else { return Ok(None) };
        // A failure domain that has recorded its network's type is past this question.
        if self.site.network_id().is_none() {
            list.attempt(&field, isolated::check_vpc(self.wanted, network, vpc.as_ref()))?;
        }
        Ok(vpc)
    }

    /// Returns whether the network would have NAT, if that is known, and its VPC, if that exists.
    fn of_new(&self, list: &mut Checklist) -> Result<(Option<bool>, Option<Vpc>)> {
        let (place, wanted) = (self.place, self.wanted);
        place.needs_commands(list, privileges::NEW_NETWORK)?;
        let is_tier = wanted.vpc.as_ref().is_some_and(|vpc| vpc.id.given().or(vpc.name.given()).is_some());
        let vpc = if is_tier { self.vpc(list)? } else { None };
        for (name, value, other) in
            [("gateway", &wanted.gateway, &wanted.netmask), ("netmask", &wanted.netmask, &wanted.gateway)]
        {
            if value.given().is_none() && (is_tier || other.given().is_some()) {
                let message =
                    "is missing: a network in a VPC needs a gateway and a netmask, and others both or neither";
                list.mistake(format_args!("{}.{name}", self.field), message);
            }
        }
        let (field, name) = (format!("{}.offering", self.field), isolated::network_offering(wanted, is_tier));
        let offering = self.site.client.network_offering(name, &self.site.zone_id);
        let Some(offering) = place.found(list, &field, Sort::NetworkOffering, Some(name), offering)? else {
            return Ok((None, vpc));
        };
        if offering.forvpc != is_tier {
            let sort = if is_tier { "outside a VPC" } else { "in a VPC" };
            list.mistake(&field, format_args!("network offering {name:?} is for networks {sort}"));
        }
        let is_routed = offering.networkmode == "ROUTED";
        match (is_tier, is_routed) {
            (false, true) => place.needs_commands(list, &["createRoutingFirewallRule"])?,
            (false, false) if !offering.egressdefaultpolicy => {
                place.needs_commands(list, &["createEgressFirewallRule"])?
            }
            _ => {}
        }
        Ok((Some(!is_routed), vpc))
    }

    fn vpc(&self, list: &mut Checklist) -> Result<Option<Vpc>> {
        let (Site { client, zone_id, .. }, field) = (self.site, |name| format!("{}.vpc.{name}", self.field));
        let wanted = self.wanted.vpc.clone().unwrap_or_default();
        if let Some(id) = wanted.id.given() {
            let vpc = client.vpc(id).map_err(Stop::from).and_then(|vpc| vpc.ok_or_else(|| isolated::no_vpc(id)));
            return list.attempt(field("id"), vpc);
        }
        let name = wanted.name.text();
        let named = client.vpcs_named(name, zone_id).and_then(|named| the_only("VPC", name, named));
        let named = list.attempt(field("name"), named.map_err(Stop::from))?;
        if !matches!(named, Some(None)) {
            return Ok(named.flatten());
        }
        if wanted.cidr.given().is_none() {
            self.place.unknown(list, &field("name"), Sort::Vpc, name);
            return Ok(None);
        }
        self.place.needs_commands(list, privileges::NEW_VPC)?;
        let offering = isolated::vpc_offering(&wanted);
        let found = client.vpc_offering(offering, zone_id);
        self.place.found(list, &field("offering"), Sort::VpcOffering, Some(offering), found).map(|_| None)
    }
}
