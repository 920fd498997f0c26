//! How the operator is configured.

use capwasm_runtime::recording::Recorder;
use std::collections::BTreeMap;
use std::{net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};
use url::Url;

pub struct Options {
    pub plugin_dirs: Vec<PathBuf>,
    /// Read after those. One that is missing is waited for.
    pub extra_plugin_dirs: Vec<PathBuf>,
    pub scan_interval: Duration,
    /// Without one: `KUBECONFIG`, `~/.kube/config`, then the pod's service account.
    pub kubeconfig: Option<PathBuf>,
    /// The only namespace whose objects are reconciled.
    pub namespace: Option<String>,
    /// The value that the watch-filter label of a reconciled object must have.
    pub watch_filter: Option<String>,
    /// The longest that an object goes without a pass.
    pub sync_period: Duration,
    /// Where the Lease, the webhooks' Service and their certificate's Secret are.
    pub host_namespace: String,
    /// Requests a second to the API server, and how many may go at once.
    pub api_rate: (f64, u32),
    /// Passes at once by kind in lower case, within the plugin's own limit.
    pub concurrency: BTreeMap<String, usize>,
    /// Values for plugins' settings of the same name, where the grant has none.
    pub feature_gates: BTreeMap<String, bool>,
    pub election: Option<Election>,
    pub webhooks: Option<WebhookOptions>,
    pub health_address: Option<SocketAddr>,
    pub diagnostics_address: Option<SocketAddr>,
    /// Serves metrics over plain HTTP, to anyone.
    pub insecure_diagnostics: bool,
    /// Refuses TLS 1.2.
    pub requires_tls_1_3: bool,
    /// Keeps failed passes, and those that an annotation asks for.
    pub recorder: Option<Arc<Recorder>>,
}

#[derive(Clone)]
pub struct Election {
    /// Without one, the name follows from the shard.
    pub lease_name: Option<String>,
    /// How long others wait before they take a Lease that is not renewed.
    pub lease_duration: Duration,
    /// How long after its last renewal the holder goes on acting.
    pub renew_deadline: Duration,
    pub retry_period: Duration,
}

impl Election {
    /// A renewal that meets a dead connection must leave time for another before the deadline.
    pub(crate) fn request_timeout(&self) -> Duration {
        self.renew_deadline * 2 / 5
    }
}

#[derive(Clone)]
pub struct WebhookOptions {
    pub listen: SocketAddr,
    pub reached: Reached,
    /// Without these, the host makes and rotates its own.
    pub certificate: Option<CertificateFiles>,
}

/// How the API server finds the webhooks.
#[derive(Clone)]
pub enum Reached {
    Url(Url),
    /// Port 443 of this Service in the host's namespace.
    Service(String),
}

#[derive(Clone)]
pub struct CertificateFiles {
    pub certificate: PathBuf,
    pub key: PathBuf,
    /// What the API server is told to trust. If the file is missing, the certificate's own file is.
    pub authority: PathBuf,
}
