//! Reads a kubeconfig as kubectl does. kube's own reader always consults the proxy variables, and refuses values of
//! them that kubectl accepts.

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use capwasm_contract::did_you_mean;
use capwasm_grant::parse_certificates;
use capwasm_runtime::call::Identity;
use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;
use kube::config::{AuthInfo, Config, Kubeconfig};
use secrecy::ExposeSecret;
use std::net::IpAddr;

/// The configuration of a context, or of the current one. It reads no variable, and an error quotes only names.
pub fn config(kubeconfig: Kubeconfig, context: Option<&str>) -> Result<Config> {
    let current = kubeconfig.current_context.as_deref().filter(|name| !name.is_empty());
    let name = context.or(current).context("it has no current context")?;
    let found = kubeconfig.contexts.iter().find(|one| one.name == name).and_then(|one| one.context.as_ref());
    let names = || kubeconfig.contexts.iter().map(|one| one.name.as_str());
    let context = found.with_context(|| format!("it has no context {name:?}{}", did_you_mean(name, names())))?;
    let cluster = kubeconfig.clusters.into_iter().find(|one| one.name == context.cluster).and_then(|one| one.cluster);
    let cluster = cluster.context("it lacks the cluster that its context names")?;
    let user = kubeconfig.auth_infos.into_iter().find(|one| Some(&one.name) == context.user.as_ref());

    let server = cluster.server.as_deref().and_then(|server| server.parse::<Uri>().ok());
    let mut config = Config::new(server.filter(|url| url.scheme().is_some()).context("its server is not a URL")?);
    config.auth_info = user.and_then(|user| user.auth_info).unwrap_or_default();
    if let Some(namespace) = context.namespace.clone().filter(|namespace| !namespace.is_empty()) {
        config.default_namespace = namespace;
    }
    let (data, file) = (cluster.certificate_authority_data.as_deref(), cluster.certificate_authority.as_deref());
    if let Some(pem) = pem("certificate-authority", data, file)? {
        let roots = parse_certificates(&pem).map_err(|problem| anyhow!("certificate-authority: {problem}"))?;
        config.root_cert = Some(roots.iter().map(|root| root.to_vec()).collect());
    }
    if let Some(exec) = config.auth_info.exec.as_mut().filter(|exec| exec.provide_cluster_info) {
        exec.cluster = Some((&cluster).try_into()?);
    }
    let proxy = cluster.proxy_url.filter(|url| !url.is_empty());
    config.proxy_url = proxy.map(|url| url.parse()).transpose().ok().context("its proxy-url is not a URL")?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    config.tls_server_name = cluster.tls_server_name.filter(|name| !name.is_empty());
    Ok(config)
}

/// The user's client certificate and key.
pub fn identity(user: &AuthInfo) -> Result<Option<Identity>> {
    let certificate =
        pem("client-certificate", user.client_certificate_data.as_deref(), user.client_certificate.as_deref())?;
    let key_data = user.client_key_data.as_ref().map(ExposeSecret::expose_secret);
    match (certificate, pem("client-key", key_data, user.client_key.as_deref())?) {
        (Some(certificate), Some(key)) => Ok(Some(Identity { certificate, key })),
        (None, None) => Ok(None),
        _ => bail!("its user needs both a client-certificate and a client-key, or neither"),
    }
}

fn pem(field: &str, data: Option<&str>, file: Option<&str>) -> Result<Option<String>> {
    let bytes = match (data.filter(|data| !data.is_empty()), file.filter(|file| !file.is_empty())) {
        (Some(data), _) => BASE64_STANDARD
            .decode(data.replace(['\r', '\n'], ""))
            .map_err(|_| anyhow!("its {field}-data is not base64"))?,
        (None, Some(file)) => {
            std::fs::read(file).map_err(|error| anyhow!("cannot read its {field} {file}: {error}"))?
        }
        (None, None) => return Ok(None),
    };
    Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
}

/// The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` give for a server. As in Go, loopback has none.
pub fn ambient_proxy(server: &Uri, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Uri>> {
    let value = |name: &str| [name, &name.to_lowercase()].into_iter().filter_map(&variable).find(|one| !one.is_empty());
    let (name, usual_port) =
        if server.scheme_str() == Some("http") { ("HTTP_PROXY", 80) } else { ("HTTPS_PROXY", 443) };
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    let Some(proxy) = value(name).filter(|_| !is_local) else { return Ok(None) };

    let (no_proxy, port) =
        (value("NO_PROXY").unwrap_or_default(), format!(":{}", server.port_u16().unwrap_or(usual_port)));
    let exceptions: Vec<_> = no_proxy.split(',').map(str::trim).filter(|entry| !entry.is_empty()).collect();
    // The matcher knows neither Go's `host:port` nor its `*.suffix`.
    let plain = exceptions
        .iter()
        .map(|entry| entry.strip_suffix(&port).unwrap_or(entry).trim_start_matches('*').trim_matches(['[', ']']));
    let matcher = Matcher::builder().all("http://proxy").no(Vec::from_iter(plain).join(",")).build();
    if exceptions.contains(&"*") || matcher.intercept(server).is_none() {
        return Ok(None);
    }
    proxy.parse().map(Some).map_err(|_| anyhow!("{name} is not a URL"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_proxy_variables_mean_what_they_do_to_kubectl() {
        for (server, no_proxy, is_proxied) in [
            ("https://api.example:6443", "", true),
            ("https://api.example:6443", "192.0.2.1,", true),
            ("https://api.example:6443", " , other.example,,", true),
            ("https://api.example:6443", "api.example:443", true),
            ("https://api.example:6443", "api.example:6443", false),
            ("https://api.example:6443", "*.example", false),
            ("https://api.example:6443", "other,.example,", false),
            ("https://192.0.2.1", "192.0.2.1,", false),
            ("https://192.0.2.1", "192.0.2.0/24", false),
            ("https://192.0.2.1", "*", false),
            ("https://[2001:db8::1]:6443", "[2001:db8::1]:6443", false),
            ("https://127.0.0.1:6443", "", false),
            ("http://api.example", "", false),
        ] {
            let variable = |name: &str| match name {
                "https_proxy" => Some("http://proxy.example:3128".to_owned()),
                "NO_PROXY" => Some(no_proxy.to_owned()),
                _ => None,
            };
            let proxy = ambient_proxy(&server.parse().unwrap(), variable).unwrap();
            assert_eq!(proxy.is_some(), is_proxied, "{server} with {no_proxy:?}");
        }
    }
}
