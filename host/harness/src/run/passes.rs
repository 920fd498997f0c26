//! Letting the plugin and the other controllers run.

use super::queue::{Entry, Queue};
use super::{CutOff, Inconclusive, Mode, Run};
use crate::controllers::Controllers;
use crate::world::reference;
use anyhow::{Result, bail, ensure};
use capwasm_contract::{ObjectExt, ObjectKey, Verdict, names};
use capwasm_descriptor::Kind;
use capwasm_runtime::{Environment, PassResult, Shared, run_pass};
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;

/// Twice the longest backoff.
pub const QUIET: Duration = Duration::from_secs(600);
/// After this long with no change, settling spaces polls out: hundreds of passes would learn nothing.
const SPACE_POLLS_AFTER: Duration = Duration::from_secs(10);
/// Far more than provisioning takes.
const MAX_CHANGES_PER_OBJECT: usize = 100;

impl Run {
    /// Lets the other controllers act, and queues what all changes so far have woken.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        self.with_controllers(Controllers::run)?;
        for transition in self.store().take_transitions() {
            self.queue.observe(&transition, self.world.clock.elapsed());
            transition.after.iter().for_each(|(_, object)| self.ledger.note_object(object));
        }
        Ok(())
    }

    pub async fn settle(&mut self) -> Result<()> {
        self.run_until(None).await
    }

    pub async fn advance(&mut self, duration: Duration) -> Result<()> {
        let end = self.world.clock.elapsed() + duration;
        self.run_until(Some(end)).await?;
        self.world.clock.advance_to(end);
        Ok(())
    }

    pub async fn resync(&mut self) -> Result<()> {
        self.queue_all();
        self.settle().await
    }

    async fn run_until(&mut self, end: Option<Duration>) -> Result<()> {
        let (mut version, mut changed_at) = (self.world.clusters.version(), self.world.clock.elapsed());
        let (mut changes, mut max_objects) = (0, 1);
        loop {
            self.catch_up()?;
            let now = self.world.clock.elapsed();
            if std::mem::replace(&mut version, self.world.clusters.version()) != version {
                // A scenario that advances a long time may well see many changes, but not at one instant.
                changes = if end.is_some() && now > changed_at { 0 } else { changes + 1 };
                changed_at = now;
                max_objects = max_objects.max(self.own_objects(Kind::is_reconciled).len());
                ensure!(changes <= MAX_CHANGES_PER_OBJECT * max_objects, "the objects never stop changing");
            }
            let deadline = end.unwrap_or(changed_at + QUIET);
            let when = |entry: &Entry| match entry.since.saturating_sub(changed_at) {
                quiet if end.is_none() && quiet > SPACE_POLLS_AFTER => {
                    entry.due.max(deadline.min(entry.since + quiet / 2))
                }
                _ => entry.due,
            };
            let pass = self.queue.first(when).map(|(due, key)| (due, Some(key)));
            let rule = self.controllers.next_due().map(|due| (due, None));
            let next = rule.into_iter().chain(pass).min_by_key(|(due, _)| *due);
            let Some((due, key)) = next.filter(|(due, _)| *due <= deadline) else { return Ok(()) };
            self.world.clock.advance_to(due);
            if let Some(key) = key {
                self.pass(&key).await?;
            }
        }
    }

    /// Runs one pass, and returns what the plugin said if it was called.
    pub async fn pass(&mut self, key: &ObjectKey) -> Result<Option<Verdict>> {
        self.provide_brake_record()?;
        let (heading, began) = (self.journal().trace.len(), self.world.clock.elapsed());
        let first_call = self.journal().calls.len();
        let first_write = self.journal().writes.len();
        self.journal().begin_pass(key);
        let env: Arc<dyn Environment> = self.world.clone();
        let result = tokio::select! {
            result = run_pass(&self.plugin, &env, key) => Some(result),
            () = self.world.probe.crashed() => None,
        };
        let unanswered = {
            let mut journal = self.journal();
            if journal.trace.len() > heading || result.as_ref().is_some_and(|result| result.called.is_some()) {
                let summary = match &journal.conduct.complaint {
                    Some(_) => "the harness ended the call".to_owned(),
                    None => result.as_ref().map_or("the host crashed".to_owned(), summary),
                };
                journal.trace.insert(heading, format!("  {:.1}s {}: {summary}", began.as_secs_f64(), reference(key)));
            }
            journal.unanswered.take()
        };
        if let Some(complaint) = self.journal().conduct.complaint.take() {
            bail!(complaint);
        }
        let Some(result) = result else {
            self.restart()?;
            return if matches!(self.mode, Mode::CutOff(_)) { Err(CutOff.into()) } else { Ok(None) };
        };
        let verdict = result.called.clone().map(|(_, verdict)| verdict);
        self.ledger.note_verdict(key, verdict.as_ref());
        self.queue.finish(key, result, self.world.clock.elapsed());
        if let Some(request) = unanswered {
            bail!(Inconclusive(format!("no reply is scripted for {request}")));
        }
        if let Some(request) = self.journal().false_read.take() {
            bail!("a rule under reads allows {request}, which the simulator counts as a change");
        }
        self.note_moment(first_call, first_write).await?;
        if matches!(self.mode, Mode::Until(position) if position < self.journal().calls.len()) {
            self.mode = Mode::Again;
            bail!(CutOff);
        }
        Ok(verdict)
    }

    /// A brake counts in the status of the `WasmProvider`, which a scenario has no other need of.
    fn provide_brake_record(&self) -> Result<()> {
        let (kind, name) = (capwasm_grant::api_kind(), &self.plugin.name);
        if self.plugin.grant.spec.brake.is_some() && self.store().of_kind(&kind.group_kind()).is_empty() {
            let provider =
                serde_json::json!({"apiVersion": kind.api_version, "kind": kind.kind, "metadata": {"name": name}});
            self.store().insert(&kind, "", &provider)?;
        }
        Ok(())
    }

    pub fn restart(&mut self) -> Result<()> {
        self.reload(Arc::default())
    }

    /// Starts the plugin under the grant as it is now.
    pub(super) fn reload(&mut self, shared: Arc<Shared>) -> Result<()> {
        self.plugin = self.stage.subject.under(&self.grant, shared)?;
        self.queue = Queue::new(&self.plugin);
        self.queue_all();
        Ok(())
    }

    fn queue_all(&mut self) {
        let mut secrets = self.store().of_kind(&names::secret().group_kind());
        secrets.retain(|secret| !secret.finalizers().is_empty());
        for object in self.own_objects(Kind::is_reconciled).into_iter().chain(secrets) {
            self.queue.add(object.key(), self.world.clock.elapsed(), Duration::ZERO);
        }
    }
}

fn summary(result: &PassResult) -> String {
    let Some((export, verdict)) = &result.called else { return "the plugin was not called".to_owned() };
    format!("{} -> {}", crate::scenario::plain(&json!(export)), crate::report::verdict_text(verdict))
}
