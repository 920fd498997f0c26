//! What is to be done, as data.

use crate::text;
use anyhow::{Context, Result};
use capwasm_contract::{ObjectExt, merge, printable};
use capwasm_descriptor::ApiKind;
use capwasm_runtime::call::ErrorCode;
use capwasm_runtime::{ObjectStore, Part};
use serde_json::Value;
use std::fmt;

#[derive(Debug, Default)]
pub struct Plan {
    pub heading: String,
    pub steps: Vec<Step>,
    /// What the operator should know.
    pub notes: Vec<String>,
    /// Each says what to change. With any, no step may be carried out.
    pub refusals: Vec<String>,
    /// Those of the refusals that say to stop upstream, which every rehearsal meets.
    pub(crate) upstream_running: Vec<String>,
}

#[derive(Debug)]
pub struct Step {
    pub(crate) description: String,
    pub(crate) writes: Vec<Write>,
}

#[derive(Debug)]
pub(crate) struct Write {
    pub kind: ApiKind,
    pub namespace: String,
    pub name: String,
    pub action: Action,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Action {
    Create(Value),
    Patch(Part, Value),
    /// With the UID.
    Delete(String),
}

impl Write {
    pub fn new(object: &Value, action: Action) -> Self {
        let kind = ApiKind::new(text(&object["apiVersion"]), text(&object["kind"]));
        Self { kind, namespace: object.namespace().to_owned(), name: object.name().to_owned(), action }
    }

    pub fn delete(object: &Value) -> Self {
        Self::new(object, Action::Delete(object.uid().to_owned()))
    }

    /// None if there is no difference.
    pub fn update(object: &Value, wanted: &Value) -> Option<Self> {
        merge::diff(object, wanted).map(|patch| Self::new(object, Action::Patch(Part::Main, patch)))
    }

    /// Creates `wanted`, or gives the existing object its fields.
    pub fn ensure(existing: Option<&Value>, wanted: &Value) -> Option<Self> {
        match existing {
            Some(existing) => Self::update(existing, &merge::applied(existing, wanted)),
            None => Some(Self::new(wanted, Action::Create(wanted.clone()))),
        }
    }
}

impl Plan {
    /// Whether all that stands in the way is that upstream has not been stopped yet.
    pub fn awaits_only_upstream(&self) -> bool {
        !self.refusals.is_empty() && self.refusals == self.upstream_running
    }

    /// Adds a step, unless it has nothing to write.
    pub(crate) fn step(&mut self, description: String, writes: impl IntoIterator<Item = Write>) {
        let writes = Vec::from_iter(writes);
        if !writes.is_empty() {
            self.steps.push(Step { description, writes });
        }
    }

    /// Those of these objects that the steps patch, as they will be afterwards.
    pub(crate) fn patched<'a>(&self, objects: impl Iterator<Item = &'a Value>) -> impl Iterator<Item = Value> {
        objects.filter_map(|object| {
            let is_target = |write: &&Write| {
                write.name == object.name() && write.namespace == object.namespace() && write.kind == object.api_kind()
            };
            let patches = self.steps.iter().flat_map(|step| &step.writes).filter(is_target);
            patches.fold(None, |sofar: Option<Value>, write| match &write.action {
                Action::Patch(_, patch) => Some(merge::applied(sofar.as_ref().unwrap_or(object), patch)),
                _ => sofar,
            })
        })
    }
}

impl Step {
    pub async fn carry_out(&self, store: &dyn ObjectStore) -> Result<()> {
        for Write { kind, namespace, name, action } in &self.writes {
            let written = match action {
                Action::Create(object) => store.create(kind, namespace, object).await.map(drop),
                Action::Patch(part, patch) => match store.patch(kind, namespace, name, *part, patch).await {
                    Err(error) if error.code == ErrorCode::NotFound => Ok(()),
                    patched => patched.map(drop),
                },
                Action::Delete(uid) => store.delete(kind, namespace, name, uid).await.map(drop),
            };
            written.with_context(|| format!("cannot write {} {name}", kind.kind))?;
        }
        Ok(())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.description))
    }
}

/// Much of the text comes from a plugin or from objects, so none of it may steer the terminal.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", printable(&self.heading))?;
        writeln!(f, "{}", if self.steps.is_empty() { "Nothing is left to do." } else { "Plan:" })?;
        for (index, step) in self.steps.iter().enumerate() {
            writeln!(f, "{:3}. {step}", index + 1)?;
        }
        for (title, lines) in [("Notes", &self.notes), ("Change this first", &self.refusals)] {
            if !lines.is_empty() {
                writeln!(f, "\n{title}:")?;
            }
            lines.iter().try_for_each(|line| writeln!(f, "  - {}", printable(line)))?;
        }
        Ok(())
    }
}
