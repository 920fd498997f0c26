//! Foreign kinds, other namespaces, core's objects, workload clusters and the stamp.

use super::world::{MANAGEMENT, World};
use super::*;
use capwasm_contract::{names::HOME_ANNOTATION, ownership::Stamp};

#[tokio::test]
async fn a_foreign_object_takes_only_the_granted_verbs_and_fields() {
    let world = World::new();
    world.add(CONFIG_MAP, "map", json!({"data": {"open": "a", "closed": "a"}}));
    let (mut gate, data) = (world.pass(json!({})), |key: &str| json!({"data": {key: "b"}}));
    gate.allowed(patch(CONFIG_MAP, "map", data("open"))).await;
    gate.allowed(create(CONFIG_MAP, "new", data("open"))).await;
    for (call, why) in [
        (patch(CONFIG_MAP, "map", data("closed")), "would need data.closed under fields"),
        (patch(CONFIG_MAP, "map", json!({"data": null})), "would need data.closed under fields"),
        (create(CONFIG_MAP, "other", data("closed")), "would need data.closed under fields"),
        (delete(CONFIG_MAP, "map"), "spec.objects would need {kind: ConfigMap, verbs: [delete]}"),
    ] {
        gate.refused(call, why).await;
    }
    assert_eq!(world.stored(CONFIG_MAP, HOME, "map").unwrap()["data"], json!({"open": "b", "closed": "a"}));
}

