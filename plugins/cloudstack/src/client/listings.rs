//! Whole lists, for the read-only commands: the names that exist, and all of a sort that the keys can see.

use super::catalog::TEMPLATE_FILTERS;
use super::records::*;
use super::{Client, Command, Result};

/// A sort of thing that a manifest names.
#[derive(Clone, Copy)]
pub enum Sort {
    Account,
    DiskOffering,
    Domain,
    KeyPair,
    Network,
    NetworkOffering,
    Offering,
    Project,
    Template,
    Vpc,
    VpcOffering,
    Zone,
}

impl Sort {
    pub fn word(self) -> &'static str {
        match self {
            Self::Account => "account",
            Self::DiskOffering => "disk offering",
            Self::Domain => "domain",
            Self::KeyPair => "SSH key pair",
            Self::Network => "network",
            Self::NetworkOffering => "network offering",
            Self::Offering => "offering",
            Self::Project => "project",
            Self::Template => "template",
            Self::Vpc => "VPC",
            Self::VpcOffering => "VPC offering",
            Self::Zone => "zone",
        }
    }
}

impl Client {
    /// The names that a manifest could give. A domain goes by its path.
    pub fn names(&self, sort: Sort, zone_id: Option<&str>) -> Result<Vec<String>> {
        let in_zone = |command: Command| command.maybe("zoneid", zone_id);
        let everybodys = |name| Command::new(name).with("listall", true);
        match sort {
            Sort::Account => self.names_of::<Account>(everybodys("listAccounts")),
            Sort::DiskOffering => self.names_of::<DiskOffering>(in_zone(self.scoped("listDiskOfferings"))),
            Sort::Domain => Ok(self.list::<Domain>(everybodys("listDomains"))?.into_iter().map(|it| it.path).collect()),
            Sort::KeyPair => self.names_of::<KeyPair>(self.scoped("listSSHKeyPairs")),
            Sort::Network => self.names_of::<Network>(in_zone(self.scoped("listNetworks"))),
            Sort::NetworkOffering => self.names_of::<NetworkOffering>(in_zone(Command::new("listNetworkOfferings"))),
            Sort::Offering => self.names_of::<ServiceOffering>(in_zone(self.scoped("listServiceOfferings"))),
            Sort::Project => self.names_of::<Project>(everybodys("listProjects")),
            Sort::Template => {
                let among = |filter| self.names_of::<Template>(self.templates(filter, zone_id));
                Ok(TEMPLATE_FILTERS.iter().copied().map(among).collect::<Result<Vec<_>>>()?.concat())
            }
            Sort::Vpc => self.names_of::<Vpc>(in_zone(self.scoped("listVPCs"))),
            Sort::VpcOffering => self.names_of::<VpcOffering>(in_zone(Command::new("listVPCOfferings"))),
            Sort::Zone => self.names_of::<Zone>(Command::new("listZones")),
        }
    }

    fn names_of<R: Record>(&self, command: Command) -> Result<Vec<String>> {
        Ok(self.list::<R>(command)?.iter().map(|row| row.name().to_owned()).collect())
    }

    pub fn all_vms(&self) -> Result<Vec<Vm>> {
        self.list(self.vms().with("listall", true))
    }

    /// What the command of that name lists, in every zone.
    pub fn all<R: Record>(&self, command: &'static str) -> Result<Vec<R>> {
        self.list(self.scoped(command).with("listall", true))
    }
}
