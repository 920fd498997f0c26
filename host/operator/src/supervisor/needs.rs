//! What a running plugin needs of the cluster and does not find there.

use crate::{environment::World, roles::Rights};
use capwasm_contract::{Cause, LoadReason};
use capwasm_runtime::call::{CallError, ErrorCode, Freshness};
use capwasm_runtime::{ObjectStore, Plugin};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Needs {
    /// Its own CRDs that were deleted under it.
    deleted_crds: Vec<String>,
    rights: Vec<String>,
    /// Why its webhooks cannot be registered.
    pub webhooks: Option<String>,
    foreign_kinds: Vec<String>,
}

impl Needs {
    pub async fn of(world: &World, plugin: &Plugin) -> Result<Self, CallError> {
        let mut needs = Self::default();
        for kind in plugin.descriptor.kinds.iter().map(|kind| kind.group_kind()) {
            if world.lacks_crd(&kind, Freshness::Cached).await? {
                needs.deleted_crds.push(kind.crd_name());
            }
        }
        // Kubernetes' own groups have no CRDs.
        let granted = plugin.grant.spec.objects.iter().map(|rule| &rule.kind);
        let foreign = granted.filter(|kind| plugin.descriptor.kind(kind).is_none());
        let custom: BTreeSet<_> =
            foreign.filter(|kind| kind.group.contains('.') && !kind.group.ends_with(".k8s.io")).collect();
        let watched_kinds = plugin.watched_kinds();
        for kind in custom {
            let watched = watched_kinds.iter().find(|watched| watched.group_kind() == *kind);
            let is_missing = match watched {
                _ if world.lacks_crd(kind, Freshness::Cached).await? => true,
                Some(watched) => {
                    world.cache.is_namespaced(watched).await.is_err_and(|error| error.code == ErrorCode::UnknownKind)
                }
                None => false,
            };
            needs.foreign_kinds.extend(is_missing.then(|| kind.to_string()));
        }
        Ok(needs)
    }

    /// Asking for rights costs requests, so they are looked at apart from CRDs.
    pub async fn missing_rights(world: &World, needed: &Rights) -> Result<Vec<String>, CallError> {
        let rights =
            needed.iter().flat_map(|((group, resource), verbs)| verbs.iter().map(|verb| [*verb, group, resource]));
        let namespace = world.options.namespace.as_deref().unwrap_or_default();
        let lacking = world.cache.api.lacking(&Vec::from_iter(rights), namespace).await?;
        Ok(lacking
            .iter()
            .map(|[verb, group, resource]| format!("{verb} {resource}.{group}").trim_end_matches('.').to_owned())
            .collect())
    }

    pub fn with_rights(self, rights: Vec<String>) -> Self {
        Self { rights, ..self }
    }

    pub fn rights(&self) -> &[String] {
        &self.rights
    }

    pub fn is_met(&self) -> bool {
        *self == Self::default()
    }

    /// Whether something that was missing `before` is there now.
    pub fn has_gained_since(&self, before: &Self) -> bool {
        before.rights.iter().any(|right| !self.rights.contains(right))
            || before.foreign_kinds.iter().any(|kind| !self.foreign_kinds.contains(kind))
    }

    /// What keeps the plugin from doing its job. A foreign kind may well be optional, so it does not count.
    pub fn obstacle(&self) -> Option<Cause> {
        if !self.deleted_crds.is_empty() {
            let crds = self.deleted_crds.join(", ");
            let advice = "no server is destroyed meanwhile. Once the CRD is gone, restart the host to install it again";
            return Some(Cause::new("CRDDeleted", format!("CRD {crds} was deleted: {advice}")));
        }
        if let Some(problem) = &self.webhooks {
            return Some(LoadReason::WebhookNotRegistered.because(problem).cause());
        }
        let advice = "apply the ClusterRole that `capwasm plugin grant` prints";
        let rights = self.rights.join(", ");
        (!rights.is_empty()).then(|| Cause::new("MissingRight", format!("the host may not {rights}: {advice}")))
    }

    pub fn first_unmet(&self) -> Option<Cause> {
        let kinds = self.foreign_kinds.join(", ");
        let absent = || Cause::new("MissingCRD", format!("the cluster does not serve {kinds}"));
        self.obstacle().or_else(|| (!kinds.is_empty()).then(absent))
    }
}
