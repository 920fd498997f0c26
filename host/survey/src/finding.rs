//! What the commands report.

use capwasm_contract::{Cause, ObjectKey};
use serde::Serialize;

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// How many objects were looked at.
    pub objects: usize,
    /// Sorted, and each only once.
    pub findings: Vec<Finding>,
}

impl Report {
    pub(crate) fn new(objects: usize, mut findings: Vec<Finding>) -> Self {
        findings.sort();
        findings.dedup();
        Self { objects, findings }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Sort {
    Mistake,
    Change,
    NotReady,
    Orphan,
    /// What could not be looked at is a finding too.
    Unchecked,
}

/// All of its text is masked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    #[serde(rename = "type")]
    pub sort: Sort,
    pub kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub field: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    pub message: String,
    /// An orphan. The object is then the one that its mark names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<Resource>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Resource {
    pub kind: String,
    pub id: String,
    pub name: String,
}

/// The reason of a change that reaches no server.
pub(crate) const WRITES_OBJECT: &str = "WritesObject";

impl Finding {
    pub fn new(sort: Sort, object: &ObjectKey, field: impl Into<String>, message: impl Into<String>) -> Self {
        let (kind, namespace, name) = (object.kind.kind.clone(), object.namespace.clone(), object.name.clone());
        let (field, message) = (field.into(), message.into());
        Self { sort, kind, namespace, name, field, reason: String::new(), message, resource: None }
    }

    pub(crate) fn because(sort: Sort, object: &ObjectKey, Cause { reason, message }: Cause) -> Self {
        Self { reason, ..Self::new(sort, object, "", message) }
    }

    /// Whether it is a request to a service, or a write to another controller's object, such as a BareMetalHost.
    pub fn changes_infrastructure(&self) -> bool {
        self.sort == Sort::Change && self.reason != WRITES_OBJECT
    }

    /// Its object, as messages name one.
    pub fn object(&self) -> String {
        ObjectKey::new(self.kind.as_str().into(), &self.namespace, &self.name).to_string()
    }
}
