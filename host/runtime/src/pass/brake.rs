//! Counts a deletion against the grant's brake before the plugin gets to destroy anything for it.

use super::Pass;
use crate::Part;
use crate::call::{CallError, ErrorCode, Freshness};
use capwasm_contract::{Cause, Object, ObjectExt, links, names};
use capwasm_descriptor::Role;
use capwasm_grant::{Applicant, Brake, BrakeRecord, Deletion, api_kind};
use jiff::Timestamp;
use serde_json::json;

impl Pass<'_> {
    /// Why the deletion must wait, if so.
    pub(super) async fn braked(&mut self) -> Result<Option<Cause>, CallError> {
        let Some(brake) = self.plugin.grant.spec.brake else { return Ok(None) };
        let Some(applicant) = self.applicant().filter(|applicant| !brake.allows(applicant.began)) else {
            return Ok(None);
        };
        let (env, name) = (self.gate.env.clone(), &self.plugin.name);
        // The conditional patch keeps shards apart. Within one, passes take turns, so that they do not conflict.
        let _turn = self.plugin.shared.brake.lock().await;
        let stored = self.brake_record().await;
        if env.is_read_only() {
            let mut record = stored.map(|(record, _)| record).unwrap_or_default();
            return Ok((!brake.admit(&mut record, &applicant)).then(|| held(name, &brake)));
        }
        let (stored, provider) = stored?;
        let mut record = stored.clone();
        let is_admitted = brake.admit(&mut record, &applicant);
        if record != stored {
            self.prune(&brake, &mut record).await;
            let patch =
                json!({"metadata": {"resourceVersion": provider.resource_version()}, "status": {"brake": record}});
            env.objects().patch(&api_kind(), "", name, Part::Status, &patch).await?;
        }
        Ok((!is_admitted).then(|| held(name, &brake)))
    }

    /// None if the object stands for no server. A helper that a machine owns is counted as that machine: nothing tells
    /// the host which of the two destroys the server, and either can be deleted without the other.
    fn applicant(&self) -> Option<Applicant> {
        let (object, infra_machine) = (&self.gate.object, self.gate.links.infra_machine.as_ref());
        let owner = links::machine_record(&self.plugin.descriptor, object)
            .or_else(|| object.annotation(names::MACHINE_ANNOTATION).map(str::to_owned))
            .filter(|_| self.kind.role == Role::Helper);
        // Older plugins declare no unique ID.
        let looks_like_server = || object.provider_id().is_some() || !object.part("/status/addresses").is_null();
        let is_server = match self.kind.role {
            Role::Machine => true,
            Role::Helper => {
                self.kind.unique_id.is_some() || looks_like_server() || owner.is_some() && infra_machine.is_some()
            }
            Role::Cluster | Role::Template => false,
        };
        let (kind, name) =
            owner.as_deref().and_then(|owner| owner.split_once('/')).unwrap_or((object.kind(), object.name()));
        let time = Timestamp::from_second(self.gate.env.now().as_second()).unwrap_or_default();
        let of_owner = infra_machine.filter(|_| owner.is_some()).and_then(Object::deleted);
        is_server.then(|| Applicant {
            deletion: Deletion { namespace: object.namespace().into(), kind: kind.into(), name: name.into(), time },
            created: object.created().unwrap_or_default(),
            began: object.deleted().into_iter().chain(of_owner).min().unwrap_or(time),
        })
    }

    async fn brake_record(&self) -> Result<(BrakeRecord, Object), CallError> {
        let name = &self.plugin.name;
        let unusable = |problem: String| {
            ErrorCode::Unreachable.because(format!("cannot count the deletion: WasmProvider {name} {problem}"))
        };
        let provider = self.gate.env.objects().get(&api_kind(), "", name, Freshness::Cached).await?;
        let provider = provider.ok_or_else(|| unusable("is gone".to_owned()))?;
        let record: Option<_> = serde_json::from_value(provider.part("/status/brake"))
            .map_err(|error| unusable(format!("has an unreadable status.brake: {error}")))?;
        Ok((record.unwrap_or_default(), provider))
    }

    /// Forgets what no longer counts, except deletions that are still under way: those must not be counted again.
    async fn prune(&self, brake: &Brake, record: &mut BrakeRecord) {
        let (now, mut kept) = (self.gate.env.now(), Vec::new());
        for deletion in &record.deletions {
            if brake.counts(deletion, record, now) || self.is_underway(deletion).await {
                kept.push(deletion.clone());
            }
        }
        record.deletions = kept;
    }

    async fn is_underway(&self, deletion: &Deletion) -> bool {
        for kind in self.plugin.descriptor.kinds.iter().filter(|kind| kind.kind == deletion.kind) {
            let (kind, objects) = (kind.api_kind(), self.gate.env.objects());
            let found = objects.get(&kind, &deletion.namespace, &deletion.name, Freshness::Cached).await;
            if found.ok().flatten().and_then(|object| object.deleted()).is_some_and(|began| began <= deletion.time) {
                return true;
            }
        }
        false
    }
}

fn held(plugin: &str, Brake { servers, minutes, .. }: &Brake) -> Cause {
    let message = format!(
        "WasmProvider {plugin} limits the servers that are destroyed to {servers} in {minutes} minutes, and that limit \
         was reached. To let the waiting deletions go on, set its spec.brake.allowUntil to the present time; to keep \
         this server, run capwasm abandon"
    );
    Cause::new("DeletionBraked", message)
}
