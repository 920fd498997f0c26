//! The one gate that every host call passes. It holds the state of one pass, and checks each call against the grant.

mod credentials;
mod host_access;
mod http;
mod log;
mod objects;
mod secrets;
#[cfg(test)]
mod tests;
mod waiting;
mod writes;

use crate::call::{Answer, Call, CallError, ErrorCode, Imports, Reply};
use crate::shared::LockoutKey;
use crate::{Environment, Granted, Masker, Observer, locked};
use async_trait::async_trait;
use capwasm_contract::{Cause, Links, Object, ObjectExt, ObjectKey, Reads, names};
use capwasm_grant::{SecretScope, is_controlled};
use jiff::Timestamp;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;
pub(crate) use waiting::Pace;
use waiting::Turn;

/// A pass may read a thousand large objects, and the host should not hold them all.
const MAX_KNOWN: usize = 32;

pub(crate) struct Gate {
    pub plugin: Arc<Granted>,
    pub env: Arc<dyn Environment>,
    pub key: ObjectKey,
    /// The newest version of the pass's object that it knows.
    pub object: Object,
    pub links: Links,
    pub reads: Reads,
    pub masker: Masker,
    pub observer: Option<Arc<dyn Observer>>,
    pub paused: bool,
    pub findings: Findings,
    /// The objects read by name, so that checking a patch seldom costs another read.
    known: BTreeMap<ObjectKey, Object>,
    secret_scope: SecretScope,
    /// The Secrets whose values were read, by the digest of those.
    pub credentials: BTreeMap<[u8; 32], ObjectKey>,
    /// Those of them that are bound to servers, with their annotation.
    bindings: BTreeMap<ObjectKey, String>,
    locks: BTreeSet<[u8; 32]>,
    events: usize,
    /// The endpoints that it has called, each with its place among their callers.
    turns: Mutex<BTreeMap<String, Turn>>,
    pace: Mutex<Pace>,
}

/// What the gate saw that bears on the pass's result.
#[derive(Default)]
pub(crate) struct Findings {
    /// The first call that the grant refused.
    pub refusal: Option<String>,
    /// A Secret in another namespace was refused, until the operator shares it.
    pub lacks_shared_secret: bool,
    pub lost_lock: bool,
    /// A request was not sent because too many other calls were using its endpoint.
    pub missed_turn: bool,
    /// How the last call to an API server failed. A workload cluster's refusal is the plugin's to explain.
    pub object_error: Option<CallError>,
    /// A request was not sent because its credentials are locked out, until then.
    pub lockout: Option<(Cause, Timestamp)>,
    /// The credentials of the last request that was answered.
    pub last_used: Option<LockoutKey>,
    /// The locked-out credentials that this pass was allowed to try.
    pub probes: BTreeSet<LockoutKey>,
    /// The credentials of requests whose answers show that they were let in.
    pub accepted: BTreeSet<LockoutKey>,
}

impl Gate {
    pub fn new(plugin: Arc<Granted>, env: Arc<dyn Environment>, object: Object) -> Self {
        let mut gate = Self {
            plugin,
            env,
            key: object.key(),
            object: object.clone(),
            links: Links::default(),
            reads: Reads::default(),
            masker: Masker::default(),
            observer: None,
            paused: false,
            findings: Findings::default(),
            known: BTreeMap::new(),
            secret_scope: SecretScope::default(),
            credentials: BTreeMap::new(),
            bindings: BTreeMap::new(),
            locks: BTreeSet::new(),
            events: 0,
            turns: Mutex::default(),
            pace: Mutex::default(),
        };
        gate.reads.read(object.key(), Some(&object));
        gate.remember(&object);
        gate
    }

    /// Notes an object that the plugin gets to see. The Secrets that it names come into reach.
    pub fn remember(&mut self, object: &Object) {
        self.secret_scope.observe(&self.plugin.grant.spec.secrets, object);
        if names::is_secret(&object.group_kind()) && is_controlled(object, &self.plugin.descriptor) {
            self.secret_scope.observe_controlled(object);
        }
        match object.key() {
            // A namesake created since is another pass's business.
            key if key == self.key && object.uid() == self.object.uid() => {
                self.object = std::cmp::max_by_key(&self.object, object, |object| object.version()).clone();
            }
            key if self.known.len() < MAX_KNOWN || self.known.contains_key(&key) => {
                self.known.insert(key, object.clone());
            }
            _ => {}
        }
    }

    /// Returns the objects whose turn it is now.
    pub fn release_locks(&mut self) -> Vec<ObjectKey> {
        locked(&self.plugin.shared.locks).end_pass(&self.key, std::mem::take(&mut self.locks))
    }

    fn try_lock(&mut self, name: &str) -> bool {
        let name = Sha256::digest(name).into();
        let won = self.locks.contains(&name) || locked(&self.plugin.shared.locks).try_lock(name, &self.key);
        if won {
            self.locks.insert(name);
        }
        self.findings.lost_lock |= !won;
        won
    }

    fn denied(&self, doing: impl std::fmt::Display, problem: impl std::fmt::Display) -> CallError {
        ErrorCode::Denied.because(format!("WasmProvider {} does not allow {doing}: {problem}", self.plugin.name))
    }

    /// A masked lookup result could not be replayed, so a plugin may say by its key that a value is no secret.
    fn mask_cached(&mut self, key: &str, value: &[u8]) {
        if !key.starts_with("public/") {
            self.masker.add(value);
        }
    }

    async fn dispatch(&mut self, call: Call) -> Answer {
        let (plugin, now) = (self.plugin.clone(), self.env.now());
        let cache = &plugin.shared.cache;
        match call {
            Call::Http(request) => return self.send(*request).await.map(Reply::Http),
            Call::Resolve(name) => return self.resolve(&name).await.map(Reply::Addresses),
            Call::Object(collection, action) => return self.act(collection, action).await,
            Call::BootstrapData => return self.bootstrap_data().await,
            Call::TryLock(name) => return Ok(Reply::Flag(self.try_lock(&name))),
            Call::CacheGet(key) => {
                let value = locked(cache).get(&key, now).inspect(|value| self.mask_cached(&key, value));
                return Ok(value.map_or(Reply::Nothing, Reply::Bytes));
            }
            Call::CacheSet { key, value, seconds } => {
                self.mask_cached(&key, &value);
                locked(cache).set(key, value, seconds, now, plugin.limits().cache_bytes());
            }
            Call::CacheRemove(key) => locked(cache).remove(&key),
            Call::Log { level, message, fields } => self.log(level, &message, &fields),
            Call::Event(event) => self.event(event),
            Call::Mask(secret) => self.masker.add(secret.as_bytes()),
        }
        Ok(Reply::Nothing)
    }
}

#[async_trait]
impl Imports for Gate {
    async fn call(&mut self, call: Call) -> Answer {
        let observed = self.observer.clone().map(|observer| (observer, call.clone()));
        let answer = self.dispatch(call).await;
        if let Err(CallError { code: ErrorCode::Denied, message, .. }) = &answer
            && self.findings.refusal.is_none()
        {
            self.findings.refusal = Some(message.clone());
        }
        if let Some((observer, call)) = observed {
            observer.answered(&call, &answer);
        }
        answer
    }

    fn may_sleep(&mut self, duration: Duration) -> bool {
        self.env.may_sleep(duration)
    }
}

impl Drop for Gate {
    /// A cancelled pass wakes nobody, but its locks' losers come back by themselves.
    fn drop(&mut self) {
        if !self.locks.is_empty() {
            self.release_locks();
        }
    }
}
