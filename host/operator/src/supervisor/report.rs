//! Keeps a plugin's `WasmProvider` and gauges in step with what runs, and with what it lacks.

use super::status::Status;
use super::{Inputs, Wanted, needs::Needs, service::Service};
use crate::roles::{self, Rights};
use crate::{environment::World, provider_crd};
use capwasm_contract::{Cause, LoadError, LoadReason, ObjectExt};
use capwasm_runtime::call::{CallError, Freshness};
use capwasm_runtime::{ObjectStore, Part, decode};
use jiff::Timestamp;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Nothing announces a changed role, so rights are asked for again: soon while one is missing, and else seldom.
const UNMET_RECHECK: Duration = Duration::from_secs(5);
const MET_RECHECK: Duration = Duration::from_secs(600);

pub struct Reporter {
    world: Arc<World>,
    name: String,
    needs: Needs,
    /// What the rights were last asked for, and until when the answer stands.
    rights_asked: Option<(Rights, Instant)>,
    /// After how many changes of the admission configurations its entries were last found in order.
    webhooks_checked: usize,
    had_file: bool,
    /// What was last stored, and for which file and grant.
    reported: Option<(Status, Inputs)>,
}

impl Reporter {
    pub fn new(world: Arc<World>, name: String) -> Self {
        Self {
            world,
            name,
            needs: Needs::default(),
            rights_asked: None,
            webhooks_checked: 0,
            had_file: false,
            reported: None,
        }
    }

    /// Returns when to report again at the latest.
    pub async fn report(
        &mut self,
        wanted: &Wanted,
        service: &Service,
        refusal: Option<&LoadError>,
        missing: &[String],
    ) -> Instant {
        self.had_file |= wanted.file.is_some();
        let mut outcome = self.check_needs(service, wanted.webhook_changes).await;
        if self.had_file && wanted.provider.is_some() {
            let is_ready = service.plugin().is_some() && self.needs.obstacle().is_none();
            self.world.metrics.state(&self.name, is_ready, refusal.is_none());
        } else {
            self.world.metrics.forget(&self.name);
        }
        if outcome.is_ok() {
            let status = Status::new(
                service.plugin().map(|plugin| &**plugin),
                refusal.map(LoadError::cause).as_ref(),
                &self.needs,
                missing,
            );
            // A shard without the file would write its own `Ready` over the others' with each change of the overlap.
            let overlap = wanted.overlap.as_deref().filter(|_| wanted.file.is_some());
            outcome = self.store(wanted, status.with_overlap(overlap)).await;
        }
        let outcome =
            outcome.inspect_err(|error| tracing::debug!(plugin = %self.name, "cannot update the status yet: {error}"));
        Instant::now() + if outcome.is_ok() && self.needs.is_met() { MET_RECHECK } else { UNMET_RECHECK }
    }

    async fn check_needs(&mut self, service: &Service, webhook_changes: usize) -> Result<(), CallError> {
        let Some(plugin) = service.plugin() else {
            (self.needs, self.rights_asked) = (Needs::default(), None);
            return Ok(());
        };
        let (needed, mut lacking) =
            (roles::needed(&plugin.grant.spec, &plugin.descriptor), self.needs.rights().to_vec());
        if self.rights_asked.as_ref().is_none_or(|(asked, until)| *asked != needed || *until <= Instant::now()) {
            lacking = Needs::missing_rights(&self.world, &needed).await?;
            self.rights_asked =
                Some((needed, Instant::now() + if lacking.is_empty() { MET_RECHECK } else { UNMET_RECHECK }));
        }
        let mut needs = Needs::of(&self.world, plugin).await?.with_rights(lacking);
        if self.webhooks_checked != webhook_changes || self.needs.webhooks.is_some() {
            needs.webhooks = service.repair_webhooks().await?;
            self.webhooks_checked = webhook_changes;
        }
        if needs.has_gained_since(&self.needs) {
            service.resync();
        }
        let is_news = service.is_leading() && needs.obstacle() != self.needs.obstacle();
        if let Some(Cause { reason, message }) = needs.obstacle().filter(|_| is_news) {
            tracing::warn!(plugin = %self.name, "{reason}: {message}");
        }
        self.needs = needs;
        Ok(())
    }

    /// Shards share a `WasmProvider`, so each writes only when its own view changes, and none takes turns with another.
    async fn store(&mut self, wanted: &Wanted, status: Status) -> Result<(), CallError> {
        let Some((provider, term)) = wanted.provider.as_ref().zip(wanted.term) else { return Ok(()) };
        let report = (status, wanted.inputs());
        let stored_reason = provider.ready_reason();
        let is_shard = self.world.options.namespace.is_some() || self.world.options.watch_filter.is_some();
        let is_anothers = !self.had_file && is_shard && stored_reason.is_some();
        let is_overwritten =
            wanted.file.is_some() && stored_reason.is_none_or(|reason| reason == LoadReason::FileMissing.to_string());
        if is_anothers || (self.reported.as_ref() == Some(&report) && !is_overwritten) {
            return Ok(());
        }
        let (store, kind) = (self.world.fenced_cache(term), provider_crd::api_kind());
        // The copy in hand may be older than this slot's own last write.
        let current = store.get(&kind, "", &self.name, Freshness::Cached).await?;
        let current =
            current.filter(|current| (current.uid(), current.generation()) == (provider.uid(), provider.generation()));
        let Some(current) = current else { return Ok(()) };
        if let Some(patch) = report.0.patch(&decode(&current)?, Timestamp::now()) {
            store.patch(&kind, "", &self.name, Part::Status, &patch).await?;
        }
        self.reported = Some(report);
        Ok(())
    }
}
