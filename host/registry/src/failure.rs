//! One line for each way in which a request fails, with what to do about it.

use crate::credentials::Credentials;
use crate::quoting::quoted;
use oci_client::errors::{OciDistributionError as Error, OciErrorCode};
use oci_client::secrets::RegistryAuth;

/// The registry is out, so the same request may work later.
#[derive(Debug)]
pub struct Outage(pub String);

impl std::fmt::Display for Outage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Outage {}

pub fn is_outage(error: &Error) -> bool {
    match error {
        Error::ServerError { code, .. } => *code == 429 || *code >= 500,
        Error::RegistryError { envelope, .. } => {
            envelope.errors.iter().any(|error| matches!(error.code, OciErrorCode::Toomanyrequests))
        }
        Error::RequestError(error) => {
            let causes = std::iter::successors(Some::<&dyn std::error::Error>(error), |error| error.source());
            let cause = causes.last().map(ToString::to_string).unwrap_or_default();
            let is_about_tls = cause.contains("certificate") || !hint(&cause).is_empty();
            error.is_timeout() || (error.is_request() && !is_about_tls)
        }
        _ => false,
    }
}

pub fn explain(error: Error, registry: &str, credentials: &Credentials) -> String {
    let refused = || match &credentials.auth {
        RegistryAuth::Anonymous => {
            format!("{registry} wants credentials, and {} has none for it: log in first", credentials.source)
        }
        _ => format!("{registry} does not allow this with the credentials from {}", credentials.source),
    };
    let absent = || format!("{registry} has no such repository, tag or digest");
    match error {
        Error::UnauthorizedError { .. } | Error::ServerError { code: 401 | 403, .. } => refused(),
        Error::AuthenticationFailure(said) => format!("{}; its token service said: {}", refused(), quoted(&said)),
        Error::RegistryError { envelope, .. } => match envelope.errors.first() {
            Some(first) if matches!(first.code, OciErrorCode::Denied | OciErrorCode::Unauthorized) => refused(),
            Some(first) if matches!(first.code, OciErrorCode::ManifestUnknown | OciErrorCode::NameUnknown) => absent(),
            first => format!("{registry} answered: {}", quoted(first.map_or("", |first| &first.message))),
        },
        Error::ServerError { code, message, .. } => format!("{registry} answered {code}: {}", quoted(&message)),
        Error::RequestError(error) if error.is_timeout() => format!("{registry} did not answer in time"),
        Error::RequestError(error) => {
            let cause = anyhow::Error::from(error).root_cause().to_string();
            format!("cannot talk to {registry}: {}{}", quoted(&cause), hint(&cause))
        }
        other => quoted(&other.to_string()),
    }
}

/// rustls's errors reach us only as text.
fn hint(cause: &str) -> &'static str {
    if cause.contains("UnknownIssuer") {
        "; name its authority with --ca-file"
    } else if cause.contains("InvalidContentType") {
        "; if it has no TLS, add --plain-http"
    } else {
        ""
    }
}
