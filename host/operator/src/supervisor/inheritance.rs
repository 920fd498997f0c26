//! What earlier runs of a plugin left in the cluster. It is read from the CRDs, since the host may have restarted.

use crate::api::{ApiClient, Detail};
use capwasm_contract::{LoadError, LoadReason, Object, ObjectExt, Selector, TreeExt, names};
use capwasm_descriptor::ApiKind;
use capwasm_runtime::call::{CallError, ErrorCode};
use capwasm_runtime::{ObjectStore, Part, Plugin};
use serde_json::json;
use std::collections::BTreeSet;

/// On a CRD: all that were installed along with it, which tells a deleted one from one that an upgrade adds.
pub const SIBLINGS_ANNOTATION: &str = "wasm.cluster.x-k8s.io/installed-with";

pub fn crd_names(plugin: &Plugin) -> BTreeSet<String> {
    plugin.descriptor.kinds.iter().map(|kind| kind.group_kind().crd_name()).collect()
}

/// The metadata of one plugin's CRDs, or of every plugin's.
pub async fn installed(api: &ApiClient, plugin: Option<&str>) -> Result<Vec<Object>, CallError> {
    let (selector, mut crds) = (names::PLUGIN_LABEL.parse().unwrap_or_default(), Vec::new());
    api.read_all(&names::crd(), None, &selector, Detail::Metadata, |crd| crds.push(crd)).await?;
    crds.retain(|crd| plugin.is_none() || crd.label(names::PLUGIN_LABEL) == plugin);
    Ok(crds)
}

/// Why the plugin must not run, if it no longer has a kind of which objects exist.
pub async fn dropped_kind(api: &ApiClient, plugin: &Plugin) -> Result<Option<LoadError>, CallError> {
    let kept = crd_names(plugin);
    for crd in installed(api, Some(&plugin.name)).await?.iter().filter(|crd| !kept.contains(crd.name())) {
        if let Some(object) = objects_of(api, crd.name()).await?.first() {
            let message =
                format!("this file no longer has the kind {}, but {} still exists", object.kind(), object.key());
            return Ok(Some(LoadReason::StoredVersionDropped.because(message)));
        }
    }
    Ok(None)
}

/// Installing a deleted CRD again erases the sign that deletions are not to be obeyed. So those under way are marked first.
pub async fn hold_deletions(
    api: &ApiClient,
    store: &dyn ObjectStore,
    plugin: &Plugin,
    crds: &[Object],
) -> Result<(), CallError> {
    let wanted = crd_names(plugin);
    let mut earlier =
        crds.iter().filter_map(|crd| crd.annotation(SIBLINGS_ANNOTATION)).flat_map(|names| names.split(','));
    let is_deleted = |name: &&str| wanted.contains(*name) && crds.iter().all(|crd| crd.name() != *name);
    let Some(deleted) = earlier.find(is_deleted).map(str::to_owned) else { return Ok(()) };
    let key = names::DELETION_HELD_ANNOTATION;
    // An adopted CRD that the host has yet to write had no part in it, and its objects may need a dead webhook.
    for crd in crds.iter().filter(|crd| crd.annotation(SIBLINGS_ANNOTATION).is_some()) {
        for object in objects_of(api, crd.name()).await? {
            if !object.is_deleting() || object.annotation(key).is_some() {
                continue;
            }
            tracing::error!(plugin = %plugin.name, object = %object.key(), "CRD {deleted} was deleted, so nothing is destroyed for this object");
            let patch = json!({"metadata": {"annotations": {key: deleted}}});
            match store.patch(&object.api_kind(), object.namespace(), object.name(), Part::Main, &patch).await {
                Err(error) if error.code != ErrorCode::NotFound => return Err(error),
                _ => {}
            }
        }
    }
    Ok(())
}

/// The metadata of a CRD's objects in every namespace, since other shards' objects depend on the CRD too.
async fn objects_of(api: &ApiClient, crd: &str) -> Result<Vec<Object>, CallError> {
    let (crd, mut objects) = (api.get_tree(&names::crd(), "", crd).await?.unwrap_or_default(), Vec::new());
    let stored = crd["spec"]["versions"].as_array().into_iter().flatten().find(|version| version["storage"] == true);
    let parts = (
        crd.text_at("/spec/group"),
        stored.and_then(|version| version.text_at("/name")),
        crd.text_at("/status/acceptedNames/kind"),
    );
    if let (Some(group), Some(version), Some(kind)) = parts {
        let kind = ApiKind::new(&format!("{group}/{version}"), kind);
        api.read_all(&kind, None, &Selector::default(), Detail::Metadata, |object| objects.push(object)).await?;
    }
    Ok(objects)
}
