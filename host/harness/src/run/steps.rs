//! What each step of a scenario does.

use super::{Command, Inconclusive, Mode, Order, Run};
use crate::clusters::{force_delete, write};
use crate::controllers::{Controllers, WORKLOAD};
use crate::locked;
use crate::scenario::{Action, CheckStep, Load, Look, Placed, Reply, Several, Short, Step, Task, Values, Variables};
use crate::store::Store;
use anyhow::{Context, Result, anyhow, ensure};
use capwasm_contract::{ObjectExt, merge};
use serde_json::Value;
use std::time::Duration;

impl Step {
    fn runs_plugin(&self) -> bool {
        self.settles() || matches!(self, Self::Advance(_) | Self::Move)
    }

    fn only_looks(&self) -> bool {
        matches!(self, Self::Expect(_) | Self::Check(_) | Self::Plan(_) | Self::Orphans(_))
    }
}

impl Run {
    /// Takes the step at this position. The one after the last is a `settle`.
    pub async fn step(&mut self, position: usize) -> Result<()> {
        self.journal().step = position;
        let stage = self.stage.clone();
        let Some(Placed { place, value: task }) = stage.scenario.steps.get(position) else {
            self.announce("after the last step");
            self.with_controllers(Controllers::supply)?;
            return self.settle().await;
        };
        if task.step.runs_plugin() || matches!(task.step, Step::Reconcile(_)) {
            self.announce(place);
        }
        match self.perform(task).await {
            // A fault may have delayed the very thing that the step names.
            Err(error) if self.world.probe.has_struck() && !task.step.runs_plugin() && !error.is::<super::CutOff>() => {
                Err(Inconclusive(format!("{place}: {error:#}")).into())
            }
            result => result.with_context(|| place.clone()),
        }
    }

    async fn perform(&mut self, task: &Task) -> Result<()> {
        if !matches!(task.step, Step::Apply(_) | Step::Load(_)) {
            self.with_controllers(Controllers::supply)?;
            if !matches!(task.step, Step::Stop(_)) {
                self.catch_up()?;
            }
        }
        if self.mode != Mode::Clean && task.step.only_looks() && !task.captures {
            return Ok(());
        }
        let variables = task.scopes.iter().try_fold(self.variables.clone(), |outer, scope| outer.with(scope))?;
        // A load has more variables for each repetition.
        let step = if matches!(task.step, Step::Load(_) | Step::Check(_)) {
            task.step.clone()
        } else {
            variables.expand(&task.step)?
        };
        self.check_names(&step).await?;
        match step {
            Step::Apply(Several(manifests)) => manifests.iter().try_for_each(|manifest| self.apply(manifest))?,
            Step::Load(Short(load)) => {
                loaded(&load, &task.manifests, variables)?.iter().try_for_each(|manifest| self.apply(manifest))?
            }
            Step::Include(_) => unreachable!("reading a scenario replaces it with the file's steps"),
            Step::Patch(patches) => {
                for (reference, patch) in &patches {
                    ensure!(patch.is_object(), "the patch for {reference} is not a map");
                    for object in self.world.clusters.select(reference)?.objects() {
                        self.ledger.note_edit(&object.key(), patch);
                    }
                    self.each(reference, |store, object| write(store, &object.key(), patch))?;
                }
            }
            Step::Delete(Several(references)) => references.iter().try_for_each(|one| self.each(one, delete))?,
            Step::ForceDelete(Several(references)) => {
                references.iter().try_for_each(|one| self.each(one, delete_by_force))?
            }
            Step::ForegroundDelete(Several(references)) => {
                references.iter().try_for_each(|one| self.each(one, delete_in_foreground))?
            }
            Step::Settle => self.settle().await?,
            Step::Advance(seconds) => self.advance(Duration::from_secs(seconds.into())).await?,
            Step::Reconcile(reference) => self.reconcile(&reference).await?,
            Step::Resync => self.resync().await?,
            Step::Restart => self.restart()?,
            Step::Move => self.move_objects().await?,
            Step::Restore => self.restore(Order::AllAtOnce).await?,
            Step::Drill => self.drill()?,
            Step::Claim => self.claim(Duration::ZERO)?,
            Step::Abandon(Several(references)) => {
                for reference in references {
                    for target in self.world.clusters.select(&reference)?.existing()? {
                        self.abandon(&target).await?;
                    }
                }
            }
            Step::Copy(targets) => targets.iter().try_for_each(|(reference, to)| self.copy(reference, to))?,
            Step::Grant(patch) => {
                merge::apply(&mut self.grant, &patch);
                self.reload(self.plugin.shared.clone())?;
            }
            Step::Action(Short(action)) => self.act(&action).await?,
            Step::Remove(Several(references)) => self.remove_resources(&references).await?,
            Step::Reply(reply) => self.script(*reply),
            Step::Stop(Several(names)) => self.set_running(&names, false)?,
            Step::Start(Several(names)) => self.set_running(&names, true)?,
            Step::Mark => self.mark().await?,
            Step::Check(CheckStep { file, with, patch, expect }) => {
                let expect = variables.with(&with)?.expand(&expect)?;
                let manifests = loaded(&Load { file, with, patch, count: None }, &task.manifests, variables)?;
                self.expect_findings(Command::Check(&manifests), expect).await?
            }
            Step::Plan(Look { expect }) => self.expect_findings(Command::Plan, expect).await?,
            Step::Orphans(Look { expect }) => self.expect_findings(Command::Orphans, expect).await?,
            Step::Expect(expect) => self.expect(&expect).await?,
        }
        Ok(())
    }

