//! Turns each WIT import into a [`Call`], and its answer back. No decision is made here.

use super::bindings::capwasm::provider::{cache, http, lock, log, objects, types};
use super::{GuestError, instance::State};
use crate::call::{
    Answer, Call, CallError, Collection, ErrorCode, Event, Freshness, HttpRequest, HttpResponse, Identity, Level,
    ObjectAction, Reply,
};
use capwasm_contract::Object;
use capwasm_descriptor::ApiKind;
use capwasm_grant::Trust;
use serde_json::Value;
use wasmtime::{Result, format_err};

/// An API server takes no larger request.
const MAX_OBJECT_BYTES: usize = 3 << 20;

/// Unpacks an answer. Only a recording that has gone out of step can hold the wrong sort of reply.
fn expect<T, E: From<CallError>>(answer: Answer, unpack: impl FnOnce(Reply) -> Option<T>) -> Result<Result<T, E>> {
    match answer {
        Ok(reply) => unpack(reply).map(Ok).ok_or_else(|| format_err!("a host call got the answer to another")),
        Err(error) => Ok(Err(error.into())),
    }
}

impl types::Host for State {}

impl From<CallError> for http::Error {
    fn from(CallError { code, message, .. }: CallError) -> Self {
        let code = match code {
            ErrorCode::Denied => http::ErrorCode::Denied,
            ErrorCode::Invalid => http::ErrorCode::Invalid,
            ErrorCode::CredentialsHeld => http::ErrorCode::CredentialsHeld,
            ErrorCode::Untrusted => http::ErrorCode::Untrusted,
            ErrorCode::Unreachable => http::ErrorCode::Unreachable,
            _ => http::ErrorCode::Interrupted,
        };
        Self { code, message }
    }
}

type HttpResult = Result<Result<http::Response, http::Error>>;

impl State {
    async fn request(&mut self, request: http::Request, milliseconds: Option<u32>) -> HttpResult {
        let http::Request { method, url, headers, body, trust, identity, operation } = request;
        let http::Trust { system_roots, ca_bundle, thumbprints, unchecked } = trust;
        let trust = Trust { system_roots, ca_bundle, thumbprints, unchecked };
        let identity = identity.map(|http::Identity { certificate, key }| Identity { certificate, key });
        let request = HttpRequest { method, url, headers, body, trust, identity, operation, milliseconds };
        expect(self.call(Call::Http(request.into())).await?, |reply| match reply {
            Reply::Http(HttpResponse { status, reason, headers, body }) => {
                Some(http::Response { status, reason, headers, body })
            }
            _ => None,
        })
    }
}

impl http::Host for State {
    async fn send(&mut self, request: http::Request) -> HttpResult {
        self.request(request, None).await
    }

    async fn send_within(&mut self, request: http::Request, milliseconds: u32) -> HttpResult {
        self.request(request, Some(milliseconds)).await
    }

    async fn resolve(&mut self, name: String) -> Result<Result<Vec<String>, http::Error>> {
        expect(self.call(Call::Resolve(name)).await?, |reply| match reply {
            Reply::Addresses(addresses) => Some(addresses.iter().map(ToString::to_string).collect()),
            _ => None,
        })
    }
}

impl From<CallError> for objects::Error {
    fn from(CallError { code, message, .. }: CallError) -> Self {
        let code = match code {
            ErrorCode::Denied => objects::ErrorCode::Denied,
            ErrorCode::Invalid => objects::ErrorCode::Invalid,
            ErrorCode::NotFound => objects::ErrorCode::NotFound,
            ErrorCode::AlreadyExists => objects::ErrorCode::AlreadyExists,
            ErrorCode::Conflict => objects::ErrorCode::Conflict,
            ErrorCode::UnknownKind => objects::ErrorCode::UnknownKind,
            _ => objects::ErrorCode::Unavailable,
        };
        Self { code, message }
    }
}

impl From<objects::Freshness> for Freshness {
    fn from(freshness: objects::Freshness) -> Self {
        if freshness == objects::Freshness::Cached { Self::Cached } else { Self::Live }
    }
}

type ObjectResult<T> = Result<Result<T, objects::Error>>;

fn texts(objects: Vec<Object>) -> Vec<String> {
    objects.into_iter().map(|object| object.text().to_owned()).collect()
}

impl State {
    async fn act(&mut self, collection: objects::Collection, action: ObjectAction) -> Result<Answer> {
        let objects::Collection { cluster, api_version, kind, namespace } = collection;
        let workload = cluster == objects::Cluster::Workload;
        self.call(Call::Object(Collection { workload, kind: ApiKind { api_version, kind }, namespace }, action)).await
    }

