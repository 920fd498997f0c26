//! A call to `check` or `list-marked`. It has the owners of a pass, but waits for nothing and stores nothing.

use super::{Pass, conclude::conclude, owners};
use crate::call::{CallError, ErrorCode};
use crate::{Environment, Export, Masker, Plugin, gate::Gate};
use capwasm_contract::{Cause, Object, ObjectExt, Readiness};
use serde_json::Value;
use std::sync::Arc;

pub struct Inquiry {
    /// What the plugin returned. Nothing in it is masked yet.
    pub document: Value,
    /// Knows every secret that the call saw.
    pub masker: Masker,
    /// Why the plugin did not get to the end, masked.
    pub stop: Option<Cause>,
    /// Whether the sandbox ended the call, so that `stop` says nothing about the object.
    pub was_cut_off: bool,
}

/// `None` if the plugin has no such export, or does not reconcile the object's kind.
pub async fn inquire(
    plugin: &Plugin,
    env: &Arc<dyn Environment>,
    object: Object,
    export: Export,
) -> Result<Option<Inquiry>, CallError> {
    if !env.is_read_only() {
        return Err(ErrorCode::Invalid.because("this export may run only where nothing can be changed"));
    }
    let known = plugin.reconciled_kind(&object.group_kind()).filter(|_| plugin.module.exports(export.interface()));
    let Some((kind, shape)) = known else { return Ok(None) };
    let (generation, gate) = (object.generation(), Box::new(Gate::new(plugin.granted.clone(), env.clone(), object)));
    let mut pass = Pass { plugin, kind, shape, generation, gate };
    pass.gate.links = owners::resolve(&mut pass.gate, kind).await?;
    let invocation = pass.invocation(export);
    let (mut gate, answer) = plugin.module.invoke(&invocation, pass.gate, plugin.limits()).await;
    let was_cut_off = answer.is_err();
    let conclusion = conclude(&mut gate, kind, export, answer);
    let stop = match conclusion.readiness {
        Readiness::Failed(cause) => Some(cause),
        _ => conclusion.outcome.verdict.cause().cloned(),
    };
    let document = conclusion.outcome.report.status.unwrap_or_default();
    Ok(Some(Inquiry { document, masker: std::mem::take(&mut gate.masker), stop, was_cut_off }))
}
