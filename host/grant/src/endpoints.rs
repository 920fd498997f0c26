//! Which URLs and addresses a grant reaches.

mod guarded;
mod selector;

use self::{guarded::is_guarded, selector::LabelSelector};
use crate::Trust;
use crate::{parse_certificates, parse_thumbprint};
use capwasm_contract::Selector;
use ipnet::IpNet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::net::{IpAddr, Ipv6Addr};
use url::{Host, Url};

/// One service that the plugin may call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Endpoint {
    /// https by default.
    #[serde(default)]
    pub scheme: Scheme,
    /// A name, *.suffix, *, an address or a CIDR range. A range matches only URLs that hold an address.
    pub host: String,
    /// The scheme's own by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub port: Option<u16>,
    /// PEM certificates to trust in place of whatever the plugin asks for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ca_bundle: Option<String>,
    /// The SHA-1 or SHA-256 digest of the server's certificate, trusted in place of whatever the plugin asks for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thumbprint: Option<String>,
    /// Lets the plugin turn certificate checks off.
    #[serde(default, rename = "allowUncheckedTLS", skip_serializing_if = "std::ops::Not::not")]
    pub allow_unchecked_tls: bool,
    /// Spaces requests out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate_limit: Option<RateLimit>,
    /// The URL of an HTTP proxy to go through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proxy: Option<String>,
    /// Admits only objects in the namespaces with these labels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace_selector: Option<LabelSelector>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Scheme {
    Http,
    #[default]
    Https,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RateLimit {
    /// Requests a second, on average.
    pub per_second: f64,
    /// Requests that may go at once; 1 by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub burst: Option<u32>,
}

impl Endpoint {
    /// The entry that admits exactly the origin of a URL. Without a scheme, https is meant.
    pub fn for_url(url: &str) -> Result<Self, String> {
        let Target { scheme, host, port, .. } = Target::parse(&with_scheme(url))?;
        let host = host.to_string().trim_matches(['[', ']']).to_owned();
        if host.contains('*') {
            return Err(format!("the host {host} is a pattern, not one server"));
        }
        Ok(Self { scheme, host, port: Some(port), ..Self::default() })
    }

    fn port(&self) -> u16 {
        self.port.unwrap_or(if self.scheme == Scheme::Http { 80 } else { 443 })
    }
}

pub(crate) fn are_several(endpoints: &[Endpoint]) -> bool {
    let server = |endpoint: &Endpoint| match HostPattern::parse(&endpoint.host) {
        Some(HostPattern::Exact(host)) => Some((endpoint.scheme, host, endpoint.port())),
        _ => None,
    };
    endpoints.iter().any(|endpoint| server(endpoint).is_none() || server(endpoint) != server(&endpoints[0]))
}

/// Whether a Secret's endpoint annotation lists the server of this URL. Without a scheme, https is meant.
pub fn is_bound_to(annotation: &str, url: &str) -> bool {
    let origin = |url: &str| Target::parse(&with_scheme(url.trim())).ok().map(|target| target.origin());
    origin(url).is_some_and(|wanted| annotation.split(',').filter_map(origin).any(|listed| listed == wanted))
}

fn with_scheme(url: &str) -> String {
    if url.contains("://") { url.to_owned() } else { format!("https://{url}") }
}

/// A URL as it will be dialled.
#[derive(Clone, Debug)]
pub struct Target {
    pub url: Url,
    pub scheme: Scheme,
    pub host: Host,
    pub port: u16,
}

impl Target {
    pub fn parse(text: &str) -> Result<Self, String> {
        let url = Url::parse(text).map_err(|error| format!("bad URL: {error}"))?;
        let scheme = match url.scheme() {
            "http" => Scheme::Http,
            "https" => Scheme::Https,
            other => return Err(format!("the scheme {other} is not http or https")),
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err("a URL may not hold a user name or password".to_owned());
        }
        let (host, port) = url.host().zip(url.port_or_known_default()).ok_or("the URL has no host")?;
        if has_empty_label(&host) {
            return Err(format!("the host {host} has an empty label"));
        }
        Ok(Self { host: host.to_owned(), scheme, port, url })
    }

