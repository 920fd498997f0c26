//! Patterns over JSON values: see docs/scenarios.md.

use crate::yaml;
use base64::{Engine, prelude::BASE64_STANDARD};
use capwasm_manifests::regex;
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

const NESTING: [&str; 9] = ["$contains", "$each", "$length", "$where", "$not", "$base64", "$json", "$yaml", "$form"];
const LISTING: [&str; 4] = ["$unordered", "$items", "$all", "$any"];
const PLAIN: [&str; 7] = ["$exists", "$exact", "$regex", "$distinct", "$min", "$max", "$capture"];

fn operators(pattern: &Value) -> Option<&Map<String, Value>> {
    pattern.as_object().filter(|fields| fields.keys().any(|key| key.starts_with('$') && !key.starts_with("${")))
}

/// Says what is wrong with a pattern.
pub fn check(pattern: &Value) -> Result<(), String> {
    match (operators(pattern), pattern) {
        (Some(operators), _) => operators.iter().try_for_each(|(name, operand)| check_operator(name, operand)),
        (None, Value::Object(fields)) => fields.values().try_for_each(check),
        (None, Value::Array(items)) => items.iter().try_for_each(check),
        _ => Ok(()),
    }
}

fn check_operator(name: &str, operand: &Value) -> Result<(), String> {
    let is_variable = operand.as_str().is_some_and(|text| text.contains("${"));
    let needs = |holds: bool, what| if holds || is_variable { Ok(()) } else { Err(format!("{name} takes {what}")) };
    match name {
        "$exact" => Ok(()),
        "$exists" => needs(operand.is_boolean(), "true or false"),
        "$min" | "$max" => needs(operand.is_number(), "a number"),
        "$capture" => needs(operand.is_string(), "a variable's name"),
        "$distinct" => needs(operand.as_str().is_some_and(|at| at.is_empty() || at.starts_with('/')), "a JSON pointer"),
        "$regex" => match operand.as_str().map(regex) {
            Some(Err(error)) if !is_variable => Err(error.to_string()),
            compiled => needs(compiled.is_some(), "text"),
        },
        _ if NESTING.contains(&name) => check(operand),
        _ if LISTING.contains(&name) => needs(operand.is_array(), "a list").and_then(|()| check(operand)),
        _ if name.starts_with('$') => {
            Err(format!("unknown operator {name}; there are {}", [&PLAIN[..], &NESTING, &LISTING].concat().join(", ")))
        }
        _ => Err(format!("the key {name} stands beside operators; put both under $all")),
    }
}

pub fn matches(pattern: &Value, value: &Value) -> bool {
    Matcher::default().matches(pattern, value)
}

/// Matches values, and keeps what `$capture` took from those that matched.
#[derive(Default)]
pub struct Matcher {
    pub captured: Vec<(String, Value)>,
}

impl Matcher {
    pub fn matches(&mut self, pattern: &Value, value: &Value) -> bool {
        let captured = self.captured.len();
        let holds = match (operators(pattern), pattern, value) {
            (Some(operators), ..) => {
                let filtered = filtered(operators, value);
                operators.iter().all(|(name, operand)| self.holds(name, operand, filtered.as_ref().unwrap_or(value)))
            }
            // `{status: {ready: null}}` holds of an object with no status, but `{}` needs a map.
            (None, Value::Object(fields), Value::Null) if fields.is_empty() => false,
            (None, Value::Object(fields), Value::Object(_) | Value::Null) => {
                fields.iter().all(|(name, field)| self.matches(field, &value[name]))
            }
            (None, Value::Array(patterns), _) => items(value).is_some_and(|items| {
                items.len() == patterns.len() && patterns.iter().zip(items).all(|(one, item)| self.matches(one, item))
            }),
            (None, Value::Number(one), Value::Number(other)) => one.as_f64() == other.as_f64(),
            _ => pattern == value,
        };
        if !holds {
            self.captured.truncate(captured);
        }
        holds
    }

    fn holds(&mut self, operator: &str, operand: &Value, value: &Value) -> bool {
        let (text, patterns) = (operand.as_str().unwrap_or_default(), items(operand).unwrap_or_default());
        let bound = value.as_f64().zip(operand.as_f64());
        match operator {
            "$where" => items(value).is_some(),
            "$exists" => *operand != value.is_null(),
            "$exact" => operand == value,
            "$regex" => value.as_str().is_some_and(|value| regex(text).is_ok_and(|regex| regex.is_match(value))),
            "$contains" => match value {
                Value::String(value) => operand.is_string() && value.contains(text),
                _ => items(value).is_some_and(|items| items.iter().any(|item| self.matches(operand, item))),
            },
            "$each" => items(value).is_some_and(|items| items.iter().all(|item| self.matches(operand, item))),
            "$items" => self.matches(operand, value),
            "$unordered" => items(value).is_some_and(|items| self.pairs_up(patterns, items)),
            "$distinct" => items(value).is_some_and(|items| {
                let found: BTreeSet<_> =
                    items.iter().filter_map(|item| item.pointer(text)).map(Value::to_string).collect();
                found.len() == items.len()
            }),
            "$min" => bound.is_some_and(|(value, least)| value >= least),
            "$max" => bound.is_some_and(|(value, max)| value <= max),
            "$not" => !matches(operand, value),
            "$all" => patterns.iter().all(|pattern| self.matches(pattern, value)),
            "$any" => patterns.iter().any(|pattern| self.matches(pattern, value)),
            "$capture" => {
                self.captured.push((text.to_owned(), value.clone()));
                !value.is_null()
            }
            _ => derived(operator, value).is_some_and(|derived| self.matches(operand, &derived)),
        }
    }

