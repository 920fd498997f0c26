//! The public address and the load balancer rule of the API server.

use super::record::{ACQUIRES_ADDRESS, ACQUIRES_SOURCE_NAT};
use super::{ClusterTag, NetworkPass, tags::CREATED};
use crate::api::{CloudStackCluster, CloudStackIsolatedNetwork, CloudStackMachine, Endpoint, OptionalText, non_empty};
use crate::client::records::{BalancerRule, Network, PublicAddress};
use crate::client::{NewBalancerRule, Taggable};
use crate::names;
use crate::{connection::Site, family};
use capwasm_sdk::prelude::*;

pub const RULE_NAME: &str = "Kubernetes_API_Server";
const API_SERVER_PORT: u16 = 6443;
const CONDITION: &str = "LoadBalancerReady";

/// Where the endpoint's address is.
enum Location<T> {
    Here(T),
    /// On the cluster's network of that name.
    OtherNetwork(String),
}

pub fn ensure(pass: &mut NetworkPass, site: &Site, tag: &ClusterTag, network: &Network) -> Result<()> {
    let balancer = Balancer { site, tag, network };
    // A cluster has one endpoint. Its other networks still serve for machines.
    if let Location::OtherNetwork(name) = pass.track(CONDITION, "Ready", |pass| balancer.ensure(pass))? {
        pass.mark_false(CONDITION, "EndpointOnAnotherNetwork", format!("the endpoint is on network {name}"));
        (pass.object.status.public_ip_id, pass.object.status.load_balancer_rule_id) = (None, None);
    }
    Ok(())
}

/// Whether the address belongs to that network, or to its VPC and to no tier yet.
pub fn serves(address: &PublicAddress, network_id: &str, vpc_id: Option<&str>) -> bool {
    match address.associatednetworkid.given() {
        Some(id) => id == network_id,
        None => vpc_id.is_some() && address.vpcid.given() == vpc_id,
    }
}

/// Also true while a network's status, lost in a move or a restore, has yet to tell.
pub fn may_carry_endpoint(object: &Object<CloudStackIsolatedNetwork>) -> bool {
    let is_untold =
        object.spec.id.given().is_some() && !object.is_provisioned() && object.condition(CONDITION).is_none();
    object.status.public_ip_id.given().is_some() || is_untold
}

fn is_free(address: &PublicAddress) -> bool {
    address.allocated.given().is_none() && address.state == "Free"
}

pub fn is_unattached(address: &PublicAddress) -> bool {
    address.associatednetworkid.given().or(address.vpcid.given()).is_none()
}

fn no_address(detail: &str) -> Stop {
    Stop::transient("NoPublicAddress", format!("no public addresses found in available networks: {detail}"))
}

struct Balancer<'a> {
    site: &'a Site,
    tag: &'a ClusterTag,
    network: &'a Network,
}

