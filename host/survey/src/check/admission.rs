//! Puts a manifest in memory as an API server would store it, and notes each reason why that would refuse it.

use super::Check;
use crate::snapshot::converted;
use crate::{Finding, Sort};
use capwasm_contract::{Cause, Object, ObjectExt, ObjectKey, crd, did_you_mean, items, merge, names};
use capwasm_descriptor::{Kind, Scope};
use capwasm_manifests::{CelRules, Problem, builtin, schema};
use capwasm_runtime::{call::CallError, decode};
use serde_json::{Value, json};

impl Check<'_> {
    pub(super) async fn apply(&mut self, mut manifest: Value, namespace: &str) -> Result<(), CallError> {
        let own = self.kind_of(&manifest.key());
        let is_namespaced = match own {
            Some(kind) => kind.scope == Scope::Namespaced,
            None => self.survey.rehearsal.snapshot().serve(&manifest.api_kind()).await?,
        };
        let namespace = [manifest.namespace(), namespace].into_iter().find(|one| is_namespaced && !one.is_empty());
        // Exported manifests have what only a server may set.
        let metadata = json!({"namespace": namespace, "resourceVersion": null, "uid": null, "managedFields": null});
        merge::apply(&mut manifest, &json!({"metadata": metadata}));
        if let Some(earlier) =
            self.manifests.iter().find(|one| one.name() == manifest.name() && one.key() == manifest.key())
        {
            let problem = (*earlier != manifest)
                .then(|| Problem::new("metadata.name", "the files have two different objects of this name"));
            self.refuse(&manifest.key(), problem);
            return Ok(());
        }
        self.manifests.push(manifest.clone());
        match own {
            Some(kind) => self.admit(kind, manifest).await,
            // Stand-ins take the place of these, whatever their version.
            None if manifest.group_kind().group == names::CORE_GROUP => Ok(()),
            None => {
                if names::is_secret(&manifest.group_kind()) {
                    let problems = builtin_problems(&mut manifest);
                    self.refuse(&manifest.key(), problems);
                }
                self.survey.assume(&manifest).await.map(drop)
            }
        }
    }

    /// A refused field is left out, so that the object's other mistakes can still be found.
    pub(super) async fn admit(&mut self, kind: &Kind, mut object: Value) -> Result<(), CallError> {
        let (plugin, key) = (&self.survey.plugin, object.key());
        let crd = crd::build(&plugin.name, &plugin.descriptor, kind);
        let version = object.api_version().rsplit('/').next().unwrap_or_default().to_owned();
        let Some(served) = items(&crd["spec"]["versions"]).iter().find(|served| served["name"] == *version) else {
            let versions = Vec::from_iter(kind.versions.iter().map(|version| &*version.name)).join(", ");
            self.refuse(&key, [Problem::new("apiVersion", format!("{} serves only {versions}", plugin.name))]);
            return Ok(());
        };
        let schema = &served["schema"]["openAPIV3Schema"];
        merge::apply(&mut object, &json!({"status": null}));
        let (mut problems, mut unknown) = (builtin_problems(&mut object), Vec::new());
        schema::normalise(schema, &mut object, "", &mut unknown);
        problems.extend(unknown.iter().map(|path| {
            let advice = did_you_mean(path.rsplit('.').next().unwrap_or(path), schema::siblings(schema, path));
            Problem::new(path, format!("there is no such field{advice}"))
        }));
        let mut malformed = Vec::new();
        schema::validate(schema, &object, "", &mut malformed);
        // As on an API server, rules are not evaluated on values of the wrong type.
        if malformed.is_empty() {
            problems.extend(CelRules::of(schema).broken_by(&object, None));
        }
        malformed.iter().rev().for_each(|problem| remove(&mut object, &problem.field));
        let is_malformed = !malformed.is_empty();
        self.refuse(&key, problems.into_iter().chain(malformed));
        let mut object = Object::of(&object);
        if object.api_kind() != kind.api_kind() {
            object = match converted(plugin, &object, &kind.api_kind()).await {
                Ok(converted) => converted,
                Err(error) => {
                    self.note_stop(Sort::Mistake, &key, "", Cause::new("InvalidSpec", error.message));
                    return Ok(());
                }
            };
        }
        self.review(kind, decode(&object)?, is_malformed).await
    }

    /// Stores the object, and has the plugin's webhooks look at it.
    async fn review(&mut self, kind: &Kind, object: Value, is_malformed: bool) -> Result<(), CallError> {
        let (plugin, key) = (&self.survey.plugin, object.key());
        let old = self.survey.stored(&key).await?.as_ref().map(Object::of);
        let mut object = self.survey.assume(&object).await?;
        if !plugin.module.exports("admission") {
            return Ok(());
        }
        let mut review = async || {
            let mut defaulted =
                json!({"apiVersion": object.api_version(), "kind": kind.kind, "metadata": object.part("/metadata")});
            defaulted["spec"] = plugin.mutated_spec(kind, &object, old.as_ref()).await?;
            object = self.survey.assume(&defaulted).await.unwrap_or_else(|_| object.clone());
            plugin.violations(kind, &object, old.as_ref(), false).await
        };
        let problems = match review().await {
            Ok(violations) => violations.into_iter().map(|one| Problem::new(one.field, one.message)).collect(),
            Err(error) => vec![Problem::new("spec", error.to_string())],
        };
        self.refuse(&key, problems.into_iter().filter(|problem| !is_malformed || problem.field != "spec"));
        Ok(())
    }

    /// Of several refusals of one field, only the first stage's are kept.
    pub(super) fn refuse(&mut self, key: &ObjectKey, problems: impl IntoIterator<Item = Problem>) {
        let mut places = Vec::new();
        for Problem { field, message } in problems {
            let place = self.as_written(key, &field);
            if !self.refused.contains(&place) {
                self.findings.push(Finding::new(Sort::Mistake, &place.0, &place.1, message));
                places.push(place);
            }
        }
        self.refused.extend(places);
    }
}

fn builtin_problems(object: &mut Value) -> Vec<Problem> {
    let (mut unknown, mut problems) = (Vec::new(), Vec::new());
    let plain = object.get_mut("stringData").and_then(Value::as_object_mut).into_iter().flatten();
    for (key, value) in plain.filter(|(_, value)| !value.is_string()) {
        problems.push(Problem::new(format!("stringData.{key}"), "must be text; put the value in quotes"));
        *value = value.to_string().into();
    }
    builtin::normalise(object, &mut unknown);
    builtin::validate(object, &mut problems);
    problems.extend(unknown.into_iter().map(|path| Problem::new(path, "there is no such field")));
    problems
}

/// Takes the field at a dotted path out. An item of a list stays, so that the others keep their numbers.
fn remove(object: &mut Value, path: &str) {
    let pointer = format!("/{}", path.replace(['.', '['], "/").replace(']', ""));
    if let Some((parent, name)) = pointer.rsplit_once('/')
        && let Some(fields) = object.pointer_mut(parent).and_then(Value::as_object_mut)
    {
        fields.remove(name);
    }
}
