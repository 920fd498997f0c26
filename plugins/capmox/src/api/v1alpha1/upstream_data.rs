//! A `v1alpha1` manifest that was exported under the upstream provider carries its `v1alpha2` form in an annotation.

use super::machine::{self, ROUTING};
use serde_json::{Value, json};

const ANNOTATION: &str = "cluster.x-k8s.io/conversion-data";

/// Gives a converted object the fields that `v1alpha1` lacks, and removes the annotation.
pub fn restore(object: &mut Value) {
    let text = super::at(object, "metadata.annotations").and_then(|annotations| annotations.remove(ANNOTATION));
    let Some(kept) = text.and_then(|text| serde_json::from_str::<Value>(text.as_str()?).ok()) else { return };
    let path = if object["spec"]["template"].is_object() { "/spec/template/spec" } else { "/spec" };
    let (Some(spec), Some(kept)) = (object.pointer_mut(path), kept.pointer(path)) else { return };
    copy(spec, kept, &["zoneConfig"]);
    let Some(network) = spec.get_mut("network") else { return };
    copy(network, &kept["network"], &["zone"]);
    for list in ["networkDevices", "vrfs"] {
        for entry in network.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            let mut all = kept["network"][list].as_array().into_iter().flatten();
            if let Some(kept) = all.find(|kept| kept["name"] == entry["name"]) {
                restore_entry(entry, kept);
            }
        }
    }
}

/// What has been edited since the export stays as it is.
fn restore_entry(entry: &mut Value, kept: &Value) {
    if !entry.is_object() {
        return;
    }
    let kept_pools = kept["ipPoolRef"].as_array().map_or(&[][..], Vec::as_slice);
    if entry["ipPoolRef"].as_array().is_none_or(|pools| pools.iter().all(|pool| kept_pools.contains(pool))) {
        copy(entry, kept, &["ipPoolRef"]);
    }
    copy(entry, kept, &["queues"]);
    if entry.get("defaultIPv4").is_some() {
        // The conversion has set both for the first device, whatever they were.
        ["defaultIPv4", "defaultIPv6"].into_iter().for_each(|flag| entry[flag] = json!(kept[flag] == true));
        return copy(entry, kept, &machine::NOT_ON_THE_FIRST_DEVICE);
    }
    copy(entry, kept, &["defaultIPv4", "defaultIPv6"]);
    for list in ROUTING {
        for one in entry.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            let is_same = |kept: &&Value| ["to", "from", "via"].into_iter().all(|field| kept[field] == one[field]);
            if let Some(kept) = kept[list].as_array().into_iter().flatten().find(is_same) {
                copy(one, kept, &["is6"]);
            }
        }
    }
}

fn copy(to: &mut Value, from: &Value, fields: &[&str]) {
    let found = fields.iter().filter_map(|field| Some((field.to_string(), from.get(field)?.clone())));
    if let Some(to) = to.as_object_mut() {
        to.extend(found);
    }
}
