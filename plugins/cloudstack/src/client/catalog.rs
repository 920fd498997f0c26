//! Zones, offerings and templates, by name or ID.

use super::records::{DiskOffering, NetworkOffering, Record, ServiceOffering, Template, VpcOffering, Zone};
use super::{Client, Command, Error, Result};
use capwasm_sdk::Stop;

/// Where a template's name is looked up, in this order.
pub(super) const TEMPLATE_FILTERS: &[&str] = &["selfexecutable", "featured", "sharedexecutable"];

/// How a manifest names something.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub name: Option<&'a str>,
    pub id: Option<&'a str>,
}

/// The one entity of that name, if any. A name that differs only in case counts if no exact one exists.
pub fn the_only<R: Record>(what: &str, name: &str, mut rows: Vec<R>) -> Result<Option<R>> {
    if rows.iter().any(|row| row.name() == name) {
        rows.retain(|row| row.name() == name);
    }
    if rows.len() > 1 {
        let ids = rows.iter().map(Record::id).collect::<Vec<_>>().join(", ");
        let message = format!("more than one {what} is named {name}: {ids}");
        return Err(Error::Other(Stop::transient("AmbiguousName", message)));
    }
    Ok(rows.pop())
}

fn no_match(what: &str, wanted: Wanted) -> Error {
    match wanted.name.or(wanted.id) {
        Some(name) => Error::NotFound(format!("{what}: No match found for {name}")),
        None => Error::Other(Stop::permanent("InvalidSpec", format!("the {what} needs a name or an id"))),
    }
}

impl Client {
    pub fn zone(&self, wanted: Wanted) -> Result<Zone> {
        let command = Command::new("listZones");
        let named = wanted.name.map(|name| the_only("zone", name, self.named(command.clone(), "name", name)?));
        let zone = match (named.transpose()?.flatten(), wanted.id) {
            (None, Some(id)) => self.get(command, id)?,
            (named, _) => named,
        };
        zone.ok_or_else(|| no_match("zone", wanted))
    }

    /// Whether this is the installation of that zone. It still knows the ID of one that is disabled or removed.
    pub fn knows_zone(&self, id: &str) -> Result<bool> {
        let command = Command::new("listZones").with("id", id);
        match self.try_send(&command)? {
            Ok(_) => Ok(true),
            Err(error) if error.is_unknown_id() => Ok(false),
            Err(error) => Err(self.refusal(&command, error)),
        }
    }

    /// Without a zone, these three look in all.
    pub fn service_offering(&self, wanted: Wanted, zone_id: Option<&str>) -> Result<ServiceOffering> {
        self.lookup("offering", self.scoped("listServiceOfferings").maybe("zoneid", zone_id), wanted)
    }

    pub fn disk_offering(&self, wanted: Wanted, zone_id: Option<&str>) -> Result<DiskOffering> {
        self.lookup("disk offering", self.scoped("listDiskOfferings").maybe("zoneid", zone_id), wanted)
    }

    pub(super) fn templates(&self, filter: &str, zone_id: Option<&str>) -> Command {
        self.scoped("listTemplates").with("templatefilter", filter).maybe("zoneid", zone_id)
    }

    /// Any account may publish a template under any name, and a VM's image gets the cluster's keys. So a name is looked
    /// up among the caller's own, the featured and the shared ones, in that order, and a public one needs its ID.
    pub fn template(&self, wanted: Wanted, zone_id: Option<&str>) -> Result<Template> {
        let among = |filter: &str| self.lookup::<Template>("template", self.templates(filter, zone_id), wanted);
        let filters: &[&str] = match wanted.id {
            Some(_) => &["executable", "sharedexecutable"],
            None => TEMPLATE_FILTERS,
        };
        for filter in filters {
            match among(filter) {
                Err(Error::NotFound(_)) => {}
                found => return found,
            }
        }
        let missing = no_match("template", Wanted { name: wanted.id.or(wanted.name), id: None });
        if wanted.id.is_none()
            && let Ok(public) = among("executable")
        {
            let message = format!(
                "{}; another account has published template {} under that name: if you trust it, give that ID",
                missing.into_message(),
                public.id
            );
            return Err(Error::Other(Stop::transient("NotFound", message)));
        }
        Err(missing)
    }

    pub fn network_offering(&self, name: &str, zone_id: &str) -> Result<NetworkOffering> {
        let command = Command::new("listNetworkOfferings").with("zoneid", zone_id);
        self.lookup("network offering", command, Wanted { name: Some(name), id: None })
    }

    pub fn vpc_offering(&self, name: &str, zone_id: &str) -> Result<VpcOffering> {
        let command = Command::new("listVPCOfferings").with("zoneid", zone_id);
        self.lookup("VPC offering", command, Wanted { name: Some(name), id: None })
    }

    fn lookup<R: Record>(&self, what: &str, command: Command, wanted: Wanted) -> Result<R> {
        let found: Option<R> = match wanted {
            Wanted { id: Some(id), .. } => self.get(command, id)?,
            Wanted { name: Some(name), .. } => the_only(what, name, self.named(command, "name", name)?)?,
            _ => None,
        };
        let found = found.ok_or_else(|| no_match(what, Wanted { name: wanted.id.or(wanted.name), id: None }))?;
        match wanted.name {
            Some(name) if name.to_lowercase() != found.name().to_lowercase() => {
                let message = format!("the {what} with id {} is named {}, not {name}", found.id(), found.name());
                Err(Error::Other(Stop::permanent("InvalidSpec", message)))
            }
            _ => Ok(found),
        }
    }
}
