//! Tries manifests against the infrastructure before they are applied.

mod admission;
mod references;
mod stand_ins;

pub use references::unknown_kinds;

use crate::orphans::{MAX_TEXT_BYTES, document};
use crate::plan::cause_in;
use crate::{Finding, Report, Sort, Survey};
use capwasm_contract::{Cause, Object, ObjectExt, ObjectKey, Verdict, did_you_mean};
use capwasm_descriptor::inquiry::{Checked, Remark};
use capwasm_descriptor::{Kind, Role};
use capwasm_runtime::call::CallError;
use capwasm_runtime::{Export, Masker, inquire};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// The state of one check.
struct Check<'a> {
    survey: &'a Survey<'a>,
    /// Each with its namespace, if its kind has one.
    manifests: Vec<Value>,
    findings: Vec<Finding>,
    /// The object of the user's that each made-up one stands for.
    origins: BTreeMap<ObjectKey, ObjectKey>,
    /// The fields that an API server would refuse. What a plugin says of them besides is left out.
    refused: BTreeSet<(ObjectKey, String)>,
    /// The objects of which a plugin has had something to say.
    faulted: BTreeSet<ObjectKey>,
    /// What has stopped a call. Wrong credentials stop them all, and are named once.
    stops: BTreeSet<String>,
}

impl Survey<'_> {
    /// Objects without a namespace are taken to be in `namespace`.
    pub async fn check(self, manifests: &[Value], namespace: &str) -> Result<Report, CallError> {
        let mut check = Check::load(&self, manifests, namespace).await?;
        check.follow_references().await?;
        let others = check.own_keys(|kind| kind.is_reconciled() && kind.role != Role::Machine);
        let failures = check.rehearse(&others).await?;
        check.inquire(&others).await?;
        check.note_failures(failures);
        // A machine is asked about before its passes, which may use up what it needs, such as the last free host.
        let machines = check.place_machines().await?;
        check.inquire(&machines).await?;
        let failures = check.rehearse(&machines).await?;
        check.note_failures(failures);
        let mut masker = Masker::default();
        manifests.iter().for_each(|manifest| masker.add_urls(&manifest["spec"]));
        check.findings.iter_mut().for_each(|finding| finding.message = masker.mask(&finding.message));
        Ok(Report::new(check.own_keys(|_| true).len(), check.findings))
    }

    /// Puts manifests in memory, and returns their InfraClusters with what an API server would refuse.
    pub(crate) async fn clusters_among(
        &self,
        manifests: &[Value],
        namespace: &str,
    ) -> Result<(Vec<Object>, Vec<Finding>), CallError> {
        let (check, mut clusters) = (Check::load(self, manifests, namespace).await?, Vec::new());
        for key in check.own_keys(|kind| kind.role == Role::Cluster) {
            clusters.extend(self.stored(&key).await?.as_ref().map(Object::of));
        }
        Ok((clusters, check.findings))
    }
}

impl<'a> Check<'a> {
    async fn load(survey: &'a Survey<'a>, manifests: &[Value], namespace: &str) -> Result<Self, CallError> {
        let (findings, origins, refused, faulted, stops) = Default::default();
        let mut check = Self { survey, manifests: Vec::new(), findings, origins, refused, faulted, stops };
        for manifest in manifests {
            check.apply(manifest.clone(), namespace).await?;
        }
        check.own_clusters().await?;
        Ok(check)
    }