    /// One spelling for each server, since rate limits and holds go by it.
    pub fn origin(&self) -> String {
        format!("{}://{}:{}", self.url.scheme(), self.host.to_string().trim_end_matches('.'), self.port)
    }

    /// The entry of `spec.endpoints` that would admit it.
    pub fn entry(&self) -> String {
        let host = self.host.to_string();
        format!("{{scheme: {}, host: \"{}\", port: {}}}", self.url.scheme(), host.trim_matches(['[', ']']), self.port)
    }
}

pub fn parse_proxy(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| url.scheme() == "http" && url.has_host());
    url.ok_or("not a URL of the form http://host:port")
}

/// No resolver takes such a name, and `192.0.2.7..` would pass for the origin of that address.
fn has_empty_label(host: &Host<impl AsRef<str>>) -> bool {
    matches!(host, Host::Domain(name) if name.as_ref().split_terminator('.').any(str::is_empty))
}

fn address_of(host: &Host) -> Option<IpAddr> {
    match host {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some((*address).into()),
        Host::Ipv6(address) => Some((*address).into()),
    }
}

/// Whether a name fits an exact name, `*.suffix` or `*`.
pub fn name_matches(pattern: &str, name: &str) -> bool {
    let plain = |text: &str| text.trim_end_matches('.').to_lowercase();
    match pattern.strip_prefix('*').map(plain) {
        Some(suffix) => pattern == "*" || (suffix.starts_with('.') && plain(name).ends_with(&suffix)),
        None => plain(pattern) == plain(name),
    }
}

#[derive(Debug)]
enum HostPattern {
    Exact(Host),
    Wildcard(String),
    Range(IpNet),
}

impl HostPattern {
    fn parse(text: &str) -> Option<Self> {
        // Parsing turns %2A and the full-width asterisk into `*`, so the result is what is checked.
        let is_usable = |host: &Host| !host.to_string().contains('*') && !has_empty_label(host);
        let one_host = |text: &str| Host::parse(text).ok().filter(is_usable);
        if let Ok(range) = text.parse() {
            Some(Self::Range(range))
        } else if let Ok(address) = text.parse::<Ipv6Addr>() {
            Some(Self::Exact(Host::Ipv6(address)))
        } else if text == "*" {
            Some(Self::Wildcard(text.to_owned()))
        } else if let Some(suffix) = text.strip_prefix("*.") {
            match one_host(suffix)? {
                Host::Domain(name) => Some(Self::Wildcard(format!("*.{name}"))),
                _ => None,
            }
        } else {
            one_host(text).map(Self::Exact)
        }
    }

    fn matches(&self, host: &Host) -> bool {
        match (self, host) {
            (Self::Exact(Host::Domain(pattern)) | Self::Wildcard(pattern), Host::Domain(name)) => {
                name_matches(pattern, name)
            }
            (Self::Exact(exact), _) => exact == host,
            (Self::Wildcard(pattern), _) => pattern == "*",
            (Self::Range(range), _) => address_of(host).is_some_and(|address| range.contains(&address)),
        }
    }
}

/// One entry, parsed.
#[derive(Debug)]
pub struct Route {
    pub index: usize,
    pub endpoint: Endpoint,
    pub namespaces: Option<Selector>,
    pattern: HostPattern,
}

