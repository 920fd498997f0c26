//! What `proxmox.wasm` and `capmox.wasm` share: Proxmox VE's API, and how a machine finds, clones, seeds and destroys
//! its VM. Each plugin describes its own kind of machine by implementing [`VmHolder`].

pub mod claims;
pub mod client;
pub mod cloning;
pub mod deletion;
pub mod disk;
pub mod files;
mod holder;
pub mod inventory;
pub mod lookup;
pub mod marked;
pub mod notes;
pub mod power;
pub mod preflight;
pub mod record;
pub mod seed;
pub mod tasks;
pub mod templates;
pub mod vm_ids;

pub use holder::{Origin, VmHolder};

/// The text of an optional field, where the empty text also means "not set".
pub fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}

/// Makes property tests repeatable.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
