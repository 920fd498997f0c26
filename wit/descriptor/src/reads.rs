use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Requests that change nothing. The read-only commands send no others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadRule {
    /// The HTTP method, in capitals.
    pub method: String,
    /// The URL's path, where * stands for one segment and ** for any number. Any path by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Parameters that the query or form must have exactly once, each with the values that it may have.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub query: BTreeMap<String, Vec<String>>,
    /// The operations of which a SOAP body must hold exactly one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub soap: Vec<String>,
}

impl ReadRule {
    /// Requests with this method to the paths that match.
    pub fn new(method: &str, path: &str) -> Self {
        Self { method: method.to_owned(), path: Some(path.to_owned()), ..Self::default() }
    }

    /// Only with one of these values for the parameter.
    pub fn query(mut self, parameter: &str, values: &[&str]) -> Self {
        self.query.insert(parameter.to_owned(), crate::strings(values));
        self
    }

    /// Only these SOAP operations.
    pub fn soap(self, operations: &[&str]) -> Self {
        Self { soap: crate::strings(operations), ..self }
    }
}
