//! What a real API server would let through: the schema, its CEL rules and the plugin's webhooks.

use crate::store::{Kinds, set_field};
use capwasm_contract::{Object, ObjectExt};
use capwasm_descriptor::GroupKind;
use capwasm_manifests::{CelRules, Problem};
use capwasm_runtime::Plugin;
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct Rules {
    pub kinds: Arc<Kinds>,
    cel: BTreeMap<GroupKind, CelRules>,
}

impl Rules {
    pub fn new(plugin: &Plugin, kinds: Arc<Kinds>) -> Self {
        let own = plugin.descriptor.kinds.iter().filter_map(|kind| {
            Some((kind.group_kind(), CelRules::of(kinds.get(&kind.api_kind()).ok()?.schema.as_ref()?)))
        });
        Self { cel: own.collect(), kinds }
    }

    /// The object as it would be stored in place of `old`, unless it is refused.
    pub async fn admit(&self, plugin: &Plugin, mut object: Value, old: &Value) -> Option<Value> {
        let kind = plugin.descriptor.kind(&object.group_kind()).filter(|_| plugin.module.exports("admission"));
        let stored = Object::of(old);
        // The API server fills in the schema's defaults before it asks a webhook, and validates afterwards.
        self.kinds.fill_in(&mut object);
        if let Some(kind) = kind {
            let spec = plugin.mutated_spec(kind, &Object::of(&object), Some(&stored)).await.ok()?;
            set_field(&mut object, "spec", Some(spec).filter(|spec| !spec.is_null()));
        }
        let known = self.broken_rules(old, old);
        // A scenario's steps bypass the rules, and the API server too lets an object stay as wrong as it is.
        if !self.kinds.accepts(old, &mut object)
            || self.broken_rules(&object, old).iter().any(|rule| !known.contains(rule))
        {
            return None;
        }
        match kind {
            Some(kind) => plugin
                .violations(kind, &Object::of(&object), Some(&stored), false)
                .await
                .ok()?
                .is_empty()
                .then_some(object),
            None => Some(object),
        }
    }

    fn broken_rules(&self, object: &Value, old: &Value) -> Vec<Problem> {
        self.cel.get(&object.group_kind()).map(|cel| cel.broken_by(object, Some(old))).unwrap_or_default()
    }
}
