//! The HTTP client under an [`ApiClient`](super::ApiClient).

use super::{errors, kubeconfig};
use anyhow::{Context, Result, anyhow, bail};
use capwasm_runtime::transport::{client_identity, root_cause};
use http::Uri;
use hyper::rt::{Read, Write};
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connection, HttpConnector};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::Config;
use kube::client::{ConfigExt, middleware::AuthLayer};
use rustls::ClientConfig;
use std::{sync::Arc, time::Duration};
use tower::{BoxError, Service, ServiceBuilder};

/// A watch is silent for minutes, so only the kernel can tell in time that its connection has died.
const KEEPALIVE_AFTER: Duration = Duration::from_secs(9);
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(2);
const KEEPALIVE_PROBES: u32 = 3;
/// For a connection with unacknowledged data, which gets no probes. A watch may lose its own connection and then draw
/// a dead one from the pool, so a change is seen after twice this at the latest.
#[cfg(target_os = "linux")]
const UNACKNOWLEDGED_LIMIT: Duration = Duration::from_secs(15);

/// Each call gives a client with connections of its own. None repeats a request, which would hide that a write may
/// have landed.
pub type Connector = Arc<dyn Fn() -> kube::Client + Send + Sync>;

/// An error quotes no credentials.
pub fn connector(config: Config) -> Result<Connector> {
    let auth = config.auth_layer().map_err(|error| anyhow!(errors::of_credentials(&config.auth_info, &error)))?;
    let (tls, tcp) = (tls_config(&config, auth.is_some())?, tcp(&config));
    let Some(proxy) = &config.proxy_url else { return over(tcp, &config, tls, auth) };
    let proxy = Matcher::builder().all(proxy.to_string()).build().intercept(&config.cluster_url);
    let proxy = proxy.context("its proxy is not an http, https or socks5 URL")?;
    match proxy.uri().scheme_str() {
        Some("socks5" | "socks5h") => {
            let mut socks = SocksV5::new(proxy.uri().clone(), tcp);
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.to_owned(), password.to_owned());
            }
            over(socks, &config, tls, auth)
        }
        Some("http" | "https") => {
            let mut tunnel = Tunnel::new(proxy.uri().clone(), https(tcp, tls.clone(), None)?);
            if let Some(credentials) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(credentials.clone());
            }
            over(tunnel, &config, tls, auth)
        }
        _ => bail!("its proxy is not an http, https or socks5 URL"),
    }
}

fn tcp(config: &Config) -> HttpConnector {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(config.connect_timeout);
    tcp.set_keepalive(Some(KEEPALIVE_AFTER));
    tcp.set_keepalive_interval(Some(KEEPALIVE_INTERVAL));
    tcp.set_keepalive_retries(Some(KEEPALIVE_PROBES));
    #[cfg(target_os = "linux")]
    tcp.set_tcp_user_timeout(Some(UNACKNOWLEDGED_LIMIT));
    tcp
}

/// kube would run a credential plugin again to look for a certificate, and would refuse a certificate of version 1.
fn tls_config(config: &Config, has_token: bool) -> Result<ClientConfig> {
    let (identity, mut anonymous) = (kubeconfig::identity(&config.auth_info)?, config.clone());
    anonymous.auth_info = Default::default();
    anonymous.auth_info.exec = config.auth_info.exec.clone().filter(|_| !has_token && identity.is_none());
    let mut tls = anonymous.rustls_client_config().map_err(|error| anyhow!(root_cause(&error)))?;
    if let Some(identity) = identity {
        tls.client_auth_cert_resolver = client_identity(&identity).map_err(anyhow::Error::msg)?;
    }
    Ok(tls)
}

fn https<C>(connector: C, tls: ClientConfig, server_name: Option<&String>) -> Result<HttpsConnector<C>> {
    let mut builder = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = server_name {
        let name = name.clone().try_into().ok().context("its tls-server-name is not a host's name")?;
        builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    Ok(builder.enable_http1().wrap_connector(connector))
}

fn over<C>(connector: C, config: &Config, tls: ClientConfig, auth: Option<AuthLayer>) -> Result<Connector>
where
    C: Service<Uri> + Clone + Send + Sync + 'static,
    C::Response: Connection + Read + Write + Send + Unpin + 'static,
    C::Future: Send + 'static,
    C::Error: Into<BoxError>,
{
    let https = https(connector, tls, config.tls_server_name.as_ref())?;
    let (base, headers) = (config.base_uri_layer(), config.extra_headers_layer()?);
    let namespace = config.default_namespace.clone();
    Ok(Arc::new(move || {
        let service = ServiceBuilder::new()
            .layer(&base)
            .option_layer(auth.as_ref())
            .layer(&headers)
            .map_err(BoxError::from)
            .service(Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(https.clone()));
        kube::Client::new(service, &namespace)
    }))
}
