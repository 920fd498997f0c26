//! Requests to the endpoints that the operator granted.

use crate::bindings::capwasm::provider::http as wit;
use crate::{Result, Stop};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, de::DeserializeOwned};
use std::borrow::Cow;
use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

/// Why a request got no reply: its `code`, and a `message` for the user. `?` turns it into a [`Stop`].
#[doc(inline)]
pub use wit::Error;
#[doc(inline)]
pub use wit::{ErrorCode, Trust};

/// Percent-encodes text for one path segment, or one query or form value.
pub fn encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// An API's URL, without a slash at the end, from an address as people type it: a host, `host:port`, a bare IPv6 address
/// or a URL. The scheme is `https` unless one is given, and the path is `default_path` unless one is given.
///
/// ```
/// use capwasm_sdk::http::base_url;
///
/// assert_eq!(base_url("PVE.test:8006/\n", "/api2/json"), "https://pve.test:8006/api2/json");
/// assert_eq!(base_url("http://a.test/proxy/", "/api2/json"), "http://a.test/proxy");
/// ```
pub fn base_url(address: &str, default_path: &str) -> String {
    // An address that was copied from a browser may go on.
    let address = address.split(['?', '#']).next().unwrap_or_default().trim();
    let (scheme, rest) = address.split_once("://").unwrap_or(("https", address));
    let (scheme, (host, path)) = (scheme.to_ascii_lowercase(), rest.split_at(rest.find('/').unwrap_or(rest.len())));
    let host =
        if host.parse::<Ipv6Addr>().is_ok() { format!("[{host}]") } else { host.to_owned() }.to_ascii_lowercase();
    let host = host.strip_suffix(":443").filter(|_| scheme == "https").unwrap_or(&host);
    let path = Some(path.trim_end_matches('/')).filter(|path| !path.is_empty());
    format!("{scheme}://{host}{}", path.unwrap_or(default_path))
}

/// The addresses of a name that the grant lists under `lookups`.
pub fn resolve(name: &str) -> Result<Vec<IpAddr>> {
    Ok(wit::resolve(name)?.iter().filter_map(|address| address.parse().ok()).collect())
}

impl Default for Trust {
    /// The host's system roots.
    fn default() -> Self {
        Self { system_roots: true, ca_bundle: None, thumbprints: Vec::new(), unchecked: false }
    }
}

impl Trust {
    /// Only these PEM certificates.
    pub fn ca_bundle(pem: impl Into<String>) -> Self {
        Self { system_roots: false, ca_bundle: Some(pem.into()), ..Self::default() }
    }

    /// Any certificate, where the grant allows that.
    pub fn unchecked() -> Self {
        Self { unchecked: true, ..Self::default() }
    }
}

/// A request under construction.
#[derive(Clone)]
pub struct Request(wit::Request);

impl Request {
    /// A request with any method. Pass text from objects through [`encode`] before it enters the URL.
    pub fn new(method: &str, url: &str) -> Self {
        Self(wit::Request {
            method: method.to_owned(),
            url: url.to_owned(),
            headers: Vec::new(),
            body: Vec::new(),
            trust: Trust::default(),
            identity: None,
            operation: None,
        })
    }

    /// A GET.
    pub fn get(url: &str) -> Self {
        Self::new("GET", url)
    }

    /// A POST.
    pub fn post(url: &str) -> Self {
        Self::new("POST", url)
    }

    /// A PUT.
    pub fn put(url: &str) -> Self {
        Self::new("PUT", url)
    }

    /// A DELETE.
    pub fn delete(url: &str) -> Self {
        Self::new("DELETE", url)
    }

