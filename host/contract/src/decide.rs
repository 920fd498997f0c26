//! Whether the plugin is called for an object, and if not, why.

use crate::ownership::{OnDeletion, Stamp};
use crate::{Cause, Links, Object, ObjectExt, links::core_owner, names};
use capwasm_descriptor::{Awaited, Kind, Role, Wait};

/// Ends the message of `Paused` when the Cluster is the cause.
const CLUSTER_IS_PAUSED: &str = " has spec.paused set";

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    /// Neither call nor write.
    Ignore,
    /// Write only `Paused`, with this message.
    Paused(String),
    /// Say why in `Ready`, and in the kind's own condition if it has one.
    Wait {
        cause: Cause,
        condition: Option<String>,
        add_finalizer: bool,
    },
    Reconcile,
    /// Call `delete`, unless a CRD is being deleted.
    Delete,
    /// Drop the finalizer without a call: nothing can have been made for this object.
    Release,
    /// Say why in `Ready`, and warn.
    Blocked(Cause),
    /// Drop the finalizer of a blocked object, and keep what it owns from going with it.
    LetGo(Cause),
    /// Hold the deletion: this Cluster was paused when it was removed.
    HoldDeletion(String),
    /// Store the provider ID that the Machine has, and decide again: no plugin may build a Machine a second server.
    RecallProviderId(String),
}

/// The order of the rules matters. A block comes before anything that could end in `Delete`, because a copy with stale
/// owner references is collected before its first reconcile.
pub fn decide(kind: &Kind, object: &Object, links: &Links) -> Decision {
    let externally_managed = kind.role == Role::Cluster && object.annotation(names::MANAGED_BY_ANNOTATION).is_some();
    if externally_managed || object.annotation(names::DELETE_FOR_MOVE_ANNOTATION).is_some() {
        return Decision::Ignore;
    }
    // A blocked helper may also have the finalizer of a blocked owner, which will never remove it.
    let is_ours = |finalizer| {
        kind.finalizer.as_deref() == Some(finalizer)
            || (links.block.is_some() && names::is_providers_finalizer(finalizer))
    };
    let has_finalizer = object.finalizers().into_iter().any(is_ours);
    let awaits_owner = owner_kind(kind).is_some_and(|owner| core_owner(object, owner).is_none());
    let is_not_ours = if object.is_deleting() { !has_finalizer } else { awaits_owner && links.block.is_none() };
    if is_not_ours {
        return Decision::Ignore;
    }
    let is_abandoned = links.block.as_ref().is_some_and(|block| block.on_deletion == OnDeletion::Abandon);
    if let Some(message) = pause(object, links).filter(|_| !is_abandoned) {
        return Decision::Paused(message);
    }
    if let Some(block) = &links.block {
        let goes = object.is_deleting() && block.on_deletion != OnDeletion::Wait;
        return if goes { Decision::LetGo(block.cause()) } else { Decision::Blocked(block.cause()) };
    }
    if let Some(decision) = pause_of_removed_cluster(object, links) {
        return decision;
    }
    let had = links.machine.as_ref().and_then(Object::provider_id).filter(|_| kind.role == Role::Machine);
    if let Some(decision) = had.filter(|_| object.provider_id().is_none()).and_then(|id| recall(id, object, links)) {
        return decision;
    }
    if object.is_deleting() {
        return match &links.disowning_owner {
            // Either a copy, whose server is the original's, or an original whose owner was made anew. A person must say.
            Some(owner) if object.provider_id().is_some() => {
                let advice = "to keep its server, run capwasm abandon; to destroy it, remove the owner reference";
                let cause = Cause::new(
                    "OwnerNotVerified",
                    format!("the infrastructureRef of {owner} names another object: {advice}"),
                );
                Decision::Wait { cause, condition: None, add_finalizer: false }
            }
            // The stamp shows that the plugin has acted for this very object, whatever has become of its owner.
            _ if Stamp::of(object).is_some() => Decision::Delete,
            Some(_) => Decision::Release,
            None if awaits_owner && !once_had_an_owner(kind, object) => Decision::Release,
            None => Decision::Delete,
        };
    }
    missing_owner(kind, object, links)
        .or_else(|| cluster_is_leaving(kind, object, links).filter(|_| !has_finalizer))
        .or_else(|| first_unmet_wait(kind, object, links))
        .unwrap_or(Decision::Reconcile)
}

