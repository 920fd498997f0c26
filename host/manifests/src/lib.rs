//! Reads manifests, and judges them as an API server would. The harness and `capwasm check` share it.

pub mod builtin;
mod cel;
pub mod schema;
pub mod yaml;

pub use cel::CelRules;

use regex::Regex;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

/// What is wrong with one field.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub field: String,
    pub message: String,
}

impl Problem {
    pub fn new(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self { field: field.into(), message: message.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.message)
    }
}

/// Compiles each expression once, since a sweep meets the same few thousands of times.
pub fn regex(expression: &str) -> Result<Arc<Regex>, regex::Error> {
    static COMPILED: Mutex<BTreeMap<String, Result<Arc<Regex>, regex::Error>>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    compiled.entry(expression.to_owned()).or_insert_with(|| Regex::new(expression).map(Arc::new)).clone()
}
