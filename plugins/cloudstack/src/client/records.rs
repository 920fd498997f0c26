//! The fields of CloudStack's entities that the provider uses. The server leaves out those that are unset.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use std::collections::BTreeMap;

/// An entity, with its key in replies.
pub trait Record: DeserializeOwned {
    const KEY: &'static str;

    fn id(&self) -> &str;

    fn name(&self) -> &str;
}

macro_rules! records {
    ($($record:ident = $key:literal { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Clone, Debug, Default, Deserialize)]
        pub struct $record {
            pub id: String,
            #[serde(default)]
            pub name: String,
            $(#[serde(default)] $(#[$attribute])* pub $field: $type,)*
        }

        impl Record for $record {
            const KEY: &'static str = $key;

            fn id(&self) -> &str {
                &self.id
            }

            fn name(&self) -> &str {
                &self.name
            }
        }
    )*};
}

records! {
    Domain = "domain" { path: String, vmavailable: String, cpuavailable: String, memoryavailable: String }
    Account = "account" {
        accounttype: u8, domainid: String, vmavailable: String, cpuavailable: String, memoryavailable: String,
    }
    Project = "project" { domainid: String, vmavailable: String, cpuavailable: String, memoryavailable: String }
    User = "user" { state: String }
    Zone = "zone" {}
    KeyPair = "sshkeypair" {}
    NetworkOffering = "networkoffering" { forvpc: bool, egressdefaultpolicy: bool, networkmode: String }
    VpcOffering = "vpcoffering" {}
    ServiceOffering = "serviceoffering" { cpunumber: u64, memory: u64 }
    DiskOffering = "diskoffering" { iscustomized: bool }
    Template = "template" { arch: String, ostypename: String }
    Network = "network" {
        r#type: String, cidr: String, gateway: Option<String>, netmask: Option<String>, vpcid: Option<String>,
        ip4routing: Option<String>, egressdefaultpolicy: bool, networkofferingconservemode: Option<bool>,
        displaytext: String, account: String, domainid: String, tags: Vec<Tag>,
    }
    Vpc = "vpc" {
        state: String, cidr: String, displaytext: String, created: String, ip4routing: Option<String>, tags: Vec<Tag>,
    }
    PublicAddress = "publicipaddress" {
        ipaddress: String, state: String, allocated: Option<String>, associatednetworkid: Option<String>,
        vpcid: Option<String>, issourcenat: bool, isstaticnat: bool, tags: Vec<Tag>,
    }
    BalancerRule = "loadbalancerrule" { publicport: String, privateport: String, description: String }
    Member = "loadbalancerruleinstance" { state: String }
    FirewallRule = "firewallrule" { protocol: String, startport: Value, endport: Value, cidrlist: String }
    PortForward = "portforwardingrule" {}
    RemoteAccessVpn = "remoteaccessvpn" {}
    VpnGateway = "vpngateway" {}
    PrivateGateway = "privategateway" {}
    StaticRoute = "staticroute" {}
    AffinityGroup = "affinitygroup" {
        r#type: String, description: String, #[serde(rename = "virtualmachineIds")] members: Vec<String>,
    }
    Vm = "virtualmachine" {
        state: String, nic: Vec<Nic>, account: String, domainid: String, zoneid: String,
        details: BTreeMap<String, Value>,
    }
    KubernetesCluster = "kubernetescluster" { description: String, clustertype: String, virtualmachines: Vec<Member> }
    Volume = "volume" { r#type: String, state: String, virtualmachineid: Option<String> }
}

impl Vm {
    pub fn detail(&self, key: &str) -> Option<&str> {
        self.details.get(key)?.as_str()
    }

    /// One that has lost its NICs may have been in any network.
    pub fn may_be_in(&self, network_id: Option<&str>) -> bool {
        network_id.is_none_or(|id| self.nic.is_empty() || self.nic.iter().any(|nic| nic.networkid == id))
    }
}

impl FirewallRule {
    pub fn is_for(&self, protocol: &str) -> bool {
        [protocol, "all"].iter().any(|one| self.protocol.eq_ignore_ascii_case(one))
    }

    /// `None` for all ports. Old servers give the numbers as text.
    pub fn ports(&self) -> Option<std::ops::RangeInclusive<u64>> {
        let number = |port: &Value| port.as_u64().or_else(|| port.as_str()?.parse().ok());
        let start = number(&self.startport)?;
        Some(start..=number(&self.endport).unwrap_or(start))
    }

    pub fn covers_tcp(&self, port: u16) -> bool {
        self.is_for("tcp") && self.ports().is_none_or(|ports| ports.contains(&port.into()))
    }
}

/// Whether a VM or volume in that state only waits for CloudStack to remove it.
pub fn is_destroyed(state: &str) -> bool {
    matches!(state, "Destroy" | "Destroyed" | "Expunging" | "Expunged")
}

#[derive(Clone, Debug, Deserialize)]
pub struct Tag {
    pub key: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Nic {
    #[serde(default)]
    pub networkid: String,
    pub ipaddress: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Capabilities {
    pub allowuserexpungerecovervm: bool,
    pub allowuserviewdestroyedvm: Option<bool>,
}
