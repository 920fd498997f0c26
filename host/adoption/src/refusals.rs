//! What must change before a fleet can be taken over.

use crate::controller::{self, Controller};
use crate::inventory::numbers;
use crate::survey::Survey;
use crate::{installers, objects, text};
use capwasm_contract::{ObjectExt, names};

/// The first whose API the host reads.
const OLDEST_CORE: &str = "v1.11.0";
const UPSTREAM_RUNS: &str = "upstream's controller runs";

pub fn all(survey: &Survey) -> Vec<String> {
    [installation(survey), releases(survey), objects::refusals(survey), installers::refusals(survey), running(survey)]
        .concat()
}

pub fn upstream_release(survey: &Survey) -> Option<&str> {
    let listed = survey.inventory_entry(&survey.origin.provider).map(|entry| text(&entry["version"]));
    let tagged = survey.deployments.first().and_then(controller::version);
    listed.into_iter().chain(tagged).find(|version| numbers(version).is_some())
}

fn releases(survey: &Survey) -> Vec<String> {
    let core = survey.inventory.iter().flatten().find(|entry| entry["type"] == "CoreProvider");
    if core.is_none() && survey.has_old_core {
        return vec![format!("Cluster API is too old: upgrade it to {OLDEST_CORE} or later")];
    }
    let checks = [
        ("Cluster API", core.map(|entry| text(&entry["version"])), OLDEST_CORE),
        (survey.origin.provider.as_str(), upstream_release(survey), survey.predecessor.oldest.as_str()),
    ];
    let refusal = |(name, installed, oldest): (&str, Option<&str>, &str)| {
        let installed = installed?;
        (numbers(installed)? < numbers(oldest)?).then(|| {
            format!("{name} is at {installed}: upgrade it to {oldest} or later, with `clusterctl upgrade apply`")
        })
    };
    checks.into_iter().filter_map(refusal).collect()
}

fn installation(survey: &Survey) -> Vec<String> {
    let mut refusals = Vec::new();
    if !survey.has_host_namespace && !survey.lacks_host_crd {
        let namespace = &survey.host_namespace;
        refusals.push(format!("there is no namespace {namespace}: install the host, or pass --host-namespace"));
    }
    for crd in survey.kinds.iter().map(|kind| &kind.crd) {
        if let Some(other) = crd.label(names::PLUGIN_LABEL).filter(|owner| *owner != survey.plugin) {
            refusals.push(format!("CRD {} belongs to plugin {other}: adopt under that name", crd.name()));
        }
        if crd.is_deleting() {
            refusals.push(format!("CRD {} is being deleted, and its objects with it: restore both first", crd.name()));
        }
    }
    for deployment in &survey.deployments {
        let controller = Controller { deployment, config_maps: &survey.config_maps };
        let is_on =
            |knob: &&_| controller.value(knob).is_ok_and(|value| value.is_some_and(|on| controller::is_true(&on)));
        refusals.extend(survey.predecessor.unsupported.iter().filter(is_on).map(|knob| {
            let knob = controller::shown(knob);
            format!(
                "{} turns on {knob}, a feature that the plugin lacks: turn it off, or stay with upstream",
                deployment.key()
            )
        }));
    }
    refusals
}