    async fn write(
        &mut self,
        collection: objects::Collection,
        json: &str,
        action: impl FnOnce(Value) -> ObjectAction,
    ) -> ObjectResult<String> {
        let parsed = (json.len() <= MAX_OBJECT_BYTES).then(|| serde_json::from_str(json).ok()).flatten();
        let answer = match parsed.filter(Value::is_object) {
            Some(value) => self.act(collection, action(value)).await?,
            None => {
                self.count_call().map(|()| Err(ErrorCode::Invalid.because("not a JSON object of at most 3 MiB")))?
            }
        };
        expect(answer, |reply| if let Reply::Object(object) = reply { Some(object.text().to_owned()) } else { None })
    }
}

impl objects::Host for State {
    async fn get(
        &mut self,
        from: objects::Collection,
        name: String,
        freshness: objects::Freshness,
    ) -> ObjectResult<Option<String>> {
        expect(self.act(from, ObjectAction::Get { name, freshness: freshness.into() }).await?, |reply| match reply {
            Reply::Object(object) => Some(Some(object.text().to_owned())),
            Reply::Nothing => Some(None),
            _ => None,
        })
    }

    async fn list(
        &mut self,
        from: objects::Collection,
        selector: String,
        freshness: objects::Freshness,
    ) -> ObjectResult<Vec<String>> {
        expect(self.act(from, ObjectAction::List { selector, freshness: freshness.into() }).await?, |reply| match reply
        {
            Reply::Objects(objects) => Some(texts(objects)),
            _ => None,
        })
    }

    async fn list_page(
        &mut self,
        from: objects::Collection,
        selector: String,
        freshness: objects::Freshness,
        token: Option<String>,
    ) -> ObjectResult<objects::Page> {
        let is_first = token.is_none();
        let answer =
            match self.act(from, ObjectAction::ListPage { selector, freshness: freshness.into(), token }).await? {
                Err(error) if !is_first => return Err(GuestError::ListBrokeOff(error.message).into()),
                answer => answer,
            };
        expect(answer, |reply| match reply {
            Reply::Page { objects, next } => Some(objects::Page { objects: texts(objects), next: Some(next) }),
            Reply::Objects(objects) => Some(objects::Page { objects: texts(objects), next: None }),
            _ => None,
        })
    }

    async fn create(&mut self, collection: objects::Collection, object: String) -> ObjectResult<String> {
        self.write(collection, &object, ObjectAction::Create).await
    }

    async fn patch(&mut self, collection: objects::Collection, name: String, patch: String) -> ObjectResult<String> {
        self.write(collection, &patch, |patch| ObjectAction::Patch { name, patch }).await
    }

    async fn patch_status(
        &mut self,
        collection: objects::Collection,
        name: String,
        patch: String,
    ) -> ObjectResult<String> {
        self.write(collection, &patch, |patch| ObjectAction::PatchStatus { name, patch }).await
    }

    async fn delete(
        &mut self,
        collection: objects::Collection,
        name: String,
        uid: Option<String>,
    ) -> ObjectResult<bool> {
        let answer = self.act(collection, ObjectAction::Delete { name, uid }).await?;
        expect(answer, |reply| if let Reply::Flag(existed) = reply { Some(existed) } else { None })
    }

    async fn bootstrap_data(&mut self) -> ObjectResult<Option<objects::Bootstrap>> {
        expect(self.call(Call::BootstrapData).await?, |reply| match reply {
            Reply::Bootstrap { data, format } => Some(Some(objects::Bootstrap { data, format })),
            Reply::Nothing => Some(None),
            _ => None,
        })
    }
}

impl log::Host for State {
    async fn write(&mut self, level: log::Level, message: String, fields: Vec<(String, String)>) -> Result<()> {
        self.count_log(message.len() + fields.iter().map(|(name, value)| name.len() + value.len() + 2).sum::<usize>())?;
        let level = match level {
            log::Level::Debug => Level::Debug,
            log::Level::Info => Level::Info,
            log::Level::Warn => Level::Warn,
            log::Level::Error => Level::Error,
        };
        self.call(Call::Log { level, message, fields }).await.map(drop)
    }

    async fn event(&mut self, type_: log::EventType, reason: String, message: String) -> Result<()> {
        self.count_log(reason.len() + message.len())?;
        self.call(Call::Event(Event { warning: type_ == log::EventType::Warning, reason, message })).await.map(drop)
    }

    async fn mask(&mut self, secret: String) -> Result<()> {
        self.call(Call::Mask(secret)).await.map(drop)
    }
}

impl cache::Host for State {
    async fn get(&mut self, key: String) -> Result<Option<Vec<u8>>> {
        Ok(if let Ok(Reply::Bytes(value)) = self.call(Call::CacheGet(key)).await? { Some(value) } else { None })
    }

    async fn set(&mut self, key: String, value: Vec<u8>, seconds: u32) -> Result<()> {
        self.call(Call::CacheSet { key, value, seconds }).await.map(drop)
    }

    async fn remove(&mut self, key: String) -> Result<()> {
        self.call(Call::CacheRemove(key)).await.map(drop)
    }
}

impl lock::Host for State {
    async fn try_lock(&mut self, name: String) -> Result<bool> {
        Ok(self.call(Call::TryLock(name)).await? == Ok(Reply::Flag(true)))
    }
}
