//! The steps from upstream to the host.
//!
//! The host starts a plugin only once all of its CRDs are the plugin's, so everything that it needs comes before those.

use crate::plan::{Action, Plan, Write};
use crate::survey::{RBAC_VERSION, StoredKind, Survey};
use crate::webhooks::upstream_webhooks;
use crate::{Trial, applied, claims, crds, credentials, grant, inventory, objects, refusals, some_of};
use capwasm_contract::ownership::{self, Evidence};
use capwasm_contract::{ObjectExt, crd, names};
use capwasm_grant::GrantSpec;
use capwasm_operator::Origin;
use capwasm_runtime::Part;
use serde_json::{Value, json};

pub fn plan(survey: &Survey) -> (Plan, GrantSpec, Option<Trial>) {
    let Origin { provider, namespace, .. } = &survey.origin;
    let release = refusals::upstream_release(survey).unwrap_or("(release unknown)");
    let count = survey.objects().count();
    let heading = format!(
        "Plugin {} takes over {count} objects from {provider} {release} in namespace {namespace}.",
        survey.plugin
    );
    let mut plan = Plan {
        heading,
        refusals: refusals::all(survey),
        upstream_running: refusals::running(survey),
        ..Plan::default()
    };
    let grant = grant::needed(survey, &mut plan);
    let (own, unserved): (Vec<_>, Vec<_>) =
        survey.kinds.iter().partition(|stored| crds::own_kind(&survey.descriptor, &stored.crd).is_some());
    let is_switching = own.iter().any(|stored| !crds::is_hosts(&stored.crd, &survey.plugin));
    let is_first_time = own.iter().all(|stored| Origin::of(&stored.crd).is_none());
    if !is_switching && is_first_time {
        let heading = format!("The host itself installed the CRDs of plugin {}.", survey.plugin);
        return (Plan { heading, ..Plan::default() }, grant, None);
    }

    credentials::bind(survey, &grant, &mut plan);
    if is_switching {
        claim(survey, &mut plan);
    }
    let trial = match &survey.wasm_provider {
        Some(provider) => applied::check(survey, provider, &grant, &mut plan)
            .map(|applied| Trial::under_applied(survey, applied, &plan)),
        None => {
            plan.notes.push(match survey.lacks_host_crd {
                true => "The host is not installed yet: install it, review the printed grant, and apply it".to_owned(),
                false => {
                    format!("There is no WasmProvider {} yet: review the printed grant, and apply it", survey.plugin)
                }
            });
            Some(Trial::under_derived(survey, grant.clone(), &plan))
        }
    };
    let_host_see_lease(survey, &mut plan);
    // Nothing answers them now, and they would refuse every write.
    for configuration in upstream_webhooks(survey) {
        plan.step(format!("Delete {}", configuration.key()), [Write::delete(configuration)]);
    }
    for StoredKind { crd, .. } in unserved {
        let description = format!("Take upstream's webhook off CRD {}, which the plugin does not serve", crd.name());
        plan.step(description, Write::update(crd, &crds::self_contained(crd)));
    }
    for stored in own {
        switch_crd(survey, stored, &mut plan);
    }
    switch_inventory(survey, &mut plan);
    (plan, grant, trial.filter(|_| is_switching))
}

/// Objects may bear stamps from an earlier time under capwasm, and have been moved or copied by upstream since.
fn claim(survey: &Survey, plan: &mut Plan) {
    for namespace in &survey.namespaces {
        let patch = claims::covering(namespace, &survey.management, survey.objects());
        let write = patch.map(|patch| Write::new(namespace, Action::Patch(Part::Main, patch)));
        plan.step(
            format!("Claim the objects of {}, which come from another management cluster", namespace.key()),
            write,
        );
    }
    let is_blocked = |object: &&Value| {
        ownership::block(*object, &Evidence::default()).is_some() && !ownership::is_from_elsewhere(*object, "")
    };
    let blocked = Vec::from_iter(survey.objects().filter(is_blocked).map(Value::key));
    if !blocked.is_empty() {
        plan.notes.push(format!(
            "The host will leave {} alone, as abandoned or a copy. Remove the annotation {} from any that is neither",
            some_of(blocked),
            names::HOME_ANNOTATION
        ));
    }
}

