//! Examines one scenario: its own steps, conformance and the sweep.

mod baseline;
mod conformance;
mod cycles;
mod ownership;
mod read_only;
mod secrets;
mod share;
mod teardown;
mod trial;

use crate::edits::{self, NotTried};
use crate::report::{CheckReport, Failure, Finding, STEPS};
use crate::run::{Inconclusive, Mode, Run};
use crate::scenario::Check;
use crate::stage::Stage;
use crate::world::FAULT_MARK;
use anyhow::{Result, anyhow};
use baseline::Baseline;
use futures::{StreamExt, stream};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;
use trial::Trial;

pub use share::Share;

/// The checks that need runs of their own.
const TRIED: [Check; 14] = [
    Check::Steady,
    Check::ReadOnly,
    Check::Pause,
    Check::Move,
    Check::Restore,
    Check::EarlyDeletion,
    Check::ServerGone,
    Check::OwnerGone,
    Check::Teardown,
    Check::Copy,
    Check::Drill,
    Check::TypedId,
    Check::Sweep,
    Check::Edits,
];
/// One bug usually fails many runs.
const MAX_FAILURES: usize = 3;
/// Edits differ more than faults do.
const MAX_FAILED_EDITS: usize = 12;
const LAST_LINES: usize = 40;
const LINES_AROUND_FAULT: usize = 12;

/// Which runs to make.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub sweep: bool,
    /// Of runs that would take the plugin's code the same way, only the first.
    pub quick: bool,
    pub share: Share,
    /// The name of a check or of one run.
    pub only: Option<String>,
}

impl Selection {
    pub fn validate(&self) -> Result<()> {
        let mut names = vec![STEPS.to_owned()];
        names.extend([Check::Deletion, Check::Pruning, Check::Secrets].iter().chain(&TRIED).map(Check::to_string));
        match &self.only {
            Some(only) if !names.iter().any(|name| is_within(only, name)) => {
                Err(anyhow!("there is no check {only:?}; there are {}", names.join(", ")))
            }
            _ => Ok(()),
        }
    }

    fn has(&self, check: Check) -> bool {
        self.only.as_ref().map_or(self.sweep || !matches!(check, Check::Sweep | Check::Edits), |only| {
            is_within(only, &check.to_string())
        })
    }
}

fn is_within(name: &str, group: &str) -> bool {
    name.strip_prefix(group).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}

pub struct Examiner {
    selection: Selection,
    /// The traits of the trials so far, in any scenario.
    tried: BTreeSet<String>,
    /// How many runs of the sweep and the edits have been chosen so far, in or out of the share.
    swept: usize,
}

impl Examiner {
    pub fn new(selection: Selection) -> Self {
        Self { selection, tried: BTreeSet::new(), swept: 0 }
    }

    pub async fn examine(&mut self, stage: Arc<Stage>) -> Vec<CheckReport> {
        let mut reports = Vec::new();
        let Some(baseline) = self.clean_run(&stage, &mut reports).await.map(Arc::new) else { return reports };
        let toured = self.tour(&stage, &baseline).await;
        for check in TRIED {
            if self.selection.has(check) {
                reports.push(self.try_all(check, &stage, &baseline, toured.as_deref()).await);
            }
        }
        reports
    }

    /// The trials that have passed in one run, which is how a quick suite begins. `None` if that run failed.
    async fn tour(&self, stage: &Arc<Stage>, baseline: &Baseline) -> Option<Vec<Trial>> {
        if !self.selection.quick || self.selection.only.is_some() || stage.scenario.skips(Check::Conformance).is_some()
        {
            return Some(Vec::new());
        }
        let mut run = Run::start(stage.clone(), Mode::Again).await.ok()?;
        trial::tour(&mut run, baseline).await.ok()
    }

