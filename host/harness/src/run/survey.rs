//! The read-only commands within a run.

use super::Run;
use crate::clusters::DEFAULT_NAMESPACE;
use crate::world::Probe;
use anyhow::{Result, ensure};
use capwasm_survey::{Finding, Survey};
use serde_json::{Value, json};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Command<'a> {
    Check(&'a [Value]),
    Plan,
    Orphans,
}

impl Run {
    /// As a command of its own would, it starts with no session. Fails if it changes anything.
    pub async fn survey(&mut self, command: Command<'_>) -> Result<Vec<Finding>> {
        let before = (self.stats().await?.mutations, self.world.clusters.version());
        // Other runs leave this step out, so its calls must not take up positions in the journal.
        let probe = Arc::new(Probe::new(None));
        let (plugin, world) =
            (self.stage.subject.under(&self.grant, Arc::default())?, self.world.seen_through(probe.clone()));
        let survey = Survey::new(plugin, Arc::new(world), &|_, _| {});
        let (name, report) = match command {
            Command::Check(manifests) => ("check", survey.check(manifests, DEFAULT_NAMESPACE).await),
            Command::Plan => ("plan", survey.plan(None).await),
            Command::Orphans => ("orphans", survey.orphans(None, &[], DEFAULT_NAMESPACE).await),
        };
        self.announce(name);
        let seen = std::mem::take(&mut *probe.journal());
        self.journal().trace.extend(seen.trace);
        ensure!(
            self.stats().await?.mutations == before.0,
            "{name} changed the infrastructure; a rule under reads allows too much"
        );
        ensure!(self.world.clusters.version() == before.1, "{name} stored a change to an object");
        Ok(report?.findings)
    }

    pub(super) async fn expect_findings(&mut self, command: Command<'_>, pattern: Value) -> Result<()> {
        let found = self.survey(command).await?;
        self.judge([("findings".to_owned(), pattern, json!(found))])
    }
}
