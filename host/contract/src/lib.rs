//! Cluster API's rules for infrastructure providers, as pure functions.
//!
//! ```text
//! object + links ── decide ──> wait, or call the plugin ──> outcome ── status_patch ──> one write
//! ```

pub mod admission;
mod backoff;
mod conditions;
pub mod crd;
mod decide;
mod descriptor_rules;
pub mod links;
mod load_error;
pub mod names;
mod object;
mod outcome;
pub mod ownership;
mod printable;
mod rewording;
mod schema;
mod spelling;
mod status;
mod wake;

pub use backoff::retry_delay;
pub use capwasm_descriptor::{Selector, merge};
pub use conditions::set_conditions;
pub use decide::{Decision, decide};
pub use descriptor_rules::check_descriptor;
pub use links::Links;
pub use load_error::{LoadError, LoadReason};
pub use object::{Initialization, Object, ObjectExt, ObjectKey, OwnerRef, Pairs, TreeExt, items, secret_value, text};
pub use outcome::{
    Address, AddressType, Capacity, Cause, Condition, ConditionStatus, Endpoint, FailureDomain, Outcome, Report,
    Verdict,
};
pub use printable::printable;
pub use schema::StatusShape;
pub use spelling::{did_you_mean, nearest};
pub use status::{Readiness, StatusUpdate, is_underway, spec_patch, status_patch};
pub use wake::{Change, Reads, WakeIndex};
