//! One further run of a scenario, with something done to it.

use super::ownership::{self, Copying};
use super::{Baseline, conformance, read_only::read_only, teardown::Teardown};
use crate::edits::{Case, NotTried};
use crate::run::{CutOff, Ids, Inconclusive, Mode, Order, Run};
use crate::scenario::Check;
use crate::world::Fault;
use crate::yaml;
use anyhow::{Result, bail, ensure};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trial {
    Steady,
    ReadOnly,
    Pause,
    Move,
    Restore(Order),
    ServerGone,
    OwnerGone,
    Teardown(Teardown),
    Copy(Copying),
    Drill,
    /// In another management cluster.
    Namesake,
    TypedId,
    /// After the call at this position.
    EarlyDeletion(usize),
    Fault(usize, Fault),
    /// The baseline's case at this position.
    Edit(usize),
}

impl Trial {
    /// Those that make up a check.
    pub fn all(check: Check, baseline: &Baseline) -> Vec<Self> {
        let calls = baseline.calls.iter().enumerate();
        // A server that the plugin only adopted has no mark, and the manifests that name it are its own.
        let if_made = |trial: Self| baseline.at_peak().is_some_and(|peak| peak.has_made_servers).then_some(trial);
        match check {
            Check::Steady => vec![Self::Steady],
            Check::ReadOnly => vec![Self::ReadOnly],
            Check::Pause => vec![Self::Pause],
            Check::Move => vec![Self::Move],
            Check::Restore => [Order::OwnersFirst, Order::OwnersLast, Order::Shuffled].map(Self::Restore).into(),
            Check::ServerGone => vec![Self::ServerGone],
            Check::OwnerGone => vec![Self::OwnerGone],
            Check::Teardown => Teardown::ALL.map(Self::Teardown).into(),
            Check::Copy => {
                let stamped = [Copying::Namespace, Copying::OriginalFirst, Copying::Name].map(Self::Copy);
                stamped.into_iter().chain(if_made(Self::Copy(Copying::Manifests))).collect()
            }
            Check::Drill => [Self::Drill].into_iter().chain(if_made(Self::Namesake)).collect(),
            Check::TypedId => Vec::from_iter(if_made(Self::TypedId)),
            Check::EarlyDeletion => (calls.filter(|(_, call)| call.is_change && baseline.creates_in(call.step)))
                .map(|(position, _)| Self::EarlyDeletion(position))
                .collect(),
            Check::Sweep => calls
                .flat_map(|(position, call)| call.sort.faults().iter().map(move |fault| Self::Fault(position, *fault)))
                .collect(),
            Check::Edits => (0..baseline.edits.len()).map(Self::Edit).collect(),
            Check::Conformance | Check::Deletion | Check::Pruning | Check::Secrets => Vec::new(),
        }
    }

    /// What `--only` takes.
    pub fn name(self, baseline: &Baseline) -> String {
        if let Self::Edit(case) = self { format!("{self}:{}", baseline.edits[case]) } else { self.to_string() }
    }

    pub fn mode(self, baseline: &Baseline) -> Mode {
        match self {
            Self::Edit(case) => baseline.edits[case].moment.call.map_or(Mode::Again, Mode::Until),
            Self::EarlyDeletion(position) => Mode::CutOff(position),
            Self::Fault(position, fault) => Mode::Faulty(position, fault),
            _ => Mode::Again,
        }
    }

    /// Whether it tests what a plugin takes on by declaring a unique ID. For the others, a failure is a warning.
    pub fn needs_marks(self) -> bool {
        matches!(self, Self::Teardown(_) | Self::Copy(Copying::Manifests) | Self::Namesake | Self::TypedId)
    }

