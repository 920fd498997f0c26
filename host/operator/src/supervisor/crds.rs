//! Installs a plugin's CRDs. All of them are checked before any is written, and none is ever deleted.

use super::inheritance::{self, SIBLINGS_ANNOTATION};
use crate::api::ApiClient;
use crate::environment::World;
use crate::webhooks::{Address, Hook};
use capwasm_contract::{LoadError, LoadReason, Object, ObjectExt, Selector, crd, merge, names};
use capwasm_grant::digest;
use capwasm_runtime::call::{CallError, ErrorCode};
use capwasm_runtime::{ObjectStore, Part, Plugin};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

/// Shows that a CRD is unchanged. Comparing it would not, because the API server fills in defaults.
const DIGEST_ANNOTATION: &str = "wasm.cluster.x-k8s.io/definition";
const ESTABLISHED_WITHIN: Duration = Duration::from_secs(30);
const ATTEMPTS: usize = 4;

/// A CRD to create, or a patch to the one of that name.
struct Write {
    name: String,
    body: Value,
    is_patch: bool,
}

/// Refuses a plugin whose CRDs the cluster cannot take, and changes nothing.
pub async fn check(world: &World, plugin: &Plugin, has_predecessor: bool) -> Result<(), LoadError> {
    let (store, address) = (&*world.cache, world.webhooks.as_ref().map(|webhooks| webhooks.address()));
    inheritance::dropped_kind(&world.cache.api, plugin).await.map_err(unreadable)?.map_or(Ok(()), Err)?;
    let listed = inheritance::installed(&world.cache.api, Some(&plugin.name)).await.map_err(unreadable)?;
    for wanted in plugin.crds().filter(|wanted| !is_current(&listed, plugin, wanted, address.as_ref())) {
        let Some(Write { name, mut body, is_patch }) = plan(store, plugin, wanted, address.as_ref()).await? else {
            continue;
        };
        // Without a predecessor, a CRD that is refused later spoils nothing.
        if has_predecessor || is_patch {
            body["metadata"].as_object_mut().and_then(|metadata| metadata.remove("resourceVersion"));
            match world.cache.api.dry_run(&names::crd(), is_patch.then_some(&name), &body).await {
                Err(error) if !error.is_contention() => return Err(failure(&name, &error)),
                _ => {}
            }
        }
    }
    Ok(())
}

