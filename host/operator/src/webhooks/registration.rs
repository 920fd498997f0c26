//! Each plugin's entries in the two admission configurations. The configurations come with the installation, so that
//! the host needs no right to any other, and uninstalling removes them.

use super::{Address, Hook};
use capwasm_contract::{LoadError, LoadReason, ObjectExt, merge};
use capwasm_descriptor::{ApiKind, Kind};
use capwasm_runtime::call::{CallError, Freshness};
use capwasm_runtime::{ObjectStore, Part, Plugin};
use k8s_openapi::api::admissionregistration::v1::{
    MatchCondition, RuleWithOperations, ValidatingWebhook, WebhookClientConfig,
};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const CONFIGURATION: &str = "capwasm";
const ENTRY_SUFFIX: &str = ".wasm.cluster.x-k8s.io";
/// The host's own entry, for `WasmProvider`s. It is no plugin's name with the suffix.
const GRANTS_ENTRY: &str = capwasm_grant::API_GROUP;
const MISSING: &str = "it does not exist; `capwasm manifests` prints it";
const KINDS: [(Hook, &str); 2] =
    [(Hook::Default, "MutatingWebhookConfiguration"), (Hook::Validate, "ValidatingWebhookConfiguration")];
const ATTEMPTS: usize = 20;
/// So finalizers, owners, labels and a move never depend on the webhook, and cost no call.
const SPEC_CHANGES: &str = "oldObject == null || has(object.spec) != has(oldObject.spec) || (has(object.spec) && object.spec != oldObject.spec)";

fn api_kind(kind: &str) -> ApiKind {
    ApiKind::new("admissionregistration.k8s.io/v1", kind)
}

/// With no address, or a plugin that has no admission, it only removes what an earlier run registered.
pub async fn register(store: &dyn ObjectStore, plugin: &Plugin, address: Option<&Address>) -> Result<(), LoadError> {
    for (hook, kind) in KINDS {
        let entry = address.filter(|_| plugin.module.exports("admission")).map(|address| entry(plugin, hook, address));
        let is_needed = entry.is_some();
        let failed =
            |problem: String| LoadReason::WebhookNotRegistered.because(format!("{kind} {CONFIGURATION}: {problem}"));
        let exists = set(store, kind, &entry_name(&plugin.name), |_| entry.clone())
            .await
            .map_err(|error| failed(error.message))?;
        if is_needed && !exists {
            return Err(failed(MISSING.to_owned()));
        }
    }
    Ok(())
}

/// Puts a running plugin's entries back as they should be. Returns what is wrong if there is nothing to put them in.
pub async fn repair(store: &dyn ObjectStore, plugin: &Plugin, address: &Address) -> Result<Option<String>, CallError> {
    for (hook, kind) in KINDS.into_iter().filter(|_| plugin.module.exports("admission")) {
        let wanted = entry(plugin, hook, address);
        if !set(store, kind, &entry_name(&plugin.name), |found| unless_foreign(found, &wanted, address)).await? {
            return Ok(Some(format!("{kind} {CONFIGURATION}: {MISSING}")));
        }
    }
    Ok(None)
}

/// Has grants reviewed here. A host that has just begun to lead `takes_over` an entry that leads elsewhere.
pub async fn register_grants(store: &dyn ObjectStore, address: &Address, takes_over: bool) -> Result<(), CallError> {
    let mut wanted =
        webhook(GRANTS_ENTRY, address.client_config("wasmproviders", Hook::Grant), [capwasm_grant::api_kind()]);
    // A grant must be appliable, and a permission revocable, while no host answers.
    wanted["failurePolicy"] = json!("Ignore");
    let change = |found: Option<&Value>| unless_foreign(found.filter(|_| !takes_over), &wanted, address);
    set(store, KINDS[1].1, GRANTS_ENTRY, change).await.map(drop)
}

/// Shards at different addresses would otherwise take an entry from each other without end.
fn unless_foreign(found: Option<&Value>, wanted: &Value, address: &Address) -> Option<Value> {
    Some(found.filter(|found| !address.is_target_of(&found["clientConfig"])).unwrap_or(wanted).clone())
}