/// Without the InfraCluster, a plugin could never let a machine go, so one that cannot have a server yet gets no
/// finalizer. A control plane makes such machines until its own turn comes in a Cluster's deletion. An InfraCluster
/// that is deleted alone stays for its machines, and its Cluster can still replace them.
fn cluster_is_leaving(kind: &Kind, object: &Object, links: &Links) -> Option<Decision> {
    let cluster = links.cluster.as_ref().filter(|_| kind.role == Role::Machine)?;
    let message = if cluster.is_deleting() {
        "its Cluster is being deleted"
    } else if links.lacks_infra_cluster && cluster.initialization().infrastructure_provisioned {
        "the object that its Cluster's infrastructureRef names has been deleted"
    } else {
        return None;
    };
    let awaited_only_owners = matches!(object.ready_reason(), None | Some("WaitingForCluster" | "WaitingForMachine"));
    let is_new = awaited_only_owners && object.provider_id().is_none() && Stamp::of(object).is_none();
    is_new.then(|| Decision::Wait {
        cause: Cause::new("WaitingForCluster", message),
        condition: None,
        add_finalizer: false,
    })
}

fn owner_kind(kind: &Kind) -> Option<&'static str> {
    match kind.role {
        Role::Cluster => Some("Cluster"),
        Role::Machine => Some("Machine"),
        Role::Template | Role::Helper => None,
    }
}

/// A restore from backup or an orphaning delete drops owner references, but not what only an owned object can have.
fn once_had_an_owner(kind: &Kind, object: &Object) -> bool {
    match kind.role {
        // The host writes `Ready` only on objects that have an owner.
        Role::Machine => object.provider_id().is_some() || object.ready_reason().is_some(),
        _ => object.label(names::CLUSTER_NAME_LABEL).is_some(),
    }
}

fn pause(object: &Object, links: &Links) -> Option<String> {
    let cluster = links.cluster.as_ref().or(links.foreign_cluster.as_ref());
    if let Some(cluster) = cluster.filter(|cluster| cluster.is_paused()) {
        return Some(format!("Cluster {}{CLUSTER_IS_PAUSED}", cluster.name()));
    }
    let annotated = [Some(object), links.infra_machine.as_ref()]
        .into_iter()
        .flatten()
        .find(|object| object.annotation(names::PAUSED_ANNOTATION).is_some())?;
    Some(format!("{} {} has the {} annotation", annotated.kind(), annotated.name(), names::PAUSED_ANNOTATION))
}

/// A copied Machine has the original's provider ID too, but neither its status nor a stamped InfraMachine.
fn recall(id: &str, object: &Object, links: &Links) -> Option<Decision> {
    let machine = links.machine.as_ref()?;
    if Stamp::of(object).is_some() || machine.initialization().infrastructure_provisioned {
        return Some(Decision::RecallProviderId(id.to_owned()));
    }
    let message = format!(
        "Machine {} has the provider ID {id}, and this object has none. To make a new server, remove it there; \
         if that server is this machine's, set it in spec.providerID here",
        machine.name()
    );
    let cause = Cause::new("ProviderIDMismatch", message);
    (!object.is_deleting()).then_some(Decision::Wait { cause, condition: None, add_finalizer: false })
}

/// Removing a paused Cluster by force does not lift its pause. By then only the object's own condition tells of it.
fn pause_of_removed_cluster(object: &Object, links: &Links) -> Option<Decision> {
    let is_removed = links.cluster.is_none() && links.foreign_cluster.is_none();
    let message = object.paused_message().filter(|_| is_removed)?;
    let cluster = message.strip_suffix(CLUSTER_IS_PAUSED)?.to_owned();
    Some(if object.is_deleting() { Decision::HoldDeletion(cluster) } else { Decision::Paused(message.to_owned()) })
}

fn missing_owner(kind: &Kind, object: &Object, links: &Links) -> Option<Decision> {
    owner_kind(kind)?;
    let cause = match &links.disowning_owner {
        Some(owner) => Cause::new("OwnerNotVerified", format!("the infrastructureRef of {owner} names another object")),
        None if kind.role == Role::Machine && links.machine.is_none() => unmet(Awaited::Machine, object, links)?,
        None => unmet(Awaited::Cluster, object, links)?,
    };
    Some(Decision::Wait { cause, condition: None, add_finalizer: false })
}

