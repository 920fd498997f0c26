//! `check`, `plan` and `orphans` change nothing, and find nothing wrong with a fleet that is well.

use super::conformance::A_WHILE;
use crate::run::{Command, Inconclusive, Run, is_ready};
use anyhow::{Result, bail};
use capwasm_contract::{ObjectExt, names};
use capwasm_descriptor::Kind;
use capwasm_survey::{Finding, Sort};
use serde_json::Value;

pub async fn read_only(run: &mut Run) -> Result<()> {
    if run.plugin.grant.spec.reads.is_empty() && !run.plugin.descriptor.permissions.endpoints.is_empty() {
        bail!(Inconclusive("the grant has no rules under reads".to_owned()));
    }
    if run.stage.scenario.simulator.is_none() && !run.journal().requests.is_empty() {
        bail!(Inconclusive("scripted replies do not say which requests are changes".to_owned()));
    }
    run.world.clock.advance_to(run.world.clock.elapsed() + A_WHILE);
    let objects = run.own_objects(Kind::is_reconciled);
    let is_of_ready_object = |finding: &Finding| {
        let is_its = |one: &Value| {
            (one.kind(), one.namespace(), one.name()) == (&finding.kind, &finding.namespace, &finding.name)
        };
        objects.iter().any(|object| is_its(object) && is_ready(object))
    };
    let planned = run.survey(Command::Plan).await?;
    if let Some(change) = planned.iter().find(|finding| finding.sort == Sort::Change && is_of_ready_object(finding)) {
        bail!("plan says that {}, which had settled, {}", change.object(), change.message);
    }
    let listed = run.survey(Command::Orphans).await?;
    if let Some(cut) = listed.iter().find(|finding| finding.reason == "Withheld") {
        bail!("orphans cannot list through {}: {}", cut.object(), cut.message);
    }
    let mut manifests = Vec::from_iter(run.own_objects(|_| true).iter().map(|object| Value::clone(object)));
    manifests.retain(|manifest| {
        !manifest.is_deleting() && manifest.owners().iter().all(|owner| owner.kind.group == names::CORE_GROUP)
    });
    let checked = run.survey(Command::Check(&manifests)).await?;
    match checked.iter().find(|finding| finding.reason == "Withheld" || finding.reason == "PluginTrapped") {
        Some(cut) => bail!("check cannot look at {}: {}", cut.object(), cut.message),
        None => Ok(()),
    }
}