    /// Says which of the plugin's code the trial would reach. If each trait has been seen, so has the trial.
    pub fn traits(self, baseline: &Baseline) -> Vec<String> {
        let changes = |in_deletion: bool| {
            let calls = baseline.calls.iter().filter(|call| call.is_change && call.is_in_deletion == in_deletion);
            calls.map(|call| format!("{self} {} {}", call.caller, call.shape)).collect()
        };
        match self {
            Self::Steady | Self::ReadOnly | Self::Pause | Self::Move | Self::Restore(_) => changes(false),
            Self::ServerGone | Self::OwnerGone | Self::Teardown(_) => changes(true),
            Self::Copy(Copying::Manifests) | Self::Namesake | Self::TypedId => changes(true),
            // The host blocks these before any of the plugin's code runs.
            Self::Copy(_) | Self::Drill => baseline
                .at_peak()
                .into_iter()
                .flat_map(|peak| peak.own_kinds())
                .map(|kind| format!("{self} {kind}"))
                .collect(),
            Self::Edit(case) => vec![baseline.edits[case].sort()],
            Self::EarlyDeletion(position) => vec![baseline.context(position)],
            Self::Fault(position, fault) => {
                let call = &baseline.calls[position];
                let place = match fault {
                    _ if call.is_change => baseline.context(position),
                    // After a read, a crash leaves what one after the last change would.
                    Fault::Crash => call.caller.clone(),
                    // A client meets these in one place, and then goes on as after any other failure.
                    Fault::Lost | Fault::Status(401 | 429) | Fault::Hollow | Fault::Empty | Fault::Garbage => {
                        format!("{} {}", call.caller, call.shape)
                    }
                    // To a read, these are as a 500 is, unless its client treats a gateway's errors apart.
                    Fault::Status(502) | Fault::LateStatus(_) => call.caller.clone(),
                    _ => baseline.context(position),
                };
                vec![format!("{place} {fault}")]
            }
        }
    }

    /// What was done, where its name does not say.
    pub fn explain(self, baseline: &Baseline) -> Option<String> {
        let label = |position: usize| format!("call #{} ({})", position + 1, baseline.calls[position].label);
        match self {
            Self::EarlyDeletion(position) => Some(format!("with a crash and then deletion after {}", label(position))),
            Self::Fault(position, fault) => Some(format!("with the fault \"{fault}\" in {}", label(position))),
            Self::Edit(case) => {
                let Case { moment, edit } = &baseline.edits[case];
                let when =
                    moment.call.map_or("once all had settled".to_owned(), |call| format!("after {}", label(call)));
                Some(format!("with the edit {edit} {when}"))
            }
            _ => None,
        }
    }

    /// What usually causes a failure of this trial, where its message does not say.
    pub fn advice(self) -> Option<&'static str> {
        matches!(self, Self::Fault(_, Fault::Hollow)).then_some(
            "The reply was 200 with {}, which lenient decoders read as an empty list or as zero values. \
             Take a reply for an answer only if it has the fields that the API always sends.",
        )
    }

    pub async fn run(self, run: &mut Run, baseline: &Baseline) -> Result<()> {
        if self.mode(baseline) == Mode::Again && !matches!(self, Self::Edit(_)) {
            go_to_peak(run, baseline).await?;
        }
        self.act(run, baseline).await?;
        match self {
            Self::Steady | Self::ReadOnly | Self::Pause => Ok(()),
            // These end with no object left.
            Self::Teardown(_) | Self::Drill | Self::Namesake | Self::Edit(_) => Ok(()),
            _ => finish(run, baseline).await,
        }
    }

    async fn act(self, run: &mut Run, baseline: &Baseline) -> Result<()> {
        match self {
            Self::Steady => conformance::steady(run).await,
            Self::ReadOnly => read_only(run).await,
            Self::Pause => conformance::pause(run).await,
            Self::Move => conformance::relocate(run, None).await,
            Self::Restore(order) => conformance::relocate(run, Some(order)).await,
            Self::ServerGone => conformance::remove_servers(run).await,
            Self::OwnerGone => conformance::remove_owners(run).await,
            Self::Teardown(order) => order.run(run).await,
            Self::Copy(how) => ownership::copy(run, how).await,
            Self::Drill => ownership::drill(run).await,
            Self::Namesake => ownership::namesake(run).await,
            Self::TypedId => ownership::second_fleet(run, Ids::Typed).await,
            Self::EarlyDeletion(_) => cut_off(run).await,
            Self::Fault(..) => converge(run, baseline).await,
            Self::Edit(case) => baseline.edits[case].run(run, &baseline.edited.as_ref().ok_or(NotTried)?.1).await,
        }
    }
}

