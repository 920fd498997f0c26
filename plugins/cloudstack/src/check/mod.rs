//! What the kinds' checks share, for `capwasm check`. Each makes the lookups of its pass.

pub mod privileges;

use crate::api::*;
use crate::client::{self, Client, Sort, Wanted};
use crate::connection::{Site, connect};
use crate::family;
use capwasm_sdk::{Checklist, prelude::*};

/// A failure domain whose credentials work. Its zone may be unknown.
pub struct Place {
    pub domain: FailureDomainSpec,
    /// The path of that spec in its object.
    pub field: String,
    pub client: Client,
    pub zone_id: Option<String>,
}

impl Place {
    /// `None` after a mistake that leaves nothing to look up.
    pub fn reach(list: &mut Checklist, field: String, domain: FailureDomainSpec) -> Result<Option<Self>> {
        // One request with the Secret's own keys shows whether its address, the certificate and the keys are right.
        let own = connect(&FailureDomainSpec { account: None, project: None, ..domain.clone() })
            .and_then(|client| Ok(client.names(Sort::Zone, None).map(|_| client)?));
        let Some(client) = attempt(list, &format!("{field}.acsEndpoint"), own)? else { return Ok(None) };
        let mut place = Self { domain, field, client, zone_id: None };
        let Some(client) = place.act_for_tenant(list)? else { return Ok(None) };
        place.client = client;
        let wanted = Wanted { name: place.domain.zone.name.given(), id: place.domain.zone.id.given() };
        let name = wanted.name.filter(|_| wanted.id.is_none());
        let field = format!("{}.zone.{}", place.field, if wanted.id.is_some() { "id" } else { "name" });
        place.zone_id = place.found(list, &field, Sort::Zone, name, place.client.zone(wanted))?.map(|zone| zone.id);
        Ok(Some(place))
    }

    /// The cluster's entry of that index. Once the failure domain is in use, its zone and network go by their IDs.
    pub fn of_entry<K: Resource>(
        pass: &Pass<K>,
        list: &mut Checklist,
        index: usize,
        entry: &FailureDomainSpec,
    ) -> Result<Option<Self>> {
        let stored = Api::<CloudStackFailureDomain>::local().get(&family::domain_object_name(pass, &entry.name)?)?;
        let zone = stored.filter(Object::is_provisioned).map_or_else(|| entry.zone.clone(), |stored| stored.spec.zone);
        Self::reach(list, format!("spec.failureDomains[{index}]"), FailureDomainSpec { zone, ..entry.clone() })
    }

    /// For an object that names a failure domain in `field`. A mistake in the entry is put down to the cluster.
    pub fn named<K: Resource>(pass: &Pass<K>, list: &mut Checklist, field: &str, name: &str) -> Result<Option<Self>> {
        let cluster = pass.infra_cluster::<CloudStackCluster>()?;
        let entries = &cluster.spec.failure_domains;
        let Some(index) = entries.iter().position(|entry| entry.name == name) else {
            list.unknown(field, "failure domain", name, entries.iter().map(|entry| &entry.name));
            return Ok(None);
        };
        list.about(&cluster, |list| Self::of_entry(pass, list, index, &entries[index]))
    }

    pub fn site(&self) -> Option<Site> {
        Some(Site { domain: self.domain.clone(), zone_id: self.zone_id.clone()?, client: self.client.clone() })
    }

    fn act_for_tenant(&self, list: &mut Checklist) -> Result<Option<Client>> {
        let (domain, result) = (&self.domain, connect(&self.domain));
        let (field, sort, given) = match result.as_ref().err().map(|stop| stop.reason.as_str()) {
            Some("DomainNotFound") => ("domain", Sort::Domain, &domain.domain),
            Some("ProjectNotFound") => ("project", Sort::Project, &domain.project),
            // Another domain may have an account of that name, so the pass's own words are kept then.
            Some("AccountNotFound") if !self.has_account_in_some_domain() => {
                ("account", Sort::Account, &domain.account)
            }
            _ => {
                let field = if domain.account.given().is_some() { "account" } else { "project" };
                return attempt(list, &format!("{}.{field}", self.field), result);
            }
        };
        self.unknown(list, &format!("{}.{field}", self.field), sort, given.text());
        Ok(None)
    }

    fn has_account_in_some_domain(&self) -> bool {
        let is_wanted = |name: &String| name == self.domain.account.text();
        self.client.names(Sort::Account, None).is_ok_and(|names| names.iter().any(is_wanted))
    }

    /// What a lookup gave. If `name` was not found, the names that exist go into the finding.
    pub fn found<T>(
        &self,
        list: &mut Checklist,
        field: &str,
        sort: Sort,
        name: Option<&str>,
        result: client::Result<T>,
    ) -> Result<Option<T>> {
        if let (Err(client::Error::NotFound(_)), Some(name)) = (&result, name) {
            self.unknown(list, field, sort, name);
            return Ok(None);
        }
        match result.map_err(Stop::from) {
            // Without a zone, the namesakes may each be in another.
            Err(stop) if stop.reason == "AmbiguousName" && self.zone_id.is_none() && !matches!(sort, Sort::Zone) => {
                Ok(None)
            }
            result => attempt(list, field, result),
        }
    }

    pub fn unknown(&self, list: &mut Checklist, field: &str, sort: Sort, given: &str) {
        list.unknown(field, sort.word(), given, self.client.names(sort, self.zone_id.as_deref()).unwrap_or_default());
    }
}

/// [`Checklist::attempt`], which also puts rejected credentials down to the field.
fn attempt<T>(list: &mut Checklist, field: &str, result: Result<T>) -> Result<Option<T>> {
    let result = list.attempt(field, result);
    list.needs(field, result)
}
