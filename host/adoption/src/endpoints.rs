//! The endpoints that stored objects name.

use capwasm_contract::{TreeExt, secret_value};
use capwasm_descriptor::EndpointSource;
use capwasm_grant::Endpoint;
use serde_json::Value;
use std::net::Ipv6Addr;

pub fn origin(endpoint: &Endpoint) -> (bool, &str, u16) {
    let is_https = endpoint.scheme == Default::default();
    (is_https, &endpoint.host, endpoint.port.unwrap_or(if is_https { 443 } else { 80 }))
}

pub fn endpoint(source: &EndpointSource, object: &Value, secret: &Value) -> Option<Result<Endpoint, String>> {
    let at = |place: &str| {
        let value = if place.starts_with("spec.") {
            object.text_at(&format!("/{}", place.replace('.', "/"))).map(str::to_owned)
        } else {
            secret_value(secret, place).and_then(|data| String::from_utf8(data).ok())
        };
        value.unwrap_or_default().trim().to_owned()
    };
    let scheme = source.scheme.as_deref().unwrap_or("https");
    let url = match at(&source.url) {
        url if url.is_empty() => return None,
        url if url.contains("://") => url,
        address if address.parse::<Ipv6Addr>().is_ok() => format!("{scheme}://[{address}]"),
        host => format!("{scheme}://{host}"),
    };
    let is_unchecked = source.unchecked_when.iter().any(|all| all.iter().all(|(place, value)| at(place) == *value));
    Some(
        Endpoint::for_url(&url)
            .map(|found| Endpoint { allow_unchecked_tls: is_unchecked && origin(&found).0, ..found }),
    )
}

/// A tenant chooses the host, and the URL goes into a list and a shell command.
pub fn url(endpoint: &Endpoint) -> Option<String> {
    let (is_https, host, port) = origin(endpoint);
    let is_plain = host.chars().all(|character| character.is_ascii_alphanumeric() || "-._:".contains(character));
    let host = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
    is_plain.then(|| format!("{}://{host}:{port}", if is_https { "https" } else { "http" }))
}