/// The versions of the two configurations.
pub async fn versions(store: &dyn ObjectStore) -> Result<Vec<Option<u64>>, CallError> {
    let mut versions = Vec::new();
    for (_, kind) in KINDS {
        versions.push(store.get(&api_kind(kind), "", CONFIGURATION, Freshness::Live).await?.map(|one| one.version()));
    }
    Ok(versions)
}

/// Removes a plugin's entries, unless they lead to another host.
pub async fn withdraw(store: &dyn ObjectStore, plugin: &str, address: &Address) -> Result<(), CallError> {
    for (_, kind) in KINDS {
        set(store, kind, &entry_name(plugin), |entry| {
            entry.filter(|entry| !address.is_target_of(&entry["clientConfig"])).cloned()
        })
        .await?;
    }
    Ok(())
}

/// The plugins that have an entry.
pub async fn registered(store: &dyn ObjectStore) -> Result<BTreeSet<String>, CallError> {
    let mut plugins = BTreeSet::new();
    for (_, kind) in KINDS {
        let configuration = store.get_tree(&api_kind(kind), "", CONFIGURATION).await?.unwrap_or_default();
        let names =
            configuration["webhooks"].as_array().into_iter().flatten().filter_map(|entry| entry["name"].as_str());
        plugins.extend(names.filter_map(|name| name.strip_suffix(ENTRY_SUFFIX)).map(str::to_owned));
    }
    Ok(plugins)
}

/// Returns whether the configuration exists.
async fn set(
    store: &dyn ObjectStore,
    kind: &str,
    name: &str,
    change: impl Fn(Option<&Value>) -> Option<Value>,
) -> Result<bool, CallError> {
    let (kind, mut attempt) = (api_kind(kind), 0);
    loop {
        let Some(configuration) = store.get_tree(&kind, "", CONFIGURATION).await? else { return Ok(false) };
        let entries = configuration["webhooks"].as_array().cloned().unwrap_or_default();
        let (current, mut others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry["name"] == name);
        let wanted = change(current.first());
        // The API server fills in defaults, so an entry is current if it has all that is wanted.
        if current.first().zip(wanted.as_ref()).map_or(current.is_empty() && wanted.is_none(), |(current, wanted)| {
            merge::applied(current, wanted) == *current
        }) {
            return Ok(true);
        }
        others.extend(wanted);
        let patch = json!({"metadata": {"resourceVersion": configuration.resource_version()}, "webhooks": others});
        attempt += 1;
        match store.patch(&kind, "", CONFIGURATION, Part::Main, &patch).await {
            Err(error) if error.is_contention() && attempt < ATTEMPTS => {}
            patched => return patched.map(|_| true),
        }
    }
}

fn entry_name(plugin: &str) -> String {
    format!("{plugin}{ENTRY_SUFFIX}")
}

/// The rules name stored versions only. The API server converts a request in another version first.
fn entry(plugin: &Plugin, hook: Hook, address: &Address) -> Value {
    let kinds = plugin.descriptor.kinds.iter().map(Kind::api_kind);
    webhook(&entry_name(&plugin.name), address.client_config(&plugin.name, hook), kinds)
}

fn webhook(name: &str, client_config: WebhookClientConfig, kinds: impl IntoIterator<Item = ApiKind>) -> Value {
    let rules = kinds.into_iter().map(|kind| RuleWithOperations {
        api_groups: Some(vec![kind.group_kind().group]),
        api_versions: kind.api_version.rsplit('/').next().map(|version| vec![version.to_owned()]),
        resources: Some(vec![kind.group_kind().plural()]),
        operations: Some(vec!["CREATE".to_owned(), "UPDATE".to_owned()]),
        scope: Some("*".to_owned()),
    });
    // A mutating webhook has all of these fields too.
    json!(ValidatingWebhook {
        name: name.to_owned(),
        client_config,
        rules: Some(rules.collect()),
        match_policy: Some("Equivalent".to_owned()),
        match_conditions: Some(vec![MatchCondition {
            name: "spec-changes".to_owned(),
            expression: SPEC_CHANGES.to_owned()
        }]),
        failure_policy: Some("Fail".to_owned()),
        side_effects: "None".to_owned(),
        admission_review_versions: vec!["v1".to_owned()],
        ..ValidatingWebhook::default()
    })
}
