//! IONOS Cloud API v6.

mod paging;
mod queue;
mod reads;
mod resources;
mod writes;

pub use queue::Queue;
pub use reads::reads;
pub use resources::*;
pub use writes::Write;

use capwasm_sdk::prelude::*;
use serde::{Deserialize, de::DeserializeOwned};

pub const DEFAULT_ORIGIN: &str = "https://api.ionos.com";
pub const PERMISSION_DENIED: &str = "PermissionDenied";
pub const BUSY_SECONDS: u32 = 5;
const BASE_PATH: &str = "/cloudapi/v6";
const MIN_RETRY_SECONDS: u32 = 15;
const MAX_RETRY_SECONDS: u32 = 600;

/// One account at one address.
pub struct Cloud {
    base: String,
    token: String,
    trust: http::Trust,
}

impl Cloud {
    pub fn new(api_url: Option<&str>, token: String, trust: http::Trust) -> Self {
        Self { base: base_url(api_url.unwrap_or(DEFAULT_ORIGIN)), token, trust }
    }

    fn request(&self, method: &str, path: &str) -> http::Request {
        http::Request::new(method, &format!("{}{path}", self.base)).bearer(&self.token).trust(self.trust.clone())
    }

    /// `None` only if the API itself says that there is no such thing.
    fn get<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Result<Option<T>> {
        let request = query.iter().fold(self.request("GET", path), |request, (name, value)| request.query(name, value));
        let reply = request.send()?;
        if reply.status == 404 && ErrorReply::of(&reply).is_some() {
            return Ok(None);
        }
        let found = checked(reply, "a share of it").and_then(|reply| reply.json());
        found.map(Some).map_err(|stop| stop.context(format_args!("GET {path}")))
    }
}

/// A path of the user's own, as for a proxy, goes in front of the API's.
fn base_url(api_url: &str) -> String {
    format!("{}{BASE_PATH}", http::base_url(api_url, "").trim_end_matches(BASE_PATH).trim_end_matches("/cloudapi"))
}

#[derive(Deserialize)]
struct ErrorReply {
    messages: Vec<ErrorMessage>,
}

#[derive(Deserialize)]
struct ErrorMessage {
    message: String,
}

impl ErrorReply {
    fn of(reply: &http::Response) -> Option<Self> {
        reply.json().ok()
    }
}

/// No refusal is final: a quota, a privilege or an address can be put right without any object changing.
fn checked(reply: http::Response, needs: &str) -> Result<http::Response> {
    if (200..300).contains(&reply.status) {
        return Ok(reply);
    }
    let said = ErrorReply::of(&reply).map_or(reply.reason.clone(), |error| {
        error.messages.into_iter().map(|entry| entry.message).collect::<Vec<_>>().join("; ")
    });
    let message = format!("the cloud answered {}: {said}", reply.status);
    Err(match reply.status {
        401 => Stop::credentials_rejected(message),
        403 => Stop::transient(PERMISSION_DENIED, format!("{message}. A group of the token's user needs {needs}")),
        429 => {
            let seconds = retry_seconds(reply.header("retry-after"), system::random());
            Stop::waiting("RateLimited", message).after_seconds(seconds)
        }
        400..500 => Stop::transient("RequestRefused", message),
        _ => Stop::transient("CloudUnavailable", message),
    })
}

/// Retry-After says when one call will be let through, but a pass needs several: obeyed to the second, every pass would
/// end at its second call. The random part keeps machines from all coming back together.
fn retry_seconds(retry_after: Option<&str>, random: u64) -> u32 {
    let asked = retry_after.and_then(|seconds| seconds.parse().ok()).unwrap_or(0);
    asked.clamp(MIN_RETRY_SECONDS, MAX_RETRY_SECONDS) + (random % u64::from(MIN_RETRY_SECONDS)) as u32
}

/// A wait for a change that the queue does not show, so that its age is unknown.
pub fn busy(reason: &str, message: String) -> Stop {
    Stop::waiting(reason, message).after_seconds(BUSY_SECONDS)
}

fn unexpected(message: impl Into<String>) -> Stop {
    Stop::transient("UnexpectedReply", message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_api_url_gets_the_scheme_and_path_that_it_lacks() {
        for (given, expected) in [
            (DEFAULT_ORIGIN, "https://api.ionos.com/cloudapi/v6"),
            ("https://cloud.test/proxy", "https://cloud.test/proxy/cloudapi/v6"),
            ("cloud.test", "https://cloud.test/cloudapi/v6"),
            ("http://cloud.test:80/\n", "http://cloud.test:80/cloudapi/v6"),
            ("https://cloud.test/proxy/cloudapi/v6/", "https://cloud.test/proxy/cloudapi/v6"),
        ] {
            assert_eq!(base_url(given), expected);
        }
    }

    fn stop(status: u16, body: &str) -> Stop {
        let reply = http::Response { status, reason: "Phrase".into(), headers: Vec::new(), body: body.into() };
        checked(reply, "").unwrap_err()
    }

    #[test]
    fn a_refusal_carries_the_clouds_words_and_is_never_final() {
        let refused = stop(422, r#"{"httpStatus":422,"messages":[{"errorCode":"1","message":"a"},{"message":"b"}]}"#);
        assert_eq!((refused.cause, &*refused.message), (Cause::Transient, "the cloud answered 422: a; b"));
        assert_eq!(stop(503, "<html>").message, "the cloud answered 503: Phrase");
        assert_eq!(stop(401, "").cause, Cause::CredentialsRejected);
    }

    #[test]
    fn a_rate_limit_is_waited_out_for_long_enough_to_let_a_whole_pass_through() {
        let asked = [Some("40"), Some("1"), Some("99999"), Some("tomorrow"), None];
        assert_eq!(asked.map(|asked| retry_seconds(asked, 0)), [40, 15, 600, 15, 15]);
        assert_eq!(retry_seconds(Some("40"), 29), 54);
    }
}
