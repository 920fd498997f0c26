//! How the target's namespace, grant, role or Secret differs from the source's.

use capwasm_contract::{ObjectExt, TreeExt, items, names, text};
use capwasm_grant::GrantSpec;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// A certificate would fill the screen.
const MAX_SHOWN: usize = 160;

/// None if the target's will do as it is. No line has a Secret's value.
pub fn between(source: &Value, target: &Value) -> Vec<String> {
    match source.kind() {
        "Namespace" => {
            let lacking = source.labels().into_iter().filter(|(key, value)| target.label(key) != Some(value));
            lacking.map(|(key, value)| format!("it lacks the label {key}={value}")).collect()
        }
        "ClusterRole" => {
            let given = rights(target);
            let covers = |has: &[&str; 4], needs: &[&str; 4]| {
                has.iter().zip(needs).all(|(has, needs)| *has == "*" || has == needs)
            };
            let lacking = rights(source).into_iter().filter(|needs| !given.iter().any(|has| covers(has, needs)));
            lacking
                .map(|[verb, resource, group, _]| {
                    format!("it may not {verb} {resource}.{group}").trim_end_matches('.').to_owned()
                })
                .collect()
        }
        "Secret" => of_secrets(source, target),
        _ => {
            // With its defaults, so that two spellings of one grant are equal.
            let spec = |grant: &Value| GrantSpec::of(grant).map_or_else(|_| grant["spec"].clone(), |spec| json!(spec));
            of_fields("spec", &spec(source), &spec(target))
        }
    }
}

/// Each verb, resource, group and name.
fn rights(role: &Value) -> BTreeSet<[&str; 4]> {
    let mut rights = BTreeSet::new();
    for rule in items(&role["rules"]) {
        let all = |field: &str, otherwise| match items(&rule[field]) {
            [] => vec![otherwise],
            listed => listed.iter().map(text).collect(),
        };
        for verb in all("verbs", "") {
            for resource in [all("resources", ""), items(&rule["nonResourceURLs"]).iter().map(text).collect()].concat()
            {
                for group in all("apiGroups", "") {
                    rights.extend(all("resourceNames", "*").into_iter().map(|name| [verb, resource, group, name]));
                }
            }
        }
    }
    rights
}

fn of_secrets(source: &Value, target: &Value) -> Vec<String> {
    let keys =
        keys(&source["data"], &target["data"]).into_iter().filter(|key| source["data"][key] != target["data"][key]);
    let mut lines = Vec::from_iter(keys.map(|key| format!("the key {key} differs")));
    lines.extend(of_fields("type", &source["type"], &target["type"]));
    let key = names::ENDPOINT_ANNOTATION;
    if let Some(servers) = source.annotation(key).filter(|servers| target.annotation(key) != Some(servers)) {
        lines.push(format!("it lacks the annotation {key}={servers}"));
    }
    lines
}

fn keys<'a>(one: &'a Value, other: &'a Value) -> BTreeSet<&'a String> {
    [one, other].into_iter().filter_map(Value::as_object).flat_map(|fields| fields.keys()).collect()
}

fn of_fields(path: &str, source: &Value, target: &Value) -> Vec<String> {
    if source == target {
        Vec::new()
    } else if !keys(source, target).is_empty() {
        keys(source, target)
            .into_iter()
            .flat_map(|key| of_fields(&format!("{path}.{key}"), &source[key], &target[key]))
            .collect()
    } else if source.is_array() || target.is_array() {
        let only = |one, other, verb: &str| {
            let extra = items(one).iter().filter(|item| !items(other).contains(item));
            Vec::from_iter(extra.map(|item| format!("{path} {verb} {}", shown(item))))
        };
        let lines = [only(source, target, "lacks"), only(target, source, "also has")].concat();
        if lines.is_empty() { vec![format!("{path} is in another order")] } else { lines }
    } else {
        vec![format!("{path} is {}, and {} on the source", shown(target), shown(source))]
    }
}

fn shown(value: &Value) -> String {
    match value.to_string() {
        _ if value.is_null() => "not set".to_owned(),
        text if text.len() > MAX_SHOWN => format!("{}...", &text[..text.floor_char_boundary(MAX_SHOWN)]),
        text => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roles_differ_only_in_the_rights_that_the_target_lacks() {
        let rule =
            |resources: &[&str], verbs: &[&str]| json!({"apiGroups": ["a.io"], "resources": resources, "verbs": verbs});
        let role = |rules: &[Value]| json!({"kind": "ClusterRole", "rules": rules});
        let source = role(&[rule(&["hosts"], &["get", "list"]), rule(&["racks"], &["get"])]);
        assert_eq!(between(&source, &role(&[rule(&["racks", "hosts"], &["list", "get"])])), [""; 0]);
        assert_eq!(between(&source, &role(&[rule(&["*"], &["*"])])), [""; 0]);
        assert_eq!(between(&source, &role(&[rule(&["*"], &["get"])])), ["it may not list hosts.a.io"]);
        let mut narrow = rule(&["*"], &["*"]);
        narrow["resourceNames"] = json!(["one"]);
        assert_eq!(between(&source, &role(&[narrow])).len(), 3);
    }

    #[test]
    fn a_grants_differences_are_shown_and_a_secrets_only_named() {
        let grant = |spec| json!({"kind": "WasmProvider", "spec": spec});
        let source = grant(json!({"endpoints": [{"host": "a"}], "lookups": ["x"], "settings": {"home": "one"}}));
        let target = grant(json!({"endpoints": [{"host": "a", "scheme": "https"}], "lookups": ["y"]}));
        let expected = [
            r#"spec.lookups lacks "x""#,
            r#"spec.lookups also has "y""#,
            r#"spec.settings.home is not set, and "one" on the source"#,
        ];
        assert_eq!(between(&source, &target), expected);
        let secret = |password| json!({"kind": "Secret", "data": {"user": "dQ==", "password": password}});
        assert_eq!(between(&secret("YQ=="), &secret("Yg==")), ["the key password differs"]);
    }
}
