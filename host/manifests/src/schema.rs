//! What the API server does with a structural schema: prune, default, validate.

use crate::{Problem, regex};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use std::net::{Ipv4Addr, Ipv6Addr};

/// Every object has these, whatever its schema says.
const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

fn child(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

fn schema_of_field<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    schema["properties"].get(name).or(schema.get("additionalProperties").filter(|schema| schema.is_object()))
}

/// Drops unknown fields, noting their paths, and nulls. Then fills in defaults.
pub fn normalise(schema: &Value, value: &mut Value, path: &str, pruned: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            let is_resource = path.is_empty() || schema["x-kubernetes-embedded-resource"] == true;
            let is_exempt = |name: &str| is_resource && RESOURCE_FIELDS.contains(&name);
            let keeps_unknown =
                schema["x-kubernetes-preserve-unknown-fields"] == true || schema["additionalProperties"] == true;
            fields.retain(|name, field| match schema_of_field(schema, name) {
                Some(known) => !field.is_null() || known["nullable"] == true,
                None if keeps_unknown || is_exempt(name) => true,
                None => {
                    pruned.push(child(path, name));
                    false
                }
            });
            for (name, known) in schema["properties"].as_object().into_iter().flatten() {
                if let Some(default) = known.get("default") {
                    fields.entry(name).or_insert_with(|| default.clone());
                }
            }
            for (name, field) in fields.iter_mut().filter(|(name, _)| !is_exempt(name)) {
                if let Some(known) = schema_of_field(schema, name) {
                    normalise(known, field, &child(path, name), pruned);
                }
            }
        }
        Value::Array(items) if schema["items"].is_object() => {
            for (index, item) in items.iter_mut().enumerate() {
                normalise(&schema["items"], item, &format!("{path}[{index}]"), pruned);
            }
        }
        _ => {}
    }
}

/// The fields that the schema knows beside one that [`normalise`] has dropped.
pub fn siblings<'a>(schema: &'a Value, path: &str) -> Vec<&'a str> {
    let mut steps = Vec::from_iter(path.split('.'));
    steps.pop();
    let parent = steps.into_iter().try_fold(schema, |schema, step| {
        let mut parts = step.split('[');
        let field = schema_of_field(schema, parts.next()?)?;
        Some(parts.fold(field, |list, _| &list["items"]))
    });
    parent.and_then(|parent| parent["properties"].as_object()).into_iter().flatten().map(|(name, _)| &**name).collect()
}

/// Notes each way in which the value breaks the schema.
pub fn validate(schema: &Value, value: &Value, path: &str, problems: &mut Vec<Problem>) {
    if value.is_null() && schema["nullable"] == true {
        return;
    }
    if let Err(problem) = check_type(schema, value).and_then(|()| check_value(schema, value)) {
        problems.push(Problem::new(path, problem));
    }
    match value {
        Value::Object(fields) => {
            let missing = list(schema, "required").iter().filter_map(Value::as_str);
            let missing = missing.filter(|name| !fields.contains_key(*name));
            problems.extend(missing.map(|name| Problem::new(child(path, name), "Required value")));
            for (name, field) in fields {
                if let Some(known) = schema_of_field(schema, name) {
                    validate(known, field, &child(path, name), problems);
                }
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                validate(&schema["items"], item, &format!("{path}[{index}]"), problems);
            }
        }
        _ => {}
    }
}

fn list<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    schema[keyword].as_array().map_or(&[], Vec::as_slice)
}

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}

fn check_type(schema: &Value, value: &Value) -> Result<(), String> {
    let is_integer = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    let either = (schema["x-kubernetes-int-or-string"] == true).then_some("integer or string");
    let Some(wanted) = either.or(schema["type"].as_str()) else { return Ok(()) };
    let holds = match wanted {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "number" => value.is_number(),
        "integer" => is_integer,
        _ => is_integer || value.is_string(),
    };
    ensure(holds, || format!("must be of type {wanted}"))
}

fn check_value(schema: &Value, value: &Value) -> Result<(), String> {
    let allowed = list(schema, "enum");
    ensure(allowed.is_empty() || allowed.contains(value), || format!("{value} is not one of {}", schema["enum"]))?;
    check_alternatives(schema, value)?;
    match value {
        Value::String(text) => check_text(schema, text),
        Value::Number(number) => check_number(schema, number.as_f64().unwrap_or_default()),
        Value::Array(items) => check_size(schema, "Items", items.len()).and(check_unique(schema, items)),
        Value::Object(fields) => check_size(schema, "Properties", fields.len()),
        Value::Null | Value::Bool(_) => Ok(()),
    }
}