/// Returns once the API server serves every kind.
pub async fn install(
    api: &ApiClient,
    store: &dyn ObjectStore,
    plugin: &Plugin,
    address: Option<&Address>,
) -> Result<(), LoadError> {
    let installed = inheritance::installed(api, Some(&plugin.name)).await.map_err(unreadable)?;
    let mut crds = Vec::from_iter(plugin.crds().filter(|wanted| !is_current(&installed, plugin, wanted, address)));
    // New ones first, so that no older one names a sibling that is not there yet. Then by name, so that of two plugins
    // that want the same kinds at the same moment, one gets them all.
    crds.sort_by_cached_key(|wanted| {
        (installed.iter().any(|crd| crd.name() == wanted.name()), wanted.name().to_owned())
    });
    inheritance::hold_deletions(api, store, plugin, &installed).await.map_err(unreadable)?;
    for wanted in crds {
        // Another shard may be installing the same.
        for attempt in 1..=ATTEMPTS {
            let Some(Write { name, body, is_patch }) = plan(store, plugin, wanted.clone(), address).await? else {
                break;
            };
            let written = if is_patch {
                store.patch(&names::crd(), "", &name, Part::Main, &body).await
            } else {
                store.create(&names::crd(), "", &body).await
            };
            match written {
                Ok(_) => break,
                Err(error) if error.is_contention() && attempt < ATTEMPTS => {}
                Err(error) => return Err(failure(&name, &error)),
            }
        }
    }
    let deadline = Instant::now() + ESTABLISHED_WITHIN;
    for kind in &plugin.descriptor.kinds {
        while let Err(error) = store.is_namespaced(&kind.api_kind()).await {
            let name = kind.group_kind().crd_name();
            check_names_accepted(store, &name).await?;
            if Instant::now() > deadline {
                return Err(failure(&name, &error));
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }
    Ok(())
}

async fn check_names_accepted(store: &dyn ObjectStore, name: &str) -> Result<(), LoadError> {
    let installed = read(store, name).await?.unwrap_or_default();
    let mut conditions = installed["status"]["conditions"].as_array().into_iter().flatten();
    match conditions.find(|condition| condition["type"] == "NamesAccepted" && condition["status"] == "False") {
        Some(refusal) => {
            Err(LoadReason::KindTaken
                .because(format!("CRD {name}: {}", refusal["message"].as_str().unwrap_or_default())))
        }
        None => Ok(()),
    }
}

async fn read(store: &dyn ObjectStore, name: &str) -> Result<Option<Value>, LoadError> {
    store.get_tree(&names::crd(), "", name).await.map_err(|error| failure(name, &error))
}

/// Leaves a stopped plugin's CRDs with no need of its conversion, so that their objects can still be listed and deleted.
pub async fn withdraw_conversion(store: &dyn ObjectStore, plugin: &str, address: &Address) -> Result<(), CallError> {
    if !names::is_dns_label(plugin) {
        return Ok(());
    }
    let selector = Selector::equal(names::PLUGIN_LABEL, plugin);
    for installed in store.list_trees(&names::crd(), None, &selector).await? {
        if !address.is_target_of(&installed["spec"]["conversion"]["webhook"]["clientConfig"]) {
            continue;
        }
        match without_conversion(&installed) {
            Ok(patch) => drop(store.patch(&names::crd(), "", installed.name(), Part::Main, &patch).await?),
            Err(cause) => {
                tracing::error!(%plugin, "{}: put the plugin back until it has rewritten them", cause.message)
            }
        }
    }
    Ok(())
}

/// The merge patch that leaves an installed CRD with no need of a conversion webhook.
pub fn without_conversion(installed: &Value) -> Result<Value, LoadError> {
    let mut wanted = merge::applied(installed, &json!({"metadata": {"annotations": {DIGEST_ANNOTATION: null}}}));
    crd::serve_stored_version_only(&mut wanted, &installed["status"]["storedVersions"])?;
    Ok(conditional_patch(installed, &wanted))
}

/// Judged by metadata alone, since reading every CRD whole would take most of a start.
fn is_current(listed: &[Object], plugin: &Plugin, wanted: &Value, address: Option<&Address>) -> bool {
    let installed = listed.iter().find(|crd| crd.name() == wanted.name()).and_then(|crd| crd.decode().ok());
    installed.is_some() && matches!(plan_over(installed.as_ref(), plugin, wanted.clone(), address), Ok(None))
}

async fn plan(
    store: &dyn ObjectStore,
    plugin: &Plugin,
    wanted: Value,
    address: Option<&Address>,
) -> Result<Option<Write>, LoadError> {
    plan_over(read(store, wanted.name()).await?.as_ref(), plugin, wanted, address)
}

fn plan_over(
    installed: Option<&Value>,
    plugin: &Plugin,
    mut wanted: Value,
    address: Option<&Address>,
) -> Result<Option<Write>, LoadError> {
    installed.iter().try_for_each(|installed| crd::check_replacement(installed, &wanted))?;
    wanted["metadata"]["annotations"][SIBLINGS_ANNOTATION] =
        json!(Vec::from_iter(inheritance::crd_names(plugin)).join(","));
    // Versions of a plugin that exports no conversion differ in name only.
    if !wanted["spec"]["versions"][1].is_null() && plugin.module.exports("conversion") {
        let stored_versions = installed.map_or(&Value::Null, |installed| &installed["status"]["storedVersions"]);
        match address {
            Some(address) => {
                crd::convert_through(&mut wanted, json!(address.client_config(&plugin.name, Hook::Convert)))
            }
            None => crd::serve_stored_version_only(&mut wanted, stored_versions)?,
        }
    }
    Ok(write_for(installed, wanted))
}

fn write_for(installed: Option<&Value>, mut wanted: Value) -> Option<Write> {
    wanted.sort_all_objects();
    let (name, definition) = (wanted.name().to_owned(), digest(wanted.to_string().as_bytes()));
    wanted["metadata"]["annotations"][DIGEST_ANNOTATION] = json!(definition);
    let Some(installed) = installed else { return Some(Write { name, body: wanted, is_patch: false }) };
    // The plugin still runs beside a CRD that is being deleted, since that is when its deletions must be held.
    if installed.is_deleting() || installed.annotation(DIGEST_ANNOTATION) == Some(&definition) {
        return None;
    }
    let mut updated = installed.clone();
    if let Some(labels) = updated["metadata"]["labels"].as_object_mut() {
        labels.retain(|key, _| {
            !key.starts_with("cluster.x-k8s.io/v1") && !key.starts_with("clusterctl.cluster.x-k8s.io/move")
        });
    }
    merge::apply(&mut updated["metadata"], &wanted["metadata"]);
    updated["spec"] = wanted["spec"].take();
    Some(Write { name, body: conditional_patch(installed, &updated), is_patch: true })
}

fn conditional_patch(installed: &Value, wanted: &Value) -> Value {
    let mut patch = merge::diff(installed, wanted).unwrap_or_default();
    patch["metadata"]["resourceVersion"] = json!(installed.resource_version());
    patch
}

fn unreadable(error: CallError) -> LoadError {
    LoadReason::CRDNotInstalled
        .because(capwasm_contract::printable(&format!("cannot check its installed CRDs: {error}")))
}

fn failure(name: &str, error: &CallError) -> LoadError {
    let reason = if error.code == ErrorCode::Invalid { LoadReason::InvalidCRD } else { LoadReason::CRDNotInstalled };
    reason.because(capwasm_contract::printable(&format!("CRD {name}: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crd(labels: Value, names: Value) -> Value {
        let labels = merge::applied(&json!({names::PLUGIN_LABEL: "a"}), &labels);
        json!({"metadata": {"name": "things.x", "labels": labels}, "spec": {"names": names, "versions": []}})
    }

    #[test]
    fn an_unchanged_crd_is_not_written_again() {
        let wanted = crd(json!({}), json!({"kind": "Thing"}));
        let mut installed = write_for(None, wanted.clone()).unwrap().body;
        installed["spec"]["conversion"] = json!({"strategy": "None"});
        assert!(write_for(Some(&installed), wanted).is_none());
    }

    #[test]
    fn an_update_drops_the_hosts_old_labels_and_names_and_keeps_other_peoples() {
        let installed = crd(json!({"cluster.x-k8s.io/v1beta1": "v1", "team": "x"}), json!({"shortNames": ["t"]}));
        let wanted = crd(json!({"cluster.x-k8s.io/v1beta2": "v1"}), json!({"kind": "Thing"}));
        let updated = merge::applied(&installed, &write_for(Some(&installed), wanted).unwrap().body);
        let labels = json!({names::PLUGIN_LABEL: "a", "cluster.x-k8s.io/v1beta2": "v1", "team": "x"});
        assert_eq!((&updated["metadata"]["labels"], &updated["spec"]["names"]), (&labels, &json!({"kind": "Thing"})));
    }
}