fn first_unmet_wait(kind: &Kind, object: &Object, links: &Links) -> Option<Decision> {
    if kind.role == Role::Machine && object.provider_id().is_some() {
        return None;
    }
    kind.waits.iter().find_map(|Wait { r#for, condition, reason, before_finalizer }| {
        let cause = unmet(*r#for, object, links)?;
        let is_owner = matches!(r#for, Awaited::Cluster | Awaited::Machine);
        Some(Decision::Wait {
            cause: Cause::new(reason.as_ref().unwrap_or(&cause.reason), cause.message),
            condition: condition.clone(),
            add_finalizer: !before_finalizer && !is_owner,
        })
    })
}

fn unmet(awaited: Awaited, object: &Object, links: &Links) -> Option<Cause> {
    let (cluster, machine) = (links.cluster.as_ref(), links.machine.as_ref());
    let reached = cluster.map(Object::initialization).unwrap_or_default();
    let (met, reason, message) = match awaited {
        Awaited::Cluster => (cluster.is_some(), "WaitingForCluster", "its Cluster is not there"),
        Awaited::Machine => (machine.is_some(), "WaitingForMachine", "its Machine is missing, or does not own it yet"),
        Awaited::ClusterInfrastructure => (
            reached.infrastructure_provisioned,
            "WaitingForClusterInfrastructureReady",
            "the Cluster's infrastructure is not provisioned yet",
        ),
        Awaited::ControlPlaneEndpoint => (
            object.has_endpoint() || cluster.is_some_and(Object::has_endpoint),
            "WaitingForControlPlaneEndpoint",
            "spec.controlPlaneEndpoint needs a host and a port, here or on the Cluster",
        ),
        Awaited::BootstrapData => {
            let named = machine.is_some_and(|machine| machine.bootstrap_secret().is_some());
            let is_worker = machine.is_some_and(|machine| machine.label(names::CONTROL_PLANE_LABEL).is_none());
            if is_worker && !reached.control_plane_initialized {
                (named, "WaitingForControlPlaneInitialized", "a worker's bootstrap data needs the control plane")
            } else {
                (named, "WaitingForBootstrapData", "the Machine has no spec.bootstrap.dataSecretName yet")
            }
        }
    };
    (!met).then(|| Cause::new(reason, message))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::merge::applied;
    use crate::ownership::{Block, BlockReason};
    use serde_json::{Value, json};

    fn kind(role: Role) -> Kind {
        let waits =
            if role == Role::Machine { vec![Awaited::ClusterInfrastructure, Awaited::BootstrapData] } else { vec![] };
        Kind {
            role,
            finalizer: Some("f".into()),
            waits: waits.into_iter().map(Wait::from).collect(),
            ..Kind::default()
        }
    }

    fn object(patch: Value) -> Object {
        let owner = |kind| json!({"apiVersion": names::CORE_API_VERSION, "kind": kind, "name": "o"});
        let metadata =
            json!({"name": "t", "finalizers": ["f"], "ownerReferences": [owner("Machine"), owner("Cluster")]});
        applied(&json!({"kind": "Toy", "metadata": metadata}), &patch).into()
    }

    fn deleting(mut patch: Value) -> Object {
        patch["metadata"]["deletionTimestamp"] = json!("2030-01-01T00:00:00Z");
        object(patch)
    }

    fn links(cluster: Value, machine: Value) -> Links {
        let provisioned = json!({"status": {"initialization": {"infrastructureProvisioned": true}}});
        let bootstrapped = json!({"spec": {"bootstrap": {"dataSecretName": "s"}}});
        let (cluster, machine) = (applied(&provisioned, &cluster), applied(&bootstrapped, &machine));
        Links { cluster: Some(cluster.into()), machine: Some(machine.into()), ..Links::default() }
    }

    fn ready_links() -> Links {
        links(json!({}), json!({}))
    }

    fn wait_of(decision: Decision) -> (String, bool) {
        let Decision::Wait { cause, add_finalizer, .. } = decision else { panic!("{decision:?}") };
        (cause.reason, add_finalizer)
    }

    #[test]
    fn a_new_machine_gets_no_finalizer_once_its_cluster_is_leaving_or_its_infra_cluster_has_gone() {
        let deleted = json!({"metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z"}});
        let with = |infra_cluster: Option<&Value>| Links {
            infra_cluster: infra_cluster.cloned().map(Object::from),
            lacks_infra_cluster: infra_cluster.is_none(),
            ..ready_links()
        };
        let new = json!({"metadata": {"finalizers": null}});
        for leaving in [links(deleted.clone(), json!({})), with(None)] {
            let decision = |patch| decide(&kind(Role::Machine), &object(patch), &leaving);
            let said =
                |reason| applied(&new, &json!({"status": {"conditions": [{"type": "Ready", "reason": reason}]}}));
            for patch in [new.clone(), said("WaitingForCluster"), said("WaitingForMachine")] {
                assert_eq!(wait_of(decision(patch)), ("WaitingForCluster".into(), false));
            }
            // These may have a server, which only the finalizer would take with them.
            for patch in [json!({}), said("Cloning"), applied(&new, &json!({"spec": {"providerID": "toy://1"}}))] {
                assert_eq!(decision(patch), Decision::Reconcile);
            }
        }
        // The last is in a Cluster whose infrastructure is another provider's.
        for staying in [with(Some(&json!({}))), with(Some(&deleted)), ready_links()] {
            assert_eq!(decide(&kind(Role::Machine), &object(new.clone()), &staying), Decision::Reconcile);
        }
    }

    #[test]
    fn a_machine_waits_for_each_precondition_in_turn() {
        let (kind, fresh) = (kind(Role::Machine), object(json!({})));
        let wait = |links| wait_of(decide(&kind, &fresh, &links));
        let control_plane = json!({"spec": null, "metadata": {"labels": {names::CONTROL_PLANE_LABEL: ""}}});
        assert_eq!(wait(Links::default()), ("WaitingForMachine".into(), false));
        assert_eq!(wait(Links { cluster: None, ..ready_links() }), ("WaitingForCluster".into(), false));
        assert_eq!(
            wait(links(json!({"status": null}), json!({}))),
            ("WaitingForClusterInfrastructureReady".into(), true)
        );
        assert_eq!(wait(links(json!({}), json!({"spec": null}))), ("WaitingForControlPlaneInitialized".into(), true));
        assert_eq!(wait(links(json!({}), control_plane)), ("WaitingForBootstrapData".into(), true));
        assert_eq!(decide(&kind, &fresh, &ready_links()), Decision::Reconcile);
    }

    #[test]
    fn a_machine_with_a_provider_id_waits_for_nothing_but_its_owners() {
        let moved = object(json!({"spec": {"providerID": "x"}}));
        let bare = links(json!({"status": null}), json!({"spec": null}));
        assert_eq!(decide(&kind(Role::Machine), &moved, &bare), Decision::Reconcile);
    }

    #[test]
    fn a_kind_can_rename_a_wait_and_keep_its_finalizer_back() {
        let wait =
            Wait { reason: Some("NoVip".into()), before_finalizer: true, ..Awaited::ControlPlaneEndpoint.into() };
        let kind = Kind { waits: vec![wait], ..kind(Role::Cluster) };
        assert_eq!(wait_of(decide(&kind, &object(json!({})), &ready_links())), ("NoVip".into(), false));
        let supplied = links(json!({"spec": {"controlPlaneEndpoint": {"host": "h", "port": 1}}}), json!({}));
        assert_eq!(decide(&kind, &object(json!({})), &supplied), Decision::Reconcile);
    }

    #[test]
    fn deletion_needs_no_owner_but_only_a_restored_object_has_anything_to_delete() {
        let decide = |role, patch| decide(&kind(role), &deleting(patch), &Links::default());
        let ownerless = json!({"metadata": {"ownerReferences": null}});
        let restored = |more| applied(&ownerless, &more);
        let orphaned = restored(json!({"status": {"conditions": [{"type": "Ready"}]}}));
        let labelled = restored(json!({"metadata": {"labels": {names::CLUSTER_NAME_LABEL: "c"}}}));
        assert_eq!(decide(Role::Machine, json!({})), Decision::Delete);
        assert_eq!(decide(Role::Machine, restored(json!({"spec": {"providerID": "x"}}))), Decision::Delete);
        assert_eq!(decide(Role::Machine, orphaned), Decision::Delete);
        assert_eq!(decide(Role::Machine, labelled.clone()), Decision::Release);
        assert_eq!(decide(Role::Cluster, labelled), Decision::Delete);
        assert_eq!(decide(Role::Cluster, ownerless.clone()), Decision::Release);
        assert_eq!(decide(Role::Helper, ownerless), Decision::Delete);
    }

    #[test]
    fn a_copy_of_a_machine_never_acts_on_the_originals_server() {
        let links = Links { disowning_owner: Some(object(json!({})).key()), ..Links::default() };
        let spec = json!({"spec": {"providerID": "x"}});
        assert_eq!(wait_of(decide(&kind(Role::Machine), &object(spec.clone()), &links)).0, "OwnerNotVerified");
        assert_eq!(wait_of(decide(&kind(Role::Machine), &deleting(spec), &links)), ("OwnerNotVerified".into(), false));
        assert_eq!(decide(&kind(Role::Machine), &deleting(json!({})), &links), Decision::Release);
    }

    #[test]
    fn pause_stops_every_role_even_in_deletion() {
        let annotation = json!({"metadata": {"annotations": {names::PAUSED_ANNOTATION: ""}}});
        let paused = links(json!({"spec": {"paused": true}}), json!({}));
        let foreign = Links { foreign_cluster: paused.cluster.clone(), ..Links::default() };
        let under_paused_machine = Links { infra_machine: Some(object(annotation.clone())), ..ready_links() };
        for role in [Role::Cluster, Role::Machine, Role::Helper] {
            for make in [object, deleting] {
                for links in [&paused, &foreign, &under_paused_machine] {
                    assert!(matches!(decide(&kind(role), &make(json!({})), links), Decision::Paused(_)));
                }
                assert!(matches!(decide(&kind(role), &make(annotation.clone()), &ready_links()), Decision::Paused(_)));
            }
        }
    }

    #[test]
    fn a_machine_that_has_lost_its_provider_id_gets_its_machines_unless_that_may_be_a_copy() {
        let copied = links(json!({}), json!({"spec": {"providerID": "x"}}));
        assert_eq!(
            wait_of(decide(&kind(Role::Machine), &object(json!({})), &copied)),
            ("ProviderIDMismatch".into(), false)
        );
        let status = json!({"initialization": {"infrastructureProvisioned": true}});
        let links = links(json!({}), json!({"spec": {"providerID": "x"}, "status": status}));
        for make in [object, deleting] {
            assert_eq!(decide(&kind(Role::Machine), &make(json!({})), &links), Decision::RecallProviderId("x".into()));
        }
    }

    #[test]
    fn a_stamped_object_is_cleaned_up_though_its_owner_is_gone_or_made_anew() {
        let stamped =
            deleting(json!({"metadata": {"ownerReferences": null, "annotations": {names::HOME_ANNOTATION: "x"}}}));
        let disowned = Links { disowning_owner: Some(stamped.key()), ..Links::default() };
        for role in [Role::Cluster, Role::Machine] {
            assert_eq!(
                [&Links::default(), &disowned].map(|links| decide(&kind(role), &stamped, links)),
                [Decision::Delete, Decision::Delete]
            );
        }
    }

    #[test]
    fn a_block_comes_before_every_call_and_only_abandoning_comes_before_a_pause() {
        let cause = Cause::new("Copy", "");
        for on_deletion in [OnDeletion::Abandon, OnDeletion::Release, OnDeletion::Wait] {
            let decide = |object: Object, cluster: Value| {
                let block = Some(Block { reason: BlockReason::Copy, message: cause.message.clone(), on_deletion });
                decide(&kind(Role::Machine), &object, &Links { block, ..links(cluster, json!({})) })
            };
            let ownerless = json!({"metadata": {"ownerReferences": null}});
            assert_eq!(decide(object(ownerless), json!({})), Decision::Blocked(cause.clone()));
            let deleted = if on_deletion == OnDeletion::Wait { Decision::Blocked } else { Decision::LetGo };
            assert_eq!(decide(deleting(json!({})), json!({})), deleted(cause.clone()));
            let paused = decide(deleting(json!({})), json!({"spec": {"paused": true}}));
            assert_eq!(matches!(paused, Decision::Paused(_)), on_deletion != OnDeletion::Abandon);
        }
    }

    #[test]
    fn a_clusters_pause_outlives_the_cluster_but_an_annotations_does_not_outlive_the_annotation() {
        let was = |message| json!({"status": {"conditions": [{"type": "Paused", "message": message}]}});
        let (kind, message) = (kind(Role::Machine), "Cluster c has spec.paused set");
        assert_eq!(decide(&kind, &object(was(message)), &Links::default()), Decision::Paused(message.into()));
        assert_eq!(
            decide(&kind, &deleting(was(message)), &Links::default()),
            Decision::HoldDeletion("Cluster c".into())
        );
        assert_eq!(decide(&kind, &deleting(was(message)), &ready_links()), Decision::Delete);
        assert_eq!(decide(&kind, &deleting(was("Toy t has the annotation")), &Links::default()), Decision::Delete);
    }

    #[test]
    fn ownerless_externally_managed_and_moving_objects_are_left_alone() {
        let annotated = |key: &str| json!({"metadata": {"annotations": {key: ""}}});
        for (role, object) in [
            (Role::Machine, object(json!({"metadata": {"ownerReferences": null}}))),
            (Role::Cluster, object(annotated(names::MANAGED_BY_ANNOTATION))),
            (Role::Machine, deleting(annotated(names::DELETE_FOR_MOVE_ANNOTATION))),
            (Role::Machine, deleting(json!({"metadata": {"finalizers": ["other"]}}))),
        ] {
            assert_eq!(decide(&kind(role), &object, &ready_links()), Decision::Ignore, "{object:?}");
        }
    }
}
