//! CustomResourceDefinitions from a plugin's names and schemas. A plugin has no say in anything else.

use crate::{LoadError, LoadReason, ObjectExt, items, names, schema, text};
use capwasm_descriptor::{ApiKind, Column, Descriptor, GroupKind, Kind, Move, Role, Version};
use serde_json::{Value, json};

pub use schema::conditions as conditions_schema;

const CONTRACT_LABEL: &str = "cluster.x-k8s.io/v1beta2";
const OLD_CONTRACT_LABEL: &str = "cluster.x-k8s.io/v1beta1";

/// The CRD of one of the kinds of the plugin whose file is named `plugin`.
pub fn build(plugin: &str, descriptor: &Descriptor, kind: &Kind) -> Value {
    let group_kind = kind.group_kind();
    let mut names = json!({
        "kind": kind.kind,
        "listKind": format!("{}List", kind.kind),
        "singular": kind.kind.to_lowercase(),
        "plural": group_kind.plural(),
        "categories": categories(descriptor, kind),
    });
    if !kind.short_names.is_empty() {
        names["shortNames"] = json!(kind.short_names);
    }
    let versions = kind.versions.iter().enumerate().map(|(index, entry)| version(kind, entry, index == 0));
    let mut metadata = json!({"name": group_kind.crd_name(), "labels": labels(plugin, descriptor, kind)});
    if let Some(path) = &kind.unique_id {
        metadata["annotations"] = json!({names::UNIQUE_ID_ANNOTATION: path});
    }
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": metadata,
        "spec": {"group": kind.group, "scope": kind.scope, "names": names, "versions": versions.collect::<Vec<_>>()},
    })
}

/// `kubectl get <provider>` lists the kinds that are named after the provider. The operator granted those names, so a
/// plugin cannot slip into a category such as `all`.
fn categories<'a>(descriptor: &'a Descriptor, kind: &Kind) -> Vec<&'a str> {
    let own = kind.kind.to_lowercase().starts_with(&descriptor.name).then_some(descriptor.name.as_str());
    ["cluster-api"].into_iter().chain(own).collect()
}

fn labels(plugin: &str, descriptor: &Descriptor, kind: &Kind) -> Value {
    let mut labels = json!({
        names::PLUGIN_LABEL: plugin,
        names::PROVIDER_LABEL: names::PROVIDER,
        "clusterctl.cluster.x-k8s.io": "",
    });
    // Core takes a map of failure domains under the v1beta2 label as an error. A template follows its kind.
    let base = GroupKind::new(&kind.group, kind.kind.strip_suffix("Template").unwrap_or(&kind.kind));
    let base = descriptor.kind(&base).unwrap_or(kind);
    let has_map = |version: &Version| {
        version.schema.to_value()["properties"]["status"]["properties"]["failureDomains"]["type"] == "object"
    };
    let stored = kind.versions.first().map(|version| &version.name);
    if base.versions.first().is_some_and(has_map) {
        labels[OLD_CONTRACT_LABEL] = json!(stored);
        let mut with_list = base.versions.iter().filter(|version| !has_map(version));
        if let Some(version) = with_list.find(|version| kind.versions.iter().any(|own| own.name == version.name)) {
            labels[CONTRACT_LABEL] = json!(version.name);
        }
    } else {
        labels[CONTRACT_LABEL] = json!(stored);
    }
    match kind.moves {
        Move::Owned => {}
        Move::All => labels[names::MOVE_LABEL] = json!(""),
        Move::Hierarchy => labels["clusterctl.cluster.x-k8s.io/move-hierarchy"] = json!(""),
    }
    labels
}

/// A CRD's kind at its stored version, which takes no webhook to read.
pub fn stored_kind(crd: &Value) -> Option<ApiKind> {
    let spec = &crd["spec"];
    let stored = items(&spec["versions"]).iter().find(|version| version["storage"] == true)?;
    Some(ApiKind::new(&format!("{}/{}", text(&spec["group"]), text(&stored["name"])), text(&spec["names"]["kind"])))
}

fn version(kind: &Kind, version: &Version, storage: bool) -> Value {
    let schema = schema::complete(kind, &version.schema.to_value());
    let mut entry = json!({
        "name": version.name,
        "served": true,
        "storage": storage,
        "additionalPrinterColumns": columns(kind, version, &schema),
    });
    if version.deprecated {
        entry["deprecated"] = json!(true);
    }
    if schema["properties"]["status"].is_object() {
        entry["subresources"] = json!({"status": {}});
    }
    entry["schema"] = json!({"openAPIV3Schema": schema});
    entry
}

