//! The fleet's Secrets. They stay where they are, since whatever rotates them goes on writing there.

use crate::plan::{Action, Plan, Write};
use crate::sharing::Fleet;
use crate::survey::Survey;
use capwasm_contract::{ObjectExt, names};
use capwasm_descriptor::{SecretRule, SecretVerb};
use capwasm_grant::GrantSpec;
use capwasm_runtime::{Part, release_patch};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Release 0.1.0 copied upstream's own Secrets to the host's namespace, with this annotation.
const COPY_ANNOTATION: &str = "wasm.cluster.x-k8s.io/copied-from";

/// Where the Secrets are that the plugin expects beside the controller.
pub fn home(survey: &Survey) -> &str {
    let were_copied = with_host(survey).iter().any(|secret| secret.annotation(COPY_ANNOTATION).is_some());
    if were_copied { &survey.host_namespace } else { &survey.origin.namespace }
}

pub fn requested_with_secrets_in(survey: &Survey, home: &str) -> GrantSpec {
    let mut grant = GrantSpec::requested_by(&survey.descriptor);
    for rule in grant.secrets.iter_mut().filter(|rule| rule.namespace.as_ref() == Some(&survey.predecessor.namespace)) {
        rule.namespace = Some(home.to_owned());
    }
    grant
}

/// The namespace and name of each Secret that one of the chosen rules would open to the fleet.
fn named(survey: &Survey, home: &str, is_chosen: impl Fn(&SecretRule) -> bool) -> BTreeSet<(String, String)> {
    let (grant, mut found) = (requested_with_secrets_in(survey, home), BTreeSet::new());
    for object in survey.objects() {
        let referenced =
            grant.secrets_named_by(object).into_iter().filter(|(rule, ..)| is_chosen(&grant.secrets[*rule]));
        found.extend(referenced.map(|(_, namespace, name)| (namespace, name)));
        found.extend(grant.secrets.iter().filter(|rule| is_chosen(rule)).filter_map(|rule| {
            Some((rule.namespace.as_deref().unwrap_or(object.namespace()).to_owned(), rule.name.clone()?))
        }));
    }
    found.retain(|(namespace, _)| !namespace.is_empty());
    found
}

/// The namespace and name of each Secret that a plan looks at.
pub fn wanted(survey: &Survey) -> BTreeSet<(String, String)> {
    let reads = |rule: &SecretRule| rule.verbs.contains(&SecretVerb::Read);
    &named(survey, &survey.origin.namespace, reads) | &named(survey, &survey.host_namespace, reads)
}

/// Those that upstream would look for in its own namespace. A plugin chooses the names, so a token or a key is never
/// taken for credentials.
fn with_host(survey: &Survey) -> Vec<&Value> {
    let host = &survey.host_namespace;
    let names = named(survey, host, |rule| rule.namespace.as_ref() == Some(host));
    let is_plain = |secret: &&Value| secret["type"] == "Opaque" || secret["type"] == "kubernetes.io/basic-auth";
    let found = names.iter().filter_map(|(_, name)| survey.secret(host, name)).filter(is_plain);
    found.filter(|_| *host != survey.origin.namespace).collect()
}

/// Whether [`hand_back`] may have to copy any.
pub fn any_with_host(survey: &Survey) -> bool {
    !with_host(survey).is_empty()
}

pub fn bind(survey: &Survey, grant: &GrantSpec, plan: &mut Plan) {
    let secret = |namespace: &str, name: &str| survey.secret(namespace, name);
    let fleet = Fleet { plugin: &survey.descriptor, objects: survey.watched().collect(), secret: &secret };
    let (bindings, notes) = fleet.bindings(grant);
    plan.notes.extend(notes);
    for (secret, servers) in bindings {
        let patch = json!({"metadata": {"annotations": {names::ENDPOINT_ANNOTATION: servers}}});
        plan.step(
            format!("Bind {} to {servers}", secret.key()),
            [Write::new(secret, Action::Patch(Part::Main, patch))],
        );
    }
}

/// Gives upstream the Secrets that it lacks, and removes the finalizers that nobody would remove from now on.
pub fn hand_back(survey: &Survey, plan: &mut Plan) {
    let (to, with_host) = (&survey.origin.namespace, with_host(survey));
    for secret in &with_host {
        let metadata = json!({"namespace": to, "name": secret.name()});
        let copy = json!({"apiVersion": "v1", "kind": "Secret", "type": secret["type"], "metadata": metadata, "data": secret["data"]});
        match survey.secret(to, secret.name()) {
            None => plan.step(format!("Copy {} to namespace {to}", secret.key()), Write::ensure(None, &copy)),
            Some(original) if original["data"] == secret["data"] => {}
            // Nothing records which of the two has been rotated.
            Some(original) => plan.refusals.push(format!(
                "{} and {} differ, and upstream will use the latter: give both the values that are current",
                secret.key(),
                original.key()
            )),
        }
    }
    let hosts = format!("{}{}", names::SECRET_FINALIZER_PREFIX, survey.plugin);
    for secret in survey.secrets.values() {
        let is_left_behind = with_host.contains(&secret);
        let goes = |one: &str| one == hosts || (is_left_behind && one.contains(names::INFRASTRUCTURE_GROUP));
        let release = release_patch(secret, goes).map(|patch| Write::new(secret, Action::Patch(Part::Main, patch)));
        plan.step(format!("Remove the host's finalizer from {}", secret.key()), release);
    }
}
