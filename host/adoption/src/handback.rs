//! The steps that leave a fleet ready for upstream to be installed over it.

use crate::plan::{Action, Plan, Write};
use crate::survey::{StoredKind, Survey};
use crate::{Allowed, crds, credentials, items, objects, some_of, text};
use capwasm_contract::{ObjectExt, names};
use capwasm_descriptor::Role;
use capwasm_operator::Origin;
use capwasm_runtime::{Part, release_patch};
use serde_json::{Value, json};

pub fn plan(survey: &Survey, allowed: Allowed) -> Plan {
    let (plugin, Origin { provider, namespace, .. }) = (&survey.plugin, &survey.origin);
    let mut plan =
        Plan { heading: format!("Plugin {plugin} hands its objects back to {provider}."), ..Plan::default() };
    let marked = survey.kinds.iter().filter(|stored| stored.crd.label(names::PLUGIN_LABEL) == Some(plugin));
    let (hosts, reinstalled): (Vec<_>, Vec<_>) = marked.partition(|stored| crds::is_hosts(&stored.crd, plugin));
    if hosts.is_empty() && reinstalled.is_empty() {
        return plan;
    }
    if !allowed.unfinished_machines {
        plan.refusals.extend(unfinished_machines(survey, &hosts));
    }
    let beyond = objects::beyond_upstream(survey);
    if allowed.lost_fields {
        plan.notes.extend(beyond);
    } else if !beyond.is_empty() {
        plan.refusals.extend(beyond);
        let advice = "replace those objects while the plugin runs, or pass --allow-lost-fields";
        plan.refusals
            .push(format!("upstream would drop those fields, and act as if they had never been set: {advice}"));
    }
    if survey.wasm_provider.is_some() {
        plan.refusals.push(format!("the plugin may still be running: run `kubectl delete wasmprovider {plugin}`"));
    }
    if credentials::any_with_host(survey) && !survey.has_upstream_namespace {
        plan.refusals.push(format!(
            "upstream needs a namespace for its credentials: run `kubectl create namespace {namespace}`"
        ));
    }
    credentials::hand_back(survey, &mut plan);
    plan.step("Remove the plugin's finalizer from its IPAddressClaims".to_owned(), released_claims(survey));
    // The host takes these off by itself, if it is up.
    for configuration in &survey.webhook_configurations {
        plan.step(format!("Take the plugin out of {}", configuration.key()), without_entry(configuration, plugin));
    }
    plan.step(format!("Delete ClusterRole {}", survey.lease_role_name()), survey.lease_role.iter().map(Write::delete));

    // Upstream may refuse to start beside CRDs that are not its own. They go first, while the others still show them up.
    let (adopted, added): (Vec<_>, Vec<_>) = hosts.into_iter().partition(|stored| Origin::of(&stored.crd).is_some());
    let is_on_record = !adopted.is_empty() || !reinstalled.is_empty();
    let (empty, used): (Vec<_>, Vec<_>) =
        added.into_iter().partition(|stored| stored.objects.is_empty() && stored.unreadable.is_none());
    for StoredKind { crd, .. } in empty {
        plan.step(
            format!("Delete CRD {}, which the host added and which has no objects", crd.name()),
            [Write::delete(crd)],
        );
    }
    for StoredKind { crd, objects, .. } in used.iter().filter(|_| is_on_record) {
        let objects = some_of(objects.iter().map(Value::key));
        plan.refusals.push(format!("upstream had no CRD {}: delete {objects} while the plugin runs", crd.name()));
    }
    for StoredKind { crd, .. } in used.into_iter().chain(adopted) {
        if !crds::stale_versions(crd).is_empty() {
            let advice = "let the host run the plugin, with webhooks, until it has rewritten them";
            plan.refusals.push(format!("objects of CRD {} may be stored in an older version: {advice}", crd.name()));
        }
        plan.step(
            format!("Give CRD {} upstream's labels, and no webhook", crd.name()),
            Write::update(crd, &crds::handed_back(crd)),
        );
    }
    for StoredKind { crd, .. } in reinstalled {
        plan.step(format!("Take the host's marks off CRD {}", crd.name()), Write::update(crd, &crds::unmarked(crd)));
    }
    plan
}

