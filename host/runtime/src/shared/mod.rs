//! What one plugin's calls share. It outlives a replaced file or grant, so that sessions and lockouts do too.

mod cache;
mod circuit_breaker;
mod endpoint_load;
mod lockouts;
mod locks;
mod rate_limit;
mod refused;
mod streaks;

pub(crate) use endpoint_load::EndpointLoad;
pub(crate) use lockouts::{Admission, LockoutKey, shows_acceptance};
pub use rate_limit::RateLimiter;
pub use refused::RefusedNamespaces;

use std::sync::Mutex;

#[derive(Default)]
pub struct Shared {
    pub(crate) cache: Mutex<cache::Cache>,
    pub(crate) locks: Mutex<locks::Locks>,
    pub(crate) lockouts: Mutex<lockouts::Lockouts>,
    pub(crate) breakers: Mutex<circuit_breaker::CircuitBreakers>,
    pub(crate) endpoints: Mutex<endpoint_load::EndpointLoads>,
    pub(crate) rates: Mutex<rate_limit::Rates>,
    pub refused: RefusedNamespaces,
    /// Held while a deletion is being counted.
    pub(crate) brake: tokio::sync::Mutex<()>,
    pub(crate) lost_races: streaks::Streaks,
}

#[cfg(test)]
fn at(second: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_second(second).unwrap()
}

#[cfg(test)]
fn subject(name: &str) -> capwasm_contract::ObjectKey {
    capwasm_contract::ObjectKey::new("Toy".into(), "", name)
}
