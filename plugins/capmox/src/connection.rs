//! The installation that a ProxmoxCluster's Secret names, or else the Secret that all clusters share.

use crate::api::ProxmoxCluster;
use capwasm_proxmox_common::client::{Client, Credentials, Trust};
use capwasm_proxmox_common::{given, inventory::Inventory, preflight};
use capwasm_sdk::{Checklist, prelude::*};

pub const SHARED_SECRET: &str = "capmox-manager-credentials";
pub const UPSTREAM_NAMESPACE: &str = "capmox-system";
/// The upstream provider's. The host keeps a Secret with one of its own.
pub const SECRET_FINALIZER: &str = "proxmoxcluster.infrastructure.cluster.x-k8s.io/secret";
pub const NAMESPACE_SETTING: &str = "credentialsNamespace";
pub const INSECURE_SETTING: &str = "sharedInsecure";
pub const AUTHORITIES_SETTING: &str = "sharedRootCA";
/// Under the key `insecure`, in any letter case. Every other word means false.
pub const TRUE_WORDS: [&str; 5] = ["1", "on", "true", "yes", "y"];
const NOT_FOUND: &str = "CredentialsNotFound";

pub fn declare_settings(provider: Provider) -> Provider {
    provider
        .setting(
            NAMESPACE_SETTING,
            UPSTREAM_NAMESPACE,
            "Where the Secret is that serves clusters without a credentialsRef.",
        )
        .switch(
            INSECURE_SETTING,
            true,
            "Lets the certificate of that Secret's server go unchecked, if its endpoint allows that too.",
        )
        .setting(AUTHORITIES_SETTING, "", "PEM certificates to trust for that server, unless the Secret has root_ca.")
}

pub struct Connection {
    pub cluster: Object<ProxmoxCluster>,
    pub client: Client,
}

impl AsRef<Client> for Connection {
    fn as_ref(&self) -> &Client {
        &self.client
    }
}

impl Connection {
    pub fn open<K: Resource>(pass: &Pass<K>, cluster: &Object<ProxmoxCluster>) -> Result<Self> {
        let own = reference(cluster);
        let (namespace, name) = own.unwrap_or((pass.setting(NAMESPACE_SETTING), SHARED_SECRET));
        let found = Api::<Secret>::local().in_namespace(namespace).get(name)?;
        let missing = || {
            let advice = if own.is_some() { "" } else { ", and spec.credentialsRef names no other" };
            Stop::waiting(NOT_FOUND, format!("there is no Secret {namespace}/{name}{advice}"))
        };
        let secret = found.ok_or_else(missing)?;
        let mut is_insecure = secret.word("insecure").map(|word| TRUE_WORDS.contains(&word.to_lowercase().as_str()));
        let mut authorities = secret.word("root_ca");
        if own.is_none() {
            is_insecure = is_insecure.or((!pass.is_on(INSECURE_SETTING)).then_some(false));
            authorities =
                authorities.or(Some(pass.setting(AUTHORITIES_SETTING).to_owned()).filter(|pem| !pem.is_empty()));
        }
        let authorities = authorities.map(|pem| http::Trust { system_roots: true, ..http::Trust::ca_bundle(pem) });
        let (url, credentials) = (secret.require_word("url")?, Credentials::token(&secret, "token", "secret")?);
        let client = Client::new(&api_url(&url), Trust::new(is_insecure, authorities), credentials);
        Ok(Self { cluster: cluster.clone(), client })
    }

    /// For `capwasm check`.
    pub fn check<K: Resource>(
        pass: &Pass<K>,
        cluster: &Object<ProxmoxCluster>,
        list: &mut Checklist,
    ) -> Result<(Self, Inventory)> {
        preflight::connect(cluster, list, ["spec.credentialsRef"; 2], Self::open(pass, cluster))
    }
}

/// The namespace and name of the cluster's own Secret.
pub fn reference(cluster: &Object<ProxmoxCluster>) -> Option<(&str, &str)> {
    let reference = cluster.spec.credentials_ref.as_ref()?;
    // A reference without a name is a mistake, and no wish for the shared Secret.
    Some((given(&reference.namespace).unwrap_or(cluster.namespace()), given(&reference.name).unwrap_or_default()))
}

/// The key `url` leaves out the API's own path, also behind a proxy.
fn api_url(url: &str) -> String {
    const PATH: &str = "/api2/json";
    let base = http::base_url(url, "");
    format!("{}{PATH}", base.strip_suffix(PATH).unwrap_or(&base))
}

#[cfg(test)]
mod tests {
    use super::api_url;

    #[test]
    fn the_path_of_the_api_is_added_once() {
        for typed in ["https://a.test:8006", "a.test:8006/", "https://a.test:8006/api2/json/"] {
            assert_eq!(api_url(typed), "https://a.test:8006/api2/json");
        }
        assert_eq!(api_url("https://a.test/pve"), "https://a.test/pve/api2/json");
    }
}
