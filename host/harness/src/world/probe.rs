//! Sees every call of a run, and spoils the one that it is told to.

use super::{Fault, Request, Sort, conduct::Conduct};
use crate::locked;
use capwasm_contract::{ObjectExt, ObjectKey, Outcome};
use capwasm_runtime::call::{Answer, Call, CallError, ErrorCode, Level};
use capwasm_runtime::{Export, Invocation, Masker, Observer};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};
use tokio::sync::Notify;

/// Marks the spoilt call in a trace.
pub const FAULT_MARK: &str = "<-- fault: ";

/// A call of the plugin's, or a write that the host made for it.
#[derive(Clone, Debug)]
pub struct HostCall {
    pub sort: Sort,
    pub label: String,
    /// The label without names and IDs, which is the same for each machine.
    pub shape: String,
    /// The position of the scenario's step.
    pub step: usize,
    pub pass: usize,
    /// The pass's kind and, within a call to the plugin, the export.
    pub caller: String,
    /// Whether it asked for a change.
    pub is_change: bool,
    /// Whether the plugin made it in `delete`.
    pub is_in_deletion: bool,
}

/// All that has happened in a run.
#[derive(Default)]
pub struct Journal {
    /// For people to read.
    pub trace: Vec<String>,
    pub calls: Vec<HostCall>,
    pub invocations: Vec<(ObjectKey, Export)>,
    pub events: Vec<Value>,
    pub logs: Vec<Value>,
    pub requests: Vec<Request>,
    /// Each object that was written to, with what was sent.
    pub writes: Vec<(ObjectKey, Value)>,
    /// What the plugin added to the management cluster.
    pub created: BTreeSet<ObjectKey>,
    pub finalizers: BTreeSet<(ObjectKey, String)>,
    pub pruned: BTreeSet<String>,
    /// The values that the plugin called secret.
    pub marked: BTreeSet<String>,
    /// The first request that nothing could answer.
    pub unanswered: Option<String>,
    /// A request that the grant lists as a read, and that the simulator counted as a change.
    pub false_read: Option<String>,
    pub conduct: Conduct,
    pub step: usize,
    pub pass: usize,
    kind: String,
    invocation: Option<(ObjectKey, Export)>,
    /// Where the lines of the call in progress begin in `logs`. They are masked when it ends.
    unmasked_from: usize,
}

impl Journal {
    pub fn begin_pass(&mut self, key: &ObjectKey) {
        self.pass += 1;
        self.kind.clone_from(&key.kind.kind);
        self.invocation = None;
    }

    pub fn is_in_plugin(&self) -> bool {
        self.invocation.is_some()
    }
}

pub struct Probe {
    journal: Mutex<Journal>,
    /// The position of a call, and what happens to it.
    fault: Option<(usize, Fault)>,
    crash: Notify,
}

impl Probe {
    pub fn new(fault: Option<(usize, Fault)>) -> Self {
        Self { journal: Mutex::default(), fault, crash: Notify::new() }
    }

    pub fn journal(&self) -> MutexGuard<'_, Journal> {
        locked(&self.journal)
    }

    pub fn trace(&self, line: String) {
        self.journal().trace.push(line);
    }

    pub fn has_struck(&self) -> bool {
        self.fault.is_some_and(|(position, _)| position < self.journal().calls.len())
    }

    /// Ends when the pass in progress must be dropped.
    pub async fn crashed(&self) {
        self.crash.notified().await;
    }

    /// Notes a call that is about to be made. An error means that it must not be.
    pub fn begin(&self, sort: Sort, label: String, shape: String) -> Result<Option<Fault>, CallError> {
        let mut journal = self.journal();
        let fault = self.fault.filter(|(position, _)| *position == journal.calls.len()).map(|(_, fault)| fault);
        let caller = format!("{} {:?}", journal.kind, journal.invocation.as_ref().map(|(_, export)| export));
        let is_change = matches!(sort, Sort::Patch | Sort::CreateOrDelete);
        let is_in_deletion = matches!(journal.invocation, Some((_, Export::Delete)));
        let (step, pass) = (journal.step, journal.pass);
        let call = HostCall { sort, label, shape, step, pass, caller, is_change, is_in_deletion };
        journal.calls.push(call);
        drop(journal);
        if fault != Some(Fault::Fail) {
            return Ok(fault);
        }
        self.trace_call("no connection", fault);
        let code = if sort == Sort::Http { ErrorCode::Unreachable } else { ErrorCode::Unavailable };
        Err(code.because("connection refused"))
    }

    /// Notes a call's result, and returns what its caller gets instead.
    pub async fn end<T>(
        &self,
        fault: Option<Fault>,
        result: Result<T, CallError>,
        summary: fn(&T) -> String,
    ) -> Result<T, CallError> {
        self.trace_call(&result.as_ref().map_or_else(|error| format!("{:?}: {error}", error.code), summary), fault);
        match fault {
            Some(Fault::Lost) => Err(ErrorCode::Unavailable.because("connection reset by peer")),
            Some(Fault::Crash) => {
                self.crash.notify_one();
                std::future::pending().await
            }
            _ => result,
        }
    }

    fn trace_call(&self, result: &str, fault: Option<Fault>) {
        let mut journal = self.journal();
        let label = journal.calls.last().map_or("", |call| &call.label);
        let mark = fault.map(|fault| format!("  {FAULT_MARK}{fault}")).unwrap_or_default();
        let line = format!("    #{} {label}: {result}{mark}", journal.calls.len());
        journal.trace.push(line);
    }
}

/// An object as a scenario would refer to it.
pub fn reference(key: &ObjectKey) -> String {
    match key.namespace.as_str() {
        "" | crate::clusters::DEFAULT_NAMESPACE => format!("{}/{}", key.kind.kind, key.name),
        namespace => format!("{}/{namespace}/{}", key.kind.kind, key.name),
    }
}

impl Observer for Probe {
    fn started(&self, invocation: &Invocation) {
        let (mut journal, call) = (self.journal(), (invocation.object.key(), invocation.export));
        journal.unmasked_from = journal.logs.len();
        journal.conduct = Conduct::default();
        journal.invocation = Some(call.clone());
        journal.invocations.push(call);
    }

    fn answered(&self, call: &Call, answer: &Answer) {
        let mut journal = self.journal();
        match (call, answer) {
            (Call::Log { level, message, fields }, _) => {
                let object = journal.invocation.as_ref().map(|(key, _)| reference(key));
                let fields: Map<_, _> = fields.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
                journal.logs.push(json!({"object": object, "level": level, "message": message, "fields": fields}));
            }
            (Call::Mask(secret), _) => drop(journal.marked.insert(secret.clone())),
            // The gate answers these itself.
            (_, Err(error)) if matches!(error.code, ErrorCode::Denied | ErrorCode::CredentialsHeld) => {
                journal.trace.push(format!("    {:?}: {error}", error.code));
            }
            _ => {}
        }
    }

    fn finished(&self, _: &Outcome, masker: &Masker) {
        let Journal { logs, trace, invocation, unmasked_from, .. } = &mut *self.journal();
        for line in &mut logs[*unmasked_from..] {
            let mask = |text: &mut Value| *text = masker.mask(text.as_str().unwrap_or_default()).into();
            mask(&mut line["message"]);
            line["fields"].as_object_mut().into_iter().flat_map(Map::values_mut).for_each(mask);
            if line["level"] != json!(Level::Debug) {
                trace.push(format!("    log {}", line["message"]));
            }
        }
        *invocation = None;
    }
}
