//! Opens a client for a failure domain, from its Secret.

use crate::api::*;
use crate::client::{Client, Keys, Tenant, Wanted};
use crate::family::{domain_object_name, is_in_another_cluster};
use capwasm_sdk::prelude::*;

/// A failure domain whose zone is known, and a client that acts there.
pub struct Site {
    pub domain: FailureDomainSpec,
    pub zone_id: String,
    pub client: Client,
}

impl Site {
    pub fn open<K: Resource>(pass: &Pass<K>, domain_name: &str) -> Result<Self> {
        Self::try_open(pass, domain_name)?.ok_or_else(|| {
            Stop::waiting("FailureDomainNotFound", format!("the cluster has no failure domain {domain_name:?}"))
        })
    }

    /// The cluster's own entry serves where the CloudStackFailureDomain is missing.
    pub fn try_open<K: Resource>(pass: &Pass<K>, domain_name: &str) -> Result<Option<Self>> {
        Self::try_open_or(pass, domain_name, || {
            Ok(pass.try_infra_cluster::<CloudStackCluster>()?.and_then(|it| it.spec.entry(domain_name).cloned()))
        })
    }

    /// The same for a cluster's own pass.
    pub fn try_open_own(pass: &Pass<CloudStackCluster>, domain_name: &str) -> Result<Option<Self>> {
        Self::try_open_or(pass, domain_name, || Ok(pass.object.spec.entry(domain_name).cloned()))
    }

    fn try_open_or<K: Resource>(
        pass: &Pass<K>,
        domain_name: &str,
        entry: impl FnOnce() -> Result<Option<FailureDomainSpec>>,
    ) -> Result<Option<Self>> {
        let cluster = pass.cluster_name()?;
        let stored = Api::<CloudStackFailureDomain>::local().cached().get(&domain_object_name(pass, domain_name)?)?;
        let stored = stored.filter(|stored| !is_in_another_cluster(stored, &cluster));
        let zone_id = stored.as_ref().and_then(resolved_zone).map(str::to_owned);
        let domain = match stored {
            Some(stored) => Some(stored.spec),
            None => entry()?,
        };
        let Some(domain) = domain else { return Ok(None) };
        let client = connect(&domain)?;
        let zone_id = match zone_id {
            Some(id) => id,
            None => client.zone(Wanted { name: domain.zone.name.given(), id: domain.zone.id.given() })?.id,
        };
        Ok(Some(Self { domain, zone_id, client }))
    }

    /// The ID of the failure domain's network, once that has been looked up.
    pub fn network_id(&self) -> Option<&str> {
        let network = &self.domain.zone.network;
        network.r#type.given().and(network.id.given())
    }
}

/// The ID of a failure domain's zone, once that has been looked up.
pub fn resolved_zone(domain: &Object<CloudStackFailureDomain>) -> Option<&str> {
    domain.installation().or(domain.spec.zone.id.given().filter(|_| domain.is_provisioned()))
}

pub fn connect(domain: &FailureDomainSpec) -> Result<Client> {
    let name = domain.acs_endpoint.name.given().ok_or_else(|| {
        Stop::permanent("InvalidSpec", format!("failure domain {}: acsEndpoint.name is empty", domain.name))
    })?;
    let namespace = domain.acs_endpoint.namespace.given();
    let secrets = namespace.into_iter().fold(Api::<Secret>::local(), Api::in_namespace);
    let secret = secrets.get(name)?.ok_or_else(|| {
        let place = namespace.map(|namespace| format!("{namespace}/")).unwrap_or_default();
        Stop::transient("SecretNotFound", format!("failure domain {}: Secret {place}{name} not found", domain.name))
    })?;
    let keys = Keys { apikey: secret.require_word("api-key")?, secretkey: secret.require_word("secret-key")? };
    // No path is added, since a proxy may serve the API at its root.
    let url = http::base_url(&secret.require_word("api-url")?, "");
    let client = Client::new(url, keys, secret.switch("verify-ssl")?.unwrap_or(true));
    client.acting_for(&Tenant {
        account: domain.account.given(),
        domain: domain.domain.text(),
        project: domain.project.given(),
    })
}

impl<'a> From<&'a NameOrId> for Wanted<'a> {
    fn from(wanted: &'a NameOrId) -> Self {
        Self { name: wanted.name.given(), id: wanted.id.given() }
    }
}
