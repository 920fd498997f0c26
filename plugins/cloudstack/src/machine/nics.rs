//! The networks and fixed addresses of a new VM.

use crate::api::{NetworkSpec, NicSpec, OptionalText, non_empty};
use crate::client::records::Network;
use crate::{connection::Site, failure_domain::find_network};
use capwasm_sdk::prelude::*;
use std::net::Ipv4Addr;

/// A network's ID and perhaps a fixed address, for each NIC.
pub fn resolve(site: &Site, wanted: &[NicSpec]) -> Result<Vec<(String, Option<String>)>> {
    let Some(first) = wanted.first() else { return Ok(vec![(default_network_id(site)?, None)]) };
    check_first(first, &site.domain.zone.network)?;
    let nics = wanted.iter().enumerate().map(|(index, nic)| {
        let id = usable_network_id(site, nic).map_err(|stop| stop.context(format!("spec.networks[{index}]")))?;
        Ok((id, nic.ip.given().map(str::to_owned)))
    });
    nics.collect()
}

fn not_found(name: &str) -> Stop {
    Stop::transient("NotFound", format!("network: No match found for {name}"))
}

fn default_network_id(site: &Site) -> Result<String> {
    let network = &site.domain.zone.network;
    match site.network_id() {
        Some(id) => Ok(id.to_owned()),
        None => Ok(find_network(&site.client, network, &site.zone_id)?.ok_or_else(|| not_found(&network.name))?.id),
    }
}

pub fn check_first(nic: &NicSpec, domain: &NetworkSpec) -> Result<()> {
    let differ = |a: Option<&str>, b: Option<&str>| a.zip(b).is_some_and(|(a, b)| a.to_lowercase() != b.to_lowercase());
    if differ(nic.id.given(), domain.id.given()) || differ(non_empty(&nic.name), non_empty(&domain.name)) {
        let message = format!("spec.networks[0] must be the failure domain's network, {}", domain.name);
        return Err(Stop::permanent("InvalidSpec", message));
    }
    Ok(())
}

pub fn usable_network_id(site: &Site, nic: &NicSpec) -> Result<String> {
    let network = match (nic.id.given(), non_empty(&nic.name)) {
        (Some(id), _) => site.client.network(id)?.ok_or_else(|| not_found(id))?,
        (None, Some(name)) => site.client.network_named(name, &site.zone_id)?.ok_or_else(|| not_found(name))?,
        (None, None) => return Err(Stop::permanent("InvalidSpec", "it needs a name or an id")),
    };
    if let Some(ip) = nic.ip.given().filter(|ip| contains(&network.cidr, ip) != Some(true)) {
        let message = format!("ip {ip} is not an address in {} of network {}", network.cidr, network.name);
        return Err(Stop::permanent("InvalidSpec", message));
    }
    if let Some(ip) = nic.ip.given().filter(|_| network.r#type == "Shared") {
        check_free(site, &network, ip)?;
    }
    Ok(network.id)
}

/// Ordinary users are not shown free addresses, so only one that is listed as taken is refused.
fn check_free(site: &Site, network: &Network, ip: &str) -> Result<()> {
    if site.client.guest_address(network, ip)?.is_none_or(|address| address.state != "Allocated") {
        return Ok(());
    }
    Err(Stop::transient("AddressNotFree", format!("{ip} is not free in network {}", network.name)))
}

/// A shared network with several ranges lists them with commas.
fn contains(cidrs: &str, address: &str) -> Option<bool> {
    let address = address.parse::<Ipv4Addr>().ok()?.to_bits();
    cidrs.split(',').try_fold(false, |found, cidr| {
        let (base, length) = cidr.trim().split_once('/')?;
        let differing = base.parse::<Ipv4Addr>().ok()?.to_bits() ^ address;
        Some(found || differing.leading_zeros() >= length.parse().ok()?)
    })
}

#[cfg(test)]
mod tests {
    use super::contains;

    #[test]
    fn an_address_must_lie_in_one_of_the_ranges() {
        assert_eq!(contains("192.0.2.0/25", "192.0.2.127"), Some(true));
        assert_eq!(contains("192.0.2.0/25", "192.0.2.128"), Some(false));
        assert_eq!(contains("192.0.2.0/25,198.51.100.0/24", "198.51.100.7"), Some(true));
        assert_eq!(contains("192.0.2.0/24", "192.0.2"), None);
        assert_eq!(contains("", "192.0.2.1"), None);
    }
}