fn check_alternatives(schema: &Value, value: &Value) -> Result<(), String> {
    let holds = |branch: &&Value| {
        let mut problems = Vec::new();
        validate(branch, value, "", &mut problems);
        problems.is_empty()
    };
    for keyword in ["allOf", "anyOf", "oneOf"] {
        let branches = list(schema, keyword);
        let held = branches.iter().filter(holds).count();
        let enough = match keyword {
            "allOf" => held == branches.len(),
            "anyOf" => held >= 1,
            _ => held == 1,
        };
        ensure(branches.is_empty() || enough, || format!("does not satisfy {keyword}"))?;
    }
    ensure(schema.get("not").filter(holds).is_none(), || "must not match the schema under not".to_owned())
}

fn check_size(schema: &Value, unit: &str, size: usize) -> Result<(), String> {
    let limit = |end: &str| schema[format!("{end}{unit}")].as_u64();
    let broken =
        [("min", limit("min").filter(|&n| n > size as u64)), ("max", limit("max").filter(|&n| n < size as u64))];
    match broken.into_iter().find_map(|(end, limit)| Some((end, limit?))) {
        Some((end, limit)) => Err(format!("has size {size}, but {end}{unit} is {limit}")),
        None => Ok(()),
    }
}

fn check_text(schema: &Value, text: &str) -> Result<(), String> {
    check_size(schema, "Length", text.chars().count())?;
    if let Some(pattern) = schema["pattern"].as_str() {
        // Go accepts a few expressions that this engine does not.
        let holds = regex(pattern).map_or(true, |pattern| pattern.is_match(text));
        ensure(holds, || format!("{text:?} should match '{pattern}'"))?;
    }
    let format = schema["format"].as_str().unwrap_or_default();
    let holds = match format {
        "date-time" => text.parse::<jiff::Timestamp>().is_ok(),
        "byte" => BASE64_STANDARD.decode(text).is_ok(),
        "ipv4" => text.parse::<Ipv4Addr>().is_ok(),
        "ipv6" => text.parse::<Ipv6Addr>().is_ok(),
        "uuid" => regex("^(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$").is_ok_and(|uuid| uuid.is_match(text)),
        _ => true,
    };
    ensure(holds, || format!("{text:?} must be of type {format}"))
}

fn check_number(schema: &Value, number: f64) -> Result<(), String> {
    let is_exclusive = |keyword: &str| schema[keyword] == true;
    if let Some(least) = schema["minimum"].as_f64() {
        let holds = number > least || (number == least && !is_exclusive("exclusiveMinimum"));
        ensure(holds, || format!("{number} is below the minimum of {least}"))?;
    }
    if let Some(max) = schema["maximum"].as_f64() {
        let holds = number < max || (number == max && !is_exclusive("exclusiveMaximum"));
        ensure(holds, || format!("{number} is above the maximum of {max}"))?;
    }
    if let Some(step) = schema["multipleOf"].as_f64() {
        ensure((number / step).fract() == 0.0, || format!("{number} is not a multiple of {step}"))?;
    }
    let (least, max) = (i32::MIN, i32::MAX);
    let fits = schema["format"] != "int32" || (f64::from(least)..=f64::from(max)).contains(&number);
    ensure(fits, || format!("{number} is not a whole number from {least} to {max}"))
}

fn check_unique(schema: &Value, items: &[Value]) -> Result<(), String> {
    let keys = list(schema, "x-kubernetes-list-map-keys");
    let same = |one: &Value, other: &Value| match schema["x-kubernetes-list-type"].as_str() {
        Some("set") => one == other,
        Some("map") => keys.iter().filter_map(Value::as_str).all(|key| one[key] == other[key]),
        _ => false,
    };
    match (1..items.len()).find(|&index| items[..index].iter().any(|earlier| same(earlier, &items[index]))) {
        Some(index) => Err(format!("item {index} is a duplicate")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    fn document() -> impl Strategy<Value = Value> {
        prop_oneof![Just(Value::Null), any::<i8>().prop_map(Value::from)].prop_recursive(4, 24, 3, |inner| {
            prop_oneof![
                prop::collection::btree_map("[a-d]", inner.clone(), 0..4).prop_map(|fields| json!(fields)),
                prop::collection::vec(inner, 0..3).prop_map(Value::from),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_normalised_object_has_nothing_left_to_prune_or_default(mut object in document()) {
            let leaf = json!({"properties": {"a": {"default": 1}, "b": {"nullable": true}}});
            let schema = json!({"properties": {"a": leaf, "b": {"items": leaf}, "c": {"additionalProperties": leaf}}});
            normalise(&schema, &mut object, "", &mut Vec::new());
            let (mut again, mut pruned) = (object.clone(), Vec::new());
            normalise(&schema, &mut again, "", &mut pruned);
            prop_assert_eq!((again, pruned), (object, vec![]));
        }
    }
}
