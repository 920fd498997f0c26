//! A stopped upstream with one object, and plans carried out on the survey itself.

use crate::inventory;
use crate::plan::{Action, Plan, Write};
use crate::survey::{StoredKind, Survey};
use capwasm_contract::{ObjectExt, merge, names};
use capwasm_descriptor::Descriptor;
use capwasm_operator::Origin;
use serde_json::{Value, json};

pub fn edit(object: &mut Value, patch: Value) {
    merge::apply(object, &patch);
}

pub fn container<'a>(survey: &'a mut Survey, field: &str) -> &'a mut Value {
    &mut survey.deployments[0]["spec"]["template"]["spec"]["containers"][0][field]
}

pub fn object(spec: Value) -> Value {
    let metadata = json!({"namespace": "team", "name": "a"});
    json!({"apiVersion": "infrastructure.cluster.x-k8s.io/v2", "kind": "Box", "metadata": metadata, "spec": spec})
}

pub fn add_secret<'a>(survey: &'a mut Survey, namespace: &str, name: &str, data: Value) -> &'a mut Value {
    let secret = survey.secrets.entry((namespace.to_owned(), name.to_owned())).or_default();
    let metadata = json!({"namespace": namespace, "name": name});
    edit(secret, json!({"apiVersion": "v1", "kind": "Secret", "type": "Opaque", "metadata": metadata}));
    secret["data"] = data;
    secret
}

fn descriptor() -> Descriptor {
    let boxes = "Box.infrastructure.cluster.x-k8s.io";
    let schema = json!({"properties": {"spec": {"properties": {"server": {}, "pin": {}, "identity": {}}}}});
    let versions = json!([{"name": "v2", "schema": schema}, {"name": "v1", "schema": schema}]);
    let kind =
        |name| json!({"group": names::INFRASTRUCTURE_GROUP, "kind": name, "role": "helper", "versions": versions});
    let setting =
        |name, default, values| json!({"name": name, "description": "", "default": default, "values": values});
    let described = json!({
        "name": "box",
        "version": "1",
        "kinds": [kind("Box"), kind("Lid")],
        "settings": [
            setting("fast", "false", json!(["true", "false"])),
            setting("net", "a", json!(["a", "b"])),
            setting("home", "old-system", json!([])),
        ],
        "permissions": {"secrets": [
            {"referencedBy": {"kind": boxes, "path": "spec.keys.name", "namespaceField": "namespace"}, "verbs": ["read"]},
            {"referencedBy": {"kind": boxes, "path": "spec.identity"}, "namespace": "old-system", "verbs": ["read"]},
            {"name": "global", "namespace": "old-system", "verbs": ["read"]},
        ]},
        "replaces": {
            "oldest": "v1.16.0", "namespace": "old-system", "lease": "leader", "namespaceSetting": "home",
            "settings": {"fast": {"gate": "Fast"}, "net": {"flag": "net"}},
            "unsupported": [{"gate": "Magic"}],
            "finalizers": ["old/mirror"],
            "endpoints": [
                {"kind": boxes, "url": "spec.server", "uncheckedWhen": [{"spec.pin": ""}]},
                {"kind": boxes, "url": "url"},
            ],
        },
    });
    serde_json::from_value(described).unwrap()
}

fn crd(kind: &str, plural: &str) -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": format!("{plural}.{}", names::INFRASTRUCTURE_GROUP),
            "labels": {names::PROVIDER_LABEL: "infrastructure-old", "cluster.x-k8s.io/v1beta1": "v1_v2", "team": "x"},
            "annotations": {"cert-manager.io/inject-ca-from": "old-system/serving"},
        },
        "spec": {
            "group": names::INFRASTRUCTURE_GROUP,
            "names": {"kind": kind},
            "versions": [{"name": "v1", "served": true, "storage": false}, {"name": "v2", "served": true, "storage": true}],
            "conversion": {"strategy": "Webhook", "webhook": {}},
        },
        "status": {"storedVersions": ["v1", "v2"]},
    })
}

