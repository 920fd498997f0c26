//! A plugin that tries whatever the `spec.steps` of an object say, for testing the host's guards.
//!
//! It stops at the first step that fails, and otherwise stores each step's result in `status.results`. It does without
//! the SDK, which would keep it from some of its mistakes.

mod excess;
mod network;
mod objects;
mod rewriting;
mod telling;

#[allow(unsafe_code, clippy::too_many_arguments, reason = "generated")]
mod bindings {
    wit_bindgen::generate!({ path: ["../../../wit", "wit"], world: "capwasm:unruly/unruly", generate_all });

    #[cfg(target_arch = "wasm32")]
    use super::Unruly;
    #[cfg(target_arch = "wasm32")]
    export!(Unruly with_types_in self);
}

use bindings::capwasm::provider::types::{Cause, Outcome, Report, Request, Verdict, Wait};
use bindings::capwasm::provider::{cache, lock, log};
use bindings::exports::capwasm::provider::{descriptor, inventory, lifecycle, pause, preflight, resources};
use serde_json::{Value, json};

/// A step's result, or the verdict that ends the call.
type Attempt = Result<Value, Verdict>;

/// What the component exports.
pub struct Unruly;

impl descriptor::Guest for Unruly {
    /// Kept whole in the file, where tests replace its names to get another plugin.
    fn describe() -> String {
        std::hint::black_box(include_str!("descriptor.json")).to_owned()
    }
}

impl lifecycle::Guest for Unruly {
    fn reconcile_cluster(request: Request) -> Outcome {
        run(&request, empty_report())
    }

    fn reconcile_machine(request: Request) -> Outcome {
        run(&request, Report { provider_id: Some("test://server".to_owned()), ..empty_report() })
    }

    fn delete(_: Request) -> Outcome {
        Outcome { verdict: Verdict::Done(None), report: empty_report() }
    }
}

impl resources::Guest for Unruly {
    fn reconcile_resource(request: Request) -> Outcome {
        run(&request, empty_report())
    }
}

impl pause::Guest for Unruly {
    fn paused(request: Request) -> Verdict {
        run(&request, empty_report()).verdict
    }
}

impl preflight::Guest for Unruly {
    fn check(request: Request) -> (Verdict, String) {
        (run(&request, empty_report()).verdict, "{}".to_owned())
    }
}

impl inventory::Guest for Unruly {
    fn list_marked(request: Request) -> (Verdict, String) {
        (run(&request, empty_report()).verdict, "{}".to_owned())
    }
}

fn run(request: &Request, mut report: Report) -> Outcome {
    let (object, mut results) = (parse(&request.object), Vec::new());
    // Steps that have all succeeded are not repeated.
    if object["status"]["results"].is_null() {
        for step in list(&object["spec"]["steps"]) {
            match attempt(step, request, &results, &mut report) {
                Ok(result) => results.push(result),
                Err(verdict) => return Outcome { verdict, report },
            }
        }
        report.status.get_or_insert_with(|| json!({"results": results}).to_string());
    }
    Outcome { verdict: Verdict::Done(None), report }
}

fn attempt(step: &Value, request: &Request, earlier: &[Value], report: &mut Report) -> Attempt {
    let (key, value) = (text(&step["key"]), text(&step["value"]));
    match text(&step["do"]) {
        "send" => network::send(step),
        "resolve" => network::resolve(step),
        "lookAround" => Ok(network::look_around()),
        "get" | "list" | "listPages" | "create" | "patch" | "patchStatus" | "delete" => objects::act(step),
        "password" => objects::password(step),
        "bootstrapData" => objects::bootstrap_data(),
        "owners" => Ok(json!({"cluster": request.cluster.is_some(), "machine": request.machine.is_some()})),
        "settings" => Ok(json!(request.settings)),
        "recall" => Ok(json!(cache::get(key).map(|value| String::from_utf8_lossy(&value).into_owned()))),
        "remember" => {
            cache::set(key, value.repeat(times(step)).as_bytes(), 3600);
            Ok(Value::Null)
        }
        "lock" if lock::try_lock(key) => Ok(Value::Null),
        "lock" => {
            log::write(log::Level::Info, &format!("lost the lock {key}"), &[]);
            Err(Verdict::Waiting(Wait { cause: cause("Locked", key), seconds: None }))
        }
        "mask" => {
            log::mask(value);
            Ok(json!(value))
        }
        "echo" => Ok(json!(value)),
        "tell" => Err(telling::tell(earlier, report)),
        _ => excess::commit(step, report).map(|()| Value::Null),
    }
}

fn empty_report() -> Report {
    Report {
        provider_id: None,
        addresses: None,
        failure_domain: None,
        endpoint: None,
        failure_domains: None,
        capacity: None,
        conditions: Vec::new(),
        cleared_conditions: Vec::new(),
        status: None,
    }
}

fn cause(reason: &str, message: &str) -> Cause {
    Cause { reason: reason.to_owned(), message: message.to_owned() }
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_default()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// How often, or how much.
fn times(step: &Value) -> usize {
    step["times"].as_u64().unwrap_or(1) as usize
}
