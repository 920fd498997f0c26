//! The installation that a ProxmoxCluster names, opened with its Secret.

use crate::api::{MachineSpec, ProxmoxCluster, given};
use crate::client::{Client, Credentials, Trust};
use crate::files::Files;
use crate::storage::ClusterStorage;
use capwasm_sdk::prelude::*;

pub struct Connection {
    pub cluster: Object<ProxmoxCluster>,
    pub client: Client,
}

impl Connection {
    pub fn open(cluster: &Object<ProxmoxCluster>) -> Result<Self> {
        Self::with_secret(cluster, &secret(cluster)?)
    }

    pub fn with_secret(cluster: &Object<ProxmoxCluster>, secret: &Object<Secret>) -> Result<Self> {
        let trust = Trust::new(secret.switch("insecure")?, secret.word("root_ca").map(http::Trust::ca_bundle));
        let client = Client::new(&cluster.spec.server_ref.endpoint, trust, credentials(secret)?);
        Ok(Self { cluster: cluster.clone(), client })
    }

    pub fn storage(&self) -> ClusterStorage<'_> {
        ClusterStorage::new(&self.client, &self.cluster)
    }

    pub fn files(&self) -> Files<'_> {
        Files::new(&self.client, &self.cluster)
    }

    /// The resource pool that a machine's VM joins.
    pub fn pool<'a>(&'a self, machine: &'a MachineSpec) -> Option<&'a str> {
        given(&machine.pool).or(given(&self.cluster.spec.pool))
    }
}

impl AsRef<Client> for Connection {
    fn as_ref(&self) -> &Client {
        &self.client
    }
}

pub fn secret(cluster: &Object<ProxmoxCluster>) -> Result<Object<Secret>> {
    Api::local().in_namespace(secret_namespace(cluster)).require(&cluster.spec.server_ref.secret_ref.name)
}

pub fn secret_namespace(cluster: &Object<ProxmoxCluster>) -> &str {
    given(&cluster.spec.server_ref.secret_ref.namespace).unwrap_or(cluster.namespace())
}

fn credentials(secret: &Object<Secret>) -> Result<Credentials> {
    let has = |keys: [&str; 2]| keys.iter().all(|key| secret.word(key).is_some());
    if has(["PROXMOX_USER", "PROXMOX_PASSWORD"]) {
        let user = Some(secret.require_word("PROXMOX_USER")?).filter(|user| user.contains('@'));
        let user = user.ok_or_else(|| secret.invalid("must have USER@REALM under key PROXMOX_USER"))?;
        return Ok(Credentials::Password { user, password: secret.require_password("PROXMOX_PASSWORD")? });
    }
    if !has(["PROXMOX_TOKENID", "PROXMOX_SECRET"]) {
        return Err(secret.invalid("needs PROXMOX_TOKENID and PROXMOX_SECRET, or PROXMOX_USER and PROXMOX_PASSWORD"));
    }
    Credentials::token(secret, "PROXMOX_TOKENID", "PROXMOX_SECRET")
}
