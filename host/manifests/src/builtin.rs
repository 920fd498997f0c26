//! The API server's rules for metadata and for its own kinds.

use crate::Problem;
use base64::{Engine, prelude::BASE64_STANDARD};
use capwasm_contract::{ObjectExt, names};
use serde_json::{Value, json};

const MAX_ANNOTATION_BYTES: usize = 256 << 10;
const METADATA_FIELDS: [&str; 13] = [
    "name",
    "generateName",
    "namespace",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "labels",
    "annotations",
    "ownerReferences",
    "finalizers",
];

fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(|map| map.is_empty()) || *value == json!([])
}

/// Drops unknown and empty metadata, reads a null label as an empty one, and turns `stringData` into `data`.
pub fn normalise(object: &mut Value, pruned: &mut Vec<String>) {
    if let Some(metadata) = object["metadata"].as_object_mut() {
        let unknown = metadata.keys().filter(|name| !METADATA_FIELDS.contains(&name.as_str()));
        pruned.extend(unknown.map(|name| format!("metadata.{name}")));
        metadata.retain(|name, value| METADATA_FIELDS.contains(&name.as_str()) && !is_empty(value));
        let maps = metadata.values_mut().filter_map(Value::as_object_mut);
        maps.flat_map(|map| map.values_mut()).filter(|text| text.is_null()).for_each(|text| *text = json!(""));
    }
    let is_secret = names::is_secret(&object.group_kind());
    let Some(secret) = object.as_object_mut().filter(|_| is_secret) else { return };
    secret.entry("type").or_insert(json!("Opaque"));
    let plain = secret.remove("stringData").unwrap_or_default();
    if let Some(data) = secret.entry("data").or_insert(json!({})).as_object_mut() {
        for (key, value) in plain.as_object().into_iter().flatten() {
            data.insert(key.clone(), value.as_str().map_or(value.clone(), |text| BASE64_STANDARD.encode(text).into()));
        }
    }
    secret.retain(|_, value| !is_empty(value));
}

fn entries<'a>(object: &'a Value, pointer: &str) -> impl Iterator<Item = (&'a String, &'a Value)> {
    object.pointer(pointer).and_then(Value::as_object).into_iter().flatten()
}

fn is_key(text: &str) -> bool {
    names::is_qualified_name(text) && text.rsplit('/').next().is_some_and(|name| name.len() <= 63)
}

fn is_subdomain(name: &str) -> bool {
    // Unlike in DNS, one part may be longer than 63.
    let is_inner = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let is_part = |part: &str| !part.is_empty() && part.bytes().all(is_inner) && part.trim_matches('-') == part;
    name.len() <= 253 && name.split('.').all(is_part)
}

pub fn validate(object: &Value, problems: &mut Vec<Problem>) {
    if !is_subdomain(object.name()) {
        problems
            .push(Problem::new("metadata.name", format!("{:?} is not a lowercase RFC 1123 subdomain", object.name())));
    }
    for (key, value) in entries(object, "/metadata/labels") {
        let is_value = value.as_str().is_some_and(|text| text.is_empty() || (is_key(text) && !text.contains('/')));
        if !is_key(key) || !is_value {
            problems.push(Problem::new("metadata.labels", format!("{key}: {value} is not a valid label")));
        }
    }
    let mut size = 0;
    for (key, value) in entries(object, "/metadata/annotations") {
        size += key.len() + value.as_str().map_or(0, str::len);
        if !is_key(&key.to_lowercase()) || !value.is_string() {
            problems
                .push(Problem::new("metadata.annotations", format!("{key} needs a qualified name and a string value")));
        }
    }
    if size > MAX_ANNOTATION_BYTES {
        problems
            .push(Problem::new("metadata.annotations", format!("{size} bytes are more than {MAX_ANNOTATION_BYTES}")));
    }
    let malformed = object.finalizers().into_iter().filter(|finalizer| !is_key(finalizer));
    problems.extend(
        malformed
            .map(|finalizer| Problem::new("metadata.finalizers", format!("{finalizer:?} is not a qualified name"))),
    );
    validate_owners(object, problems);
    if names::is_secret(&object.group_kind()) {
        let is_encoded = |value: &Value| value.as_str().is_some_and(|text| BASE64_STANDARD.decode(text).is_ok());
        let malformed = entries(object, "/data").filter(|(_, value)| !is_encoded(value));
        problems.extend(
            malformed.map(|(key, _)| Problem::new(format!("data.{key}"), "must be a string, in base64 under data")),
        );
    }
}

fn validate_owners(object: &Value, problems: &mut Vec<Problem>) {
    for owner in object["metadata"]["ownerReferences"].as_array().into_iter().flatten() {
        let missing = ["apiVersion", "kind", "name", "uid"].into_iter();
        let missing = missing.filter(|field| owner[field].as_str().is_none_or(str::is_empty));
        problems.extend(
            missing.map(|field| Problem::new(format!("metadata.ownerReferences.{field}"), "must not be empty")),
        );
    }
    if object.owners().iter().filter(|owner| owner.controller).count() > 1 {
        problems.push(Problem::new("metadata.ownerReferences", "only one reference can have controller set to true"));
    }
}

pub fn validate_update(old: &Value, new: &Value, problems: &mut Vec<Problem>) {
    let mut immutable = vec!["/kind", "/metadata/name", "/metadata/namespace", "/metadata/uid"];
    let kind = old.group_kind();
    if names::is_secret(&kind) {
        immutable.push("/type");
    }
    if kind.group.is_empty() && old["immutable"] == true {
        immutable.extend(["/data", "/immutable"]);
    }
    if kind == "Node".into() && old.provider_id().is_some() {
        immutable.push("/spec/providerID");
    }
    let changed = immutable.into_iter().filter(|pointer| old.pointer(pointer) != new.pointer(pointer));
    problems.extend(changed.map(|pointer| Problem::new(pointer[1..].replace('/', "."), "field is immutable")));
    if old.is_deleting() && new.finalizers().iter().any(|finalizer| !old.finalizers().contains(finalizer)) {
        problems
            .push(Problem::new("metadata.finalizers", "no new finalizers can be added if the object is being deleted"));
    }
}