pub fn survey() -> Survey {
    let upstreams = json!({names::PROVIDER_LABEL: "infrastructure-old", "app.kubernetes.io/instance": "manager"});
    let entry = |name, r#type, version| json!({"apiVersion": inventory::API_VERSION, "kind": "Provider", "metadata": {"name": name}, "type": r#type, "version": version});
    let webhooks = |name, labels: &Value, namespace, resource| {
        let hook = json!({"clientConfig": {"service": {"namespace": namespace}}, "rules": [{"resources": [resource]}]});
        json!({"kind": "ValidatingWebhookConfiguration", "metadata": {"name": name, "labels": labels}, "webhooks": [hook]})
    };
    let (descriptor, none) = (descriptor(), json!({}));
    let objects = vec![object(json!({"server": "a.example", "pin": "AB", "identity": "identity"}))];
    let mut survey = Survey {
        plugin: "box".into(),
        predecessor: descriptor.replaces.clone().unwrap(),
        descriptor,
        host_namespace: "host".into(),
        has_host_namespace: true,
        has_upstream_namespace: true,
        origin: Origin {
            provider: "infrastructure-old".into(),
            namespace: "old-system".into(),
            lease: "leader".into(),
            renew_time: Some("then".into()),
            ..Origin::default()
        },
        kinds: vec![
            StoredKind { crd: crd("Box", "boxes"), objects, unreadable: None },
            StoredKind { crd: crd("Crate", "crates"), ..StoredKind::default() },
        ],
        deployments: vec![json!({
            "kind": "Deployment",
            "metadata": {"namespace": "old-system", "name": "old", "labels": upstreams},
            "spec": {"replicas": 0, "template": {"spec": {"containers": [{"name": "manager"}]}}},
        })],
        webhook_configurations: vec![
            webhooks("policy", &none, "policy-system", "boxes"),
            webhooks("neighbour", &none, "old-system", "ippools"),
            webhooks("labelled", &json!({names::PROVIDER_LABEL: "infrastructure-old"}), "elsewhere", "boxes"),
            webhooks("unlabelled", &none, "old-system", "boxes"),
        ],
        inventory: Some(vec![
            entry("cluster-api", "CoreProvider", "v1.14.0"),
            entry("infrastructure-old", "InfrastructureProvider", "v1.16.1"),
        ]),
        ..Survey::default()
    };
    add_secret(&mut survey, "old-system", "global", json!({"password": "Zw=="}));
    add_secret(&mut survey, "old-system", "identity", json!({"password": "aQ=="}))["metadata"]["finalizers"] =
        json!(["box/infrastructure.cluster.x-k8s.io"]);
    survey
}

pub fn adopted() -> Survey {
    carry_out(&survey(), &crate::takeover::plan(&survey()).0, usize::MAX)
}

pub fn descriptions(plan: &Plan) -> Vec<&str> {
    plan.steps.iter().map(|step| step.description.as_str()).collect()
}

/// All that a plan can change.
pub fn state(survey: &Survey) -> Vec<Value> {
    let crds = survey.kinds.iter().map(|kind| &kind.crd);
    let others = survey.secrets.values().chain(&survey.webhook_configurations).chain(&survey.lease_role);
    crds.chain(others).chain(survey.inventory.iter().flatten()).cloned().collect()
}

/// The survey after the plan's first `count` writes.
pub fn carry_out(survey: &Survey, plan: &Plan, count: usize) -> Survey {
    let mut objects = state(survey);
    for Write { kind, namespace, name, action } in plan.steps.iter().flat_map(|step| &step.writes).take(count) {
        let is_target =
            |object: &Value| object["kind"] == kind.kind && object.namespace() == namespace && object.name() == name;
        match action {
            Action::Create(object) => objects.push(object.clone()),
            Action::Patch(_, patch) => {
                objects.iter_mut().filter(|object| is_target(object)).for_each(|object| merge::apply(object, patch))
            }
            Action::Delete(_) => objects.retain(|object| !is_target(object)),
        }
    }
    let all = |kind: &str| Vec::from_iter(objects.iter().filter(|object| object["kind"] == kind).cloned());
    let stored = |(crd, before): (Value, &StoredKind)| StoredKind { crd, ..before.clone() };
    let place = |secret: Value| ((secret.namespace().to_owned(), secret.name().to_owned()), secret);
    Survey {
        kinds: all("CustomResourceDefinition").into_iter().zip(&survey.kinds).map(stored).collect(),
        secrets: all("Secret").into_iter().map(place).collect(),
        webhook_configurations: all("ValidatingWebhookConfiguration"),
        lease_role: all("ClusterRole").pop(),
        inventory: Some(all("Provider")),
        ..survey.clone()
    }
}
