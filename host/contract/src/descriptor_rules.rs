//! What a descriptor must satisfy before the host acts on any of it.

use crate::names::{INFRASTRUCTURE_GROUP, is_dns_label, is_providers_finalizer, is_qualified_name, is_within};
use capwasm_descriptor::{Descriptor, Kind, Role, Scope};
use std::collections::BTreeSet;

const MAX_KINDS: usize = 64;
/// Each kind under `wakes` costs a watch on the API server.
const MAX_WAKING_KINDS: usize = 64;

/// Says what is wrong with a descriptor.
pub fn check_descriptor(descriptor: &Descriptor) -> Result<(), String> {
    if !is_dns_label(&format!("infrastructure-{}", descriptor.name)) {
        return Err(format!("name {:?} must be 1 to 48 lower-case letters, digits and hyphens", descriptor.name));
    }
    if descriptor.version.len() > 64 || !descriptor.version.chars().all(|character| character.is_ascii_graphic()) {
        return Err("version must be at most 64 printable characters without spaces".to_owned());
    }
    if !(1..=MAX_KINDS).contains(&descriptor.kinds.len()) {
        return Err(format!("a plugin has 1 to {MAX_KINDS} kinds, not {}", descriptor.kinds.len()));
    }
    let waking = descriptor.kinds.iter().flat_map(|kind| &kind.wakes).collect::<BTreeSet<_>>().len();
    if waking > MAX_WAKING_KINDS {
        return Err(format!("a plugin has at most {MAX_WAKING_KINDS} kinds under wakes, not {waking}"));
    }
    let mut crds = BTreeSet::new();
    for kind in &descriptor.kinds {
        let repeated = !crds.insert(kind.group_kind().crd_name());
        let problem = if repeated { Some("is defined twice") } else { problem_with(kind) };
        if let Some(problem) = problem {
            return Err(format!("kind {} {problem}", kind.group_kind().to_string().escape_debug()));
        }
    }
    Ok(())
}

fn problem_with(kind: &Kind) -> Option<&'static str> {
    let is_contract_object = matches!(kind.role, Role::Cluster | Role::Machine);
    let is_name = kind.kind.starts_with(|first: char| first.is_ascii_uppercase())
        && kind.kind.len() <= 59
        && kind.kind.chars().all(|character| character.is_ascii_alphanumeric());
    let rules = [
        (
            is_within(&kind.group, INFRASTRUCTURE_GROUP) && kind.group.split('.').all(is_dns_label),
            "is outside the group infrastructure.cluster.x-k8s.io",
        ),
        (is_name, "needs a CamelCase name of letters and digits"),
        (kind.role != Role::Template || kind.kind.ends_with("Template"), "is a template, so its name ends in Template"),
        (kind.role == Role::Helper || kind.scope == Scope::Namespaced, "must be namespaced"),
        (!kind.versions.is_empty(), "has no version"),
        (kind.versions.iter().all(|version| is_dns_label(&version.name)), "has a version with a bad name"),
        (kind.versions.iter().all(|version| version.schema.is_object()), "has a schema that is not an object"),
        (kind.short_names.iter().all(|name| is_dns_label(name)), "has a bad short name"),
        (kind.finalizer.is_some() || !is_contract_object, "needs a finalizer"),
        (kind.finalizer.is_none() || kind.is_reconciled(), "has a finalizer but is not reconciled"),
        (
            kind.finalizer.as_deref().is_none_or(is_own_finalizer),
            "has a finalizer that is malformed or not its to hold",
        ),
        (
            kind.unique_id.as_deref().is_none_or(|path| path.starts_with("spec.") && !path.contains(['[', '/', '~'])),
            "has a uniqueID that is not one field under spec",
        ),
        (
            kind.waits.iter().filter_map(|wait| wait.condition.as_deref()).all(is_qualified_name),
            "has a wait with a bad condition type",
        ),
    ];
    rules.into_iter().find(|(holds, _)| !holds).map(|(_, problem)| problem)
}

/// A plugin may remove the finalizers that it declares, so it must not be able to declare somebody else's.
fn is_own_finalizer(finalizer: &str) -> bool {
    is_qualified_name(finalizer) && is_providers_finalizer(finalizer)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::merge::applied;
    use serde_json::{Value, json};

    fn check(kinds: &[Value]) -> Result<(), String> {
        let machine = json!({
            "group": INFRASTRUCTURE_GROUP, "kind": "ToyMachine", "role": "machine",
            "finalizer": "toy.infrastructure.cluster.x-k8s.io", "versions": [{"name": "v1", "schema": {}}],
        });
        let kinds: Vec<_> = kinds.iter().map(|patch| applied(&machine, patch)).collect();
        check_descriptor(&serde_json::from_value(json!({"name": "toy", "version": "1", "kinds": kinds})).unwrap())
    }

    #[test]
    fn kinds_in_or_below_the_infrastructure_group_pass() {
        assert_eq!(check(&[json!({}), json!({"group": "a.infrastructure.cluster.x-k8s.io"})]), Ok(()));
    }

    #[test]
    fn a_plugin_cannot_have_the_host_open_any_number_of_watches() {
        let woken_by = |count| {
            let wakes: Vec<_> = (0..count).map(|n| json!({"apiVersion": format!("a.io/v{n}"), "kind": "A"})).collect();
            check(&[json!({"wakes": wakes})])
        };
        assert_eq!(woken_by(MAX_WAKING_KINDS), Ok(()));
        assert!(woken_by(MAX_WAKING_KINDS + 1).unwrap_err().contains("under wakes"));
    }

    #[test]
    fn a_kind_that_breaks_the_contract_is_named_with_its_fault() {
        for (patch, problem) in [
            (json!({"group": "cluster.x-k8s.io"}), "outside the group"),
            (json!({"group": "notinfrastructure.cluster.x-k8s.io"}), "outside the group"),
            (json!({"kind": "Toy/../x"}), "CamelCase"),
            (json!({"scope": "Cluster"}), "namespaced"),
            (json!({"role": "template"}), "ends in Template"),
            (json!({"finalizer": null}), "needs a finalizer"),
            (json!({"finalizer": "machine.cluster.x-k8s.io"}), "not its to hold"),
            (json!({"versions": []}), "no version"),
            (json!({"uniqueID": "status.id"}), "uniqueID"),
        ] {
            let error = check(&[patch]).unwrap_err();
            assert!(error.starts_with("kind Toy") && error.contains(problem), "{error}");
        }
        assert!(check(&[json!({}), json!({})]).unwrap_err().contains("twice"));
    }
}