    /// Whether each pattern can have an item of its own.
    fn pairs_up(&mut self, patterns: &[Value], items: &[Value]) -> bool {
        fn place(pattern: usize, fits: &[Vec<bool>], holders: &mut [Option<usize>], tried: &mut [bool]) -> bool {
            (0..holders.len()).any(|item| {
                let is_free = fits[pattern][item]
                    && !std::mem::replace(&mut tried[item], true)
                    && holders[item].is_none_or(|holder| place(holder, fits, holders, tried));
                is_free.then(|| holders[item] = Some(pattern)).is_some()
            })
        }
        let fits: Vec<Vec<_>> =
            patterns.iter().map(|one| items.iter().map(|item| matches(one, item)).collect()).collect();
        let mut holders = vec![None; items.len()];
        (0..patterns.len()).all(|pattern| place(pattern, &fits, &mut holders, &mut vec![false; items.len()]))
            && holders
                .iter()
                .zip(items)
                .all(|(holder, item)| holder.is_some_and(|at| self.matches(&patterns[at], item)))
    }
}

/// Kubernetes leaves an empty list out.
fn items(value: &Value) -> Option<&[Value]> {
    if value.is_null() { Some(&[]) } else { value.as_array().map(Vec::as_slice) }
}

fn filtered(operators: &Map<String, Value>, value: &Value) -> Option<Value> {
    let filter = operators.get("$where")?;
    Some(items(value)?.iter().filter(|item| matches(filter, item)).cloned().collect())
}

/// What a measuring or decoding operator makes of a value.
fn derived(operator: &str, value: &Value) -> Option<Value> {
    match (operator, value) {
        ("$length", Value::String(text)) => Some(text.chars().count().into()),
        ("$length", Value::Object(fields)) => Some(fields.len().into()),
        ("$length", _) => Some(items(value)?.len().into()),
        ("$json", Value::String(text)) => serde_json::from_str(text).ok(),
        ("$yaml", Value::String(text)) => yaml::parse(text).ok(),
        ("$form", Value::String(text)) => Some(form(text)),
        ("$base64", Value::String(text)) => {
            let (bytes, mut unzipped) = (BASE64_STANDARD.decode(text).ok()?, Vec::new());
            let is_gzip = flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut unzipped).is_ok();
            Some(String::from_utf8_lossy(if is_gzip { &unzipped } else { &bytes }).into())
        }
        _ => None,
    }
}

/// A query or a form as a map.
pub fn form(text: &str) -> Value {
    url::form_urlencoded::parse(text.as_bytes()).collect()
}

/// The value, cut down to the pattern's shape and spelt like it where it matches, so that a diff shows only faults.
pub fn project(pattern: &Value, value: &Value) -> Value {
    match (operators(pattern), pattern, value) {
        _ if matches(pattern, value) => pattern.clone(),
        (Some(operators), ..) => {
            let value = filtered(operators, value).unwrap_or_else(|| value.clone());
            let one = |(name, operand): (&String, &Value)| match derived(name, &value) {
                _ if Matcher::default().holds(name, operand, &value) => (name.clone(), operand.clone()),
                Some(derived) => (name.clone(), project(operand, &derived)),
                None if name == "$items" => (name.clone(), project(operand, &value)),
                None => ("but it is".to_owned(), outline(operand, &value)),
            };
            Value::Object(operators.iter().map(one).collect())
        }
        (None, Value::Object(fields), Value::Object(_)) => {
            fields.iter().map(|(name, field)| (name.clone(), project(field, &value[name]))).collect()
        }
        (None, Value::Array(patterns), Value::Array(items)) => {
            let one = |(index, item)| match patterns.get(index) {
                Some(pattern) => project(pattern, item),
                None => outline(pattern, item),
            };
            items.iter().enumerate().map(one).collect()
        }
        _ => outline(&Value::Null, value),
    }
}

/// Leaves out the fields that the pattern does not mention or, if it mentions none, what is nested.
fn outline(pattern: &Value, value: &Value) -> Value {
    let pattern = pattern.get(0).unwrap_or(pattern);
    match (value, pattern.as_object().filter(|_| operators(pattern).is_none())) {
        (Value::Array(items), _) => items.iter().map(|item| outline(pattern, item)).collect(),
        (Value::Object(_), Some(fields)) => {
            fields.iter().map(|(name, field)| (name.clone(), outline(field, &value[name]))).collect()
        }
        (Value::Object(_), None) if value["metadata"].is_object() => {
            let keep = ["name", "finalizers", "deletionTimestamp"].map(|name| (name, &value["metadata"][name]));
            json!({"metadata": BTreeMap::from_iter(keep.into_iter().filter(|(_, field)| !field.is_null()))})
        }
        (Value::Object(fields), None) if value["seeded"].is_boolean() => {
            fields.clone().into_iter().filter(|(name, _)| name != "details").collect()
        }
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests;