impl Balancer<'_> {
    fn ensure(&self, pass: &mut NetworkPass) -> Result<Location<()>> {
        let mut cluster =
            Api::<CloudStackCluster>::local().require(pass.infra_cluster::<CloudStackCluster>()?.name())?;
        let (given, own) = (&cluster.spec.control_plane_endpoint, &pass.object.spec.control_plane_endpoint);
        let port = [given.port, own.port].into_iter().find(|&port| port != 0).unwrap_or(API_SERVER_PORT);
        let address = match non_empty(&given.host).or(non_empty(&own.host)).map(str::to_owned) {
            Some(host) => match self.take_given_address(pass, &host)? {
                Location::Here(address) => address,
                Location::OtherNetwork(name) => return Ok(Location::OtherNetwork(name)),
            },
            None => self.take_free_address(pass)?,
        };
        pass.object.status.public_ip_id = Some(address.id.clone());

        // Cluster API copies the endpoint for good, so it is published only once the address is held.
        let endpoint = Endpoint { host: address.ipaddress.clone(), port };
        pass.update(|network| {
            network.spec.control_plane_endpoint = endpoint.clone();
            ACQUIRES_ADDRESS.withdraw(network);
        })?;
        Api::local().update(&mut cluster, |cluster| cluster.spec.control_plane_endpoint = endpoint)?;

        pass.object.status.load_balancer_rule_id = Some(self.ensure_rule(pass, &address, port)?.id);
        Ok(Location::Here(()))
    }

    fn is_served_by(&self, address: &PublicAddress) -> bool {
        serves(address, &self.network.id, self.network.vpcid.given())
    }

    /// A network's first address becomes its source NAT address, which takes no rule unless the offering has conserve
    /// mode. So another address is acquired ahead of the endpoint's. It is released with the network, like the one that
    /// CloudStack would have acquired for the first VM.
    fn provide_source_nat(&self, pass: &mut NetworkPass, endpoint: Option<&str>) -> Result<()> {
        let client = &self.site.client;
        if self.network.networkofferingconservemode != Some(false) || self.network.vpcid.given().is_some() {
            return Ok(());
        }
        if client.addresses_of_network(self.network)?.iter().any(|address| address.issourcenat) {
            return pass.update(|network| ACQUIRES_SOURCE_NAT.withdraw(network));
        }
        let all = client.addresses_open_to(self.network, &self.site.zone_id)?;
        if let Some(earlier) = all.iter().find(|address| ACQUIRES_SOURCE_NAT.covers(&pass.object, &address.ipaddress)) {
            client.await_association(earlier, true)?;
        }
        let spare = all.iter().find(|address| is_free(address) && Some(address.ipaddress.as_str()) != endpoint);
        let spare = spare.ok_or_else(|| no_address("none is free for source NAT"))?;
        ACQUIRES_SOURCE_NAT.send(pass, &spare.ipaddress, |_| (), || client.associate(spare, self.network))?;
        Err(Stop::waiting("WaitingForEndpoint", "the network is getting its source NAT address").after_seconds(1))
    }

    fn take_given_address(&self, pass: &mut NetworkPass, host: &str) -> Result<Location<PublicAddress>> {
        let address = self.site.client.public_address(&self.site.zone_id, host)?;
        match address {
            Some(address) if self.is_served_by(&address) => self.take(pass, address).map(Location::Here),
            Some(address) if is_unattached(&address) => {
                self.provide_source_nat(pass, Some(host))?;
                self.take(pass, address).map(Location::Here)
            }
            _ => {
                let tied_to = address.as_ref().and_then(|address| address.associatednetworkid.given());
                let holds = |other: &Object<CloudStackIsolatedNetwork>| {
                    other.status.public_ip_id.given().is_some() || tied_to.is_some() && other.spec.id.given() == tied_to
                };
                match siblings(pass)?.into_iter().find(holds) {
                    Some(other) => Ok(Location::OtherNetwork(other.spec.name.text().to_owned())),
                    None if address.is_some() => Err(no_address(&format!("{host} belongs to another network"))),
                    None => {
                        Err(no_address(&format!("{host} is not a public address of the zone, or is another account's")))
                    }
                }
            }
        }
    }

    fn take_free_address(&self, pass: &mut NetworkPass) -> Result<PublicAddress> {
        let has_chosen = |other: &Object<CloudStackIsolatedNetwork>| {
            ACQUIRES_ADDRESS.subject(other).or(non_empty(&other.spec.control_plane_endpoint.host)).is_some()
        };
        if let Some(other) = siblings(pass)?.into_iter().find(has_chosen) {
            let message = format!("network {} is acquiring the endpoint's address", other.spec.name.text());
            return Err(Stop::waiting("WaitingForEndpoint", message));
        }
        self.provide_source_nat(pass, None)?;
        self.take(pass, self.choose(pass)?)
    }

    /// The address that an earlier pass chose, unless somebody else has got it since; else the first free one.
    fn choose(&self, pass: &NetworkPass) -> Result<PublicAddress> {
        let client = &self.site.client;
        let earlier =
            ACQUIRES_ADDRESS.subject(&pass.object).map(|host| client.public_address(&self.site.zone_id, host));
        let earlier = earlier.transpose()?.flatten().filter(|address| {
            let is_open = is_free(address) || address.state == "Allocating" && is_unattached(address);
            address.has_tag(&self.tag.0) || (is_open || self.is_served_by(address)) && !self.tag.has_rival(address)
        });
        if let Some(address) = earlier {
            return Ok(address);
        }
        let mut all = client.addresses_open_to(self.network, &self.site.zone_id)?.into_iter();
        all.find(|address| is_free(address) && !self.tag.has_rival(address)).ok_or_else(|| no_address("none is free"))
    }

    /// Ties the address to the network. One that was allocated before is the user's, and gets no tag.
    fn take(&self, pass: &mut NetworkPass, address: PublicAddress) -> Result<PublicAddress> {
        let client = &self.site.client;
        client.await_association(&address, ACQUIRES_ADDRESS.covers(&pass.object, &address.ipaddress))?;
        if is_free(&address) {
            // The request would be refused, and each try would cost two writes.
            if let Some(id) = self.network.vpcid.given()
                && client.vpc(id)?.is_none()
            {
                return Err(Stop::transient("NotFound", format!("VPC {id} is gone, or is another account's")));
            }
            ACQUIRES_ADDRESS.send(pass, &address.ipaddress, |_| (), || client.associate(&address, self.network))?;
        } else if is_unattached(&address) {
            self.give_network_to_user(&address)?;
            client.associate(&address, self.network)?;
        } else if ACQUIRES_ADDRESS.covers(&pass.object, &address.ipaddress) && !address.has_tag(&self.tag.0) {
            // Two clusters may have claimed one address. Only one can create its tags, and the other chooses again.
            self.tag.apply(client, &address, true)?;
        } else {
            return Ok(address);
        }
        Err(Stop::waiting("WaitingForEndpoint", "the address is not associated yet").after_seconds(1))
    }

    /// Deleting a network releases its addresses, so one that holds the user's reserved address must never be deleted.
    fn give_network_to_user(&self, address: &PublicAddress) -> Result<()> {
        if self.network.vpcid.given().is_some() {
            return Ok(());
        }
        let (client, name) = (&self.site.client, &self.network.name);
        let Some(network) = client.network(&self.network.id)?.filter(|it| it.has_tag(CREATED)) else { return Ok(()) };
        log::event("Kept", &format!("Network {name} will outlast the cluster, since it holds {}", address.ipaddress));
        Ok(client.untag(&network, CREATED)?)
    }

    /// For a rule that names no cluster. One of any name will do if this cluster's VMs are behind it already.
    fn leads_to_api_server(&self, pass: &NetworkPass, rule: &BalancerRule) -> Result<bool> {
        let is_usual = rule.name == RULE_NAME && rule.privateport == API_SERVER_PORT.to_string();
        if is_usual || pass.object.status.load_balancer_rule_id.text() == rule.id {
            return Ok(true);
        }
        let (members, machines) =
            (self.site.client.balancer_members(&rule.id)?, family::in_cluster::<CloudStackMachine, _>(pass)?);
        Ok(members.iter().any(|member| machines.iter().any(|machine| machine.spec.vm_id() == Some(&member.id))))
    }

    /// Whether the user has said who may reach the port. A VPC has access lists instead.
    fn has_firewall_rule(&self, address: &PublicAddress, port: u16) -> Result<bool> {
        if self.network.vpcid.given().is_some() {
            return Ok(false);
        }
        match self.site.client.firewall_rules_of_address(address) {
            // An address that the provider has just acquired has no rules. The user's own may have some, so there the
            // error stands.
            Err(error) if error.is_forbidden() && address.has_tag(CREATED) => Ok(false),
            rules => Ok(rules?.iter().any(|rule| rule.covers_tcp(port))),
        }
    }

    fn ensure_rule(&self, pass: &NetworkPass, address: &PublicAddress, port: u16) -> Result<BalancerRule> {
        let client = &self.site.client;
        let description = &family::description(pass)?;
        if let Some(rule) = client.balancer_rule(address, port)? {
            let holder = match names::described_cluster(&rule.description) {
                _ if rule.description == *description => return Ok(rule),
                Some(other) => format!("of cluster {other}"),
                None if self.leads_to_api_server(pass, &rule)? => return Ok(rule),
                None => format!("named {}, which is not {RULE_NAME} for private port {API_SERVER_PORT}", rule.name),
            };
            let message = format!("port {port} of {} has a load balancer rule {holder}", address.ipaddress);
            return Err(Stop::transient("PortInUse", message));
        }
        // The address may be another cluster's, on another port.
        self.tag.apply(client, address, false)?;
        let rule = NewBalancerRule {
            name: RULE_NAME,
            description,
            public_port: port,
            private_port: API_SERVER_PORT,
            opens_firewall: !self.has_firewall_rule(address, port)?,
        };
        client.create_balancer_rule(&rule, address, self.network)?;
        let message = format!("port {port} of {} is taken by another kind of rule", address.ipaddress);
        Err(Stop::transient("PortInUse", message))
    }
}

fn siblings(pass: &NetworkPass) -> Result<Vec<Object<CloudStackIsolatedNetwork>>> {
    let mut networks = family::in_cluster::<CloudStackIsolatedNetwork, _>(pass)?;
    networks.retain(|network| network.name() != pass.object.name());
    Ok(networks)
}
