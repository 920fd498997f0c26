//! What `capwasm plugin new` writes, built and run outside the workspace by the commands of `docs/tutorial.md`.

mod go;
mod go_sdk;
mod hetzner;
mod project;
mod python;
mod running;
mod rust;
mod tarball;
mod tutorial;
mod twins;
