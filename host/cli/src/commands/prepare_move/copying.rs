//! Copies one namespace, grant, role or Secret to the target.

use super::differences;
use anyhow::{Context, Result};
use capwasm_contract::{ObjectExt, TreeExt, merge, names};
use capwasm_descriptor::ApiKind;
use capwasm_operator::ApiClient;
use capwasm_runtime::{ObjectStore, Part, release_patch};
use serde_json::{Value, json};
use std::fmt;

/// The fields that say what a grant, a role and a Secret are.
const CONTENT: [&str; 4] = ["spec", "rules", "type", "data"];

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Existing {
    /// Copy nothing at all, and name those that differ
    Refuse,
    /// Leave the target's as they are
    Keep,
    /// Make them like the source's
    Replace,
}

/// Not `Debug`, since a patch may hold a Secret's values.
#[derive(PartialEq)]
pub enum Action {
    Create,
    Unchanged,
    Refuse,
    Keep,
    Patch(Value),
}

pub struct Transfer<'a> {
    pub original: &'a Value,
    found: Option<Value>,
    pub action: Action,
}

impl<'a> Transfer<'a> {
    pub async fn plan(original: &'a Value, target: &ApiClient, existing: Existing) -> Result<Self> {
        let found = target.get_tree(&api_kind(original), original.namespace(), original.name()).await;
        let found = found.with_context(|| format!("cannot read {} on the target", original.key()))?;
        Ok(Self { original, action: action(original, found.as_ref(), existing), found })
    }

    /// How the target's differs from the source's.
    pub fn differences(&self) -> Vec<String> {
        self.found.as_ref().map_or_else(Vec::new, |found| differences::between(self.original, found))
    }

    /// What the target will have.
    pub fn outcome(&self) -> Value {
        match (&self.action, &self.found) {
            (Action::Patch(patch), Some(found)) => merge::applied(found, patch),
            (Action::Unchanged | Action::Keep, Some(found)) => found.clone(),
            _ => copy(self.original),
        }
    }

    pub async fn carry_out(&self, target: &ApiClient) -> Result<()> {
        let (kind, namespace) = (api_kind(self.original), self.original.namespace());
        let written = match &self.action {
            Action::Create => {
                ensure_namespace(target, namespace).await?;
                target.create(&kind, namespace, &copy(self.original)).await
            }
            Action::Patch(patch) => target.patch(&kind, namespace, self.original.name(), Part::Main, patch).await,
            Action::Unchanged | Action::Refuse | Action::Keep => return Ok(()),
        };
        written.map(drop).with_context(|| format!("cannot copy {} to the target", self.original.key()))
    }
}

impl fmt::Display for Transfer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = match self.action {
            Action::Create => "copied",
            Action::Unchanged => "unchanged",
            Action::Refuse | Action::Keep => "differs, and was kept",
            Action::Patch(_) => "replaced",
        };
        write!(f, "{} {outcome}", self.original.key())
    }
}

fn action(original: &Value, found: Option<&Value>, existing: Existing) -> Action {
    let Some(found) = found else { return Action::Create };
    match (difference(found, original).filter(|_| !differences::between(original, found).is_empty()), existing) {
        (None, _) => Action::Unchanged,
        (Some(_), Existing::Refuse) => Action::Refuse,
        (Some(_), Existing::Keep) => Action::Keep,
        (Some(mut patch), Existing::Replace) => {
            patch["metadata"]["resourceVersion"] = json!(found.resource_version());
            Action::Patch(patch)
        }
    }
}

/// Of a namespace only the labels count, since grants and identities select by them. The target may have more.
fn difference(found: &Value, original: &Value) -> Option<Value> {
    if original.group_kind() == names::namespace().group_kind() {
        return merge::diff(found, &merge::applied(found, &json!({"metadata": {"labels": original.labels()}})));
    }
    let mut patch = merge::diff(&content(found), &content(original));
    // Without it the target may refuse to use the Secret.
    let key = names::ENDPOINT_ANNOTATION;
    if let Some(servers) = original.annotation(key).filter(|servers| found.annotation(key) != Some(servers)) {
        patch.get_or_insert_default()["metadata"]["annotations"][key] = json!(servers);
    }
    patch
}