fn columns(kind: &Kind, version: &Version, schema: &Value) -> Vec<Column> {
    let column = |name: &str, r#type: &str, json_path: &str| Column {
        name: name.to_owned(),
        r#type: r#type.to_owned(),
        json_path: json_path.to_owned(),
        priority: 0,
    };
    let mut columns = version.columns.clone();
    if columns.is_empty() && kind.is_reconciled() {
        columns.push(column("Cluster", "string", r".metadata.labels['cluster\.x-k8s\.io/cluster-name']"));
        columns.push(column("Ready", "string", r#".status.conditions[?(@.type=="Ready")].status"#));
        columns.push(column("Reason", "string", r#".status.conditions[?(@.type=="Ready")].reason"#));
        if kind.role == Role::Machine {
            columns.push(column("Provider ID", "string", ".spec.providerID"));
        }
    }
    let position = |columns: &[Column], name| columns.iter().position(|column| column.name.eq_ignore_ascii_case(name));
    // A paused object keeps its last `Ready`, and would look as if it were being looked after.
    if matches!(kind.role, Role::Cluster | Role::Machine) && position(&columns, "paused").is_none() {
        let path = format!(r#".{}[?(@.type=="Paused")].status"#, schema::conditions_path(schema));
        columns.insert(position(&columns, "age").unwrap_or(columns.len()), column("Paused", "string", &path));
    }
    if position(&columns, "age").is_none() {
        columns.push(column("Age", "date", ".metadata.creationTimestamp"));
    }
    columns
}

/// Has the API server convert between a CRD's versions by calling the webhook with this `clientConfig`.
pub fn convert_through(crd: &mut Value, client_config: Value) {
    let webhook = json!({"clientConfig": client_config, "conversionReviewVersions": ["v1"]});
    crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
}

/// Leaves a CRD with nothing to convert. It fails if objects may be stored in another version, which would be misread.
pub fn serve_stored_version_only(crd: &mut Value, stored_versions: &Value) -> Result<(), LoadError> {
    let mut storage = Value::Null;
    for version in crd["spec"]["versions"].as_array_mut().into_iter().flatten() {
        version["served"] = version["storage"].clone();
        if version["storage"] == true {
            storage = version["name"].clone();
        }
    }
    if let Some(other) = stored_versions.as_array().into_iter().flatten().find(|stored| **stored != storage) {
        let message =
            format!("CRD {} may hold objects stored as {other}, which only a webhook can convert", crd.name());
        return Err(LoadReason::WebhookNeeded.because(message));
    }
    crd["spec"]["conversion"] = json!({"strategy": "None"});
    if let Some(labels) = crd["metadata"]["labels"].as_object_mut() {
        labels.retain(|label, version| label != CONTRACT_LABEL || *version == storage);
    }
    Ok(())
}

/// Says why `wanted` must not replace the `installed` CRD.
pub fn check_replacement(installed: &Value, wanted: &Value) -> Result<(), LoadError> {
    let name = installed.name();
    let plugin = wanted.label(names::PLUGIN_LABEL).unwrap_or_default();
    // A provider that is installed over the host's CRDs leaves the plugin's label on them.
    let is_hosts = installed.label(names::PROVIDER_LABEL).is_none_or(|provider| provider == names::PROVIDER);
    match installed.label(names::PLUGIN_LABEL) {
        Some(owner) if owner != plugin => {
            return Err(LoadReason::KindTaken.because(format!(
                "CRD {name} belongs to plugin {owner}, and only one plugin can define a kind. To run {plugin} instead, \
                 delete WasmProvider {owner} and then its CRDs, once they have no objects left"
            )));
        }
        Some(_) if is_hosts => {}
        _ => {
            let advice = format!("to take its objects over, run `capwasm adopt {plugin}`");
            return Err(
                LoadReason::KindTaken.because(format!("CRD {name} was installed by another provider: {advice}"))
            );
        }
    }
    let served = wanted["spec"]["versions"].as_array().map_or(&[][..], Vec::as_slice);
    let mut stored = installed["status"]["storedVersions"].as_array().into_iter().flatten();
    match stored.find(|stored| served.iter().all(|version| version["name"] != **stored)) {
        Some(lost) => Err(LoadReason::StoredVersionDropped.because(format!(
            "CRD {name} may hold objects stored as {lost}, and this file does not have that version"
        ))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::merge::applied;

    fn plugin(cluster_status: Value) -> Descriptor {
        let kind = |name: &str, role, status: &Value| Kind {
            group: names::INFRASTRUCTURE_GROUP.into(),
            kind: name.into(),
            role,
            versions: vec![Version {
                name: "v1".into(),
                schema: json!({"properties": status}).into(),
                columns: vec![],
                deprecated: false,
            }],
            ..Kind::default()
        };
        let kinds = vec![
            kind("ToyCluster", Role::Cluster, &json!({"status": {"type": "object", "properties": cluster_status}})),
            kind("ToyClusterTemplate", Role::Template, &json!({})),
            kind("ToyMachine", Role::Machine, &json!({"metadata": {"default": {"name": "x"}}})),
        ];
        Descriptor { name: "toy".into(), kinds, ..Descriptor::default() }
    }

    fn crds(descriptor: &Descriptor) -> Vec<Value> {
        descriptor.kinds.iter().map(|kind| build("toy", descriptor, kind)).collect()
    }

    #[test]
    fn a_bare_kind_gets_the_contracts_names_label_and_fields() {
        let machine = &crds(&plugin(json!({})))[2];
        assert_eq!(machine.name(), "toymachines.infrastructure.cluster.x-k8s.io");
        assert_eq!(machine["spec"]["names"]["listKind"], "ToyMachineList");
        assert_eq!(machine.label("cluster.x-k8s.io/v1beta2"), Some("v1"));
        let fields = &machine["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"];
        assert_eq!(fields["metadata"], json!({"type": "object"}));
        assert_eq!(fields["spec"]["properties"]["providerID"]["type"], "string");
        let status: Vec<_> = fields["status"]["properties"].as_object().unwrap().keys().collect();
        assert_eq!(status, ["addresses", "conditions", "failureDomain", "initialization"]);
    }

    #[test]
    fn a_kind_is_in_its_providers_category_only_if_it_bears_that_name() {
        let categories = |name: &str| {
            crds(&Descriptor { name: name.into(), ..plugin(json!({})) })[0]["spec"]["names"]["categories"].clone()
        };
        assert_eq!(categories("toy"), json!(["cluster-api", "toy"]));
        assert_eq!(categories("all"), json!(["cluster-api"]));
    }

    #[test]
    fn a_map_of_failure_domains_keeps_the_kind_and_its_template_on_the_old_contract() {
        let crds = crds(&plugin(json!({"failureDomains": {"type": "object"}})));
        let labels = |contract| crds.iter().map(|crd| crd.label(contract).is_some()).collect::<Vec<_>>();
        assert_eq!(labels("cluster.x-k8s.io/v1beta1"), [true, true, false]);
        assert_eq!(labels("cluster.x-k8s.io/v1beta2"), [false, false, true]);
    }

    #[test]
    fn a_version_with_a_list_speaks_the_new_contract_for_as_long_as_it_is_served() {
        let mut descriptor = plugin(json!({"failureDomains": {"type": "object"}}));
        for kind in &mut descriptor.kinds[..2] {
            kind.versions.push(Version {
                name: "v2".into(),
                schema: json!({}).into(),
                columns: vec![],
                deprecated: false,
            });
        }
        for mut crd in crds(&descriptor).into_iter().take(2) {
            assert_eq!((crd.label(OLD_CONTRACT_LABEL), crd.label(CONTRACT_LABEL)), (Some("v1"), Some("v2")));
            assert_eq!(
                serve_stored_version_only(&mut crd.clone(), &json!(["v2", "v1"])).unwrap_err().cause().reason,
                "WebhookNeeded"
            );
            serve_stored_version_only(&mut crd, &json!(["v1"])).unwrap();
            assert_eq!((crd.label(OLD_CONTRACT_LABEL), crd.label(CONTRACT_LABEL)), (Some("v1"), None));
            assert_eq!([0, 1].map(|index| crd["spec"]["versions"][index]["served"] == true), [true, false]);
        }
    }

    #[test]
    fn a_crd_is_replaced_only_by_its_own_plugin_and_without_losing_a_stored_version() {
        let wanted = crds(&plugin(json!({}))).remove(0);
        let refusal =
            |patch| check_replacement(&applied(&wanted, &patch), &wanted).err().map(|error| error.cause().reason);
        let owner = |plugin: Value| json!({"metadata": {"labels": {names::PLUGIN_LABEL: plugin}}});
        assert_eq!(refusal(json!({"status": {"storedVersions": ["v1"]}})), None);
        assert_eq!(refusal(json!({"status": {"storedVersions": ["v0", "v1"]}})).unwrap(), "StoredVersionDropped");
        assert_eq!(refusal(owner(json!("other"))).unwrap(), "KindTaken");
        assert_eq!(refusal(owner(Value::Null)).unwrap(), "KindTaken");
        let reinstalled = json!({"metadata": {"labels": {names::PROVIDER_LABEL: "infrastructure-toy"}}});
        assert_eq!(refusal(reinstalled).unwrap(), "KindTaken");
    }
}
