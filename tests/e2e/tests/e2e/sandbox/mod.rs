//! A plugin that oversteps is stopped with a clear reason, and the one beside it carries on.
//!
//! All tests share one host, on which `tests/guests/unruly` tries what its objects say next to the toy provider. Each
//! test has a namespace of its own. Every address is a loopback listener of the tests' own.
//!
//! What needs no guest, API server or TLS is tested in `host/runtime/src/gate/tests`.

mod descriptors;
mod endpoints;
mod grants;
mod limits;
mod masking;
mod objects;
mod owners;
mod read_only;
mod secrets;
mod server;
mod steps;
mod tls;
mod trial;
mod world;
