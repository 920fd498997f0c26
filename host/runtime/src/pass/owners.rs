//! Follows an object's owner references and labels to its Machine and Cluster.

use crate::call::{CallError, Freshness};
use crate::gate::Gate;
use capwasm_contract::links::{claimed_cluster, core_owner, is_backed_by, points_at};
use capwasm_contract::{Links, Object, ObjectExt, names};
use capwasm_descriptor::{Kind, Role, Scope};
use std::collections::VecDeque;

/// Bounds the walk up a helper's owners, which may form a cycle.
const MAX_OWNERS: usize = 8;

pub(super) async fn resolve(gate: &mut Gate, kind: &Kind) -> Result<Links, CallError> {
    let mut walk = Walk { namespace: gate.key.namespace.clone(), gate, links: Links::default(), removed_cluster: None };
    let object = walk.gate.object.clone();
    match kind.role {
        _ if kind.scope == Scope::Cluster => {}
        Role::Cluster => walk.of_cluster(&object).await?,
        Role::Machine => walk.of_machine(&object).await?,
        Role::Helper | Role::Template => walk.of_helper(object).await?,
    }
    if kind.role != Role::Cluster {
        walk.links.infra_cluster = match (walk.recorded_infra_cluster().await?, walk.removed_cluster.take()) {
            (Some(recorded), _) => Some(recorded),
            (None, Some(name)) => walk.labelled_infra_cluster(&name).await?,
            (None, None) => walk.infrastructure_of(walk.links.cluster.clone()).await?,
        };
        let is_ours = |cluster| is_backed_by(cluster, &walk.gate.plugin.descriptor);
        walk.links.lacks_infra_cluster =
            walk.links.infra_cluster.is_none() && walk.links.cluster.as_ref().is_some_and(is_ours);
    }
    Ok(walk.links)
}

struct Walk<'a> {
    gate: &'a mut Gate,
    namespace: String,
    links: Links,
    /// The name of the object's Cluster, if that is not there.
    removed_cluster: Option<String>,
}