/// A ClusterRole, since a Role would go with upstream's namespace and not return with upstream.
fn let_host_see_lease(survey: &Survey, plan: &mut Plan) {
    let Origin { namespace, lease, .. } = &survey.origin;
    if lease.is_empty() {
        plan.notes
            .push("The plugin does not know upstream's Lease, so the host will not notice if upstream returns".into());
        return;
    }
    if survey.origin.renew_time.is_none() {
        plan.notes.push(format!(
            "There is no Lease {namespace}/{lease}. If upstream runs without leader election, the host cannot notice it"
        ));
    }
    let role = json!({
        "apiVersion": RBAC_VERSION,
        "kind": "ClusterRole",
        "metadata": {"name": survey.lease_role_name(), "labels": {"wasm.cluster.x-k8s.io/aggregate-to-host": "true"}},
        "rules": [{"apiGroups": ["coordination.k8s.io"], "resources": ["leases"], "resourceNames": [lease], "verbs": ["get"]}],
    });
    let description = format!("Let the host read the Lease {namespace}/{lease}, through {}", role.key());
    plan.step(description, Write::ensure(survey.lease_role.as_ref(), &role));
}

fn switch_crd(survey: &Survey, stored: &StoredKind, plan: &mut Plan) {
    let (installed, name) = (&stored.crd, stored.crd.name());
    let Some(kind) = crds::own_kind(&survey.descriptor, installed) else { return };
    if crds::is_hosts(installed, &survey.plugin) {
        let renewed =
            Origin::of(installed).and_then(|_| Write::update(installed, &crds::with_origin(installed, &survey.origin)));
        return plan.step(format!("Record on CRD {name} that upstream has stopped again"), renewed);
    }
    let unserved = objects::unserved_versions(installed, Some(kind)).join(" or ");
    match &stored.unreadable {
        None => migrate(stored, plan),
        Some(_) => plan.notes.push(format!(
            "Some objects of CRD {name} are stored in an older version, and may be missing from the checks and the grant. \
             The host converts and rewrites them if it serves webhooks. Run this again afterwards"
        )),
    }
    if !unserved.is_empty() && stored.unreadable.is_none() && survey.deployments.iter().any(crate::controller::is_up) {
        let command = objects::how_to_rewrite(installed);
        plan.notes.push(format!("Only upstream converts from {unserved}. Before you stop it, run {command}"));
    }
    let wanted = crd::build(&survey.plugin, &survey.descriptor, kind);
    let switched = crds::taken_over(installed, wanted, &survey.origin, stored.unreadable.is_some());
    plan.step(format!("Give CRD {name} to the plugin"), Write::update(installed, &switched));
}

fn migrate(StoredKind { crd, objects, .. }: &StoredKind, plan: &mut Plan) {
    let (stale, version) = (crds::stale_versions(crd).join(" and "), crds::storage_version(crd));
    if stale.is_empty() {
        return;
    }
    // The API server stores even an unchanged object anew if its encoding differs.
    let rewrites = objects.iter().map(|object| Write::new(object, Action::Patch(Part::Main, json!({}))));
    let record = Write::new(crd, Action::Patch(Part::Status, json!({"status": {"storedVersions": [version]}})));
    let description =
        format!("Store the {} objects of CRD {} as {version}, in place of {stale}", objects.len(), crd.name());
    plan.step(description, rewrites.chain([record]));
}