fn content(object: &Value) -> Value {
    CONTENT.into_iter().filter_map(|field| Some((field, object.get(field)?.clone()))).collect()
}

/// Without owners, which the target's garbage collector would miss, and without the finalizers that stand for them.
/// Nor with what the source's host has written for itself: a namespace's claim, and the label on a Secret that it holds.
fn copy(original: &Value) -> Value {
    let release = release_patch(original, |finalizer| finalizer.starts_with(names::SECRET_FINALIZER_PREFIX));
    let mut original = release.map_or_else(|| original.clone(), |patch| merge::applied(original, &patch));
    if let Some(annotations) = original.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut) {
        annotations.remove(names::CLAIM_ANNOTATION);
    }
    let kept = ["name", "namespace", "labels", "annotations"];
    let metadata: Value =
        kept.into_iter().filter_map(|field| Some((field, original["metadata"].get(field)?.clone()))).collect();
    let head = json!({"apiVersion": original["apiVersion"], "kind": original["kind"], "metadata": metadata});
    let mut copy = content(&original);
    merge::apply(&mut copy, &head);
    copy
}

fn api_kind(object: &Value) -> ApiKind {
    ApiKind::new(object["apiVersion"].as_str().unwrap_or_default(), &object.group_kind().kind)
}

async fn ensure_namespace(target: &ApiClient, name: &str) -> Result<()> {
    let failed = || format!("cannot make namespace {name} on the target");
    if !name.is_empty() && target.get_tree(&names::namespace(), "", name).await.with_context(failed)?.is_none() {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        target.create(&names::namespace(), "", &namespace).await.with_context(failed)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secret(data: Value) -> Value {
        let metadata = json!({
            "name": "s", "labels": {"a": "b"}, "uid": "u", "resourceVersion": "7", "finalizers": ["f"], "ownerReferences": [{}],
        });
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": "Opaque", "data": data})
    }

    #[test]
    fn a_copy_has_the_content_and_nothing_that_ties_it_to_the_source() {
        let original = secret(json!({"key": "a"}));
        let mut expected = original.clone();
        expected["metadata"] = json!({"name": "s", "labels": {"a": "b"}});
        assert_eq!(copy(&original), expected);
        assert!(action(&original, Some(&expected), Existing::Refuse) == Action::Unchanged);
    }

    #[test]
    fn a_copy_has_neither_the_sources_claim_nor_its_hold_but_keeps_a_binding() {
        let metadata = json!({
            "finalizers": ["wasm.cluster.x-k8s.io/toy"], "labels": {names::MOVE_LABEL: "capwasm"},
            "annotations": {names::CLAIM_ANNOTATION: "source/then", names::ENDPOINT_ANNOTATION: "a.example"},
        });
        let original = merge::applied(&secret(json!({})), &json!({"metadata": metadata}));
        let expected =
            json!({"name": "s", "labels": {"a": "b"}, "annotations": {names::ENDPOINT_ANNOTATION: "a.example"}});
        assert_eq!(copy(&original)["metadata"], expected);
        assert_eq!(difference(&copy(&original), &original), None);
        assert!(difference(&secret(json!({})), &original).is_some());
    }

    #[test]
    fn a_namespace_gains_the_sources_labels_and_loses_none() {
        let namespace = |labels| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"labels": labels}});
        let original = namespace(json!({"team": "blue"}));
        assert_eq!(difference(&namespace(json!({"team": "blue", "a": "b"})), &original), None);
        let patch = difference(&namespace(json!({"a": "b"})), &original);
        assert_eq!(patch, Some(json!({"metadata": {"labels": {"team": "blue"}}})));
    }

    #[test]
    fn what_differs_on_the_target_is_replaced_whole_and_only_if_asked() {
        let (original, found) = (secret(json!({"key": "a"})), secret(json!({"key": "b", "old": "c"})));
        let decided = |existing| action(&original, Some(&found), existing);
        assert!(decided(Existing::Refuse) == Action::Refuse && decided(Existing::Keep) == Action::Keep);
        let Action::Patch(patch) = decided(Existing::Replace) else { panic!("it is not replaced") };
        assert_eq!(merge::applied(&found, &patch), original);
    }
}
