//! Pushes plugins to an OCI registry, and pulls them. See docs/shipping.md.

mod artifact;
mod credentials;
mod failure;
mod landing;
mod pull;
mod push;
mod quoting;
mod reference;
mod registry;

pub use artifact::Artifact;
pub use failure::Outage;
pub use oci_client::Reference;
pub use pull::{Pull, Pulled};
pub use reference::parse_reference;
pub use registry::Access;
