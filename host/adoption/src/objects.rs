//! Whether the plugin can serve what is stored, and whether upstream can take it back.

use crate::survey::{StoredKind, Survey};
use crate::{Problems, crds, items};
use capwasm_contract::{Object, ObjectExt, crd};
use capwasm_descriptor::Kind;
use capwasm_runtime::Plugin;
use serde_json::Value;

pub fn refusals(survey: &Survey) -> Vec<String> {
    let (mut refusals, mut problems) = (Vec::new(), Problems::default());
    for stored in survey.kinds.iter().filter(|stored| !crds::is_hosts(&stored.crd, &survey.plugin)) {
        let kind = crds::own_kind(&survey.descriptor, &stored.crd);
        refusals.extend(unconvertible(stored, kind));
        let Some(kind) = kind else {
            let problem = "the plugin does not serve this kind; delete it while upstream runs, or stay with upstream";
            stored.objects.iter().for_each(|object| problems.add(object.key(), problem.to_owned()));
            continue;
        };
        let (theirs, ours) = (crds::stored_kind(&stored.crd), kind.api_kind());
        if theirs != ours {
            let (name, theirs, ours) = (stored.crd.name(), theirs.api_version, ours.api_version);
            refusals.push(format!(
                "CRD {name} stores {theirs}, and the plugin {ours}: install a release of upstream that does too"
            ));
            continue;
        }
        let definition = crd::build(&survey.plugin, &survey.descriptor, kind);
        let schema = &definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
        for object in &stored.objects {
            for field in unknown_fields(schema, &object["spec"], "spec") {
                problems.add(object.key(), format!("the plugin has no field {field}, which would be lost; remove it"));
            }
            for finalizer in
                survey.predecessor.finalizers.iter().filter(|held| object.finalizers().contains(&held.as_str()))
            {
                problems
                    .add(object.key(), format!("the plugin would never remove the finalizer {finalizer}; remove it"));
            }
        }
    }
    [refusals, problems.lines()].concat()
}

/// What the plugin's own validation says of each object, as if it were new.
pub async fn refused_by_plugin(plugin: &Plugin, survey: &Survey) -> Vec<String> {
    let mut problems = Problems::default();
    let is_checked = |stored: &&StoredKind| {
        let kind = crds::own_kind(&survey.descriptor, &stored.crd);
        plugin.module.exports("admission")
            && !crds::is_hosts(&stored.crd, &survey.plugin)
            && kind.is_some_and(|kind| kind.api_kind() == crds::stored_kind(&stored.crd))
    };
    for object in survey.kinds.iter().filter(is_checked).flat_map(|stored| &stored.objects) {
        let found = match plugin.validate(&Object::of(object), None).await {
            Ok(violations) => violations.iter().map(|found| format!("{}: {}", found.field, found.message)).collect(),
            Err(failure) => vec![failure.to_string()],
        };
        for problem in found {
            problems.add(object.key(), format!("the plugin refuses it ({problem}); change or replace it"));
        }
    }
    problems.lines()
}

/// The objects that set a field which only the plugin has.
pub fn beyond_upstream(survey: &Survey) -> Vec<String> {
    let mut lines = Vec::new();
    for object in survey.objects() {
        let kind = object.group_kind();
        let unknown = survey.predecessor.unknown_fields.iter().filter(|field| field.kind == kind);
        let set = Vec::from_iter(unknown.map(|field| field.path.as_str()).filter(|path| is_set(object, path)));
        if !set.is_empty() {
            lines.push(format!("{} sets {}, which upstream does not know", object.key(), set.join(" and ")));
        }
    }
    lines
}

fn is_set(value: &Value, path: &str) -> bool {
    match (value, path.split_once('.').unwrap_or((path, ""))) {
        (_, ("", _)) => !is_empty(value),
        (Value::Array(items), _) => items.iter().any(|item| is_set(item, path)),
        (_, (field, rest)) => is_set(&value[field.trim_end_matches("[]")], rest),
    }
}

/// The stale versions that the plugin could not convert from.
pub fn unserved_versions<'a>(crd: &'a Value, kind: Option<&Kind>) -> Vec<&'a str> {
    let is_served = |name: &str| kind.is_some_and(|kind| kind.versions.iter().any(|version| version.name == name));
    crds::stale_versions(crd).into_iter().filter(|stale| !is_served(stale)).collect()
}

pub fn how_to_rewrite(crd: &Value) -> String {
    format!("`kubectl get {} --all-namespaces -o json | kubectl replace -f -`", crd.name())
}

fn unconvertible(stored: &StoredKind, kind: Option<&Kind>) -> Option<String> {
    let (cause, versions) = (stored.unreadable.as_ref()?, unserved_versions(&stored.crd, kind));
    (!versions.is_empty()).then(|| {
        format!(
            "objects of CRD {} may be stored as {}, which only upstream can convert ({cause}): start it again, and run {}",
            stored.crd.name(),
            versions.join(" or "),
            how_to_rewrite(&stored.crd)
        )
    })
}

/// The paths that the API server would prune, unless they say nothing.
fn unknown_fields(schema: &Value, value: &Value, path: &str) -> Vec<String> {
    if value.is_array() {
        return items(value)
            .iter()
            .flat_map(|item| unknown_fields(&schema["items"], item, &format!("{path}[]")))
            .collect();
    }
    let is_open = schema["x-kubernetes-preserve-unknown-fields"] == true || schema["additionalProperties"] == true;
    let within = |(name, value): (&String, &Value)| {
        let (path, known) = (format!("{path}.{name}"), [&schema["properties"][name], &schema["additionalProperties"]]);
        match known.into_iter().find(|schema| schema.is_object()) {
            Some(schema) => unknown_fields(schema, value, &path),
            None => Vec::from_iter((!is_empty(value)).then_some(path)),
        }
    };
    value.as_object().filter(|_| !is_open).into_iter().flatten().flat_map(within).collect()
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().all(is_empty),
        Value::Array(items) => items.is_empty(),
        scalar => scalar.is_null() || scalar == "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_fields_that_hold_something_and_have_no_place_in_the_schema_are_unknown() {
        let schema = json!({"properties": {
            "disks": {"items": {"properties": {"size": {}}}},
            "labels": {"additionalProperties": {"type": "string"}},
            "raw": {"x-kubernetes-preserve-unknown-fields": true},
        }});
        let spec = json!({
            "disks": [{"size": 1}, {"thin": false}], "labels": {"a": "b"}, "raw": {"a": {"b": 1}},
            "blank": {"name": "", "list": []}, "new": {"name": "x"},
        });
        let mut found = unknown_fields(&schema, &spec, "spec");
        found.sort();
        assert_eq!(found, ["spec.disks[].thin", "spec.new"]);
    }
}