    /// Appends a query parameter, encoded.
    pub fn query(mut self, name: &str, value: &str) -> Self {
        let separator = if self.0.url.contains('?') { '&' } else { '?' };
        self.0.url = format!("{}{separator}{}={}", self.0.url, encode(name), encode(value));
        self
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.0.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Authenticates with a bearer token.
    pub fn bearer(self, token: &str) -> Self {
        self.header("Authorization", &format!("Bearer {token}"))
    }

    /// Sets the body and its media type.
    pub fn body(mut self, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        self.0.body = body.into();
        self.header("Content-Type", content_type)
    }

    /// Sets a JSON body.
    pub fn json(self, body: &impl Serialize) -> Self {
        self.body("application/json", serde_json::json!(body).to_string())
    }

    /// Sets a form body, encoded.
    pub fn form(self, fields: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let pairs = fields.iter().map(|(name, value)| format!("{}={}", encode(name.as_ref()), encode(value.as_ref())));
        self.body("application/x-www-form-urlencoded", pairs.collect::<Vec<_>>().join("&"))
    }

    /// Sets which server certificates to accept.
    pub fn trust(mut self, trust: Trust) -> Self {
        self.0.trust = trust;
        self
    }

    /// Presents a client certificate; both arguments are PEM.
    pub fn identity(mut self, certificate: &str, key: &str) -> Self {
        self.0.identity = Some(wit::Identity { certificate: certificate.to_owned(), key: key.to_owned() });
        self
    }

    /// Names the request in the audit log, where method and path say little.
    pub fn operation(mut self, name: &str) -> Self {
        self.0.operation = Some(name.to_owned());
        self
    }

    /// Sends it once. Any status is `Ok`. `?` turns the error into a fitting [`Stop`]; after
    /// [`ErrorCode::Interrupted`] the request may have taken effect.
    pub fn send(&self) -> std::result::Result<Response, Error> {
        wit::send(&self.0).map(Response::of)
    }

    /// The same, but it gives up after so long. Otherwise a request may take half of the grant's `callSeconds`.
    pub fn send_within(&self, timeout: Duration) -> std::result::Result<Response, Error> {
        wit::send_within(&self.0, timeout.as_millis().try_into().unwrap_or(u32::MAX)).map(Response::of)
    }
}

/// A server's reply.
#[derive(Clone, Debug)]
pub struct Response {
    /// The status code.
    pub status: u16,
    /// The status line's phrase.
    pub reason: String,
    /// The headers, with names in lower case.
    pub headers: Vec<(String, String)>,
    /// The whole body.
    pub body: Vec<u8>,
}

impl Response {
    fn of(wit::Response { status, reason, headers, body }: wit::Response) -> Self {
        Self { status, reason, headers, body }
    }

    /// The first header of that name.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The body as text.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }

    /// The body as JSON. Anything else is a transient failure, never an empty answer.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let body = || serde_json::Deserializer::from_slice(&self.body);
        T::deserialize(&mut body())
            .or_else(|_| serde_path_to_error::deserialize(&mut body()))
            .map_err(|error| Stop::transient("UnexpectedReply", format!("the reply is not as expected: {error}")))
    }

    /// The reply itself if its status is 2xx. A 401 is rejected credentials; anything else is transient.
    pub fn error_for_status(self) -> Result<Self> {
        let message = || format!("the server answered {} {}", self.status, self.reason);
        match self.status {
            200..=299 => Ok(self),
            401 => Err(Stop::credentials_rejected(message())),
            _ => Err(Stop::transient("RequestFailed", message())),
        }
    }
}

impl From<Error> for Stop {
    fn from(Error { code, message }: Error) -> Self {
        match code {
            ErrorCode::Denied => Stop::permanent("NotGranted", message),
            ErrorCode::CredentialsHeld => Stop::credentials_rejected(message),
            ErrorCode::Invalid => Stop::permanent("InvalidRequest", message),
            ErrorCode::Untrusted => Stop::transient("CertificateNotTrusted", message),
            ErrorCode::Unreachable | ErrorCode::Interrupted => Stop::transient("EndpointUnreachable", message),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_way_to_type_an_address_gives_one_url(
            host in "[a-z]{1,8}\\.test(:8[0-9]{3})?",
            (scheme, path, end) in ("(https://|HTTPS://)?", "(/sdk)?/{0,2}", "([?#][a-z/=]{0,4})?[ \r\n]{0,2}"),
        ) {
            let url = base_url(&format!("{scheme}{host}{path}{end}"), "/sdk");
            prop_assert_eq!(&url, &format!("https://{host}/sdk"));
            prop_assert_eq!(base_url(&url, "/sdk"), url);
        }

        #[test]
        fn encoded_text_has_no_syntax_and_decodes_to_itself(text in ".*") {
            let encoded = encode(&text);
            prop_assert!(encoded.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~%".contains(&byte)));
            prop_assert_eq!(percent_encoding::percent_decode_str(&encoded).decode_utf8().unwrap(), text);
        }
    }

    #[test]
    fn query_and_form_values_stay_text() {
        let request = Request::post("https://a.test/x").query("a", "1&b=2").query("c", "#").form(&[("d", "e;f+")]);
        assert_eq!(request.0.url, "https://a.test/x?a=1%26b%3D2&c=%23");
        assert_eq!(request.0.body, b"d=e%3Bf%2B");
    }
}
