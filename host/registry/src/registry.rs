//! A connection to one repository, for pushing or for pulling.

use crate::credentials::{self, Credentials};
use crate::failure::{self, Outage};
use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use oci_client::client::{Certificate, CertificateEncoding, ClientConfig, ClientProtocol};
use oci_client::errors::OciDistributionError;
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference, RegistryOperation};
use reqwest::header::WWW_AUTHENTICATE;
use rustls::pki_types::{CertificateDer, pem::PemObject};
use std::path::{Path, PathBuf};
use std::time::Duration;

const USER_AGENT: &str = concat!("capwasm/", env!("CARGO_PKG_VERSION"));
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// The client counts the time that it spends sending as the server's silence.
const LONGEST_UPLOAD: Duration = Duration::from_secs(15 * 60);

/// How to reach a registry.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Access {
    /// Docker's credential file [default: $DOCKER_CONFIG/config.json or ~/.docker/config.json]
    #[arg(long, value_name = "FILE")]
    pub registry_config: Option<PathBuf>,
    /// PEM certificates to trust besides the system's
    #[arg(long, value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
    /// Use HTTP without TLS, for credentials too
    #[arg(long, conflicts_with = "ca_file")]
    pub plain_http: bool,
}

pub struct Registry {
    pub client: Client,
    pub credentials: Credentials,
    name: String,
}

impl Registry {
    pub async fn open(reference: &Reference, access: &Access, operation: RegistryOperation) -> Result<Self> {
        let name = reference.registry().to_owned();
        let credentials = credentials::find(access.registry_config.as_deref(), &name)?;
        let roots = access.ca_file.as_deref().map(certificates).transpose()?.unwrap_or_default();
        let registry = Self { client: client(access, &roots, operation)?, credentials, name };
        if !access.plain_http && matches!(registry.credentials.auth, RegistryAuth::Basic(..)) {
            registry.refuse_plain_token_service(reference, &roots).await?;
        }
        // Left to itself, the client takes a failed login for none and goes on.
        let login = registry.client.auth(reference, &registry.credentials.auth, operation);
        let login = tokio::time::timeout(LONGEST_SILENCE, login).await;
        registry.explained(login.map_err(|_| Outage(format!("{} did not answer in time", registry.name)))?)?;
        Ok(registry)
    }

    pub fn explained<T>(&self, result: Result<T, OciDistributionError>) -> Result<T> {
        result.map_err(|error| {
            let is_outage = failure::is_outage(&error);
            let message = failure::explain(error, &self.name, &self.credentials);
            if is_outage { Outage(message).into() } else { anyhow!(message) }
        })
    }

    /// The client sends the password to whichever token service the registry names, and does not say which.
    async fn refuse_plain_token_service(&self, reference: &Reference, roots: &[Certificate]) -> Result<()> {
        let roots = roots.iter().map(|root| reqwest::Certificate::from_der(&root.data));
        let client = reqwest::Client::builder().tls_certs_merge(roots.collect::<Result<Vec<_>, _>>()?);
        let client = client.user_agent(USER_AGENT).timeout(LONGEST_SILENCE).build()?;
        let reply = client.get(format!("https://{}/v2/", reference.resolve_registry())).send().await;
        let reply = self.explained(reply.map_err(OciDistributionError::RequestError))?;
        let mut challenges = reply.headers().get_all(WWW_AUTHENTICATE).iter();
        ensure!(
            !challenges.any(|challenge| names_plain_token_service(challenge.as_bytes())),
            "{} names a token service without TLS, so the credentials from {} were not sent",
            self.name,
            self.credentials.source
        );
        Ok(())
    }
}

fn names_plain_token_service(challenge: &[u8]) -> bool {
    // Quotes, escapes, spaces and case do not change where a realm leads.
    let bare = String::from_utf8_lossy(challenge).to_ascii_lowercase().replace(['"', '\\', ' ', '\t'], "");
    bare.split_once("bearer").is_some_and(|(_, parameters)| parameters.contains("realm=http:"))
}

fn client(access: &Access, roots: &[Certificate], operation: RegistryOperation) -> Result<Client> {
    #[expect(deprecated, reason = "ring builds without cmake, and is what the rest of the program links")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // The OCI client would panic where this fails.
    reqwest::Client::builder().build().context("install the system's certificates, or set SSL_CERT_FILE")?;
    let is_push = matches!(operation, RegistryOperation::Push);
    Ok(Client::try_from(ClientConfig {
        protocol: if access.plain_http { ClientProtocol::Http } else { ClientProtocol::Https },
        extra_root_certificates: roots.to_vec(),
        // Registries disagree on the size of chunks, and some take none.
        use_monolithic_push: true,
        connect_timeout: Some(LONGEST_SILENCE),
        read_timeout: Some(if is_push { LONGEST_UPLOAD } else { LONGEST_SILENCE }),
        user_agent: USER_AGENT,
        ..ClientConfig::default()
    })?)
}

fn certificates(path: &Path) -> Result<Vec<Certificate>> {
    let all = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let all = all.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(!all.is_empty(), "{} holds no PEM certificate", path.display());
    Ok(all.iter().map(|der| Certificate { encoding: CertificateEncoding::Der, data: der.to_vec() }).collect())
}

/// It shows only if standard error is a terminal, and leaves nothing there.
pub fn progress_bar(verb: &'static str, bytes: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {bytes_per_sec}");
    let style = style.expect("the template is valid");
    ProgressBar::new(bytes as u64).with_style(style).with_message(verb).with_finish(ProgressFinish::AndClear)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_token_service_without_tls_is_known_in_any_spelling() {
        for (challenge, is_plain) in [
            (r#"Bearer realm="http://a.test/token",service="a""#, true),
            (r#"Basic realm="a", bearer service="a", Realm = " HT\TP://a.test""#, true),
            (r#"Bearer realm="https://a.test/token",service="http://a.test""#, false),
            (r#"Basic realm="http://a.test""#, false),
        ] {
            assert_eq!(super::names_plain_token_service(challenge.as_bytes()), is_plain, "{challenge}");
        }
    }
}
