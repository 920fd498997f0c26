//! What CloudStack would delete along with an address or a VPC, and the provider never makes.

use super::records::{
    PortForward, PrivateGateway, PublicAddress, Record, RemoteAccessVpn, StaticRoute, Vpc, VpnGateway,
};
use super::{Client, Result};

impl Client {
    /// The first such thing, in words.
    pub fn dependent_of_address(&self, address: &PublicAddress) -> Result<Option<String>> {
        if address.isstaticnat {
            return Ok(Some(format!("the static NAT of {}", address.ipaddress)));
        }
        let id = &address.id;
        match self.first::<PortForward>("port forwarding rule", "listPortForwardingRules", "ipaddressid", id)? {
            None => self.first::<RemoteAccessVpn>("remote access VPN", "listRemoteAccessVpns", "publicipid", id),
            found => Ok(found),
        }
    }

    pub fn dependent_of_vpc(&self, vpc: &Vpc) -> Result<Option<String>> {
        let found = [
            self.first::<VpnGateway>("VPN gateway", "listVpnGateways", "vpcid", &vpc.id)?,
            self.first::<PrivateGateway>("private gateway", "listPrivateGateways", "vpcid", &vpc.id)?,
            self.first::<StaticRoute>("static route", "listStaticRoutes", "vpcid", &vpc.id)?,
        ];
        Ok(found.into_iter().flatten().next())
    }

    /// If the role may not list such things, one is assumed to be there.
    fn first<R: Record>(&self, what: &str, name: &'static str, filter: &str, id: &str) -> Result<Option<String>> {
        match self.list::<R>(self.scoped(name).with(filter, id).with("listall", true)) {
            Err(error) if error.is_forbidden() => {
                Ok(Some(format!("a possible {what} (the role lacks {name}, so this cannot be checked)")))
            }
            rows => Ok(rows?.first().map(|row| format!("{what} {}", row.id()))),
        }
    }
}
