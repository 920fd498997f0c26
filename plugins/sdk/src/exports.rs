//! Routes the component's exports to the kind that an object belongs to.

use crate::bindings::capwasm::provider::types::{Outcome, Request, Verdict};
use crate::bindings::exports::capwasm::provider::{
    admission, conversion, descriptor, inventory, lifecycle, pause, preflight, resources,
};
use crate::{
    Checklist, Inventory, Kind, Provider, Result, Stop, Violation, log, object::parse_json, pass::stopped,
    provider::Action,
};
use serde_json::Value;
use std::marker::PhantomData;

/// Implemented by [`plugin!`](crate::plugin).
pub trait Plugin {
    /// Called anew for each call.
    fn provider() -> Provider;
}

/// What [`plugin!`](crate::plugin) exports.
pub struct Exports<P>(PhantomData<P>);

impl<P: Plugin> Exports<P> {
    /// Every export begins with this. Without an operating system a panic would be a bare trap.
    fn provider() -> Provider {
        std::panic::set_hook(Box::new(|panic| log::error(&panic.to_string(), &[])));
        P::provider()
    }

    fn with_kind<T>(object: &str, action: impl FnOnce(&Kind, Value) -> Option<Result<T>>) -> Result<T> {
        let object = parse_json(object)?;
        let name = object["kind"].clone();
        let unknown = || Err(Stop::permanent("UnknownKind", format!("the plugin does not handle {name}")));
        Self::provider().kind_of(&object).and_then(|kind| action(kind, object)).unwrap_or_else(unknown)
    }

    fn run(action: Action, mut request: Request) -> Outcome {
        let object = std::mem::take(&mut request.object);
        Self::with_kind(&object, |kind, object| Some(Ok(kind.run?(action, object, request)))).unwrap_or_else(stopped)
    }
}

impl<P: Plugin> descriptor::Guest for Exports<P> {
    fn describe() -> String {
        serde_json::json!(Self::provider().describe()).to_string()
    }
}

impl<P: Plugin> lifecycle::Guest for Exports<P> {
    fn reconcile_cluster(request: Request) -> Outcome {
        Self::run(Action::Reconcile, request)
    }

    fn reconcile_machine(request: Request) -> Outcome {
        Self::run(Action::Reconcile, request)
    }

    fn delete(request: Request) -> Outcome {
        Self::run(Action::Delete, request)
    }
}

impl<P: Plugin> resources::Guest for Exports<P> {
    fn reconcile_resource(request: Request) -> Outcome {
        Self::run(Action::Reconcile, request)
    }
}

impl<P: Plugin> pause::Guest for Exports<P> {
    fn paused(request: Request) -> Verdict {
        Self::run(Action::Paused, request).verdict
    }
}

impl<P: Plugin> preflight::Guest for Exports<P> {
    fn check(request: Request) -> (Verdict, String) {
        let mut list = Checklist::default();
        (Self::run(Action::Check(&mut list), request).verdict, serde_json::json!(list.found).to_string())
    }
}

impl<P: Plugin> inventory::Guest for Exports<P> {
    fn list_marked(request: Request) -> (Verdict, String) {
        let mut inventory = Inventory::default();
        (Self::run(Action::ListMarked(&mut inventory), request).verdict, serde_json::json!(inventory.0).to_string())
    }
}

impl<P: Plugin> admission::Guest for Exports<P> {
    fn apply_defaults(object: String) -> std::result::Result<String, String> {
        let defaulted = Self::with_kind(&object, |kind, object| Some((kind.apply_defaults)(object)));
        defaulted.map(|changed| changed.map_or(object, |changed| changed.to_string())).map_err(|stop| stop.message)
    }

    fn validate(object: String, old: Option<String>) -> Vec<Violation> {
        let old = old.as_deref().map(parse_json).transpose();
        old.and_then(|old| Self::with_kind(&object, |kind, object| Some((kind.validate)(object, old))))
            .unwrap_or_else(|stop| vec![Violation { field: "spec".to_owned(), message: stop.message }])
    }
}

impl<P: Plugin> conversion::Guest for Exports<P> {
    fn convert(object: String, api_version: String) -> std::result::Result<String, String> {
        let object = parse_json(&object).map_err(|stop| stop.message)?;
        Self::provider().convert(object, &api_version).map(|object| object.to_string())
    }
}