    /// Takes the steps, and makes the checks that need no other run.
    async fn clean_run(&self, stage: &Arc<Stage>, reports: &mut Vec<CheckReport>) -> Option<Baseline> {
        let began = Instant::now();
        let mut run = match Run::start(stage.clone(), Mode::Clean).await {
            Ok(run) => run,
            Err(error) => {
                reports.push(CheckReport::broken(&error));
                return None;
            }
        };
        run.moments = self.selection.has(Check::Edits).then(Vec::new);
        let mut baseline = match Baseline::record(&mut run).await {
            Ok(baseline) => baseline,
            Err(error) => {
                let failure = failure(STEPS, &error, &run, self.selection.only.is_some());
                reports.push(CheckReport::new(STEPS, began, vec![Finding::Failed(failure)]));
                return None;
            }
        };
        reports.push(CheckReport::new(STEPS, began, vec![Finding::Passed]));
        if self.selection.only.as_deref() == Some(STEPS) && stage.subject.recorder.is_none() {
            return None;
        }
        let (began, scenario) = (Instant::now(), &stage.scenario);
        let mut deletion = baseline.finish(&mut run).await;
        baseline.calls = run.journal().calls.clone();
        if self.selection.quick {
            baseline.edits = edits::once_each(std::mem::take(&mut baseline.edits));
        }
        if deletion.is_ok() && scenario.skips(Check::Deletion).is_none() {
            deletion = run.tear_down().await;
            baseline.tears_down = deletion.is_ok();
        }
        let pruning = conformance::nothing_pruned(&run);
        baseline.keeps_writes = pruning.is_ok() && scenario.skips(Check::Pruning).is_none();
        // Otherwise no other run gets as far as the calls of the deletion, and a fault in one would pass untried.
        if baseline.tears_down {
            baseline.calls = run.journal().calls.clone();
        }
        // A check that ends in deletion must not pass alone, when that fails even without it.
        let mut ending_in_deletion =
            TRIED.into_iter().filter(|check| !matches!(check, Check::Steady | Check::ReadOnly | Check::Pause));
        let is_spoilt = deletion.is_err() && ending_in_deletion.any(|check| self.selection.has(check));
        let is_shown = |check: Check| self.selection.has(check) || (check == Check::Deletion && is_spoilt);
        let results =
            [(Check::Deletion, deletion), (Check::Pruning, pruning), (Check::Secrets, secrets::nothing_leaked(&run))];
        for (check, result) in results.into_iter().filter(|(check, _)| is_shown(*check)) {
            let name = check.to_string();
            let finding = match scenario.skips(check) {
                Some(reason) => Finding::Skipped(reason.to_owned()),
                None => finding(&name, result, &run, self.selection.only.is_some()),
            };
            reports.push(CheckReport::new(
                &name,
                if check == Check::Deletion { began } else { Instant::now() },
                vec![finding],
            ));
        }
        Some(baseline)
    }

    async fn try_all(
        &mut self,
        check: Check,
        stage: &Arc<Stage>,
        baseline: &Arc<Baseline>,
        toured: Option<&[Trial]>,
    ) -> CheckReport {
        let (name, began) = (check.to_string(), Instant::now());
        let (passed, mut trials): (Vec<Trial>, Vec<Trial>) = match self.choose(check, stage, baseline) {
            Ok(trials) => trials.into_iter().partition(|trial| toured.is_some_and(|toured| toured.contains(trial))),
            Err(finding) => return CheckReport::new(&name, began, vec![finding]),
        };
        // Each scenario gets these checks: in its tour, or apart if that failed or was not made.
        let is_owed = toured.is_none_or(<[Trial]>::is_empty)
            && matches!(check, Check::Steady | Check::ReadOnly | Check::Pause | Check::Move | Check::Restore);
        if self.selection.quick && !is_owed {
            trials.retain(|trial| {
                let known = self.tried.len();
                self.tried.extend(trial.traits(baseline));
                self.tried.len() > known
            });
        }
        // After the quick choice, so that a share makes no run that the whole would not.
        if matches!(check, Check::Sweep | Check::Edits) {
            let chosen = trials.len();
            trials.retain(|_| {
                self.swept += 1;
                self.selection.share.has(self.swept)
            });
            if trials.is_empty() && chosen > 0 {
                return CheckReport::new(
                    &name,
                    began,
                    vec![Finding::Skipped("its runs are in other shares".to_owned())],
                );
            }
        }
        // A simulator that the scenario only names cannot be had twice.
        let is_shared = stage.scenario.simulator.as_ref().is_some_and(|spec| spec.control.is_some());
        let jobs = if is_shared { 1 } else { std::thread::available_parallelism().map_or(1, usize::from) };
        // Of the many edits that may fail, each shows its whole trace only when it is asked for by its moment.
        let whole_trace = self.selection.only.as_ref().is_some_and(|only| *only != Check::Edits.to_string());
        let failures = AtomicUsize::new(0);
        let max_failures = if check == Check::Edits { MAX_FAILED_EDITS } else { MAX_FAILURES };
        // Runs in flight are let finish, since their simulators will be used again.
        let wanted = trials.into_iter().take_while(|_| failures.load(Ordering::Relaxed) < max_failures);
        let mut runs = stream::iter(wanted)
            .map(|trial| tokio::spawn(attempt(trial, stage.clone(), baseline.clone(), whole_trace)))
            .buffered(jobs)
            .boxed();
        let mut findings = vec![Finding::Passed; passed.len()];
        while let Some(finding) = runs.next().await {
            let finding = finding.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
            let is_shown = |finding: &Finding| {
                !matches!(finding, Finding::Failed(_)) || failures.fetch_add(1, Ordering::Relaxed) < max_failures
            };
            findings.extend(finding.filter(is_shown));
        }
        if findings.is_empty() && check == Check::Edits && !self.selection.quick {
            findings.push(Finding::Skipped("admission refuses it, or it changes nothing".to_owned()));
        }
        CheckReport::new(&name, began, findings)
    }

