//! Clients for workload clusters. Their kubeconfigs never leave the host.

use crate::api::{ApiClient, kubeconfig};
use crate::cache::Cache;
use capwasm_contract::{ObjectExt, ObjectKey, names, secret_value};
use capwasm_runtime::call::{CallError, ErrorCode, Freshness};
use capwasm_runtime::{ObjectStore, locked};
use kube::config::{Config, Kubeconfig};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// As long as Cluster API itself waits.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const KEPT_IDLE: Duration = Duration::from_secs(120);

struct Connection {
    client: Arc<ApiClient>,
    secret_version: u64,
    last_used: Instant,
}

/// By Cluster and proxy.
#[derive(Default)]
pub(crate) struct Workloads(Mutex<HashMap<(ObjectKey, Option<String>), Connection>>);

impl Workloads {
    pub async fn connect(
        &self,
        management: &Cache,
        cluster: &ObjectKey,
        proxy: Option<&str>,
    ) -> Result<Arc<ApiClient>, CallError> {
        let key = (cluster.clone(), proxy.map(str::to_owned));
        let entry =
            management.entry(&names::secret(), &cluster.namespace, &secret_name(cluster), Freshness::Cached).await?;
        if let Some(client) = entry.and_then(|entry| self.reuse(&key, entry.version)) {
            return Ok(client);
        }
        let (client, secret_version) = connect_to(management, cluster, proxy).await?;
        let client = Arc::new(client);
        let connection = Connection { client: client.clone(), secret_version, last_used: Instant::now() };
        locked(&self.0).insert(key, connection);
        Ok(client)
    }

    fn reuse(&self, key: &(ObjectKey, Option<String>), secret_version: u64) -> Option<Arc<ApiClient>> {
        let mut connections = locked(&self.0);
        connections.retain(|_, connection| connection.last_used.elapsed() < KEPT_IDLE);
        let connection = connections.get_mut(key)?;
        connection.last_used = Instant::now();
        let is_current = connection.secret_version >= secret_version && !connection.client.was_unauthorized();
        is_current.then(|| connection.client.clone())
    }
}

fn secret_name(cluster: &ObjectKey) -> String {
    format!("{}-kubeconfig", cluster.name)
}

/// A new client for a Cluster, with the version of the Secret that it was made from.
pub async fn connect_to(
    management: &dyn ObjectStore,
    cluster: &ObjectKey,
    proxy: Option<&str>,
) -> Result<(ApiClient, u64), CallError> {
    let (namespace, name) = (&cluster.namespace, secret_name(cluster));
    let unusable = |problem: &str| ErrorCode::Unreachable.because(format!("Secret {namespace}/{name} {problem}"));
    let secret = management.get(&names::secret(), namespace, &name, Freshness::Live).await?;
    let secret = secret.ok_or_else(|| unusable("does not exist yet"))?;
    let config = config(&secret, proxy).map_err(|problem| unusable(&problem))?;
    Ok((ApiClient::new(&format!("workload {cluster}"), config, REQUEST_TIMEOUT)?.untrusted(), secret.version()))
}

/// Whoever can write the Secret must not get to run a program as the host, or to send its files anywhere.
/// An error quotes nothing of the Secret.
fn config(secret: &impl ObjectExt, proxy: Option<&str>) -> Result<Config, String> {
    let text = String::from_utf8(secret_value(secret, "value").ok_or("has no key `value`")?).ok();
    let kubeconfig = text.and_then(|text| Kubeconfig::from_yaml(&text).ok()).ok_or("does not hold a kubeconfig")?;
    let users = || kubeconfig.auth_infos.iter().filter_map(|user| user.auth_info.as_ref());
    let mut clusters = kubeconfig.clusters.iter().filter_map(|cluster| cluster.cluster.as_ref());
    if users().any(|user| user.exec.is_some() || user.auth_provider.is_some()) {
        return Err("holds a kubeconfig with `exec` or `auth-provider`, which is refused".to_owned());
    }
    if users().any(|user| user.token_file.is_some() || user.client_certificate.is_some() || user.client_key.is_some())
        || clusters.any(|cluster| cluster.certificate_authority.is_some())
    {
        return Err("holds a kubeconfig that names a file, which is refused".to_owned());
    }
    if !kubeconfig
        .contexts
        .iter()
        .any(|one| Some(&one.name) == kubeconfig.current_context.as_ref() && one.context.is_some())
    {
        return Err("holds a kubeconfig with no current context".to_owned());
    }
    let mut config =
        kubeconfig::config(kubeconfig, None).map_err(|cause| format!("holds an unusable kubeconfig: {cause}"))?;
    config.proxy_url = proxy.map(str::parse).transpose().map_err(|_| "cannot be used with spec.workloadProxy")?;
    Ok(config)
}

#[cfg(test)]
mod tests {
    use super::*;
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde_json::Value;
    use serde_json::json;

    fn secret(cluster: Value, user: Value) -> Value {
        let cluster = capwasm_contract::merge::applied(&json!({"server": "https://127.0.0.1:1"}), &cluster);
        let kubeconfig = json!({
            "current-context": "c",
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
            "clusters": [{"name": "c", "cluster": cluster}],
            "users": [{"name": "u", "user": user}],
        });
        json!({"data": {"value": BASE64_STANDARD.encode(kubeconfig.to_string())}})
    }

    #[test]
    fn a_kubeconfig_that_runs_a_program_or_names_a_file_is_refused() {
        assert!(config(&secret(json!({}), json!({"token": "t"})), None).is_ok());
        for (cluster, user) in [
            (json!({}), json!({"exec": {"command": "true"}})),
            (json!({}), json!({"auth-provider": {"name": "oidc", "config": {}}})),
            (json!({}), json!({"tokenFile": "token"})),
            (json!({}), json!({"client-key": "key"})),
            (json!({}), json!({"client-certificate": "certificate"})),
            (json!({"certificate-authority": "ca"}), json!({})),
        ] {
            let refusal = config(&secret(cluster, user.clone()), None).err();
            assert!(
                refusal.as_ref().is_some_and(|refusal| refusal.ends_with("which is refused")),
                "{user}: {refusal:?}"
            );
        }
    }

    #[test]
    fn only_the_grant_names_a_proxy() {
        let secret = secret(json!({"proxy-url": "http://127.0.0.1:2"}), json!({}));
        assert_eq!(config(&secret, None).unwrap().proxy_url, None);
        assert_eq!(config(&secret, Some("http://127.0.0.1:3")).unwrap().proxy_url.unwrap().port_u16(), Some(3));
    }
}
