//! The part of a pass that ends an object, and all that may keep it from destroying anything.

use super::conclude::Conclusion;
use super::{Next, Pass, Step};
use crate::abandon::detach_dependents;
use crate::call::{CallError, Event, Freshness, Level};
use crate::{Export, Part};
use capwasm_contract::{Cause, Object, ObjectExt, Readiness, Report, Verdict, links, names, ownership};
use capwasm_descriptor::Role;
use serde_json::json;

/// The annotation of a held deletion names a CRD or, after this prefix, a Cluster. A CRD's name has no space.
const CLUSTER_PREFIX: &str = "Cluster ";

impl Pass<'_> {
    pub(super) async fn prepare_deletion(&mut self) -> Result<Step, CallError> {
        let obstacle = match self.held_deletion(None).await? {
            Some(cause) => Some(Readiness::Failed(cause)),
            None => self.remaining_machine().await?.map(Readiness::Waiting),
        };
        if let Some(readiness) = obstacle {
            return self.write_status(readiness, Report::default()).await.map(|()| Step::End(Next::Idle));
        }
        match self.braked().await? {
            Some(cause) => self.report_block(cause).await.map(Step::End),
            None => Ok(Step::Call(Export::Delete)),
        }
    }

    pub(super) async fn finish_deletion(&mut self, conclusion: Conclusion) -> Result<Next, CallError> {
        if !matches!(conclusion.outcome.verdict, Verdict::Done(_)) {
            return self.store(conclusion).await;
        }
        // An object that goes with its finalizer needs no last status.
        if self.gate.object.finalizers().len() > 1 {
            self.store(conclusion).await?;
        }
        self.remove_finalizer().await
    }

    /// Machines need their InfraCluster and its credentials to the end. Core deletes them first, but a foreground
    /// deletion, a namespace's and `kubectl delete -f` do not.
    async fn remaining_machine(&mut self) -> Result<Option<Cause>, CallError> {
        let gate = &mut self.gate;
        let cluster = links::claimed_cluster(&gate.object).filter(|_| self.kind.role == Role::Cluster);
        let Some(cluster) = cluster.map(str::to_owned) else { return Ok(None) };
        let record = links::infra_cluster_record(&gate.object);
        let is_unfinished = |machine: &Object| {
            let finalizer =
                self.plugin.descriptor.kind(&machine.group_kind()).and_then(|kind| kind.finalizer.as_deref());
            finalizer.is_some_and(|finalizer| machine.finalizers().contains(&finalizer))
                && machine.annotation(names::INFRA_CLUSTER_ANNOTATION).is_none_or(|recorded| recorded == record)
                && !ownership::is_plain_copy(machine)
        };
        for freshness in [Freshness::Cached, Freshness::Live] {
            // Machines tend to go in the order of their names, so the last one wakes this pass least often.
            if let Some(machine) =
                gate.list_in_cluster(Role::Machine, &cluster, freshness).await?.into_iter().rfind(is_unfinished)
            {
                gate.reads.read(machine.key(), Some(&machine));
                let message = format!("waiting for {} {} to go", machine.kind(), machine.name());
                return Ok(Some(Cause::new("Deleting", message)));
            }
        }
        Ok(None)
    }

    pub(super) async fn hold_deletion(&mut self, paused_cluster: String) -> Result<Next, CallError> {
        let readiness = self.held_deletion(Some(paused_cluster)).await?.map_or(Readiness::Unchanged, Readiness::Failed);
        self.write_status(readiness, Report::default()).await.map(|()| Next::Idle)
    }

    /// Deleting a CRD deletes its objects, and core and the garbage collector then delete more. That is an uninstall
    /// gone wrong, not a wish to destroy a fleet, and nor is the forced removal of a paused Cluster. The annotation
    /// keeps the hold once its cause is gone or back.
    pub(super) async fn held_deletion(&mut self, paused_cluster: Option<String>) -> Result<Option<Cause>, CallError> {
        let gate = &mut self.gate;
        let key = names::DELETION_HELD_ANNOTATION;
        let event = |cause: &str| match cause.starts_with(CLUSTER_PREFIX) {
            true => format!("{cause} was removed while it was paused"),
            false => format!("its deletion began while CRD {cause} was being deleted"),
        };
        if gate.object.annotation(key).is_none()
            && let Some(cause) = gate.env.deleted_crd(&self.plugin.descriptor, &gate.key.kind).await?.or(paused_cluster)
        {
            gate.log(Level::Error, &format!("{}, so nothing is destroyed for this object", event(&cause)), &[]);
            gate.write(Part::Main, &|_| Some(json!({"metadata": {"annotations": {key: cause}}}))).await?;
        }
        let to_keep = if gate.key.namespace.is_empty() { "remove the finalizer" } else { "run capwasm abandon" };
        Ok(gate.object.annotation(key).map(|cause| {
            let when = if cause.starts_with(CLUSTER_PREFIX) { "" } else { " once that CRD is installed again" };
            let advice = format!("to keep its infrastructure, {to_keep}; to destroy it, remove annotation {key}{when}");
            Cause::new("DeletionHeld", format!("{}: {advice}", event(cause)))
        }))
    }

    pub(super) async fn let_go(&mut self, Cause { reason, message }: Cause) -> Result<Next, CallError> {
        let gate = &mut self.gate;
        let owner = std::slice::from_ref(&gate.object);
        let left = detach_dependents(gate.env.objects(), owner, &self.plugin.dependents(), Freshness::Cached).await?;
        if !left.is_empty() {
            let names = Vec::from_iter(left.iter().map(|one| format!("{} {}", one.kind(), one.name()))).join(", ");
            let message = format!("these objects were kept, so delete them once they are no longer needed: {names}");
            gate.event(Event { warning: true, reason: "DependentsLeft".to_owned(), message });
        }
        gate.event(Event {
            warning: true,
            reason,
            message: format!("nothing was destroyed for it, because {message}"),
        });
        self.remove_finalizers(names::is_providers_finalizer).await
    }

    pub(super) async fn remove_finalizer(&mut self) -> Result<Next, CallError> {
        let own = self.kind.finalizer.as_deref();
        self.remove_finalizers(|name| Some(name) == own).await
    }

    async fn remove_finalizers(&mut self, goes: impl Fn(&str) -> bool + Sync) -> Result<Next, CallError> {
        let remove = |object: &Object| {
            let (ours, others): (Vec<_>, Vec<_>) = object.finalizers().into_iter().partition(|name| goes(name));
            (!ours.is_empty()).then(|| json!({"metadata": {"finalizers": others}}))
        };
        self.gate.write(Part::Main, &remove).await.map(|()| Next::Idle)
    }
}
