//! The contract's fields in a kind's schema: adding those that are absent, and reading which shape they have.

use capwasm_descriptor::{Kind, Role};
use serde_json::{Value, json};

/// Where a kind's schema keeps the contract's status fields.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StatusShape {
    pub has_provisioned: bool,
    pub has_ready: bool,
    pub requires_ready: bool,
    pub has_conditions: bool,
    /// `conditions` has the v1beta1 shape, and the standard ones are under `v1beta2`.
    pub legacy_conditions: bool,
    pub deprecated_conditions: bool,
    /// `failureDomains` has the v1beta1 shape.
    pub failure_domain_map: bool,
}

impl StatusShape {
    /// The shape of the kind's stored version.
    pub fn of(kind: &Kind) -> Self {
        let Some(version) = kind.versions.first() else { return Self::default() };
        let schema = complete(kind, &version.schema.to_value());
        let status = field(&schema, "status");
        Self {
            has_provisioned: field(status, "initialization.provisioned").is_object(),
            has_ready: field(status, "ready")["type"] == "boolean",
            requires_ready: status["required"].as_array().is_some_and(|names| names.contains(&json!("ready"))),
            has_conditions: field(status, "conditions").is_object(),
            legacy_conditions: has_legacy_conditions(&schema),
            deprecated_conditions: field(status, "deprecated.v1beta1.conditions").is_object(),
            failure_domain_map: field(status, "failureDomains")["type"] == "object",
        }
    }
}

fn field<'a>(schema: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(schema, |schema, name| &schema["properties"][name])
}

fn has_legacy_conditions(schema: &Value) -> bool {
    field(&field(schema, "status.conditions")["items"], "severity").is_object()
}

/// Where a schema keeps the conditions of the standard shape.
pub(crate) fn conditions_path(schema: &Value) -> &'static str {
    if has_legacy_conditions(schema) { "status.v1beta2.conditions" } else { "status.conditions" }
}

/// The plugin's schema with every field that the host writes, since the API server would silently prune the others.
pub(crate) fn complete(kind: &Kind, schema: &Value) -> Value {
    let mut schema = without_null_keywords(json!({
        "type": "object",
        "properties": schema["properties"].as_object().cloned().unwrap_or_default(),
        "required": schema["required"],
        "description": schema["description"],
        "x-kubernetes-validations": schema["x-kubernetes-validations"],
    }));
    schema["properties"]["apiVersion"] = json!({"type": "string"});
    schema["properties"]["kind"] = json!({"type": "string"});
    schema["properties"]["metadata"] = json!({"type": "object"});
    for (path, definition) in contract_fields(kind, conditions_path(&schema)) {
        add_if_absent(&mut schema, path, definition);
    }
    schema
}

fn without_null_keywords(mut schema: Value) -> Value {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.retain(|_, value| !value.is_null());
    }
    schema
}

fn add_if_absent(schema: &mut Value, path: &str, definition: Value) {
    let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
    let properties = schema.as_object_mut().map(|keywords| keywords.entry("properties").or_insert(json!({})));
    let Some(properties) = properties.and_then(Value::as_object_mut) else { return };
    match rest {
        Some(rest) => add_if_absent(properties.entry(name).or_insert(json!({"type": "object"})), rest, definition),
        None => drop(properties.entry(name).or_insert(definition)),
    }
}

fn contract_fields<'a>(kind: &Kind, conditions_path: &'a str) -> Vec<(&'a str, Value)> {
    let provisioned = (
        "status.initialization.provisioned",
        json!({"type": "boolean", "description": "True once the infrastructure has been ready. It stays true."}),
    );
    match kind.role {
        Role::Cluster => vec![
            ("spec.controlPlaneEndpoint", endpoint()),
            ("status.failureDomains", failure_domains()),
            provisioned,
            (conditions_path, conditions()),
        ],
        Role::Machine => vec![
            ("spec.providerID", text(512, "Identifies the server, as its Node does. The provider sets it.")),
            ("status.addresses", addresses()),
            ("status.failureDomain", text(256, "The failure domain that the server is in.")),
            provisioned,
            (conditions_path, conditions()),
        ],
        Role::Template if kind.reconciled && kind.kind.ends_with("MachineTemplate") => {
            vec![("status.capacity", capacity()), ("status.nodeInfo", node_info()), (conditions_path, conditions())]
        }
        Role::Template | Role::Helper if kind.reconciled => vec![(conditions_path, conditions())],
        Role::Template | Role::Helper => Vec::new(),
    }
}

fn text(max: usize, description: &str) -> Value {
    json!({"type": "string", "minLength": 1, "maxLength": max, "description": description})
}

fn list(description: &str, max: usize, key: Option<&str>, required: &[&str], properties: Value) -> Value {
    without_null_keywords(json!({
        "type": "array",
        "description": description,
        "maxItems": max,
        "x-kubernetes-list-type": if key.is_some() { "map" } else { "atomic" },
        "x-kubernetes-list-map-keys": key.map(|key| [key]),
        "items": {"type": "object", "required": required, "properties": properties},
    }))
}

fn endpoint() -> Value {
    json!({
        "type": "object",
        "description": "Where the cluster's API server is reached.",
        "properties": {
            "host": {"type": "string", "maxLength": 512, "description": "Its name or address."},
            "port": {"type": "integer", "format": "int32", "minimum": 0, "maximum": 65535, "description": "Its port."},
        },
    })
}

fn failure_domains() -> Value {
    let properties = json!({
        "name": text(256, "What a Machine's spec.failureDomain names."),
        "controlPlane": {"type": "boolean", "description": "Whether control-plane machines may go there."},
        "attributes": {"type": "object", "additionalProperties": {"type": "string"}},
    });
    list("Where machines can be placed.", 100, Some("name"), &["name"], properties)
}

fn addresses() -> Value {
    let properties = json!({
        "type": {"type": "string", "enum": ["Hostname", "InternalIP", "ExternalIP", "InternalDNS", "ExternalDNS"]},
        "address": text(256, "The address or name."),
    });
    list("The server's addresses.", 256, None, &["type", "address"], properties)
}

fn capacity() -> Value {
    json!({
        "type": "object",
        "description": "What one machine offers, for scaling from zero.",
        "additionalProperties": {"anyOf": [{"type": "integer"}, {"type": "string"}], "x-kubernetes-int-or-string": true},
    })
}

fn node_info() -> Value {
    json!({
        "type": "object",
        "description": "What one machine runs, for scaling from zero.",
        "properties": {
            "architecture": {"type": "string", "enum": ["amd64", "arm64", "s390x", "ppc64le"]},
            "operatingSystem": {"type": "string"},
        },
    })
}

/// The schema of a standard list of conditions.
pub fn conditions() -> Value {
    let properties = json!({
        "type": {"type": "string", "maxLength": 316},
        "status": {"type": "string", "enum": ["True", "False", "Unknown"]},
        "reason": text(1024, "The cause in one word."),
        "message": {"type": "string", "maxLength": 32768},
        "lastTransitionTime": {"type": "string", "format": "date-time"},
        "observedGeneration": {"type": "integer", "format": "int64", "minimum": 0},
    });
    let required = ["lastTransitionTime", "message", "reason", "status", "type"];
    list("The object's state, with Ready as its summary.", 32, Some("type"), &required, properties)
}