/// `clusterctl move` wants the same providers at both ends, and looks for Secrets only in their namespaces.
fn switch_inventory(survey: &Survey, plan: &mut Plan) {
    if survey.inventory.is_some() && survey.inventory_entry(names::PROVIDER).is_none() {
        let labels = json!({
            names::PROVIDER_LABEL: names::PROVIDER,
            "clusterctl.cluster.x-k8s.io": "",
            "clusterctl.cluster.x-k8s.io/core": "inventory",
        });
        let entry = json!({
            "apiVersion": inventory::API_VERSION,
            "kind": "Provider",
            "metadata": {"namespace": survey.host_namespace, "name": names::PROVIDER, "labels": labels},
            "providerName": "capwasm",
            "type": "InfrastructureProvider",
            "version": concat!("v", env!("CARGO_PKG_VERSION")),
        });
        plan.notes.push("From now on, `clusterctl upgrade` needs capwasm's repository in clusterctl.yaml".to_owned());
        plan.step(format!("Add {} to clusterctl's inventory", names::PROVIDER), Write::ensure(None, &entry));
    }
    let provider = &survey.origin.provider;
    plan.step(
        format!("Remove {provider} from clusterctl's inventory"),
        survey.inventory_entry(provider).map(Write::delete),
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{self, carry_out, descriptions};

    #[test]
    fn a_run_that_is_cut_off_after_any_write_is_finished_by_the_next() {
        let before = fixtures::survey();
        let whole = plan(&before).0;
        let expected = [
            "Bind Secret old-system/identity to https://a.example:443",
            "Let the host read the Lease old-system/leader, through ClusterRole capwasm-adopted-box",
            "Delete ValidatingWebhookConfiguration labelled",
            "Delete ValidatingWebhookConfiguration unlabelled",
            "Take upstream's webhook off CRD crates.infrastructure.cluster.x-k8s.io, which the plugin does not serve",
            "Store the 1 objects of CRD boxes.infrastructure.cluster.x-k8s.io as v2, in place of v1",
            "Give CRD boxes.infrastructure.cluster.x-k8s.io to the plugin",
            "Add infrastructure-capwasm to clusterctl's inventory",
            "Remove infrastructure-old from clusterctl's inventory",
        ];
        assert_eq!(descriptions(&whole), expected);
        let finished = carry_out(&before, &whole, usize::MAX);
        assert_eq!(descriptions(&plan(&finished).0), [""; 0]);
        for writes in 0..=expected.len() {
            let interrupted = carry_out(&before, &whole, writes);
            let rest = plan(&interrupted).0;
            assert_eq!(rest.refusals, [""; 0]);
            assert_eq!(fixtures::state(&carry_out(&interrupted, &rest, usize::MAX)), fixtures::state(&finished));
        }
    }

    #[test]
    fn a_rehearsal_says_when_only_upstream_stands_in_the_way() {
        let mut survey = fixtures::survey();
        assert!(!plan(&survey).0.awaits_only_upstream());
        survey.lease_holder = Some("upstream-pod".into());
        assert!(plan(&survey).0.awaits_only_upstream());
        survey.has_host_namespace = false;
        assert!(!plan(&survey).0.awaits_only_upstream());
    }

    #[test]
    fn a_switched_crd_has_no_part_of_upstream_but_keeps_other_peoples_labels() {
        let crd = fixtures::adopted().kinds.remove(0).crd;
        let labels = json!({
            "team": "x", names::PLUGIN_LABEL: "box", names::PROVIDER_LABEL: names::PROVIDER,
            "clusterctl.cluster.x-k8s.io": "", "cluster.x-k8s.io/v1beta2": "v2",
        });
        assert_eq!(crd["metadata"]["labels"], labels);
        assert_eq!(Vec::from_iter(crd["metadata"]["annotations"].as_object().unwrap().keys()), [Origin::ANNOTATION]);
        assert_eq!(crd["spec"]["conversion"], json!({"strategy": "None"}));
    }

    #[test]
    fn objects_that_still_need_converting_keep_their_definition_for_the_host_to_replace() {
        let mut survey = fixtures::survey();
        survey.kinds[0].unreadable = Some("no webhook".into());
        let (before, after) =
            (&survey.kinds[0].crd, carry_out(&survey, &plan(&survey).0, usize::MAX).kinds.remove(0).crd);
        assert_eq!((&after["spec"], &after["status"]), (&before["spec"], &before["status"]));
        assert!(crds::is_hosts(&after, "box"));
    }

    #[test]
    fn secrets_stay_where_they_are_with_their_values_and_finalizers() {
        let (before, after) = (fixtures::survey(), fixtures::adopted());
        let facts = |survey: &Survey| {
            let of = |secret: &Value| (secret.key(), secret["data"].clone(), secret["metadata"]["finalizers"].clone());
            Vec::from_iter(survey.secrets.values().map(of))
        };
        assert_eq!(facts(&after), facts(&before));
    }

    #[test]
    fn objects_from_another_management_cluster_are_claimed_before_the_host_can_start() {
        let mut survey = fixtures::survey();
        let object = &mut survey.kinds[0].objects[0];
        let annotations = json!({names::HOME_ANNOTATION: ownership::Stamp::text("there", object)});
        fixtures::edit(
            object,
            json!({"metadata": {"annotations": annotations, "creationTimestamp": "2030-01-01T00:00:00Z"}}),
        );
        survey.management = "here".into();
        survey.namespaces = vec![json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team"}})];
        let plan = plan(&survey).0;
        let Action::Patch(_, patch) = &plan.steps[1].writes[0].action else { panic!("{plan}") };
        assert_eq!(patch.annotation(names::CLAIM_ANNOTATION), Some("here/2030-01-01T00:00:00Z"));
        assert!(!plan.to_string().contains("will leave"), "{plan}");
    }
}
