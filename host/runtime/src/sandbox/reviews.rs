//! The exports that may use no import: defaulting, validation and conversion.

use super::{GuestError, Module};
use capwasm_grant::Limits;
use wasmtime::component::{ComponentType, Lift};

/// The API server waits ten seconds for a webhook.
const MAX_SECONDS: u32 = 9;

#[derive(Clone, Debug, PartialEq, ComponentType, Lift)]
#[component(record)]
pub struct Violation {
    pub field: String,
    pub message: String,
}

fn hurried(limits: &Limits) -> Limits {
    Limits { call_seconds: limits.call_seconds.min(MAX_SECONDS), ..*limits }
}

impl Module {
    pub(crate) async fn apply_defaults(
        &self,
        object: &str,
        limits: &Limits,
    ) -> Result<Result<String, String>, GuestError> {
        Ok(self.call_pure(("admission", "apply-defaults"), (object,), hurried(limits)).await?.0)
    }

    pub(crate) async fn validate(
        &self,
        object: &str,
        old: Option<&str>,
        limits: &Limits,
    ) -> Result<Vec<Violation>, GuestError> {
        Ok(self.call_pure(("admission", "validate"), (object, old), hurried(limits)).await?.0)
    }

    pub(crate) async fn convert(
        &self,
        object: &str,
        to: &str,
        limits: &Limits,
    ) -> Result<Result<String, String>, GuestError> {
        Ok(self.call_pure(("conversion", "convert"), (object, to), hurried(limits)).await?.0)
    }
}