/// Makes the trials that leave all as it was in one run, and returns those that passed. After an error it is unknown
/// which is to blame.
pub async fn tour(run: &mut Run, baseline: &Baseline) -> Result<Vec<Trial>> {
    go_to_peak(run, baseline).await?;
    let mut passed = Vec::new();
    for (check, trial) in [
        (Check::Steady, Trial::Steady),
        (Check::ReadOnly, Trial::ReadOnly),
        (Check::Pause, Trial::Pause),
        (Check::Move, Trial::Move),
        (Check::Restore, Trial::Restore(Order::OwnersLast)),
    ] {
        let is_possible = matches!(trial, Trial::Steady | Trial::ReadOnly | Trial::Pause)
            || baseline.can_move(run.stage.scenario.steps.len());
        if is_possible && run.stage.scenario.skips(check).is_none() {
            match trial.act(run, baseline).await {
                // It is then made alone, which says why it shows nothing.
                Err(error) if trial == Trial::ReadOnly && error.is::<Inconclusive>() => {}
                result => result.map(|()| passed.push(trial))?,
            }
        }
    }
    finish(run, baseline).await.map(|()| passed)
}

async fn go_to_peak(run: &mut Run, baseline: &Baseline) -> Result<()> {
    let peak = baseline.peak(run.stage.scenario.steps.len());
    for position in 0..=peak.ok_or_else(|| Inconclusive("the scenario never settles".to_owned()))? {
        run.step(position).await?;
    }
    Ok(())
}

async fn finish(run: &mut Run, baseline: &Baseline) -> Result<()> {
    if baseline.tears_down {
        run.tear_down().await?;
    }
    if baseline.keeps_writes { conformance::nothing_pruned(run) } else { Ok(()) }
}

async fn cut_off(run: &mut Run) -> Result<()> {
    for position in 0..=run.stage.scenario.steps.len() {
        match run.step(position).await {
            Err(error) if error.is::<CutOff>() => return Ok(()),
            result => result?,
        }
    }
    bail!(Inconclusive("the plugin made fewer calls than in the clean run".to_owned()))
}

/// Each time that the run comes to rest after its fault, it must be where the clean run was.
async fn converge(run: &mut Run, baseline: &Baseline) -> Result<()> {
    for position in 0..=run.stage.scenario.steps.len() {
        run.step(position).await?;
        let Some(clean) = baseline.rests.get(&position).filter(|_| run.world.probe.has_struck()) else { continue };
        let wanted = clean.outline(clean);
        if run.snapshot().await?.outline(clean) == wanted {
            continue;
        }
        // A plugin may leave it to the resync to try again, and what it began late may still be under way.
        run.announce("a resync");
        run.advance(conformance::A_WHILE).await?;
        run.resync().await?;
        let found = run.snapshot().await?.outline(clean);
        let diff = || yaml::diff(("the clean run", &wanted), ("this run", &found));
        ensure!(found == wanted, "the run does not converge\n{}", diff());
    }
    Ok(())
}

/// Calls are numbered from 1, as in a trace.
impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Steady => Check::Steady.fmt(f),
            Self::ReadOnly => Check::ReadOnly.fmt(f),
            Self::Pause => Check::Pause.fmt(f),
            Self::Move => Check::Move.fmt(f),
            Self::Restore(order) => write!(f, "{}:{order}", Check::Restore),
            Self::ServerGone => Check::ServerGone.fmt(f),
            Self::OwnerGone => Check::OwnerGone.fmt(f),
            Self::Teardown(order) => write!(f, "{}:{order}", Check::Teardown),
            Self::Copy(how) => write!(f, "{}:{how}", Check::Copy),
            Self::Drill => write!(f, "{}:restore", Check::Drill),
            Self::Namesake => write!(f, "{}:namesake", Check::Drill),
            Self::TypedId => Check::TypedId.fmt(f),
            Self::Edit(_) => Check::Edits.fmt(f),
            Self::EarlyDeletion(position) => write!(f, "{}:{}", Check::EarlyDeletion, position + 1),
            Self::Fault(position, fault) => write!(f, "{}:{}:{fault}", Check::Sweep, position + 1),
        }
    }
}