    fn choose(&self, check: Check, stage: &Stage, baseline: &Baseline) -> Result<Vec<Trial>, Finding> {
        if let Some(reason) = stage.scenario.skips(check) {
            return Err(Finding::Skipped(reason.to_owned()));
        }
        if !baseline.tears_down && check.needs_deletion() {
            return Err(Finding::Skipped("it needs deletion to pass".to_owned()));
        }
        let needs_fleet = matches!(check, Check::Move | Check::Restore | Check::Copy | Check::Drill | Check::TypedId);
        if needs_fleet && !baseline.can_move(stage.scenario.steps.len()) {
            return Err(Finding::Skipped("not every cluster and machine becomes ready".to_owned()));
        }
        if check == Check::Steady && !baseline.has_ready_objects() {
            return Err(Finding::Skipped("no object becomes ready".to_owned()));
        }
        let mut trials = Trial::all(check, baseline);
        if let Some(only) = &self.selection.only {
            trials.retain(|trial| is_within(&trial.name(baseline), only));
            if trials.is_empty() && only.contains(':') {
                return Err(Finding::Failed(Failure::plain(&anyhow!("this scenario has no run {only}"))));
            }
        }
        if trials.is_empty() {
            return Err(Finding::Skipped("the scenario gives it nothing to try".to_owned()));
        }
        Ok(trials)
    }
}

/// Finds nothing if the trial is an edit that cannot be made.
async fn attempt(trial: Trial, stage: Arc<Stage>, baseline: Arc<Baseline>, whole_trace: bool) -> Option<Finding> {
    if let (Trial::Edit(case), Some((plugin, _))) = (trial, &baseline.edited)
        && !baseline.edits[case].is_possible(plugin, stage.rules(plugin)).await
    {
        return None;
    }
    let mut run = match Run::start(stage, trial.mode(&baseline)).await {
        Ok(run) => run,
        Err(error) => return Some(Finding::Failed(Failure::plain(&error))),
    };
    let result = trial.run(&mut run, &baseline).await;
    if result.as_ref().is_err_and(|error| error.is::<NotTried>()) {
        return None;
    }
    let result = result.map_err(|error| trial.explain(&baseline).into_iter().fold(error, anyhow::Error::context));
    let has_marks = run.plugin.descriptor.kinds.iter().any(|kind| kind.unique_id.is_some());
    Some(match finding(&trial.name(&baseline), result, &run, whole_trace) {
        Finding::Failed(failure) if trial.needs_marks() && !has_marks => Finding::Warned(failure),
        Finding::Failed(mut failure) => {
            failure.message.extend(trial.advice().into_iter().flat_map(|advice| ["\n", advice]));
            Finding::Failed(failure)
        }
        finding => finding,
    })
}

fn finding(name: &str, result: Result<()>, run: &Run, whole_trace: bool) -> Finding {
    let Err(error) = result else { return Finding::Passed };
    match error.downcast_ref() {
        Some(Inconclusive(reason)) => Finding::Skipped(reason.clone()),
        None => Finding::Failed(failure(name, &error, run, whole_trace)),
    }
}

fn failure(name: &str, error: &anyhow::Error, run: &Run, whole_trace: bool) -> Failure {
    let trace = cycles::folded(&run.journal().trace);
    let fault = trace.iter().position(|line| line.contains(FAULT_MARK));
    let is_shown = |index: usize| {
        whole_trace
            || index + LAST_LINES >= trace.len()
            || fault.is_some_and(|at| at.abs_diff(index) <= LINES_AROUND_FAULT)
    };
    let shown = trace.iter().enumerate().filter_map(|(index, line)| match is_shown(index) {
        true => Some(line.clone()),
        false => is_shown(index + 1).then(|| "...".to_owned()),
    });
    Failure { run: Some(name.to_owned()), trace: shown.collect(), ..Failure::plain(error) }
}