impl Route {
    fn new(index: usize, endpoint: &Endpoint) -> Result<Self, (&'static str, String)> {
        let unusable = ("host", "not a name, *.suffix, *, an address or a CIDR range".to_owned());
        let pattern = HostPattern::parse(&endpoint.host).ok_or(unusable)?;
        endpoint.thumbprint.as_deref().map(parse_thumbprint).transpose().map_err(|error| ("thumbprint", error))?;
        endpoint.ca_bundle.as_deref().map(parse_certificates).transpose().map_err(|error| ("caBundle", error))?;
        let has_tls_field =
            endpoint.thumbprint.is_some() || endpoint.ca_bundle.is_some() || endpoint.allow_unchecked_tls;
        if endpoint.scheme == Scheme::Http && has_tls_field {
            return Err((
                "scheme",
                "thumbprint, caBundle and allowUncheckedTLS can be used only with https".to_owned(),
            ));
        }
        endpoint.proxy.as_deref().map(parse_proxy).transpose().map_err(|error| ("proxy", error.to_owned()))?;
        if endpoint.rate_limit.is_some_and(|limit| !(0.001..).contains(&limit.per_second) || limit.burst == Some(0)) {
            return Err(("rateLimit", "perSecond must be at least 0.001, and burst at least 1".to_owned()));
        }
        let namespaces = endpoint.namespace_selector.as_ref().map(LabelSelector::parse).transpose();
        let namespaces = namespaces.map_err(|error| ("namespaceSelector", error))?;
        Ok(Self { index, endpoint: endpoint.clone(), namespaces, pattern })
    }

    fn serves(&self, target: &Target) -> bool {
        self.endpoint.scheme == target.scheme && self.endpoint.port() == target.port
    }

    fn is_exact(&self) -> bool {
        matches!(self.pattern, HostPattern::Exact(_))
    }

    /// Which certificates to accept, given what the plugin asked for.
    pub fn trust(&self, asked: Trust) -> Result<Trust, String> {
        let Endpoint { ca_bundle, thumbprint, allow_unchecked_tls, scheme, .. } = &self.endpoint;
        if *scheme == Scheme::Http {
            Ok(Trust::default())
        } else if ca_bundle.is_some() || thumbprint.is_some() {
            Ok(Trust {
                ca_bundle: ca_bundle.clone(),
                thumbprints: Vec::from_iter(thumbprint.clone()),
                ..Trust::default()
            })
        } else if asked.unchecked && !allow_unchecked_tls {
            let entry = format!("spec.endpoints[{}]", self.index);
            Err(format!(
                "certificate checks may not be turned off: give {entry} a thumbprint, a caBundle or allowUncheckedTLS: true"
            ))
        } else {
            Ok(asked)
        }
    }
}

#[derive(Debug)]
pub struct Endpoints(Vec<Route>);

impl Endpoints {
    pub fn new(endpoints: &[Endpoint]) -> Result<Self, String> {
        let parse = |(index, endpoint)| {
            Route::new(index, endpoint)
                .map_err(|(field, problem)| format!("spec.endpoints[{index}].{field}: {problem}"))
        };
        let mut routes = endpoints.iter().enumerate().map(parse).collect::<Result<Vec<_>, _>>()?;
        routes.sort_by_key(|route| !route.is_exact());
        Ok(Self(routes))
    }

    /// The entries that match a URL, exact ones first.
    pub fn routes<'a>(&'a self, target: &Target, api_server: &[Host]) -> Vec<&'a Route> {
        let guarded = is_guarded(&target.host, api_server);
        let matches = |route: &&Route| route.serves(target) && route.pattern.matches(&target.host);
        self.0.iter().filter(matches).filter(|route| route.is_exact() || !guarded).collect()
    }

    /// Whether an address that the target's name resolved to may be dialled. Granting a name does not grant a
    /// guarded address behind it, since whoever controls the name chooses the address.
    pub fn admits_address(&self, taken: &Route, target: &Target, address: IpAddr, api_server: &[Host]) -> bool {
        let host = match address {
            IpAddr::V4(address) => Host::Ipv4(address),
            IpAddr::V6(address) => Host::Ipv6(address),
        };
        let is_localhost = address.is_loopback() && target.host == Host::Domain("localhost");
        let names_it = |route: &Route| {
            let selector = &route.endpoint.namespace_selector;
            let is_as_open = selector.is_none() || *selector == taken.endpoint.namespace_selector;
            route.is_exact() && route.serves(target) && route.pattern.matches(&host) && is_as_open
        };
        !is_guarded(&host, api_server) || is_localhost || self.0.iter().any(names_it)
    }
}

#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod tests;
