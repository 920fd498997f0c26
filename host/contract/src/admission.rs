//! What Cluster API needs admission to let through, whatever a plugin says.

use crate::ownership::{id_pointer, unique_id};
use crate::{ObjectExt, TreeExt, merge};
use capwasm_descriptor::{Kind, Role};
use serde_json::{Value, json};

const TOPOLOGY_DRY_RUN_ANNOTATION: &str = "topology.cluster.x-k8s.io/dry-run";

/// How much of a plugin's validation applies to a request.
#[derive(Debug, PartialEq)]
pub enum Validation {
    None,
    /// As for a new object, so that nothing is immutable.
    AsNew,
    AsUpdate,
}

pub fn validation<O: ObjectExt>(role: Role, object: &O, old: Option<&O>, is_dry_run: bool) -> Validation {
    match old {
        None => Validation::AsNew,
        Some(old) if only_sets_contract_fields(object, old) => Validation::None,
        // Core finds out by a dry run whether a template has changed and must be replaced.
        Some(_) if role == Role::Template && is_dry_run && object.annotation(TOPOLOGY_DRY_RUN_ANNOTATION).is_some() => {
            Validation::AsNew
        }
        Some(_) => Validation::AsUpdate,
    }
}

/// Puts back the unique ID that an update's spec leaves out, as `kubectl replace` with the original manifest does.
pub fn keep_unique_id(kind: &Kind, spec: &mut Value, old: &impl ObjectExt) {
    let Some(pointer) = id_pointer(kind) else { return };
    let Some(in_spec) = pointer.strip_prefix("/spec").filter(|in_spec| spec.text_at(in_spec).is_none()) else { return };
    if let Some(id) = old.part(&pointer).text_at("") {
        merge::apply(spec, &in_spec[1..].rsplit('/').fold(json!(id), |inner, field| json!({field: inner})));
    }
}

/// Whether an update changes the unique ID. If a running machine could be given another's ID, both would look
/// provisioned, and the rightful holder might be the one that is blocked.
pub fn changes_unique_id(kind: &Kind, object: &impl ObjectExt, old: &impl ObjectExt) -> bool {
    id_pointer(kind)
        .is_some_and(|pointer| unique_id(old, &pointer).is_some_and(|id| unique_id(object, &pointer) != Some(id)))
}

/// Whether the two specs differ at most in the contract's fields that `old` has yet to be given.
fn only_sets_contract_fields(object: &impl ObjectExt, old: &impl ObjectExt) -> bool {
    let specs = [object.part("/spec"), old.part("/spec")];
    let lacks_endpoint = specs[1].text_at("/controlPlaneEndpoint/host").is_none();
    let [new, earlier] = specs.map(|spec| {
        let mut spec = if let Value::Object(fields) = spec { fields } else { Default::default() };
        if old.provider_id().is_none() && spec.get("template").is_none_or(Value::is_null) {
            spec.remove("providerID");
        }
        if lacks_endpoint {
            spec.remove("controlPlaneEndpoint");
        }
        spec
    });
    new == earlier
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unique_id_is_set_once_and_comes_back_when_an_update_leaves_it_out() {
        let kind = Kind { unique_id: Some("spec.server.id".into()), ..Kind::default() };
        let [none, one, upper, other] =
            [json!(null), json!("a"), json!("A"), json!("b")].map(|id| json!({"spec": {"server": {"id": id}}}));
        assert!(!changes_unique_id(&kind, &one, &none) && !changes_unique_id(&kind, &upper, &one));
        assert!(changes_unique_id(&kind, &other, &one) && changes_unique_id(&kind, &none, &one));
        let mut replaced = json!({"spec": {"size": 1}});
        keep_unique_id(&kind, &mut replaced["spec"], &one);
        assert_eq!(replaced, json!({"spec": {"size": 1, "server": {"id": "a"}}}));
    }

    #[test]
    fn the_host_may_always_fill_in_a_first_provider_id_or_endpoint_and_anyone_may_change_metadata() {
        let endpoint = |host: &str| json!({"controlPlaneEndpoint": {"host": host, "port": 6443}});
        for (old, new, expected) in [
            (json!({"size": 1}), json!({"size": 1}), Validation::None),
            (json!({"size": 1}), json!({"size": 1, "providerID": "a"}), Validation::None),
            (json!({"size": 1}), json!({"size": 2, "providerID": "a"}), Validation::AsUpdate),
            (json!({"providerID": "a"}), json!({"providerID": "b"}), Validation::AsUpdate),
            (endpoint(""), endpoint("a"), Validation::None),
            (endpoint("a"), endpoint("b"), Validation::AsUpdate),
        ] {
            let [old, new] = [old, new].map(|spec| json!({"spec": spec}));
            assert_eq!(validation(Role::Machine, &new, Some(&old), false), expected, "{old} to {new}");
        }
    }

    #[test]
    fn a_template_may_change_only_in_a_dry_run_that_bears_cores_annotation() {
        let (old, plain) = (json!({"spec": {"template": 1}}), json!({"spec": {"template": 2}}));
        let annotated =
            json!({"spec": {"template": 2}, "metadata": {"annotations": {TOPOLOGY_DRY_RUN_ANNOTATION: ""}}});
        assert_eq!(validation(Role::Template, &annotated, Some(&old), true), Validation::AsNew);
        assert_eq!(validation(Role::Template, &annotated, Some(&old), false), Validation::AsUpdate);
        assert_eq!(validation(Role::Template, &plain, Some(&old), true), Validation::AsUpdate);
        assert_eq!(validation(Role::Machine, &annotated, Some(&old), true), Validation::AsUpdate);
    }
}
