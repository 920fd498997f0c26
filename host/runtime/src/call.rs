//! Host calls as plain data, so that one gate can check, count and record them whatever their WIT version.

use async_trait::async_trait;
use capwasm_contract::Object;
use capwasm_descriptor::ApiKind;
use capwasm_grant::Trust;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{any::Any, net::IpAddr, time::Duration};

/// What answers a guest's imports: the gate, or a recording.
#[async_trait]
pub trait Imports: Any + Send {
    async fn call(&mut self, call: Call) -> Answer;

    /// Whether the guest may sleep for so long. Otherwise its call ends.
    fn may_sleep(&mut self, _duration: Duration) -> bool {
        true
    }
}

pub type Answer = Result<Reply, CallError>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Call {
    Http(Box<HttpRequest>),
    Resolve(String),
    Object(Collection, ObjectAction),
    BootstrapData,
    Log {
        level: Level,
        message: String,
        fields: Vec<(String, String)>,
    },
    Event(Event),
    Mask(String),
    CacheGet(String),
    CacheSet {
        key: String,
        #[serde(with = "readable")]
        value: Vec<u8>,
        seconds: u32,
    },
    CacheRemove(String),
    TryLock(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reply {
    /// Also a missing object, cache entry or bootstrap Secret.
    Nothing,
    Flag(bool),
    Http(HttpResponse),
    Addresses(Vec<IpAddr>),
    Object(Object),
    /// A whole list, or its last page.
    Objects(Vec<Object>),
    Page {
        objects: Vec<Object>,
        next: String,
    },
    Bootstrap {
        #[serde(with = "readable")]
        data: Vec<u8>,
        format: Option<String>,
    },
    Bytes(#[serde(with = "readable")] Vec<u8>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct CallError {
    pub code: ErrorCode,
    pub message: String,
    /// Whether the other side fell silent, as opposed to refusing.
    #[serde(default)]
    pub timed_out: bool,
}

/// The error codes of the `http` and `objects` imports together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ErrorCode {
    Denied,
    Invalid,
    CredentialsHeld,
    Untrusted,
    /// Nothing was sent.
    Unreachable,
    /// An API server turned it down for want of a right or a quota, or by a policy. That may be put right at any time.
    Forbidden,
    /// No usable answer came, and the request may have taken effect.
    Unavailable,
    NotFound,
    AlreadyExists,
    Conflict,
    UnknownKind,
    /// A read-only call wanted to send what is no read. The guest never sees this, since it ends the call.
    Withheld,
}

impl ErrorCode {
    pub fn because(self, message: impl Into<String>) -> CallError {
        CallError { code: self, message: message.into(), timed_out: false }
    }
}

impl CallError {
    pub fn after_timeout(self) -> Self {
        Self { timed_out: true, ..self }
    }

    /// Whether another writer got there first.
    pub fn is_contention(&self) -> bool {
        matches!(self.code, ErrorCode::Conflict | ErrorCode::AlreadyExists | ErrorCode::NotFound)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HttpRequest {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    #[serde(with = "readable")]
    pub body: Vec<u8>,
    pub trust: Trust,
    pub identity: Option<Identity>,
    pub operation: Option<String>,
    /// The plugin's own time limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub milliseconds: Option<u32>,
}

/// A client certificate chain and its key, both PEM.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identity {
    pub certificate: String,
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HttpResponse {
    pub status: u16,
    pub reason: String,
    pub headers: Vec<(String, String)>,
    #[serde(with = "readable")]
    pub body: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Collection {
    pub workload: bool,
    pub kind: ApiKind,
    /// `None` is the namespace of the pass's object, and `*` all of them.
    pub namespace: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ObjectAction {
    Get { name: String, freshness: Freshness },
    List { selector: String, freshness: Freshness },
    ListPage { selector: String, freshness: Freshness, token: Option<String> },
    Create(Value),
    Patch { name: String, patch: Value },
    PatchStatus { name: String, patch: Value },
    Delete { name: String, uid: Option<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Freshness {
    Live,
    Cached,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Event {
    pub warning: bool,
    pub reason: String,
    pub message: String,
}

/// Bytes in a recording: text if they are text, or else `{"base64": "..."}`.
mod readable {
    use base64::{Engine, prelude::BASE64_STANDARD};
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    #[derive(Serialize, Deserialize)]
    #[serde(untagged, expecting = "expected text, or a map with the key base64")]
    enum Spelling {
        Text(String),
        Binary { base64: String },
    }

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        match str::from_utf8(bytes) {
            Ok(text) => serializer.serialize_str(text),
            Err(_) => Spelling::Binary { base64: BASE64_STANDARD.encode(bytes) }.serialize(serializer),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        match Spelling::deserialize(deserializer)? {
            Spelling::Text(text) => Ok(text.into_bytes()),
            Spelling::Binary { base64 } => BASE64_STANDARD.decode(base64).map_err(D::Error::custom),
        }
    }
}
