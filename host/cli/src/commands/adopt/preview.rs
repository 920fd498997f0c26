//! Runs `capwasm plan` before an adoption, and turns its findings into refusals.

use crate::management::ClusterArgs;
use crate::survey;
use anyhow::{Result, anyhow};
use capwasm_adoption::{Plan, Problems, Trial};
use capwasm_grant::GrantSpec;
use capwasm_runtime::Plugin;
use capwasm_survey::{Finding, Report, Sort};

/// A fleet may have thousands, each with the ID of its own server.
const MAX_LINES: usize = 20;

#[derive(clap::Args, Default)]
pub struct PreviewArgs {
    /// Go on although the plugin would change servers
    #[arg(long)]
    allow_changes: bool,
    /// Go on although the plan could not look at some objects, such as paused ones
    #[arg(long)]
    allow_unchecked: bool,
    /// Do not run the plan. No cloud is called, and you do not learn whether the plugin would change servers
    #[arg(long, conflicts_with_all = ["allow_changes", "allow_unchecked"])]
    skip_plan: bool,
}

impl PreviewArgs {
    pub async fn run(&self, cluster: &ClusterArgs, plugin: Plugin, trial: Trial, plan: &mut Plan) {
        if self.skip_plan {
            return plan.notes.push("The plan was skipped, so the plugin may change servers when it starts".to_owned());
        }
        plan.notes.extend(trial.out_of_bounds.iter().map(|server| {
            format!(
                "The plan does not call {server} until a grant is applied, because that address may lead to another \
                 server from this machine than from upstream's pod"
            )
        }));
        self.judge(look(cluster, plugin, &trial).await, &trial, plan);
    }

    fn judge(&self, report: Result<Report>, trial: &Trial, plan: &mut Plan) {
        let [mut changes, mut unchecked, mut remarks] = <[Problems; 3]>::default();
        let objects = report.as_ref().map_or(0, |report| report.objects);
        let (findings, mut is_unfinished) = (report.as_ref().map_or(&[][..], |report| &report.findings), false);
        for finding in findings {
            let (object, Finding { reason, message, .. }) = (finding.object(), finding);
            match finding.sort {
                _ if trial.held_back.contains_key(&object) => {}
                _ if finding.changes_infrastructure() => changes.add(object, format!("the plugin {message}")),
                // Such as an address claim, on which a new server would follow.
                Sort::Change if trial.unprovisioned.contains(&object) => {
                    unchecked.add(object, format!("the plugin {message}, and what follows from that is not known"))
                }
                Sort::Change => remarks.add(object, format!("the plugin {message}")),
                // What does not work under upstream either is no reason to stay with it.
                Sort::NotReady if trial.unprovisioned.contains(&object) => {
                    is_unfinished = true;
                    remarks.add(object, format!("not ready ({reason}: {message})"))
                }
                Sort::NotReady => {
                    unchecked.add(object, format!("the plugin would not find it ready ({reason}: {message})"))
                }
                _ => unchecked.add(object, format!("the plan could not look ({reason}: {message})")),
            }
        }
        for (object, _) in trial.held_back.iter().filter(|(_, matters)| **matters) {
            unchecked.add(
                object,
                "upstream does not look after it, so the plan leaves it out until a grant is applied".to_owned(),
            );
        }
        if let Err(error) = &report {
            unchecked.add("The fleet", format!("the plan could not look ({error:#})"));
        }

        let [changes, unchecked, remarks] = [changes, unchecked, remarks].map(shortened);
        if changes.is_empty() && unchecked.is_empty() {
            let but = if is_unfinished { ", except those of objects that are not provisioned yet" } else { "" };
            plan.heading +=
                &format!(" The plan looked at {objects} of them, and found that no server would be changed{but}.");
        }
        plan.notes.extend(remarks);
        let advice = [
            "servers would be changed: let upstream finish its work and look at `capwasm plan`, or pass --allow-changes",
            "it is not known whether servers would be changed: mend the causes above, or pass --allow-unchecked",
        ];
        for ((lines, is_allowed), advice) in
            [(changes, self.allow_changes), (unchecked, self.allow_unchecked)].into_iter().zip(advice)
        {
            if is_allowed {
                plan.notes.extend(lines);
            } else if !lines.is_empty() {
                plan.refusals.extend(lines.into_iter().chain([advice.to_owned()]));
            }
        }
    }
}

async fn look(cluster: &ClusterArgs, plugin: Plugin, trial: &Trial) -> Result<Report> {
    // The file has been checked against the applied grant's keys already.
    let grant = GrantSpec { public_keys: Vec::new(), ..trial.grant.clone() };
    let (name, descriptor) = (plugin.name.clone(), plugin.descriptor.clone());
    let granted = Plugin::new(&name, plugin.module, descriptor, grant, Default::default());
    survey::plan_under(cluster, granted.map_err(|cause| anyhow!(cause.message))?, &trial.staged).await
}

fn shortened(problems: Problems) -> Vec<String> {
    let mut lines = problems.lines();
    if lines.len() > MAX_LINES {
        let more = lines.split_off(MAX_LINES).len();
        lines.push(format!("There are {more} more such findings, which `capwasm plan` lists"));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use capwasm_contract::ObjectKey;

    #[test]
    fn changes_and_blind_spots_each_refuse_until_their_own_flag_is_given() {
        let found = |sort, name| {
            let finding = Finding::new(sort, &ObjectKey::new("Box".into(), "n", name), "", "m");
            Ok(Report { objects: 1, findings: vec![finding] })
        };
        let trial = Trial { unprovisioned: ["Box n/broken".to_owned()].into(), ..Trial::default() };
        let refusals = |report, allow_changes, allow_unchecked| {
            let mut plan = Plan::default();
            PreviewArgs { allow_changes, allow_unchecked, skip_plan: false }.judge(report, &trial, &mut plan);
            plan.refusals.join("\n")
        };
        assert!(refusals(found(Sort::Change, "broken"), false, true).ends_with("--allow-changes"));
        assert_eq!(refusals(found(Sort::Change, "a"), true, false), "");
        for blind in [found(Sort::NotReady, "a"), found(Sort::Unchecked, "broken"), Err(anyhow!("no rules"))] {
            assert!(refusals(blind, true, false).ends_with("--allow-unchecked"));
        }
        assert_eq!(refusals(Err(anyhow!("no rules")), false, true), "");
        assert_eq!(refusals(found(Sort::NotReady, "broken"), false, false), "");
    }
}
