//! Looks at manifests, a fleet and its infrastructure through a plugin, and changes nothing. See docs/checking.md.
//!
//! ```text
//! check, plan, orphans ──> passes and inquiries ──> gate (only spec.reads go out) ──> rehearsal (writes stay in memory)
//! ```

mod check;
mod finding;
mod holders;
mod no_cluster;
mod orphans;
mod overlay;
mod passes;
mod plan;
mod rehearsal;
mod snapshot;

pub use check::unknown_kinds;
pub use finding::{Finding, Report, Resource, Sort};
pub use no_cluster::NoCluster;

use capwasm_contract::{Object, ObjectExt, merge};
use capwasm_runtime::call::{CallError, ErrorCode};
use capwasm_runtime::{Environment, ObjectStore, Plugin, decode};
use rehearsal::Rehearsal;
use serde_json::Value;
use std::sync::Arc;

/// Hears how many objects are done, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// One look through one plugin.
pub struct Survey<'a> {
    plugin: Arc<Plugin>,
    rehearsal: Rehearsal,
    progress: Progress<'a>,
}

impl<'a> Survey<'a> {
    /// Nothing is ever written to `world`, and it gets no request that the plugin's grant does not list as a read.
    pub fn new(plugin: Arc<Plugin>, world: Arc<dyn Environment>, progress: Progress<'a>) -> Self {
        Self { rehearsal: Rehearsal::new(&plugin, world), plugin, progress }
    }

    /// Goes on as if this had been applied. It is merged into the object of its name, if there is one.
    pub async fn assume(&self, object: &Value) -> Result<Object, CallError> {
        let (store, kind) = (&self.rehearsal.management, object.api_kind());
        let stored = match store.snapshot.get(&kind, object.namespace(), object.name()).await {
            Ok(None) => return store.create(&kind, object.namespace(), object).await,
            Ok(Some(stored)) => decode(&stored)?,
            // One who may not read the stored object can still have the given one checked.
            Err(error) if error.code == ErrorCode::Forbidden => Value::Null,
            Err(error) => return Err(error),
        };
        let merged = Object::of(&merge::applied(&stored, object));
        store.snapshot.put(&merged);
        Ok(merged)
    }
}
