use crate::Problem;
use kube_cel::{CompiledSchema, ErrorKind, compile_schema, validate_compiled};
use serde_json::Value;

/// A schema's `x-kubernetes-validations`.
pub struct CelRules(CompiledSchema);

impl CelRules {
    pub fn of(schema: &Value) -> Self {
        Self(compile_schema(schema))
    }

    /// A rule that this library cannot compile refuses nothing.
    pub fn broken_by(&self, object: &Value, old: Option<&Value>) -> Vec<Problem> {
        let errors = validate_compiled(&self.0, object, old).err().into_iter().flat_map(|errors| errors.into_vec());
        let refusals =
            errors.filter(|error| matches!(error.kind, ErrorKind::ValidationFailure | ErrorKind::EvaluationError));
        refusals.map(|error| Problem::new(error.field_path, error.message)).collect()
    }
}
