//! The vSphere provider on a real API server and govmomi's simulator.

mod crashes;
mod credentials;
mod failure_domains;
mod fleet;
mod inventory;
mod library;
mod recording;
mod steadiness;
