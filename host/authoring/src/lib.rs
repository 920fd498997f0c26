//! Writes, builds and compares plugins.

mod component;
pub mod diff;
mod go;
mod interface;
mod name;
mod project;
mod python;
mod rust;
mod sdk;
mod template;

pub use component::Component;
pub use name::Name;
pub use project::{Language, build, create};
pub use rust::TARGETS;
pub use sdk::Sdk;