pub fn running(survey: &Survey) -> Vec<String> {
    let deployments = survey.deployments.iter().filter(|deployment| controller::is_up(deployment)).map(|deployment| {
        let (namespace, name) = (deployment.namespace(), deployment.name());
        format!(
            "{UPSTREAM_RUNS}: once the grant is applied, run `kubectl --namespace {namespace} scale deployment {name} \
             --replicas 0`, and wait for its pods to end"
        )
    });
    let (namespace, lease) = (&survey.origin.namespace, &survey.origin.lease);
    let holders = survey.lease_holder.iter();
    deployments
        .chain(
            holders.map(|holder| format!("{UPSTREAM_RUNS}: stop {holder}, which renews the Lease {namespace}/{lease}")),
        )
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{self, edit};
    use serde_json::json;

    #[test]
    fn each_obstacle_is_one_refusal_that_says_what_to_change() {
        assert_eq!(all(&fixtures::survey()), [""; 0]);
        fn mark(survey: &mut Survey, map: &str, key: &str) {
            edit(&mut survey.kinds[0].crd, json!({"metadata": {map: {key: "infra"}}}));
        }
        fn stale(survey: &mut Survey, version: &str) {
            survey.kinds[0].crd["status"]["storedVersions"] = json!([version, "v2"]);
            survey.kinds[0].unreadable = Some("no webhook".into());
        }
        type Change = fn(&mut Survey);
        let cases: [(Change, &str); 22] = [
            (|s| (s.inventory, s.has_old_core) = (None, true), "Cluster API is too old"),
            (
                |s| s.deployments[0]["spec"]["replicas"] = json!(1),
                "--namespace old-system scale deployment old --replicas 0",
            ),
            (|s| s.deployments[0]["status"]["replicas"] = json!(1), "wait for its pods"),
            (|s| s.lease_holder = Some("laptop".into()), "stop laptop, which renews the Lease old-system/leader"),
            (|s| mark(s, "annotations", "meta.helm.sh/release-name"), "Helm manages CustomResourceDefinition boxes."),
            (|s| mark(s, "annotations", "argocd.argoproj.io/tracking-id"), "Argo CD manages"),
            (|s| mark(s, "labels", "kustomize.toolkit.fluxcd.io/name"), "remove kustomize.toolkit.fluxcd.io/name"),
            (
                |s| s.deployments[0]["metadata"]["labels"]["helm.toolkit.fluxcd.io/name"] = json!("a"),
                "Flux manages Deployment",
            ),
            (|s| s.argo_applications = vec![json!({"metadata": {"name": "manager"}})], "Argo CD manages Deployment"),
            (|s| s.operator_providers = vec![json!({"metadata": {"name": "old"}})], "InfrastructureProvider old"),
            (
                |s| {
                    let owner = json!({"apiVersion": "operator.cluster.x-k8s.io/v1alpha2", "name": "renamed"});
                    s.deployments[0]["metadata"]["ownerReferences"] = json!([owner]);
                },
                "InfrastructureProvider renamed",
            ),
            (
                |s| s.inventory.as_mut().unwrap()[0]["version"] = json!("v1.10.9"),
                "Cluster API is at v1.10.9: upgrade it to v1.11.0",
            ),
            (|s| s.inventory.as_mut().unwrap()[1]["version"] = json!("v1.9.0"), "infrastructure-old is at v1.9.0"),
            (
                |s| {
                    s.inventory = None;
                    *fixtures::container(s, "image") = json!("registry.example:5000/old:v1.2.0@sha256:00");
                },
                "is at v1.2.0: upgrade it to v1.16.0",
            ),
            (|s| *fixtures::container(s, "args") = json!(["--feature-gates=Magic=true"]), "the feature gate Magic"),
            (
                |s| s.kinds[0].objects[0]["spec"]["colour"] = json!("red"),
                "Box team/a: the plugin has no field spec.colour",
            ),
            (|s| s.kinds[0].objects[0]["metadata"]["finalizers"] = json!(["old/mirror"]), "the finalizer old/mirror"),
            (|s| s.kinds[1].objects = s.kinds[0].objects.clone(), "does not serve this kind"),
            (|s| stale(s, "v0"), "stored as v0, which only upstream can convert"),
            (|s| s.kinds[0].crd["spec"]["versions"] = json!([{"name": "v1", "storage": true}]), "install a release"),
            (|s| mark(s, "labels", names::PLUGIN_LABEL), "belongs to plugin infra"),
            (|s| s.has_host_namespace = false, "--host-namespace"),
        ];
        for (change, expected) in cases {
            let mut survey = fixtures::survey();
            change(&mut survey);
            let refusals = all(&survey);
            assert!(refusals.len() == 1 && refusals[0].contains(expected), "{expected}: {refusals:#?}");
        }
        let mut convertible = fixtures::survey();
        stale(&mut convertible, "v1");
        assert_eq!(all(&convertible), [""; 0]);
    }
}