impl Walk<'_> {
    async fn of_cluster(&mut self, object: &Object) -> Result<(), CallError> {
        let Some(cluster) = self.cluster(claimed_cluster(object)).await? else { return Ok(()) };
        if points_at(&cluster, object) {
            self.links.cluster = Some(cluster);
        } else {
            self.links.disowning_owner = Some(cluster.key());
            self.links.foreign_cluster = Some(cluster);
        }
        Ok(())
    }

    async fn of_machine(&mut self, object: &Object) -> Result<(), CallError> {
        match self.machine(core_owner(object, "Machine")).await? {
            Some(machine) if points_at(&machine, object) => return self.accept_machine(machine).await,
            Some(machine) => self.links.disowning_owner = Some(machine.key()),
            None => {}
        }
        self.claim_cluster(claimed_cluster(object)).await
    }

    /// Breadth first through the plugin's own kinds, until an object with a Machine of the plugin's turns up.
    async fn of_helper(&mut self, object: Object) -> Result<(), CallError> {
        let plugin = self.gate.plugin.clone();
        let (mut pending, mut visited, mut cluster) = (VecDeque::from([object]), 0, None);
        while let Some(current) = pending.pop_front() {
            cluster = cluster.or_else(|| claimed_cluster(&current).map(str::to_owned));
            let is_machine =
                plugin.descriptor.kind(&current.group_kind()).is_some_and(|kind| kind.role == Role::Machine);
            let machine = self.machine(core_owner(&current, "Machine")).await?;
            let verified = machine.filter(|machine| {
                if is_machine { points_at(machine, &current) } else { is_backed_by(machine, &plugin.descriptor) }
            });
            if is_machine {
                // It outlives a Machine that was removed by force, and its helpers still need it then.
                self.links.infra_machine.get_or_insert(current.clone());
            }
            if let Some(machine) = verified {
                self.links.infra_machine =
                    if is_machine { Some(current) } else { self.infrastructure_of(Some(machine.clone())).await? };
                return self.accept_machine(machine).await;
            }
            for owner in current.owners() {
                let Some(kind) = plugin.descriptor.kind(&owner.kind).filter(|kind| kind.scope == Scope::Namespaced)
                else {
                    continue;
                };
                visited += 1;
                if visited <= MAX_OWNERS {
                    pending.extend(self.gate.read_owner(&kind.api_kind(), &self.namespace, owner.name).await?);
                }
            }
        }
        self.claim_cluster(cluster.as_deref()).await
    }

    async fn accept_machine(&mut self, machine: Object) -> Result<(), CallError> {
        self.links.cluster = self.cluster(machine.cluster_name()).await?;
        self.links.machine = Some(machine);
        Ok(())
    }

    /// A label proves nothing, so it leads only to a Cluster that is the plugin's anyway.
    async fn claim_cluster(&mut self, name: Option<&str>) -> Result<(), CallError> {
        match self.cluster(name).await? {
            Some(cluster) if is_backed_by(&cluster, &self.gate.plugin.descriptor) => self.links.cluster = Some(cluster),
            other => self.links.foreign_cluster = other,
        }
        Ok(())
    }

    /// The InfraCluster that a machine was made through. Its Cluster may have been removed by force, and made again
    /// with another.
    async fn recorded_infra_cluster(&mut self) -> Result<Option<Object>, CallError> {
        let (plugin, machine) =
            (self.gate.plugin.clone(), self.links.infra_machine.as_ref().unwrap_or(&self.gate.object));
        let record = machine.annotation(names::INFRA_CLUSTER_ANNOTATION).and_then(|record| record.split_once('/'));
        let Some((kind, name)) = record.map(|(kind, name)| (kind.to_owned(), name.to_owned())) else { return Ok(None) };
        // Two of a plugin's groups may each have a kind of that name.
        let is_recorded =
            |one: &&Kind| one.role == Role::Cluster && one.kind == kind && one.group == machine.group_kind().group;
        let Some(kind) = plugin.descriptor.kinds.iter().find(is_recorded) else { return Ok(None) };
        let cluster =
            self.links.machine.as_ref().map_or(claimed_cluster(machine), Object::cluster_name).map(str::to_owned);
        let found = self.gate.read_owner(&kind.api_kind(), &self.namespace, &name).await?;
        // The annotation may have come along with a manifest from another cluster.
        Ok(found.filter(|found| cluster.is_none() || claimed_cluster(found) == cluster.as_deref()))
    }

    /// An InfraCluster outlives a Cluster that was removed by force, and its machines still need it then. Of several
    /// with that label, nothing says which is theirs.
    async fn labelled_infra_cluster(&mut self, cluster: &str) -> Result<Option<Object>, CallError> {
        let mut found = self.gate.list_in_cluster(Role::Cluster, cluster, Freshness::Cached).await?;
        found.iter().for_each(|object| self.gate.reads.read(object.key(), Some(object)));
        Ok(found.pop().filter(|_| found.is_empty()))
    }

    async fn infrastructure_of(&mut self, owner: Option<Object>) -> Result<Option<Object>, CallError> {
        let Some(target) = owner.as_ref().and_then(Object::infrastructure_ref) else { return Ok(None) };
        let kind = self.gate.plugin.descriptor.kind(&target.kind).filter(|kind| kind.scope == Scope::Namespaced);
        let Some(kind) = kind.map(Kind::api_kind) else { return Ok(None) };
        self.gate.read_owner(&kind, &self.namespace, &target.name).await
    }

    async fn cluster(&mut self, name: Option<&str>) -> Result<Option<Object>, CallError> {
        let Some(name) = name else { return Ok(None) };
        let found = self.gate.read_owner(&names::cluster(), &self.namespace, name).await?;
        self.removed_cluster = found.is_none().then(|| name.to_owned());
        Ok(found)
    }

    async fn machine(&mut self, name: Option<&str>) -> Result<Option<Object>, CallError> {
        let Some(name) = name else { return Ok(None) };
        self.gate.read_owner(&names::machine(), &self.namespace, name).await
    }
}
