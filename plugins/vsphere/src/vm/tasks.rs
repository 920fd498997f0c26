//! The one vCenter task that a VSphereVM has under way, tracked in upstream's status fields.

use super::{VmPass, error, record};
use crate::client::{self, FaultKind, Operation, Task, TaskState, VCenter, Vm};
use capwasm_sdk::prelude::*;
use capwasm_sdk::tasks::{self, Progress, Tracker, seconds_until};
use std::time::Duration;

/// Each try for a name that is taken leaves a failed task in vCenter, and may cost an encryption key.
const NAME_RETRY: Duration = Duration::from_secs(15 * 60);
const NAME_POLL_SECONDS: u32 = 60;

/// A task's effect shows as soon as it has succeeded, so the status need not keep it.
fn track<T>(pass: &mut VmPass, work: impl FnOnce(&mut Tracker) -> T) -> T {
    let (generation, status) = (pass.object.generation(), &mut pass.object.status);
    let task = status.task_ref.take().map(|id| tasks::Task { id, ..Default::default() });
    let mut tracker = Tracker { task, failed_task: status.failed_task.clone(), generation };
    let result = work(&mut tracker);
    status.task_ref = tracker.task.filter(tasks::Task::is_running).map(|task| task.id);
    if tracker.failed_task != status.failed_task {
        status.retry_after = tracker.failed_task.as_ref().map(|failed| failed.retry_at);
        status.failed_task = tracker.failed_task;
    }
    result
}

/// All the tasks of a deletion are one step, since each new message is a write to the machine too.
fn step(pass: &VmPass, operation: Operation) -> String {
    let doing = match operation {
        Operation::Clone => "cloning",
        _ if pass.object.is_deleting() => "destroying",
        Operation::PowerOn => "powering on",
        _ => "changing",
    };
    format!("{doing} VM {}", pass.object.name())
}

/// Ends a pass while vCenter is at work, with upstream's reason.
pub fn wait_for(pass: &VmPass, operation: Operation) -> Stop {
    let (reason, seconds) = match operation {
        _ if pass.object.is_deleting() => ("Deleting", 2),
        Operation::Clone => ("WaitingForClone", 4),
        Operation::PowerOn => ("PoweringOn", 2),
        _ => ("NotProvisioned", 2),
    };
    Stop::waiting(reason, step(pass, operation)).after_seconds(poll_seconds(pass, seconds))
}

/// How long to wait for something in vCenter. What has not happened in a VM's first minutes is not about to.
pub fn poll_seconds(pass: &VmPass, at_first: u32) -> u32 {
    let metadata = &pass.object.metadata;
    let since = metadata.deletion_timestamp.or(metadata.creation_timestamp).unwrap_or_default();
    if system::now().duration_since(since).as_mins() < 15 { at_first } else { 15 }
}

/// Waits out the pause after a failure of that operation.
pub fn await_turn(pass: &mut VmPass, operation: Operation) -> Result<()> {
    let step = step(pass, operation);
    track(pass, |tracker| tracker.await_turn(&step))
}

pub fn note_started(pass: &mut VmPass, operation: Operation, id: String) {
    let reason = match operation {
        Operation::Clone => tasks::CREATING,
        Operation::Destroy => tasks::DESTROYING,
        _ => "Changing",
    };
    let step = step(pass, operation);
    track(pass, |tracker| tracker.started(reason, &step, id));
}

/// For a creation that has no task to note.
pub fn announce_creation(pass: &VmPass) {
    log::event(tasks::CREATING, &step(pass, Operation::Clone));
}

/// Notes a failure that came without a task, so that the operation is tried again after a pause.
pub fn fail(pass: &mut VmPass, operation: Operation, error: &str) -> Stop {
    let step = step(pass, operation);
    track(pass, |tracker| tracker.fail(&step, error))
}

/// Starts and records a task on an idle VM. A busy one may be doing just this, for a request whose answer was lost.
pub fn start(
    pass: &mut VmPass,
    vm: &Vm,
    operation: Operation,
    begin: impl FnOnce() -> client::Result<String>,
) -> Result<String> {
    if vm.is_busy {
        return Err(wait_for(pass, Operation::Other));
    }
    await_turn(pass, operation)?;
    Ok(begin().inspect(|id| note_started(pass, operation, id.clone()))?)
}

/// Starts any other task than a clone, a power-on or a destruction. `Ok` means that it is over already.
pub fn run(
    pass: &mut VmPass,
    vcenter: &VCenter,
    vm: &Vm,
    begin: impl FnOnce() -> client::Result<String>,
) -> Result<()> {
    start(pass, vm, Operation::Other, begin)?;
    Ok(follow(pass, vcenter).map(drop)?)
}

/// `Ok` means that no task is under way. It holds the task that has just ended, if there is one.
pub fn follow(pass: &mut VmPass, vcenter: &VCenter) -> error::Result<Option<Task>> {
    let Some(recorded) = &pass.object.status.task_ref else { return Ok(None) };
    let task = vcenter.task(recorded)?;
    conclude(pass, task.as_ref())?;
    Ok(task)
}

/// Like [`follow`], for a recorded task that has been read. `None` is one of which vCenter knows nothing.
pub fn conclude(pass: &mut VmPass, task: Option<&Task>) -> Result<()> {
    let operation = task.map_or(Operation::Other, |task| task.operation);
    match task.map(|task| &task.state) {
        Some(TaskState::Running) => return Err(wait_for(pass, operation)),
        Some(TaskState::Succeeded(Some(vm))) if operation == Operation::Clone => {
            pass.object.status.vm_ref = Some(vm.to_string());
        }
        // The lookup that follows tells whose VM has the name.
        Some(TaskState::Failed(fault)) if fault.kind == FaultKind::DuplicateName => note_name_in_use(pass),
        Some(TaskState::Failed(_)) if operation == Operation::Clone => record::note_clone_failure(pass)?,
        _ => {}
    }
    let step = step(pass, operation);
    track(pass, |tracker| {
        tracker.follow(|noted| {
            noted.step = step;
            Ok(progress(task))
        })
    })
}

pub fn progress(task: Option<&Task>) -> Progress {
    match task.map(|task| &task.state) {
        None => Progress::Unknown,
        Some(TaskState::Running) => Progress::Running,
        Some(TaskState::Succeeded(_)) => Progress::Succeeded,
        Some(TaskState::Failed(fault)) => Progress::Failed(fault.message.clone()),
    }
}

/// Ends the backoff.
pub fn finish(pass: &mut VmPass) {
    (pass.object.status.failed_task, pass.object.status.retry_after) = (None, None);
}

/// Records that vCenter refused a clone because its name is taken, by setting `retry_after` without `failed_task`.
pub fn note_name_in_use(pass: &mut VmPass) {
    track(pass, Tracker::finish);
    pass.object.status.retry_after = system::now().checked_add(NAME_RETRY).ok();
}

/// Holds back another clone for a while after that, although no lookup shows what has the name.
pub fn await_name(pass: &VmPass) -> Result<()> {
    let (status, name) = (&pass.object.status, pass.object.name());
    let retry = status.retry_after.filter(|_| status.failed_task.is_none());
    let Some(seconds) = retry.and_then(|retry| seconds_until(retry, system::now())) else { return Ok(()) };
    let message =
        format!("vCenter refuses the name {name}: a subfolder, a vApp or a VM that the account cannot see has it");
    Err(Stop::waiting("NameInUse", message).after_seconds(seconds.min(NAME_POLL_SECONDS)))
}
