//! Looks at manifests, a fleet and its infrastructure through a plugin, and changes nothing. See docs/checking.md.
//!
//! ```text
//! check, plan, orphans ──> passes and inquiries ──> gate (only spec.reads go out) ──> rehearsal (writes stay in memory)
//! ```

mod check;
mod finding;
mod no_cluster;
mod orphans;
mod overlay;
mod passes;
mod plan;
mod rehearsal;
mod snapshot;

pub use finding::{Finding, Report, Resource, Sort};
pub use no_cluster::NoCluster;

use capwasm_runtime::{Environment, Plugin};
use rehearsal::Rehearsal;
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
}
