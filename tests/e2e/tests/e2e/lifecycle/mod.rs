//! Plugins and their grants as an operator handles them, while the host runs.

mod brake;
mod compiling;
mod directory;
mod foretelling;
mod grants;
mod installation;
mod permissions;
mod replacing;
mod signatures;
mod traffic;
