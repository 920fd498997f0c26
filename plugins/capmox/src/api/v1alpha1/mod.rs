//! `v1alpha1`, by how it differs from the stored version.

mod machine;
mod schema;
mod upstream_data;

use capwasm_sdk::conversion::Version;
use capwasm_sdk::kinds::LegacyCondition;
use serde_json::{Map, Value, json};

fn version() -> Version {
    Version::new("v1alpha1").edit_schema(|root| root["required"] = Value::Null).edit(|_| {}, upstream_data::restore)
}

pub fn cluster() -> Version {
    let version = cluster_spec("spec");
    let version = version
        .moved("status.inClusterIPPoolRef", "status.inClusterIpPoolRef")
        .without("status.inClusterZoneRef")
        .without("status.nodeLocations.controlPlane[].zone")
        .without("status.nodeLocations.workers[].zone");
    status(version).keywords("status.ready", json!({"default": false})).column("Endpoint", ".spec.controlPlaneEndpoint")
}

pub fn cluster_template() -> Version {
    // The patches of older ClusterClasses write below this place, and fail if it is not there.
    let add_place = |object: &mut Value| {
        if let Some(spec) = at(object, "spec.template.spec") {
            spec.insert("cloneSpec".into(), json!({"machineSpec": {"controlPlane": {"sourceNode": "pve1"}}}));
        }
    };
    let version = cluster_spec("spec.template.spec");
    version.edit(add_place, |_| {}).with("status", json!({"type": "object", "description": "Not used."}))
}

pub fn machine() -> Version {
    let version = machine_spec("spec").recoded(
        "status.ipAddresses",
        schema::first_addresses(),
        machine::first_addresses,
        machine::address_list,
    );
    status(version).column("Node", ".status.proxmoxNode").column("Provider_ID", ".spec.providerID")
}

pub fn machine_template() -> Version {
    machine_spec("spec.template.spec")
}

fn cluster_spec(path: &'static str) -> Version {
    let version = version()
        .without(&format!("{path}.zoneConfig"))
        .edit_schema(move |root| schema::cluster(schema::at(root, path)));
    version.edit(|_| {}, move |object| drop(at(object, path).map(|spec| spec.remove("cloneSpec"))))
}

fn machine_spec(path: &'static str) -> Version {
    let edit = move |change: fn(&mut Map<String, Value>)| {
        move |object: &mut Value| at(object, path).into_iter().for_each(change)
    };
    version()
        .edit_schema(move |root| schema::machine(schema::at(root, path)))
        .edit(edit(machine::from_stored), edit(machine::to_stored))
}

fn status(version: Version) -> Version {
    let unused = || json!({"type": "string", "description": "Not used."});
    let conditions =
        json!({"type": "array", "description": "The object's state.", "items": schema::of::<LegacyCondition>()});
    version
        .ready_flag()
        .with("status.failureReason", unused())
        .with("status.failureMessage", unused())
        .recoded(
            "status.conditions",
            conditions,
            |list| each(list, older_condition),
            |list| each(list, standard_condition),
        )
        .column("Cluster", crate::CLUSTER_COLUMN)
        .column("Ready", ".status.ready")
}

fn older_condition(condition: &mut Map<String, Value>) {
    condition.remove("observedGeneration");
}

fn standard_condition(condition: &mut Map<String, Value>) {
    condition.remove("severity");
    for (field, filler) in [("reason", "APIConversionReason"), ("message", "API Conversion")] {
        if condition.get(field).is_none_or(|text| text == "") {
            condition.insert(field.into(), filler.into());
        }
    }
}

fn each(mut list: Value, change: fn(&mut Map<String, Value>)) -> Value {
    objects(Some(&mut list)).for_each(change);
    list
}

fn objects(list: Option<&mut Value>) -> impl Iterator<Item = &mut Map<String, Value>> {
    list.and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

fn at<'a>(object: &'a mut Value, path: &str) -> Option<&'a mut Map<String, Value>> {
    path.split('.').try_fold(object, |value, name| value.get_mut(name))?.as_object_mut()
}

#[cfg(test)]
mod tests;
