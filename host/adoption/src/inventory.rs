//! clusterctl's record of the providers in a management cluster.

use crate::text;
use capwasm_contract::ObjectExt;
use capwasm_descriptor::ApiKind;
use serde_json::Value;

pub const API_VERSION: &str = "clusterctl.cluster.x-k8s.io/v1alpha3";

pub fn kind() -> ApiKind {
    ApiKind::new(API_VERSION, "Provider")
}

/// A release candidate counts as its release.
pub(crate) fn numbers(version: &str) -> Option<[u32; 3]> {
    let parts = version.trim_start_matches('v').split(['-', '+']).next()?.split('.');
    parts.map(|part| part.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// `clusterctl move` wants each of the source's providers on the target, in that release or a later one.
pub fn obstacles_to_move(source: &[Value], target: &[Value]) -> Vec<String> {
    let obstacle = |entry: &Value| {
        let (label, name, version) = (entry.name(), text(&entry["providerName"]), text(&entry["version"]));
        let is_same = |other: &&Value| other["providerName"] == name && other["type"] == entry["type"];
        let Some(found) = target.iter().find(is_same) else {
            let flag = match text(&entry["type"]).trim_end_matches("Provider") {
                "ControlPlane" => "control-plane".to_owned(),
                "RuntimeExtension" => "runtime-extension".to_owned(),
                sort => sort.to_lowercase(),
            };
            return Some(format!(
                "clusterctl's inventory on the target lacks {label}: run `clusterctl init --{flag} {name}:{version}` there"
            ));
        };
        let there = text(&found["version"]);
        (numbers(there)? < numbers(version)?).then(|| {
            format!("the target has {label} {there}: upgrade it to {version}, with `clusterctl upgrade apply`")
        })
    };
    source.iter().filter_map(obstacle).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn releases_are_ordered_by_number() {
        assert!(numbers("v1.9.12") < numbers("v1.11.0") && numbers("1.11.0-rc.1") == numbers("v1.11.0"));
        assert_eq!(["latest", "v1.11", "v1.2.3.4", ""].map(numbers), [None; 4]);
    }

    #[test]
    fn a_move_needs_each_provider_on_the_target_in_no_earlier_release() {
        let entry = |sort: &str, version: &str| json!({"metadata": {"name": "label"}, "providerName": "kubeadm", "type": sort, "version": version});
        let obstacles = |there| obstacles_to_move(&[entry("ControlPlaneProvider", "v1.11.0")], &[there]).join("\n");
        assert_eq!(obstacles(entry("ControlPlaneProvider", "v1.12.0")), "");
        assert!(obstacles(entry("ControlPlaneProvider", "v1.9.0")).contains("upgrade it to v1.11.0"));
        assert!(obstacles(entry("BootstrapProvider", "v1.11.0")).contains("init --control-plane kubeadm:v1.11.0`"));
    }
}
