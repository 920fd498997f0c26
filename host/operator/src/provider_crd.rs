//! The CRD of `WasmProvider`, from the type that reads its spec.

use capwasm_contract::{crd::conditions_schema, names::MOVE_LABEL};
use capwasm_grant::{API_GROUP, API_VERSION, BrakeRecord, GrantSpec, KIND};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

pub use capwasm_grant::api_kind;

/// clusterctl moves only the objects of CRDs with this label.
pub const CLUSTERCTL_LABEL: &str = "clusterctl.cluster.x-k8s.io";

pub fn build() -> Value {
    let column = |name: &str, path: &str| json!({"name": name, "type": "string", "jsonPath": path});
    let condition = |r#type: &str, field: &str| format!(".status.conditions[?(@.type==\"{type}\")].{field}");
    let columns = json!([
        column("Version", ".status.version"),
        column("Digest", ".status.digest"),
        column("Ready", &condition("Ready", "status")),
        column("Reason", &condition("Ready", "reason")),
        column("Up-to-date", &condition("UpToDate", "status")),
        {"name": "Message", "type": "string", "jsonPath": condition("Ready", "message"), "priority": 1},
        {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
    ]);
    let schema = json!({
        "type": "object",
        "description": "Lets the plugin whose file has this name run, and shows how it is doing.",
        "properties": {
            "apiVersion": {"type": "string"},
            "kind": {"type": "string"},
            "metadata": {"type": "object"},
            "spec": schema_of::<GrantSpec>(),
            "status": status_schema(),
        },
    });
    let group_kind = api_kind().group_kind();
    // With the move label, clusterctl copies every grant that the target lacks, and leaves the source's in place.
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": group_kind.crd_name(), "labels": {CLUSTERCTL_LABEL: "", MOVE_LABEL: ""}},
        "spec": {
            "group": API_GROUP,
            "scope": "Cluster",
            "names": {
                "kind": KIND, "listKind": format!("{KIND}List"),
                "singular": KIND.to_lowercase(), "plural": group_kind.plural(),
            },
            "versions": [{
                "name": API_VERSION.rsplit('/').next(),
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "additionalPrinterColumns": columns,
                "schema": {"openAPIV3Schema": schema},
            }],
        },
    })
}

fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::openapi3().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    make_structural(&mut schema);
    schema
}

/// Defaults are left out, so that a stored grant holds only what its author wrote.
fn make_structural(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if let Some(Value::Array(variants)) = keywords.remove("oneOf") {
        let values = variants.iter().flat_map(|variant| variant["enum"].as_array()).flatten();
        keywords.extend([("type".to_owned(), json!("string")), ("enum".to_owned(), values.cloned().collect())]);
    }
    keywords.retain(|keyword, value| match keyword.as_str() {
        "title" | "nullable" | "default" | "format" => false,
        "additionalProperties" => *value != false,
        _ => true,
    });
    if !keywords.contains_key("type") {
        keywords.insert("x-kubernetes-preserve-unknown-fields".to_owned(), json!(true));
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(make_structural),
            ("items" | "additionalProperties", child) => make_structural(child),
            _ => {}
        }
    }
}

fn status_schema() -> Value {
    let text = |description: &str| json!({"type": "string", "description": description});
    let texts = |description: &str| json!({"type": "array", "items": {"type": "string"}, "description": description});
    json!({
        "type": "object",
        "properties": {
            "version": text("The version of the plugin that is running."),
            "digest": text("The digest of the file that is running."),
            "kinds": texts("The kinds that it defines."),
            "missingPermissions": texts("What the file in the directory asks for and this grant lacks."),
            "refusedNamespaces": texts("The namespaces whose objects need a Secret in another namespace, and are refused it."),
            "brake": schema_of::<BrakeRecord>(),
            "conditions": conditions_schema(),
        },
    })
}
