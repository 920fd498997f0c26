//! One pass over one object: find its owners, decide, call the plugin, store the result.
//! The operator and the harness both run this.

mod block;
mod brake;
mod conclude;
mod deletion;
mod inquiry;
mod owners;
mod policy;
mod secret;

use crate::call::{CallError, ErrorCode, Event, Freshness, Level};
use crate::gate::{Gate, Pace};
use crate::{Environment, Export, GuestError, Invocation, Part, Plugin, locked};
use capwasm_contract::ownership::{self, Stamp};
use capwasm_contract::{
    Cause, Condition, ConditionStatus, Decision, ObjectExt, ObjectKey, Outcome, Readiness, Reads, Report, StatusShape,
    StatusUpdate, Verdict, decide, links, names, spec_patch, status_patch,
};
use capwasm_descriptor::{Kind, Role};
use conclude::{Conclusion, conclude};
pub use inquiry::{Inquiry, inquire};
use serde_json::json;
use std::{sync::Arc, time::Duration};

/// When an object is due again, if nothing that it read changes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Next {
    /// It no longer exists.
    #[default]
    Gone,
    /// At the next resync.
    Idle,
    After(Duration),
    /// After a delay that grows with each failure in a row.
    Backoff,
}

#[derive(Debug, Default)]
pub struct PassResult {
    pub next: Next,
    /// What wakes the object from now on.
    pub reads: Reads,
    /// Other objects that were waiting for this pass's locks, or for the credentials that it tried.
    pub wake: Vec<ObjectKey>,
    /// The export that was called, and its masked verdict.
    pub called: Option<(Export, Verdict)>,
    /// Why that call gave no verdict of its own.
    pub guest_error: Option<GuestError>,
    /// Whether it made requests, and never had to wait long.
    pub was_quick: bool,
    /// Whether the grant refused a call.
    pub refused: bool,
    /// What kept the host itself from finishing.
    pub error: Option<CallError>,
}

/// Runs one pass. The caller must not run two for one object at once. Dropping the future is like a crash.
pub async fn run_pass(plugin: &Arc<Plugin>, env: &Arc<dyn Environment>, key: &ObjectKey) -> PassResult {
    let mut result = PassResult::default();
    if names::is_secret(&key.kind) {
        return match secret::secret_pass(plugin, &**env, key, &mut result.reads).await {
            Ok(next) => PassResult { next, ..result },
            Err(error) => {
                if !error.is_contention() {
                    tracing::warn!(plugin = %plugin.name, object = %key, "cannot release it yet: {error}");
                }
                PassResult { next: Next::Backoff, error: Some(error), ..result }
            }
        };
    }
    let Some((kind, shape)) = plugin.reconciled_kind(&key.kind) else { return result };
    let object = match env.objects().get(&kind.api_kind(), &key.namespace, &key.name, Freshness::Cached).await {
        Ok(Some(object)) => object,
        missing => {
            plugin.shared.refused.note(key, false);
            plugin.shared.lost_races.note(key, false);
            let (wake, error) = (locked(&plugin.shared.locks).end_pass(key, Default::default()), missing.err());
            return PassResult {
                next: if error.is_some() { Next::Backoff } else { Next::Gone },
                wake,
                error,
                ..result
            };
        }
    };
    let generation = object.generation();
    let gate = Box::new(Gate::new(plugin.granted.clone(), env.clone(), object));
    let (mut gate, finished) = Pass { plugin, kind, shape, generation, gate }.run(&mut result).await;
    result.next = finished.unwrap_or_else(|error| {
        let level = if error.is_contention() { Level::Debug } else { Level::Warn };
        gate.log(level, &format!("the host could not finish the pass: {error}"), &[]);
        if error.code == ErrorCode::Forbidden {
            gate.warn_of_refusal(&error);
        }
        result.error = Some(error);
        Next::Backoff
    });
    // Only now, so that the next holder sees all that this pass stored.
    result.wake.extend(gate.release_locks());
    plugin.shared.refused.note(key, gate.findings.lacks_shared_secret);
    result.was_quick = gate.pace() == Pace::Quick;
    result.refused = gate.findings.refusal.is_some();
    result.reads = std::mem::take(&mut gate.reads);
    result
}

struct Pass<'a> {
    plugin: &'a Plugin,
    kind: &'a Kind,
    shape: StatusShape,
    /// The generation that the pass began with.
    generation: u64,
    gate: Box<Gate>,
}

/// What follows once the host has done all that comes before a call.
enum Step {
    End(Next),
    Call(Export),
}

