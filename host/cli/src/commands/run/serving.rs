//! The flags of the host's own servers, and of its Lease.

use super::values;
use anyhow::{Result, ensure};
use capwasm_operator::{CertificateFiles, Election, Reached, WebhookOptions};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::{path::PathBuf, time::Duration};
use url::{Host, Url};

const USUAL_WEBHOOK_PORT: u16 = 9443;

#[derive(clap::Args)]
#[command(next_help_heading = "Replicas")]
pub struct ElectionArgs {
    /// Elect a leader through a Lease, so that only one replica reconciles
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    leader_elect: Option<bool>,
    /// The Lease's name. Shards that differ only in their plugins need one each [default: follows from the shard]
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    leader_elect_resource_name: Option<String>,
    /// How long others wait before they take a Lease that is not renewed
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = values::period)]
    leader_elect_lease_duration: Duration,
    /// How long after its last renewal the holder goes on acting
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = values::period)]
    leader_elect_renew_deadline: Duration,
    /// The pause between attempts to take or renew the Lease
    #[arg(long, value_name = "DURATION", default_value = "2s", value_parser = values::period)]
    leader_elect_retry_period: Duration,
}

impl ElectionArgs {
    pub fn options(self) -> Result<Option<Election>> {
        let election = Election {
            lease_name: self.leader_elect_resource_name,
            lease_duration: self.leader_elect_lease_duration,
            renew_deadline: self.leader_elect_renew_deadline,
            retry_period: self.leader_elect_retry_period,
        };
        ensure!(
            election.retry_period < election.renew_deadline && election.renew_deadline < election.lease_duration,
            "--leader-elect-retry-period must be shorter than --leader-elect-renew-deadline, and that shorter than --leader-elect-lease-duration"
        );
        Ok((self.leader_elect == Some(true)).then_some(election))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Webhooks (served with --webhook-service or --webhook-url)")]
#[command(group = clap::ArgGroup::new("reached"))]
pub struct WebhookArgs {
    /// The Service in the host's namespace through whose port 443 the API server reaches the webhooks
    #[arg(long, value_name = "NAME", group = "reached", value_parser = values::name)]
    webhook_service: Option<String>,
    /// Where the API server reaches a host that runs outside the cluster
    #[arg(long, value_name = "URL", group = "reached", value_parser = values::webhook_url)]
    webhook_url: Option<Url>,
    /// The port to listen on [default: that of --webhook-url, or 9443]
    #[arg(long, value_name = "PORT", requires = "reached")]
    webhook_port: Option<u16>,
    /// Serve the certificate in this directory, and have its ca.crt trusted [default: make and rotate one]
    #[arg(long, value_name = "DIR", requires = "reached")]
    webhook_cert_dir: Option<PathBuf>,
    /// The name of the certificate's file in --webhook-cert-dir
    #[arg(long, value_name = "FILE", default_value = "tls.crt")]
    webhook_cert_name: PathBuf,
    /// The name of the key's file in --webhook-cert-dir
    #[arg(long, value_name = "FILE", default_value = "tls.key")]
    webhook_key_name: PathBuf,
}

impl WebhookArgs {
    pub fn options(self) -> Option<WebhookOptions> {
        let url = self.webhook_url.as_ref();
        let port = self.webhook_port.or(url.and_then(Url::port)).unwrap_or(USUAL_WEBHOOK_PORT);
        let listen = SocketAddr::new(url.and_then(loopback).unwrap_or(Ipv4Addr::UNSPECIFIED.into()), port);
        let certificate = self.webhook_cert_dir.map(|directory| CertificateFiles {
            certificate: directory.join(self.webhook_cert_name),
            key: directory.join(self.webhook_key_name),
            authority: directory.join("ca.crt"),
        });
        let reached = self.webhook_url.map(Reached::Url).or(self.webhook_service.map(Reached::Service))?;
        Some(WebhookOptions { listen, reached, certificate })
    }
}

/// Webhooks that are reached over loopback listen nowhere else.
fn loopback(url: &Url) -> Option<IpAddr> {
    let address: IpAddr = match url.host()? {
        Host::Domain(name) => (name == "localhost").then_some(Ipv4Addr::LOCALHOST)?.into(),
        Host::Ipv4(address) => address.into(),
        Host::Ipv6(address) => address.into(),
    };
    address.is_loopback().then_some(address)
}

#[derive(clap::Args)]
#[command(next_help_heading = "Probes and metrics")]
pub struct DiagnosticsArgs {
    /// Serve /healthz and /readyz here, such as :9440
    #[arg(long, value_name = "ADDRESS", value_parser = values::address)]
    pub health_addr: Option<SocketAddr>,
    /// Serve /metrics here, such as :8443, over HTTPS and only to callers whom the API server authorises
    #[arg(long, value_name = "ADDRESS", value_parser = values::address)]
    pub diagnostics_address: Option<SocketAddr>,
    /// Serve /metrics over plain HTTP, to anyone
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub insecure_diagnostics: Option<bool>,
    /// The oldest version of TLS that the webhooks and metrics accept
    #[arg(long, value_name = "VERSION", default_value = "VersionTLS12", value_parser = ["VersionTLS12", "VersionTLS13"])]
    pub tls_min_version: String,
}
