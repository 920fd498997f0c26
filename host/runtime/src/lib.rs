//! Compiles, sandboxes and calls a plugin. It has no Kubernetes client and no controller: an [`Environment`] supplies
//! objects, HTTP and time.
//!
//! ```text
//! run_pass ──> sandbox (one instance) ──> gate (the grant) ──> Environment
//! ```

pub mod abandon;
mod admission;
pub mod call;
mod environment;
mod gate;
mod mask;
mod pass;
mod plugin;
pub mod recording;
mod sandbox;
mod secret_finalizers;
pub mod sensitive;
mod shared;
mod store;
pub mod transport;

pub use admission::ReviewError;
pub use environment::{Environment, Observer};
pub use mask::{MASK, Masker};
pub use pass::{Inquiry, Next, PassResult, inquire, run_pass};
pub use plugin::{Granted, Plugin};
pub use sandbox::{
    Compiler, Export, Footprint, GuestError, INTERFACE, Invocation, Module, OPTIONAL_INTERFACES, Runtime, Violation,
    compile_from_stdin,
};
pub use secret_finalizers::release_patch;
pub use shared::{RateLimiter, Shared};
pub use store::{MAX_WORKLOAD_LIST_BYTES, ObjectStore, PAGE_SIZE, Page, Part, decode};
pub use transport::{HttpTransport, Transport};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex even if a holder panicked: one bad pass must not stop the others.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Thirty-two bytes from the operating system, for [`Environment::seed`].
pub fn random_seed() -> [u8; 32] {
    rand::random()
}
