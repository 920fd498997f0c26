//! A `WasmProvider`'s status.

use super::needs::Needs;
use capwasm_contract::{Cause, Condition, ConditionStatus, ObjectExt, merge, set_conditions};
use capwasm_runtime::Plugin;
use jiff::Timestamp;
use serde_json::{Value, json};

/// Shown only while it is false.
const SHARDS_DISJOINT: &str = "ShardsDisjoint";
const TYPES: [&str; 4] = ["Ready", "UpToDate", "DependenciesMet", SHARDS_DISJOINT];
/// A plugin chooses how much it asks for, and the object has to stay small.
const MAX_PERMISSIONS: usize = 64;
const MAX_PERMISSION_BYTES: usize = 2048;
const MAX_NAMESPACES: usize = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// Version, digest and kinds.
    running: Option<(String, String, Vec<String>)>,
    missing_permissions: Vec<String>,
    refused_namespaces: Vec<String>,
    conditions: Vec<Condition>,
}

impl Status {
    /// `refusal` is why the file in the directory is not what runs.
    pub fn new(
        running: Option<&Plugin>,
        refusal: Option<&Cause>,
        needs: &Needs,
        missing_permissions: &[String],
    ) -> Self {
        let [ready, up_to_date, dependencies_met, _] = TYPES;
        let unmet = needs.first_unmet();
        let conditions = match running {
            None => refusal.iter().flat_map(|cause| [failed(ready, cause), failed(up_to_date, cause)]).collect(),
            Some(_) => {
                let remarks = [
                    refusal.map(|cause| {
                        format!("the new file was refused, and the last good one keeps running: {}", cause.message)
                    }),
                    unmet.as_ref().map(|cause| cause.message.clone()),
                ];
                let remarks = remarks.into_iter().flatten().collect::<Vec<_>>().join("; ");
                vec![
                    condition(ready, needs.obstacle().as_ref(), Cause::new("Running", remarks)),
                    condition(up_to_date, refusal, Cause::new("UpToDate", "")),
                    condition(dependencies_met, unmet.as_ref(), Cause::new("DependenciesMet", "")),
                ]
            }
        };
        let refused = running.into_iter().flat_map(|plugin| plugin.shared.refused.names());
        let refused_namespaces = refused.take(MAX_NAMESPACES).collect();
        let running = running.map(|plugin| {
            let kinds = plugin.descriptor.kinds.iter().map(|kind| kind.group_kind().to_string()).collect();
            (plugin.descriptor.version.clone(), plugin.module.digest().to_owned(), kinds)
        });
        let shortened = |line: &String| line[..line.floor_char_boundary(MAX_PERMISSION_BYTES)].to_owned();
        let missing_permissions = missing_permissions.iter().take(MAX_PERMISSIONS).map(shortened).collect();
        Self { running, missing_permissions, refused_namespaces, conditions }
    }

    pub fn with_overlap(mut self, overlap: Option<&str>) -> Self {
        self.conditions.extend(overlap.map(|why| failed(SHARDS_DISJOINT, &Cause::new("ShardsOverlap", why))));
        self
    }

    /// The patch that gives `provider` this status, unless it has it.
    pub fn patch(&self, provider: &Value, now: Timestamp) -> Option<Value> {
        let stored = json!({"status": provider["status"].as_object().cloned().unwrap_or_default()});
        let (set, all) = (Vec::from_iter(&self.conditions), TYPES.map(str::to_owned));
        let cleared: Vec<_> =
            all.into_iter().filter(|name| set.iter().all(|condition| condition.r#type != *name)).collect();
        let mut fields = json!({"status": {
            "version": self.running.as_ref().map(|(version, _, _)| version),
            "digest": self.running.as_ref().map(|(_, digest, _)| digest),
            "kinds": self.running.as_ref().map(|(_, _, kinds)| kinds),
            "missingPermissions": Some(&self.missing_permissions).filter(|missing| !missing.is_empty()),
            "refusedNamespaces": Some(&self.refused_namespaces).filter(|refused| !refused.is_empty()),
            "conditions": set_conditions(&stored["status"]["conditions"], &set, &cleared, provider.generation(), now),
        }});
        // A brake that is set again later starts afresh.
        if provider["spec"]["brake"].is_null() {
            fields["status"]["brake"] = Value::Null;
        }
        let mut patch = merge::diff(&stored, &merge::applied(&stored, &fields))?;
        patch["metadata"] = json!({"resourceVersion": provider.resource_version()});
        Some(patch)
    }
}

fn failed(r#type: &str, cause: &Cause) -> Condition {
    Condition { r#type: r#type.to_owned(), status: ConditionStatus::False, cause: cause.clone() }
}

fn condition(r#type: &str, failure: Option<&Cause>, otherwise: Cause) -> Condition {
    let holds = || Condition { r#type: r#type.to_owned(), status: ConditionStatus::True, cause: otherwise };
    failure.map_or_else(holds, |cause| failed(r#type, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stopped_plugin_shows_why_and_nothing_of_what_ran_before_and_is_written_once() {
        let earlier =
            json!({"version": "1", "digest": "d", "conditions": [{"type": "DependenciesMet", "status": "True"}]});
        let provider = json!({"metadata": {"generation": 3, "resourceVersion": "7"}, "status": earlier});
        let status = Status::new(None, Some(&Cause::new("FileMissing", "no file")), &Needs::default(), &[]);
        let updated = merge::applied(&provider, &status.patch(&provider, Timestamp::UNIX_EPOCH).unwrap());

        let condition = |r#type: &str| {
            json!({
                "type": r#type, "status": "False", "reason": "FileMissing", "message": "no file",
                "observedGeneration": 3, "lastTransitionTime": "1970-01-01T00:00:00Z",
            })
        };
        assert_eq!(updated["status"], json!({"conditions": [condition("Ready"), condition("UpToDate")]}));
        assert_eq!(status.patch(&updated, Timestamp::now()), None);
    }
}