    fn kind_of(&self, key: &ObjectKey) -> Option<&'a Kind> {
        self.survey.plugin.descriptor.kind(&key.kind)
    }

    fn own_keys(&self, is_wanted: impl Fn(&Kind) -> bool) -> Vec<ObjectKey> {
        let mut keys = Vec::from_iter(self.manifests.iter().map(Value::key));
        keys.retain(|key| self.kind_of(key).is_some_and(&is_wanted));
        // What stops several calls is put down to the first, and that should be the cluster.
        keys.sort_by_key(|key| self.kind_of(key).map(|kind| kind.role != Role::Cluster));
        keys
    }

    /// The object and field as the user wrote them.
    fn as_written(&self, key: &ObjectKey, field: &str) -> (ObjectKey, String) {
        match (self.origins.get(key), field.strip_prefix("spec")) {
            (Some(template), Some(rest)) => (template.clone(), format!("spec.template.spec{rest}")),
            (origin, _) => (origin.unwrap_or(key).clone(), field.to_owned()),
        }
    }

    fn note(&mut self, sort: Sort, key: &ObjectKey, field: &str, Cause { reason, message }: Cause) {
        let (key, field) = self.as_written(key, field);
        if !self.refused.contains(&(key.clone(), field.clone())) {
            self.findings.push(Finding { reason, ..Finding::new(sort, &key, field, message) });
        }
    }

    fn note_stop(&mut self, sort: Sort, key: &ObjectKey, field: &str, mut cause: Cause) {
        let written = self.as_written(key, "").0;
        let follows_refusal =
            cause.reason == "InvalidSpec" && self.refused.iter().any(|(refused, _)| *refused == written);
        // A plugin cannot read an object that lacks a required field, and that has been said.
        if cause.reason == "InvalidObject" && !self.refused.is_empty() {
            let message = "what it names was not looked up; correct the missing or malformed fields, and check again";
            return self.note(Sort::Unchecked, key, "", Cause::new(&cause.reason, message));
        }
        let named = cause.message.split_once(": ").filter(|(path, _)| path.starts_with("spec.") && !path.contains(' '));
        let named = named.map(|(path, rest)| (path.to_owned(), rest.to_owned()));
        if (follows_refusal && named.is_none()) || !(self.stops.insert(cause.message.clone()) || named.is_some()) {
            return;
        }
        let field = named.map_or(field.to_owned(), |(path, rest)| {
            cause.message = rest;
            path
        });
        self.note(sort, key, &field, cause);
    }

    async fn inquire(&mut self, keys: &[ObjectKey]) -> Result<(), CallError> {
        let survey = self.survey;
        for (index, key) in keys.iter().enumerate() {
            (survey.progress)(index, keys.len());
            let Some(object) = survey.stored(key).await? else { continue };
            let asked =
                inquire(&survey.plugin, &survey.rehearsal.for_call().0, Object::of(&object), Export::Check).await?;
            let Some(inquiry) = asked else {
                self.note_unsupported(key);
                continue;
            };
            let (checked, malformed) = document::<Checked>(inquiry.document);
            if checked.unsupported {
                self.note_unsupported(key);
            }
            if !checked.mistakes.is_empty() || inquiry.stop.is_some() {
                self.faulted.insert(self.as_written(key, "").0);
            }
            for (sort, remarks) in [(Sort::Mistake, &checked.mistakes), (Sort::Unchecked, &checked.unchecked)] {
                for remark in remarks {
                    let (key, field) = place(key, remark, &inquiry.masker);
                    let advice = did_you_mean(&remark.given, remark.choices.iter().map(String::as_str));
                    let message = inquiry.masker.display(&(remark.message.clone() + &advice), MAX_TEXT_BYTES);
                    self.note(sort, &key, &field, Cause { reason: String::new(), message });
                }
            }
            let (at, field) = place(key, &checked.stopped_at.unwrap_or_default(), &inquiry.masker);
            match (inquiry.stop, malformed) {
                (Some(cause), _) if !inquiry.was_cut_off => self.note_stop(Sort::Mistake, &at, &field, cause),
                (Some(cause), _) | (None, Some(cause)) => self.note(Sort::Unchecked, key, "", cause),
                (None, None) => {}
            }
        }
        Ok(())
    }

    /// Other kinds usually name nothing in the infrastructure.
    fn note_unsupported(&mut self, key: &ObjectKey) {
        if self.kind_of(key).is_some_and(|kind| matches!(kind.role, Role::Cluster | Role::Machine)) {
            let message = "the plugin has no check for this kind, so only its first mistake can be found";
            self.note(Sort::Unchecked, key, "", Cause::new("Unsupported", message));
        }
    }

    /// What the passes fail with, each put down to the one of `keys` that it began with.
    async fn rehearse(&self, keys: &[ObjectKey]) -> Result<Vec<(ObjectKey, Cause)>, CallError> {
        let (rehearsed, mut failures) = (self.survey.rehearse(keys.iter().cloned(), 1).await, Vec::new());
        for (key, one) in rehearsed.iter().filter(|(_, one)| one.withheld.is_none()) {
            let Some(verdict) = one.verdict.as_ref().filter(|verdict| Verdict::is_failure(verdict)) else { continue };
            let shown = self.survey.stored(key).await?.and_then(|object| cause_in(&object, "Ready", "False"));
            let makers = std::iter::successors(Some(key), |made| rehearsed.get(*made)?.creator.as_ref());
            let origin = makers.take(rehearsed.len()).find(|one| keys.contains(one));
            failures.extend(origin.cloned().zip(shown.or(verdict.cause().cloned())));
        }
        Ok(failures)
    }

    /// A pass ends at its first mistake, which the plugin's own check names better.
    fn note_failures(&mut self, failures: Vec<(ObjectKey, Cause)>) {
        for (key, cause) in failures {
            if self.faulted.insert(self.as_written(&key, "").0) {
                self.note_stop(Sort::Mistake, &key, "", cause);
            }
        }
    }
}

/// The object and field that a remark is about.
fn place(called: &ObjectKey, remark: &Remark, masker: &Masker) -> (ObjectKey, String) {
    let shown = |text: &str| masker.display(text, MAX_TEXT_BYTES);
    let other = remark.object.as_ref().map(|one| ObjectKey::new(one.kind.clone(), &one.namespace, &one.name));
    (other.unwrap_or_else(|| called.clone()), shown(&remark.field))
}