impl Pass<'_> {
    async fn run(mut self, result: &mut PassResult) -> (Box<Gate>, Result<Next, CallError>) {
        let export = match self.prepare().await {
            Ok(Step::Call(export)) => export,
            Ok(Step::End(next)) => return (self.gate, Ok(next)),
            Err(error) => return (self.gate, Err(error)),
        };
        let invocation = self.invocation(export);
        let answer;
        (self.gate, answer) = self.plugin.module.invoke(&invocation, self.gate, self.plugin.limits()).await;
        result.guest_error = answer.as_ref().err().cloned();
        let mut conclusion = conclude(&mut self.gate, self.kind, export, answer);
        result.wake.append(&mut conclusion.wake);
        result.called = Some((export, conclusion.outcome.verdict.clone()));
        let finished = self.finish(export, conclusion).await;
        (self.gate, finished)
    }

    async fn prepare(&mut self) -> Result<Step, CallError> {
        let next = match self.decide().await? {
            Decision::Reconcile => {
                return self.take_charge().await.map(|()| Step::Call(Export::reconcile(self.kind.role)));
            }
            Decision::Delete => return self.prepare_deletion().await,
            Decision::Paused(message) => return self.pause(message).await,
            Decision::Ignore => Next::Idle,
            Decision::Wait { cause, condition, add_finalizer } => {
                if add_finalizer {
                    self.take_charge().await?;
                }
                let condition =
                    condition.map(|r#type| Condition { r#type, status: ConditionStatus::False, cause: cause.clone() });
                let report = Report { conditions: Vec::from_iter(condition), ..Report::default() };
                self.write_status(Readiness::Waiting(cause), report).await?;
                self.gate.keep_unread_secrets().await.map(|()| Next::Idle)?
            }
            Decision::Release => self.remove_finalizer().await?,
            Decision::Blocked(cause) => self.report_block(cause).await?,
            Decision::LetGo(cause) => self.let_go(cause).await?,
            Decision::HoldDeletion(cluster) => self.hold_deletion(cluster).await?,
            Decision::RecallProviderId(id) => {
                let recall = |_: &_| Some(json!({"spec": {"providerID": id}}));
                self.gate.write_once(Part::Main, &recall).await.map(|()| Next::After(Duration::ZERO))?
            }
        };
        Ok(Step::End(next))
    }

    async fn finish(&mut self, export: Export, conclusion: Conclusion) -> Result<Next, CallError> {
        match export {
            Export::Paused | Export::Check | Export::ListMarked => Ok(conclusion.next),
            Export::Delete => self.finish_deletion(conclusion).await,
            Export::ReconcileCluster | Export::ReconcileMachine | Export::ReconcileResource => {
                let next = self.store(conclusion).await?;
                self.gate.keep_unread_secrets().await.map(|()| next)
            }
        }
    }

    async fn decide(&mut self) -> Result<Decision, CallError> {
        if self.kind.role != Role::Helper && self.is_other_shards() {
            return Ok(Decision::Ignore);
        }
        self.gate.links = owners::resolve(&mut self.gate, self.kind).await?;
        if self.is_other_shards() {
            return Ok(Decision::Ignore);
        }
        self.gate.links.block = block::find(&mut self.gate, self.kind).await?;
        Ok(decide(self.kind, &self.gate.object, &self.gate.links))
    }

    fn is_other_shards(&self) -> bool {
        self.gate.env.watch_filter().is_some_and(|filter| self.shard() != Some(filter))
    }

    /// The object's watch filter. People relabel a cluster and its machines, but not the helpers that were made for them.
    fn shard(&self) -> Option<&str> {
        let gate = &self.gate;
        let is_made = self.kind.role == Role::Helper
            && gate.object.owners().iter().any(|owner| self.plugin.descriptor.kind(&owner.kind).is_some());
        let maker = gate.links.infra_machine.as_ref().or(gate.links.infra_cluster.as_ref()).filter(|_| is_made);
        maker.unwrap_or(&gate.object).label(names::WATCH_FILTER_LABEL)
    }

    async fn pause(&mut self, message: String) -> Result<Step, CallError> {
        // By the time the pause ends, the CRD whose deletion caused this one may be back.
        if self.gate.object.is_deleting() {
            self.held_deletion(None).await?;
        }
        self.write_status(Readiness::Paused(message), Report::default()).await?;
        let has_hook = self.kind.pause_hook && self.gate.links.block.is_none();
        Ok(if has_hook { Step::Call(Export::Paused) } else { Step::End(Next::Idle) })
    }

    async fn report_block(&mut self, cause: Cause) -> Result<Next, CallError> {
        let gate = &mut self.gate;
        let is_news = gate.object.ready_reason() != Some(&cause.reason);
        if is_news {
            gate.log(Level::Warn, &format!("{}: {}", cause.reason, cause.message), &[]);
            gate.event(Event { warning: true, reason: cause.reason.clone(), message: cause.message.clone() });
        }
        self.write_status(Readiness::Failed(cause), Report::default()).await.map(|()| Next::Idle)
    }

    /// Adds the finalizer and the host's records, in one write. It is not retried on a conflict: the decision to call the plugin
    /// was made on the older version.
    async fn take_charge(&mut self) -> Result<(), CallError> {
        let gate = &self.gate;
        let (object, mut metadata) = (&gate.object, json!({}));
        let finalizers = object.finalizers();
        if let Some(finalizer) = self.kind.finalizer.as_deref().filter(|finalizer| !finalizers.contains(finalizer)) {
            metadata["finalizers"] = json!([&finalizers[..], &[finalizer]].concat());
        }
        if ownership::takes_stamp(&self.plugin.descriptor, self.kind, object) {
            let stamp = Stamp::text(&gate.env.management_id().await?, object);
            if object.annotation(names::HOME_ANNOTATION) != Some(&stamp) {
                metadata["annotations"] = json!({names::HOME_ANNOTATION: stamp});
            }
            let machine = links::machine_record(&self.plugin.descriptor, object);
            if !object.owners().is_empty() && object.annotation(names::MACHINE_ANNOTATION) != machine.as_deref() {
                metadata["annotations"][names::MACHINE_ANNOTATION] = json!(machine);
            }
        }
        if let Some(infra_cluster) = gate.links.infra_cluster.as_ref().filter(|_| self.kind.role == Role::Machine) {
            let record = links::infra_cluster_record(infra_cluster);
            if object.annotation(names::INFRA_CLUSTER_ANNOTATION) != Some(&record) {
                metadata["annotations"][names::INFRA_CLUSTER_ANNOTATION] = json!(record);
            }
        }
        if self.shard() != object.label(names::WATCH_FILTER_LABEL) {
            metadata["labels"] = json!({names::WATCH_FILTER_LABEL: self.shard()});
        }
        self.gate.write_once(Part::Main, &|_| (metadata != json!({})).then(|| json!({"metadata": metadata}))).await
    }

    fn invocation(&mut self, export: Export) -> Invocation {
        let gate = &mut self.gate;
        let links = gate.links.clone();
        let invocation = Invocation {
            export,
            object: gate.object.clone(),
            cluster: links.cluster,
            infra_cluster: links.infra_cluster,
            machine: links.machine,
            infra_machine: links.infra_machine,
            settings: self.plugin.grant.settings.clone(),
            time: gate.env.now(),
            seed: gate.env.seed(),
        };
        let owners = [&invocation.cluster, &invocation.infra_cluster, &invocation.machine, &invocation.infra_machine];
        owners.into_iter().flatten().for_each(|owner| gate.remember(owner));
        gate.paused = export == Export::Paused;
        gate.observer = gate.env.observer(&gate.object).inspect(|observer| observer.started(&invocation));
        invocation
    }

    async fn store(&mut self, Conclusion { outcome, readiness, next, .. }: Conclusion) -> Result<Next, CallError> {
        let Outcome { report, .. } = outcome;
        let spec = self.gate.write(Part::Main, &|object| spec_patch(object, &report)).await;
        let stored = match spec {
            Ok(()) => self.write_status(readiness, report).await,
            failed => failed,
        };
        match stored {
            Err(error) if error.code == ErrorCode::Invalid => {
                let message = self.gate.masker.display(&error.message, 1024);
                let cause =
                    Cause::new("InvalidResult", format!("the API server refused the plugin's result: {message}"));
                self.write_status(Readiness::Failed(cause), Report::default()).await?;
                Err(error)
            }
            stored => stored.map(|()| next),
        }
    }

    async fn write_status(&mut self, readiness: Readiness, report: Report) -> Result<(), CallError> {
        let gate = &mut self.gate;
        // The pass's own writes to the spec count as observed; other writers' do not.
        let generation = if gate.reads.has_seen(&gate.object) { gate.object.generation() } else { self.generation };
        let (update, now) = (StatusUpdate { readiness, report, generation }, gate.env.now());
        gate.write(Part::Status, &|object| status_patch(self.shape, object, &update, now)).await
    }
}
