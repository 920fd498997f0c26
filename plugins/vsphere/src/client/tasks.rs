//! Operations that vCenter carries out in the background.

use super::VCenter;
use super::error::{Error, Fault, FaultKind, Result, unexpected};
use super::properties::{Properties, Query};
use super::xml::{Element, Ref};

pub struct Task {
    pub operation: Operation,
    pub state: TaskState,
    /// The object that it works on.
    entity: Option<Ref>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Clone,
    PowerOn,
    Destroy,
    Other,
}

impl Operation {
    /// From a description such as `VirtualMachine.clone`.
    fn of(description: &str) -> Self {
        let (description, words) = (
            description.to_lowercase(),
            [("clone", Self::Clone), ("poweron", Self::PowerOn), ("destroy", Self::Destroy)],
        );
        words.into_iter().find(|(word, _)| description.contains(word)).map_or(Self::Other, |(_, operation)| operation)
    }
}

#[derive(Debug, PartialEq)]
pub enum TaskState {
    Running,
    /// With the object that it made, if any.
    Succeeded(Option<Ref>),
    Failed(Fault),
}

impl Task {
    fn new(info: &Element) -> Self {
        let error = info.get("error");
        // The VM is in the state that was asked for.
        let was_needless = error.and_then(|error| error.get("fault")).is_some_and(|fault| {
            FaultKind::named(fault.type_name()) == FaultKind::InvalidPowerState
                && fault.text_at("existingState") == fault.text_at("requestedState")
        });
        let state = match info.text_at("state") {
            "success" => TaskState::Succeeded(info.get("result").and_then(Element::to_ref)),
            "error" if was_needless => TaskState::Succeeded(None),
            "error" => TaskState::Failed(Fault::localized(error.unwrap_or(info))),
            _ => TaskState::Running,
        };
        Self {
            operation: Operation::of(info.text_at("descriptionId")),
            state,
            entity: info.get("entity").and_then(Element::to_ref),
        }
    }

    pub(super) fn read(task: &Properties) -> Result<Self> {
        Ok(task.get("info").map(Self::new).ok_or_else(|| unexpected("the task's state"))?)
    }

    /// The object that it has destroyed, if that was its job and it has succeeded.
    pub fn destroyed(&self) -> Option<&Ref> {
        let has_succeeded = matches!(self.state, TaskState::Succeeded(_));
        self.entity.as_ref().filter(|_| self.operation == Operation::Destroy && has_succeeded)
    }
}

impl Query {
    /// Also reads the recent tasks of its first object, which is a `kind`, for [`running_tasks`].
    pub(super) fn with_recent_tasks(self, kind: &str) -> Self {
        self.follow_once(kind, "recentTask").properties("Task", &["info.state", "info.descriptionId"])
    }
}

pub(super) fn running_tasks(linked: &[Properties]) -> impl Iterator<Item = &Properties> {
    linked.iter().filter(|task| matches!(task.text("info.state"), "queued" | "running"))
}

impl VCenter {
    /// Returns the task's ID.
    pub(super) fn start_task(&self, call: &Element) -> Result<String> {
        let task = self.call(call)?.get("returnval").and_then(Element::to_ref);
        task.map(|task| task.id).ok_or_else(|| Error::NoAnswer(unexpected("a task")))
    }

    /// `None` if vCenter has forgotten the task, as it does some minutes after its end.
    pub fn task(&self, id: &str) -> Result<Option<Task>> {
        let found = self.read(&Query::new(&Ref::new("Task", id)).properties("Task", &["info"]))?;
        found.map(|found| Task::read(&found.own)).transpose()
    }

    /// The IDs of the unfinished clones of a template, or of all unfinished tasks on a resource pool, among which are
    /// its deployments. vCenter does not say which VM each is making.
    pub fn running_creations(&self, source: &Ref) -> Result<Vec<String>> {
        let query = Query::new(source).properties(&source.kind, &["name"]).with_recent_tasks(&source.kind);
        let linked = self.read(&query)?.map(|found| found.linked).unwrap_or_default();
        let may_create =
            |task: &&Properties| !source.is_vm() || Operation::of(task.text("info.descriptionId")) == Operation::Clone;
        Ok(running_tasks(&linked).filter(may_create).map(|task| task.object.id.clone()).collect())
    }

    /// The error of the latest of the object's recent tasks that failed.
    pub fn last_error(&self, object: &Ref) -> Result<Option<String>> {
        let query = Query::new(object).properties(&object.kind, &["name"]).follow_once(&object.kind, "recentTask");
        let linked = self.read(&query.properties("Task", &["info"]))?.map(|found| found.linked).unwrap_or_default();
        let failed = linked.iter().filter_map(|task| task.get("info")).filter(|info| info.get("error").is_some());
        let latest = failed.max_by_key(|info| info.text_at("completeTime"));
        Ok(latest.and_then(|info| info.get("error")).map(|error| Fault::localized(error).message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_power_fault_is_a_success_only_if_the_vm_is_as_requested() {
        let state = |existing| {
            let fault = Element::new("fault").typed("InvalidPowerState").field("requestedState", "poweredOn");
            let error = Element::new("error").with(fault.field("existingState", existing));
            Task::new(&Element::new("info").field("state", "error").with(error)).state
        };
        assert_eq!(state("poweredOn"), TaskState::Succeeded(None));
        assert!(matches!(state("suspended"), TaskState::Failed(fault) if fault.kind == FaultKind::InvalidPowerState));
    }

    #[test]
    fn only_a_destruction_that_succeeded_has_destroyed_its_vm() {
        let vm = Ref::new("VirtualMachine", "vm-1");
        let destroyed = |operation: &str, state: &str| {
            let info = Element::new("info").field("descriptionId", operation).reference("entity", &vm);
            Task::new(&info.field("state", state)).destroyed().cloned()
        };
        assert_eq!(destroyed("VirtualMachine.destroy", "success"), Some(vm.clone()));
        assert_eq!(destroyed("VirtualMachine.destroy", "running"), None);
        assert_eq!(destroyed("VirtualMachine.destroy", "error"), None);
        assert_eq!(destroyed("VirtualMachine.powerOff", "success"), None);
    }

    #[test]
    fn a_queued_task_counts_as_running() {
        assert_eq!(Task::new(&Element::new("info").field("state", "queued")).state, TaskState::Running);
    }
}
