//! Replies, with their errors and their loosely typed numbers.

use capwasm_sdk::prelude::*;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use std::ops::RangeInclusive;

/// What a node sends when it cannot reach the node that a request is for, or gets no whole reply from it.
const NODE_UNREACHABLE: RangeInclusive<u16> = 595..=599;

pub(super) struct Reply {
    call: String,
    response: http::Response,
}

impl Reply {
    pub fn new(method: &str, path: &str, response: http::Response) -> Self {
        Self { call: format!("{method} {path}"), response }
    }

    pub fn status(&self) -> u16 {
        self.response.status
    }

    pub fn is_node_unreachable(&self) -> bool {
        NODE_UNREACHABLE.contains(&self.status())
    }

    /// A proxy's own 400 names no parameter, and says nothing about the request.
    pub fn refuses_a_parameter(&self) -> bool {
        self.status() == 400 && self.response.json::<Value>().is_ok_and(|body| body["errors"].is_object())
    }

    /// What a successful reply holds. A body without `data` is a failure, never an empty answer.
    pub fn data<T: DeserializeOwned>(self) -> Result<T> {
        if self.status() != 200 {
            return Err(self.refusal());
        }
        let unexpected = |problem| Stop::transient("UnexpectedReply", format!("{}: {problem}", self.call));
        let body: Value = self.response.json().map_err(|stop| unexpected(stop.message))?;
        let data = body.get("data").ok_or_else(|| unexpected("the reply has no data".to_owned()))?;
        T::deserialize(data).map_err(|error| unexpected(error.to_string()))
    }

    /// Succeeds if the call did, whatever it returned.
    pub fn succeeded(self) -> Result<()> {
        self.data::<Value>().map(drop)
    }

    fn refusal(&self) -> Stop {
        let body: Value = self.response.json().unwrap_or_default();
        let cause = body["message"].as_str().unwrap_or(&self.response.reason).trim();
        let mut message = format!("{}: {} {cause}", self.call, self.status());
        for (parameter, problem) in body["errors"].as_object().into_iter().flatten() {
            message += &format!(" {parameter}: {}", problem.as_str().unwrap_or_default().trim());
        }
        match self.status() {
            _ if self.refuses_a_parameter() => Stop::permanent("RequestRefused", message),
            401 => Stop::credentials_rejected(message),
            403 => Stop::transient("PrivilegeMissing", message),
            501 => Stop::transient("RequestFailed", message + "; does the endpoint end in /api2/json?"),
            _ if self.is_node_unreachable() => Stop::transient("NodeUnreachable", message),
            _ => Stop::transient("RequestFailed", message),
        }
    }
}

/// Reads a number that may be written as text. Perl writes false as the empty text.
pub(super) fn fraction<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<f64, D::Error> {
    let value = Value::deserialize(deserializer)?;
    if value.is_null() || value == "" {
        return Ok(0.0);
    }
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok()).or(value.as_bool().map(f64::from));
    number.ok_or_else(|| D::Error::custom(format!("{value} is not a number")))
}

pub(super) fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<u64, D::Error> {
    fraction(deserializer).map(|number| number as u64)
}

pub(super) fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<bool, D::Error> {
    fraction(deserializer).map(|number| number != 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    fn reply(status: u16, reason: &str, body: &str) -> Reply {
        let response = http::Response { status, reason: reason.into(), headers: Vec::new(), body: body.into() };
        Reply::new("GET", "/x", response)
    }

    #[test]
    fn a_refusal_is_read_from_the_body_or_else_the_status_line() {
        let message = |reply: Reply| reply.succeeded().unwrap_err().message;
        assert_eq!(message(reply(595, "No route to host", "")), "GET /x: 595 No route to host");
        let body = r#"{"message": "Parameter verification failed.\n", "errors": {"cores": "too few\n"}}"#;
        assert_eq!(message(reply(400, "", body)), "GET /x: 400 Parameter verification failed. cores: too few");
    }

    #[test]
    fn only_a_refused_parameter_is_final() {
        let cause = |body| reply(400, "Bad Request", body).succeeded().unwrap_err().cause;
        assert_eq!([r#"{"errors": {"a": "b"}}"#, "<html>"].map(cause), [Cause::Permanent, Cause::Transient]);
    }

    #[test]
    fn a_reply_without_data_is_not_an_empty_answer() {
        for body in ["", "<html>", "{}", "[]"] {
            assert!(reply(200, "OK", body).data::<Option<String>>().is_err(), "{body}");
        }
        assert!(reply(200, "OK", r#"{"data": null}"#).data::<Vec<String>>().is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_number_reads_the_same_as_text(number in 0..1u64 << 53) {
            prop_assert_eq!(whole(json!(number)).unwrap(), number);
            prop_assert_eq!(whole(json!(number.to_string())).unwrap(), number);
        }
    }
}
