//! vCenter's REST interface, which has a session of its own. Tags, modules and libraries need it.

use super::VCenter;
use super::error::{Error, Result, unexpected};
use base64::{Engine, prelude::BASE64_STANDARD};
use capwasm_sdk::{Stop, http, log};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

pub(super) const SESSION: &str = "/com/vmware/cis/session";

/// The result of a change to several things at once.
#[derive(Deserialize)]
pub(super) struct BatchResult {
    pub success: bool,
}

impl VCenter {
    /// `None` means that vCenter knows no such thing.
    pub(super) fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        self.exchange("GET", path, None)?.as_ref().map(value).transpose()
    }

    pub(super) fn post<T: DeserializeOwned>(&self, path: &str, body: Value) -> Result<Option<T>> {
        self.exchange("POST", path, Some(body))?.as_ref().map(value).transpose()
    }

    pub(super) fn delete(&self, path: &str) -> Result<()> {
        self.exchange("DELETE", path, None).map(drop)
    }

    /// If the session has expired, it is replaced and the call repeated, once.
    fn exchange(&self, method: &str, path: &str, body: Option<Value>) -> Result<Option<http::Response>> {
        let request = body.iter().fold(self.endpoint.rest_request(method, path), http::Request::json);
        loop {
            self.answered.set(Some(false));
            if let Some(token) = self.rest_session.token() {
                let reply = self.endpoint.transmit(request.clone().header("vmware-api-session-id", &token))?;
                self.answered.set(Some(reply.status < 500 && reply.status != 401));
                match reply.status {
                    200..=299 => return Ok(Some(reply)),
                    404 => return Ok(None),
                    401 => {}
                    _ => return Err(refusal(&format!("{method} /rest{path}"), &reply)),
                }
            }
            self.rest_session.renew(&self.key, || self.log_in_to_rest()).map_err(Error::in_session)?;
        }
    }

    fn log_in_to_rest(&self) -> Result<String> {
        let pair = BASE64_STANDARD.encode(format!("{}:{}", self.credentials.username, self.credentials.password));
        let login = self.endpoint.rest_request("POST", SESSION);
        let login = login.header("Authorization", &format!("Basic {pair}")).header("vmware-use-header-authn", "true");
        let reply = self.endpoint.transmit(login)?;
        match reply.status {
            200..=299 => value(&reply).inspect(|token: &String| log::mask(token)),
            401 => Err(self.rejection().into()),
            _ => Err(refusal("the REST login", &reply)),
        }
    }
}

/// A reply without one is not vCenter's, and must not pass for an empty answer.
fn value<T: DeserializeOwned>(reply: &http::Response) -> Result<T> {
    let value =
        reply.json::<Value>().map_err(Error::NoAnswer)?.get("value").and_then(|value| T::deserialize(value).ok());
    value.ok_or_else(|| Error::NoAnswer(unexpected("the value that was asked for")))
}

fn refusal(call: &str, reply: &http::Response) -> Error {
    let error: Value = reply.json().unwrap_or_default();
    let text = error["value"]["messages"][0]["default_message"].as_str().or(error["type"].as_str());
    let text = text.map(|text| format!(": {text}")).unwrap_or_default();
    let reason = if reply.status == 403 { "NoPermission" } else { "RequestFailed" };
    let stop = Stop::transient(reason, format!("{call} was answered with status {}{text}", reply.status));
    if reply.status < 500 { Error::Refused(stop) } else { Error::NoAnswer(stop) }
}