/// Upstream knows nothing of the plugin's notes on work under way, so it might start a second server or leave one.
fn unfinished_machines(survey: &Survey, kinds: &[&StoredKind]) -> Option<String> {
    let is_machine = |stored: &&&StoredKind| {
        crds::own_kind(&survey.descriptor, &stored.crd).is_some_and(|kind| kind.role == Role::Machine)
    };
    let machines = kinds.iter().filter(is_machine).flat_map(|stored| &stored.objects);
    let is_unfinished = |machine: &&Value| machine.is_deleting() || text(&machine["spec"]["providerID"]).is_empty();
    let unfinished = Vec::from_iter(machines.filter(is_unfinished).map(Value::key));
    (!unfinished.is_empty()).then(|| {
        format!(
            "{}: still being made or deleted. Let the plugin finish, or pass --allow-unfinished and check their servers",
            some_of(unfinished)
        )
    })
}

/// With that finalizer, an address would never return to its pool. Only claims of the plugin's own objects are touched.
fn released_claims(survey: &Survey) -> impl Iterator<Item = Write> {
    let is_own = |owner: &Value| survey.objects().any(|object| object["metadata"]["uid"] == owner["uid"]);
    let claims = survey
        .address_claims
        .iter()
        .filter(move |claim| items(&claim["metadata"]["ownerReferences"]).iter().any(is_own));
    claims.filter_map(|claim| {
        let patch = release_patch(claim, |one| Some(one) == survey.predecessor.unknown_claim_finalizer.as_deref())?;
        Some(Write::new(claim, Action::Patch(Part::Main, patch)))
    })
}

