//! How a network card is attached to each type of network.

use super::error::{Error, NameProblem, Result, unexpected};
use super::inventory::LOOKUP_SECONDS;
use super::properties::Query;
use super::xml::{Element, Ref};
use super::{Name, ObjectType, VCenter};
use capwasm_sdk::names::is_uuid;
use serde::{Deserialize, Serialize};

const PORT_GROUP: &str = "DistributedVirtualPortgroup";

/// What a network card is plugged into.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Network {
    Standard { name: String },
    Distributed { switch_uuid: String, key: String },
    Opaque { id: String, kind: String },
}

impl Network {
    pub(super) fn backing(&self) -> Element {
        let backing = |kind| Element::new("backing").typed(&format!("VirtualEthernetCard{kind}BackingInfo"));
        match self {
            Self::Standard { name } => backing("Network").field("deviceName", name),
            Self::Distributed { switch_uuid, key } => backing("DistributedVirtualPort")
                .with(Element::new("port").field("switchUuid", switch_uuid).field("portgroupKey", key)),
            Self::Opaque { id, kind } => {
                backing("OpaqueNetwork").field("opaqueNetworkId", id).field("opaqueNetworkType", kind)
            }
        }
    }
}

impl VCenter {
    pub fn network(&self, datacenter: Name, name: Name) -> Result<Network> {
        self.remember(&["network", datacenter.text(), name.field, name.text()], LOOKUP_SECONDS, || {
            self.describe_network(&self.find_network(datacenter, name)?)
        })
    }

    pub fn find_network(&self, datacenter: Name, name: Name) -> Result<Ref> {
        match self.find(ObjectType::Network, datacenter, name) {
            Err(error) if error.is_no_such(ObjectType::Network) => self.nsx_port_group(name)?.ok_or(error),
            other => other,
        }
    }

    fn nsx_port_group(&self, id: Name) -> Result<Option<Ref>> {
        if !is_uuid(id.text()) && !id.text().starts_with('/') {
            return Ok(None);
        }
        let paths = ["config.logicalSwitchUuid", "config.segmentId"];
        let mut groups = self.retrieve(&self.below_root("networkFolder")?.properties(PORT_GROUP, &paths))?;
        groups.retain(|group| paths.iter().any(|path| group.text(path) == id.text()));
        if groups.len() > 1 {
            let message = format!("{}: several port groups are on segment {:?}", id.field, id.text());
            return Err(Error::unresolved(NameProblem::Ambiguous, message));
        }
        Ok(groups.pop().map(|group| group.object))
    }

    fn describe_network(&self, network: &Ref) -> Result<Network> {
        let query = Query::new(network);
        match network.kind.as_str() {
            PORT_GROUP => {
                let query = query.properties(PORT_GROUP, &["key", "config.distributedVirtualSwitch"]);
                let group = self.read_existing(&query)?.own;
                let switch = group.reference("config.distributedVirtualSwitch");
                let switch = switch.ok_or_else(|| unexpected("the port group's switch, which the account must see"))?;
                let switch = self.read_existing(&Query::new(&switch).properties(&switch.kind, &["uuid"]))?.own;
                Ok(Network::Distributed { switch_uuid: switch.text("uuid").into(), key: group.text("key").into() })
            }
            "OpaqueNetwork" => {
                let network = self.read_existing(&query.properties("OpaqueNetwork", &["summary"]))?.own;
                let summary = network.get("summary").ok_or_else(|| unexpected("the network's summary"))?;
                let [id, kind] =
                    ["opaqueNetworkId", "opaqueNetworkType"].map(|field| summary.text_at(field).to_owned());
                Ok(Network::Opaque { id, kind })
            }
            _ => Ok(Network::Standard { name: self.inventory()?.name(network).to_owned() }),
        }
    }
}