    pub fn apply(&mut self, manifest: &Value) -> Result<()> {
        let object = self.world.clusters.apply(manifest)?;
        if manifest["workload"].is_null() {
            self.ledger.note_manifest(object.key(), manifest);
        }
        self.controllers.applied(&object);
        Ok(())
    }

    fn each(&self, reference: &str, act: impl Fn(&Store, &Value) -> Result<()>) -> Result<()> {
        let selection = self.world.clusters.select(reference)?;
        selection.existing()?.iter().try_for_each(|object| act(&selection.store, object))
    }

    async fn reconcile(&mut self, reference: &str) -> Result<()> {
        for object in self.world.clusters.select(reference)?.existing()? {
            let key = object.key();
            ensure!(self.plugin.reconciled_kind(&key.kind).is_some(), "the plugin does not reconcile {key}");
            self.pass(&key).await?;
        }
        Ok(())
    }

    async fn act(&mut self, Action { name, body, expect }: &Action) -> Result<()> {
        let before = self.resources().await?;
        let reply = self.simulator().await?.action(name, body).await?;
        let after = self.resources().await?;
        self.ledger.note_intervention(&before, &after);
        self.judge(expect.iter().map(|pattern| (format!("the reply to {name}"), pattern.clone(), reply.clone())))
    }

    pub async fn remove_resources(&mut self, references: &[String]) -> Result<()> {
        let before = self.simulator().await?.resources().await?;
        for reference in references {
            let named: Vec<_> = before.iter().filter(|resource| resource.is_named(reference)).collect();
            ensure!(!named.is_empty(), "the simulator has no {reference}");
            for resource in named {
                self.simulator().await?.remove(resource).await?;
            }
        }
        let after = self.resources().await?;
        self.ledger.note_intervention(&before, &after);
        Ok(())
    }

    fn script(&self, reply: Reply) {
        let mut replies = locked(&self.world.network.replies);
        if reply.clear { replies.clear() } else { replies.push(reply) }
    }

    fn set_running(&mut self, names: &[String], running: bool) -> Result<()> {
        names.iter().try_for_each(|name| self.controllers.set_running(&self.stage.scenario, name, running))?;
        self.world.set_workloads_reachable(self.controllers.is_running(WORKLOAD));
        Ok(())
    }
}

/// A file's manifests with their variables and patches.
fn loaded(load: &Load, manifests: &[Value], mut outer: Variables) -> Result<Vec<Value>> {
    if let Some(kind) = load.patch.keys().find(|kind| manifests.iter().all(|manifest| manifest["kind"] != **kind)) {
        return Err(anyhow!("{} has no {kind} to patch", load.file.display()));
    }
    let mut loaded = Vec::new();
    for index in 1..=load.count.unwrap_or(1) {
        if load.count.is_some() {
            outer.set("INDEX", index);
        }
        let variables = outer.with(&load.with)?;
        let patches: Values = variables.expand(&load.patch)?;
        for manifest in manifests {
            let mut manifest = variables.expand(manifest).with_context(|| load.file.display().to_string())?;
            if let Some(patch) = manifest["kind"].as_str().and_then(|kind| patches.get(kind)) {
                merge::apply(&mut manifest, patch);
            }
            loaded.push(manifest);
        }
    }
    Ok(loaded)
}

fn delete(store: &Store, object: &Value) -> Result<()> {
    store.remove(&object.key());
    Ok(())
}

fn delete_in_foreground(store: &Store, object: &Value) -> Result<()> {
    store.remove_in_foreground(&object.key());
    Ok(())
}

fn delete_by_force(store: &Store, object: &Value) -> Result<()> {
    store.spare_dependents(object);
    force_delete(store, &object.key())
}