fn without_entry(configuration: &Value, plugin: &str) -> Option<Write> {
    let (name, hooks) = (format!("{plugin}.wasm.cluster.x-k8s.io"), items(&configuration["webhooks"]));
    let others: Vec<_> = hooks.iter().filter(|hook| hook["name"] != name).collect();
    // Conditional, since the list is replaced whole and other plugins have entries in it.
    let patch = json!({"metadata": {"resourceVersion": configuration.resource_version()}, "webhooks": others});
    (others.len() < hooks.len()).then(|| Write::new(configuration, Action::Patch(Part::Main, patch)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{self, carry_out, descriptions};
    use capwasm_contract::crd;

    fn plan(survey: &Survey) -> Plan {
        super::plan(survey, Allowed::default())
    }

    /// With a further kind, as the host leaves it.
    fn adopted() -> Survey {
        let mut survey = fixtures::adopted();
        let crd = crd::build("box", &survey.descriptor, &survey.descriptor.kinds[1]);
        survey.kinds.push(StoredKind { crd, ..StoredKind::default() });
        survey
    }

    #[test]
    fn upstream_gets_its_labels_back_and_sees_no_added_crd() {
        let mut survey = adopted();
        let hooks = json!([{"name": "box.wasm.cluster.x-k8s.io"}, {"name": "other.wasm.cluster.x-k8s.io"}]);
        survey.webhook_configurations[0]["webhooks"] = hooks.clone();
        let after = carry_out(&survey, &plan(&survey), usize::MAX);

        let mut labels = fixtures::survey().kinds[0].crd["metadata"]["labels"].take();
        labels["clusterctl.cluster.x-k8s.io"] = json!("");
        assert_eq!(after.kinds[0].crd["metadata"]["labels"], labels);
        assert_eq!(after.webhook_configurations[0]["webhooks"], json!([hooks[1]]));
        assert_eq!((after.kinds.len(), &after.lease_role), (2, &None));
        assert_eq!(descriptions(&plan(&after)), [""; 0]);
    }

    #[test]
    fn a_secret_loses_the_hosts_finalizer_and_keeps_upstreams() {
        let mut survey = adopted();
        let finalizers = ["box/infrastructure.cluster.x-k8s.io", "wasm.cluster.x-k8s.io/box"];
        fixtures::add_secret(&mut survey, "old-system", "identity", json!({}))["metadata"]["finalizers"] =
            json!(finalizers);
        let after = carry_out(&survey, &plan(&survey), usize::MAX);
        assert_eq!(after.secret("old-system", "identity").unwrap().finalizers(), finalizers[..1]);
    }

    #[test]
    fn a_secret_beside_the_host_is_copied_to_upstream_only_if_that_has_none() {
        let mut survey = adopted();
        fixtures::add_secret(&mut survey, "host", "global", json!({"password": "other"}));
        let refused = plan(&survey);
        assert!(refused.refusals.len() == 1 && refused.refusals[0].contains("host/global"), "{refused}");
        assert!(!refused.to_string().contains("Copy Secret"), "{refused}");

        survey.secrets.remove(&("old-system".into(), "global".into()));
        let after = carry_out(&survey, &plan(&survey), usize::MAX);
        assert_eq!(after.secret("old-system", "global").unwrap()["data"], json!({"password": "other"}));

        fixtures::add_secret(&mut survey, "host", "global", json!({}))["type"] =
            json!("kubernetes.io/service-account-token");
        assert!(!plan(&survey).to_string().contains("global"));
    }

    #[test]
    fn a_crd_over_which_upstream_is_back_loses_only_what_the_host_added() {
        let (mut survey, upstreams) = (adopted(), fixtures::survey().kinds.remove(0).crd);
        fixtures::edit(&mut survey.kinds[0].crd, json!({"metadata": upstreams["metadata"], "spec": upstreams["spec"]}));
        let after = carry_out(&survey, &plan(&survey), usize::MAX);
        let mut expected = upstreams["metadata"].clone();
        expected["labels"]["clusterctl.cluster.x-k8s.io"] = json!("");
        assert_eq!((&after.kinds[0].crd["metadata"], after.kinds.len()), (&expected, 2));
        assert_eq!(after.kinds[0].crd["spec"]["conversion"]["strategy"], "Webhook");
    }

    #[test]
    fn each_object_with_a_field_that_upstream_lacks_is_named_and_needs_the_flag() {
        let mut survey = adopted();
        let kind = survey.descriptor.kinds[0].group_kind();
        survey.predecessor =
            survey.predecessor.unknown_field(kind.clone(), "spec.pool").unknown_field(kind, "spec.disks.tier");
        let specs = [json!({"pool": "", "disks": [{"size": 1}]}), json!({"pool": "p", "disks": [{}, {"tier": 0}]})];
        survey.kinds[0].objects.extend(specs.map(fixtures::object));
        let (named, refused) =
            ("Box team/a sets spec.pool and spec.disks.tier, which upstream does not know", plan(&survey));
        assert!(refused.refusals.len() == 2 && refused.refusals[0] == named, "{refused}");
        let allowed = super::plan(&survey, Allowed { lost_fields: true, ..Allowed::default() });
        assert_eq!((allowed.notes, allowed.refusals.len()), (vec![named.to_owned()], 0));
    }

    #[test]
    fn nothing_is_handed_back_while_the_plugin_runs_or_upstream_could_not_carry_on() {
        assert_eq!(plan(&adopted()).refusals, [""; 0]);
        type Change = fn(&mut Survey);
        let cases: [(Change, &str); 5] = [
            (|s| s.descriptor.kinds[0].role = Role::Machine, "Box team/a: still being made or deleted"),
            (|s| s.wasm_provider = Some(json!({})), "kubectl delete wasmprovider box"),
            (
                |s| {
                    s.secrets.clear();
                    s.has_upstream_namespace = false;
                    fixtures::add_secret(s, "host", "global", json!({}));
                },
                "kubectl create namespace old-system",
            ),
            (|s| s.kinds[2].objects = s.kinds[0].objects.clone(), "upstream had no CRD lids."),
            (|s| s.kinds[0].crd["status"]["storedVersions"] = json!(["v1", "v2"]), "older version"),
        ];
        for (change, expected) in cases {
            let mut survey = adopted();
            change(&mut survey);
            let refusals = plan(&survey).refusals;
            assert!(refusals.len() == 1 && refusals[0].contains(expected), "{expected}: {refusals:#?}");
        }
    }
}
