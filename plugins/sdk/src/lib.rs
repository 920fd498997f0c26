//! All that a capwasm plugin written in Rust depends on.
//!
//! A plugin names its kinds with [`resource!`], implements [`Reconcile`] for those that stand for something, lists
//! them in a [`Provider`] and hands that to [`plugin!`]. The host takes care of the Cluster API contract: owners,
//! finalizers, pause, `Ready`, backoff, and the contract's fields in each schema.
//!
//! ```
//! use capwasm_sdk::prelude::*;
//!
//! /// A server in the example cloud.
//! #[derive(Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
//! pub struct ExampleMachineSpec {
//!     /// The cloud's base URL.
//!     url: String,
//! }
//!
//! resource!(ExampleMachine, "infrastructure.cluster.x-k8s.io/v1alpha1", ExampleMachineSpec, Empty);
//!
//! impl Reconcile for ExampleMachine {
//!     fn reconcile(pass: &mut Pass<Self>) -> Result<()> {
//!         let reply = http::Request::put(&server_url(pass)).send()?.error_for_status()?;
//!         if reply.status == 202 {
//!             return Err(Stop::waiting("Booting", "the server is starting").after_seconds(5));
//!         }
//!         pass.set_provider_id(format!("example://{}", pass.object.name()));
//!         Ok(())
//!     }
//!
//!     fn delete(pass: &mut Pass<Self>) -> Result<()> {
//!         let reply = http::Request::delete(&server_url(pass)).send()?;
//!         if reply.status == 404 {
//!             return Ok(());
//!         }
//!         reply.error_for_status()?;
//!         Err(Stop::waiting("Deleting", "the server is being removed").after_seconds(5))
//!     }
//! }
//!
//! fn server_url(pass: &Pass<ExampleMachine>) -> String {
//!     format!("{}/servers/{}", pass.object.spec.url, http::encode(pass.object.name()))
//! }
//!
//! fn provider() -> Provider {
//!     Provider::new("example", "0.1.0").kind(Kind::machine::<ExampleMachine>())
//! }
//!
//! capwasm_sdk::plugin!(provider);
//! ```
//!
//! # Where to look
//!
//! | To | Use |
//! |---|---|
//! | Declare kinds, settings and permissions | [`Provider`], [`Kind`], [`resource!`], [`schema`] |
//! | Read the owners, and report what was found | [`Pass`] |
//! | Wait or fail | [`Stop`] |
//! | Call the infrastructure | [`http`], [`paging`], and [`cache`] for sessions |
//! | Tell an object's own resources from others' | [`Mark`], [`Pass::creation_token`] |
//! | Tell "gone" from "asked in the wrong place" | [`Object::check_installation`] |
//! | Know what a request made although its reply was lost | [`Intent`] |
//! | Follow its background work | [`tasks`] |
//! | Hand a server its bootstrap data | [`Bootstrap`] |
//! | Draw addresses from a pool | [`kinds::ipam`] |
//! | Read and write other objects and Secrets | [`Api`], [`api::Error`], [`kinds`] |
//! | Keep two objects from racing | [`lock`] |
//! | Default and validate | [`Resource`], [`Findings`], [`names`] |
//! | Answer `capwasm check`, `plan` and `orphans` | [`Provider::reads`], [`Checklist`], [`Inventory`] |
//! | Serve several versions | [`conversion`] |
//! | Log, tell the time, draw a random number | [`log`], [`system`] |
//!
//! Whatever calls the host works only inside a component, and panics in a native unit test. Test those parts with
//! `capwasm plugin test`.
#![deny(missing_docs)]

pub mod api;
mod bootstrap;
pub mod cache;
mod checklist;
pub mod conversion;
mod exports;
mod findings;
pub mod http;
mod installation;
mod intent;
mod inventory;
pub mod kinds;
pub mod lock;
pub mod log;
mod mark;
mod metadata;
pub mod names;
mod object;
mod owner;
pub mod paging;
mod pass;
mod provider;
pub mod schema;
mod stop;
pub mod system;
pub mod tasks;
mod unset;

#[doc(hidden)]
#[allow(unsafe_code, missing_docs, clippy::too_many_arguments, reason = "generated")]
pub mod bindings {
    wit_bindgen::generate!({
        path: "wit",
        world: "capwasm:sdk/plugin",
        generate_all,
        pub_export_macro: true,
        default_bindings_module: "::capwasm_sdk::bindings",
    });
}

pub use api::Api;
/// What a server boots from, as [`Pass::bootstrap_data`] returns it. `data` holds secrets: keep it out of messages.
#[doc(inline)]
pub use bindings::capwasm::provider::objects::Bootstrap;
/// One entry of a machine's `status.addresses`.
#[doc(inline)]
pub use bindings::capwasm::provider::types::Address;
/// Whether an [`Address`] is a host name, an IP address or a DNS name, and whether it is internal to the cluster.
#[doc(inline)]
pub use bindings::capwasm::provider::types::AddressType;
#[doc(inline)]
pub use bindings::capwasm::provider::types::Capacity;
/// A place for machines, for [`Pass::set_failure_domains`]. `control_plane` says whether control-plane machines may go
/// there, and `attributes` are free-form facts about it.
#[doc(inline)]
pub use bindings::capwasm::provider::types::FailureDomain;
/// A field that admission refuses, and the `message` that says why. [`Findings`] collects them.
#[doc(inline)]
pub use bindings::exports::capwasm::provider::admission::Violation;
pub use capwasm_descriptor as descriptor;
pub use checklist::Checklist;
#[doc(hidden)]
pub use exports::{Exports, Plugin};
pub use findings::Findings;
pub use intent::{Intent, RequestError};
pub use inventory::Inventory;
pub use jiff;
pub use mark::{Mark, Marked};
pub use metadata::{Metadata, OwnerReference};
pub use object::{Condition, Empty, Object, Resource};
pub use pass::{Pass, Reconcile};
pub use provider::{Kind, Provider};
pub use stop::{Cause, Result, Stop};

/// What nearly every module of a plugin uses.
pub mod prelude {
    pub use crate::descriptor::{Awaited, ObjectRule, SecretReference, SecretRule, SecretVerb, Verb};
    pub use crate::kinds::{Cluster, Machine, Secret};
    pub use crate::{
        Address, AddressType, Api, Cause, Empty, Kind, Object, Pass, Provider, Reconcile, Resource, Result, Stop,
        cache, http, lock, log, resource, system,
    };
}

/// Exports a plugin, given the function that returns its [`Provider`].
#[macro_export]
macro_rules! plugin {
    ($provider:path) => {
        #[doc(hidden)]
        pub struct CapwasmPlugin;

        impl $crate::Plugin for CapwasmPlugin {
            fn provider() -> $crate::Provider {
                $provider()
            }
        }

        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code)]
        const _: () = {
            type Exports = $crate::Exports<CapwasmPlugin>;
    $crate::bindings::export!(Exports with_types_in $crate::bindings);
        };
    };
}

/// Declares a kind: its name, `apiVersion`, spec type and status type ([`Empty`] for none). A block may follow with
/// the optional functions of [`Resource`].
#[macro_export]
macro_rules! resource {
    ($(#[$doc:meta])* $kind:ident, $api_version:expr, $spec:ty, $status:ty $(, { $($hook:item)* })? $(,)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $kind;

        impl $crate::Resource for $kind {
            const API_VERSION: &'static str = $api_version;
            const KIND: &'static str = stringify!($kind);
            type Spec = $spec;
            type Status = $status;
            $($($hook)*)?
        }
    };
}