#[tokio::test]
async fn another_namespace_is_reached_only_where_the_grant_lists_it() {
    let mut gate = World::new().pass(json!({}));
    for call in [list(CONFIG_MAP), in_namespace("common", list(CONFIG_MAP)), list(TASK)] {
        gate.allowed(call).await;
    }
    for call in [get(CONFIG_MAP, "map"), get(TASK, "task"), create(TASK, "task", json!({}))] {
        gate.refused(in_namespace("next-door", call), r#"namespaces: ["next-door"]"#).await;
    }
    gate.refused(in_namespace("*", list(CONFIG_MAP)), r#"namespaces: ["*"]"#).await;
    let smuggled = json!({"metadata": {"namespace": "next-door"}});
    gate.refused(create(TASK, "task", smuggled), "a plugin may never change metadata.namespace").await;
}

#[tokio::test]
async fn another_plugins_kinds_and_the_grants_are_out_of_reach() {
    let (world, theirs, note) = (World::new(), (API_VERSION, "RushedTask"), json!({"spec": {"note": "a"}}));
    for kind in [TASK, theirs] {
        world.add(kind, "task", json!({"spec": {}}));
    }
    let mut gate = world.pass(json!({}));
    gate.allowed(patch(TASK, "task", note.clone())).await;
    gate.refused(patch(theirs, "task", note), "would need {kind: RushedTask.infrastructure.cluster.x-k8s.io").await;
    gate.refused(get(theirs, "task"), "verbs: [get]").await;
    gate.refused(create(TASK, "new", json!({"kind": "RushedTask"})), "a plugin may never change kind").await;
    let wider = json!({"spec": {"lookups": ["*"]}});
    gate.refused(patch(("wasm.cluster.x-k8s.io/v1alpha1", "WasmProvider"), "unruly", wider), "no grant").await;
}

#[tokio::test]
async fn only_the_plugins_own_finalizers_come_and_go() {
    let (world, theirs) = (World::new(), "backup.example/hold");
    for (kind, own) in [(CONFIG_MAP, "test.example/hold"), (TASK, "unruly.infrastructure.cluster.x-k8s.io")] {
        world.add(kind, "held", json!({"metadata": {"finalizers": [theirs]}}));
        let set = |finalizers: &[&str]| patch(kind, "held", json!({"metadata": {"finalizers": finalizers}}));
        let mut gate = world.pass(json!({}));
        gate.allowed(set(&[theirs, own])).await;
        gate.allowed(set(&[theirs])).await;
        gate.refused(set(&[]), theirs).await;
        assert_eq!(world.stored(kind, HOME, "held").unwrap().finalizers(), [theirs]);
    }
}

#[tokio::test]
async fn of_a_machine_only_the_granted_metadata_of_its_own_is_written() {
    let world = World::new();
    let owner = controller(&world.add(CLUSTER, "c", json!({})));
    let [ours, _] = [("ours", "UnrulyMachine"), ("theirs", "RushedMachine")].map(|(name, kind)| {
        let reference = json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": kind, "name": name});
        let spec = json!({"infrastructureRef": reference, "bootstrap": {"dataSecretName": name}});
        world.add(MACHINE, name, json!({"metadata": {"ownerReferences": [owner]}, "spec": spec}))
    });
    let (mut gate, label) = (world.pass(json!({})), |key: &str| json!({"metadata": {"labels": {key: "a"}}}));
    gate.allowed(patch(MACHINE, "ours", label("test.example/rack"))).await;

    let redirected = json!({"spec": {"bootstrap": {"dataSecretName": "theirs"}}});
    let orphaned = json!({"metadata": {"ownerReferences": null}});
    for (call, why) in [
        (patch(MACHINE, "ours", redirected), "never change spec.bootstrap.dataSecretName of Cluster API's objects"),
        (patch(MACHINE, "ours", orphaned), "may never change the owners of Cluster API's objects"),
        (patch(MACHINE, "ours", label("other")), "would need other under prefixes.labels"),
        (delete(MACHINE, "ours"), "would need {kind: Machine.cluster.x-k8s.io, verbs: [delete]}"),
        (patch(MACHINE, "theirs", label("test.example/rack")), "only those whose infrastructureRef is its own"),
        (create(MACHINE, "new", json!({"spec": ours["spec"]})), "only those whose infrastructureRef is its own"),
    ] {
        gate.refused(call, why).await;
    }
    let after = world.stored(MACHINE, HOME, "ours").unwrap();
    assert_eq!((&after["spec"], after.label("test.example/rack")), (&ours["spec"], Some("a")));
}

#[tokio::test]
async fn a_workload_cluster_shows_only_the_granted_kinds() {
    let world = World::new();
    let mut gate = world.pass(json!({}));
    gate.links.cluster = Some(world.add(CLUSTER, "c", json!({})).into());
    let there = |kind| match in_namespace("default", get(kind, "a")) {
        Call::Object(collection, action) => Call::Object(Collection { workload: true, ..collection }, action),
        other => other,
    };
    gate.allowed(there(("v1", "Namespace"))).await;
    gate.refused(there(CONFIG_MAP), "spec.workload would need {kind: ConfigMap, verbs: [get]}").await;
    gate.refused(there(TASK), "spec.workload would need {kind: UnrulyTask").await;
    gate.refused(there(SECRET), "never reached in a workload cluster").await;
}

#[tokio::test]
async fn a_plugin_can_neither_set_nor_change_nor_remove_a_stamp() {
    let world = World::new();
    world.add(TASK, "unstamped", json!({}));
    let mut gate = world.pass(json!({}));
    let owners = Stamp::text(MANAGEMENT, &gate.object);
    let stamped = |stamp: Value| json!({"metadata": {"annotations": {HOME_ANNOTATION: stamp}}});
    let made = gate.allowed(create(TASK, "helper", stamped(json!(owners)))).await;
    let expected = Some(Stamp::Home { management: MANAGEMENT.to_owned(), place: "home/helper".to_owned() });
    assert_eq!(Stamp::of(&made), expected);

    let stripped = json!({"metadata": {"annotations": null}});
    for mut change in [stamped(json!(owners)), stamped(json!("abandoned")), stamped(Value::Null), stripped] {
        change["spec"]["note"] = json!(change.to_string());
        for (name, stamp) in [("helper", expected.clone()), ("unstamped", None)] {
            gate.allowed(patch(TASK, name, change.clone())).await;
            let stored = world.stored(TASK, HOME, name).unwrap();
            assert_eq!((Stamp::of(&stored), &stored["spec"]), (stamp, &change["spec"]));
        }
    }
}
