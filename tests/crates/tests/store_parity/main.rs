//! The harness's store and a real kube-apiserver, behind the operator's client, give the same answers.
//!
//! `Pair` compares each answer in full. The assertions here say what that answer is.

mod pair;

use capwasm_contract::{ObjectExt, names};
use capwasm_descriptor::ApiKind;
use capwasm_runtime::call::ErrorCode::{AlreadyExists, Conflict, Invalid, NotFound, UnknownKind};
use pair::Call::{Create, Delete, Get, List, Patch, PatchStatus};
use pair::Pair;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use proptest::{prop_oneof, sample::select};
use serde_json::{Value, json};

fn names_in(list: Value) -> String {
    Vec::from_iter(list.as_array().unwrap().iter().map(Value::name)).join(" ")
}

#[tokio::test]
async fn unknown_fields_and_nulls_are_pruned_and_defaults_filled_in() {
    let mut pair = Pair::of_widgets().await;
    let spec =
        json!({"x": 1, "colour": null, "optional": null, "free": {"a": {"b": 1}}, "parts": [{"name": "a", "x": 1}]});
    let created = pair.create("a", json!({"metadata": {"labels": {}, "x": 1}, "spec": spec, "x": 1})).await.unwrap();
    let parts = json!([{"name": "a", "spare": false}]);
    let expected =
        json!({"count": 1, "nested": {"depth": 2}, "optional": null, "free": {"a": {"b": 1}}, "parts": parts});
    assert_eq!(created["spec"], expected);
    let patched = pair.call(Patch("a", json!({"spec": {"count": null, "x": 2}}))).await.unwrap();
    assert_eq!(patched, created);
    assert_eq!(pair.create("b", json!({})).await.unwrap()["spec"], Value::Null);
}

#[tokio::test]
async fn each_keyword_of_a_schema_accepts_one_value_and_refuses_others() {
    let mut pair = Pair::of_widgets().await;
    pair.create("a", json!({"spec": {}})).await.unwrap();
    for (field, good, bad) in [
        ("count", json!(9), json!([0, 10, 1.5, "1"])),
        ("ratio", json!(0.5), json!([0, true])),
        ("colour", json!("red"), json!(["blue", ""])),
        ("code", json!("éée"), json!(["a", "abcd", "AB"])),
        ("since", json!("2030-01-01T00:00:00+02:00"), json!(["2030-01-01", "soon"])),
        ("address", json!("192.0.2.1"), json!(["192.0.2", "::1"])),
        ("port", json!("https"), json!([true, []])),
        ("tags", json!(["a", "b"]), json!([["a", "a"], ["a", "b", "c"], [1], [null], "a"])),
        ("sizes", json!({"a": 1}), json!([{"a": "b"}, {"b": 1, "c": 1}])),
        ("parts", json!([{"name": "a"}, {"name": "b"}]), json!([[{}], [{"name": "a"}, {"name": "a", "spare": true}]])),
    ] {
        pair.call(Patch("a", json!({"spec": {field: good}}))).await.unwrap();
        for value in bad.as_array().unwrap() {
            assert_eq!(pair.call(Patch("a", json!({"spec": {field: value}}))).await, Err(Invalid), "{field}: {value}");
        }
    }
}

#[tokio::test]
async fn malformed_metadata_is_refused() {
    let mut pair = Pair::of_widgets().await;
    for name in ["Upper", "under_score", "-a", &"a".repeat(254)] {
        assert_eq!(pair.create(name, json!({})).await, Err(Invalid), "{name}");
    }
    pair.create("a", json!({})).await.unwrap();
    let owner = |name| json!({"apiVersion": "v1", "kind": "ConfigMap", "name": name, "uid": name, "controller": true});
    for metadata in [
        json!({"labels": {"a": "b/c"}}),
        json!({"labels": {"a": "b".repeat(64)}}),
        json!({"labels": {"a b": "c"}}),
        json!({"annotations": {"a/b/c": ""}}),
        json!({"annotations": {"a": "b".repeat(256 << 10)}}),
        json!({"finalizers": ["a b"]}),
        json!({"ownerReferences": [owner("")]}),
        json!({"ownerReferences": [owner("a"), owner("b")]}),
        json!({"name": "b"}),
    ] {
        assert_eq!(pair.call(Patch("a", json!({"metadata": metadata}))).await, Err(Invalid));
    }
}

#[tokio::test]
async fn status_is_written_apart_and_only_the_spec_counts_as_a_generation() {
    let mut pair = Pair::of_widgets().await;
    let both = |count: u32, phase| json!({"spec": {"count": count}, "status": {"phase": phase}});
    let summary = |one: Value| json!([one["spec"]["count"], one["status"]["phase"], one.generation()]);
    assert_eq!(summary(pair.create("a", both(1, "Up")).await.unwrap()), json!([1, null, 1]));
    for (call, expected) in [
        (PatchStatus("a", both(2, "Up")), json!([1, "Up", 1])),
        (Patch("a", both(3, "Down")), json!([3, "Up", 2])),
        (Patch("a", json!({"metadata": {"labels": {"a": "b"}}})), json!([3, "Up", 2])),
        (PatchStatus("a", json!({"status": null})), json!([3, null, 2])),
    ] {
        assert_eq!(summary(pair.call(call).await.unwrap()), expected);
    }
    assert_eq!(pair.call(PatchStatus("a", both(1, "Sideways"))).await, Err(Invalid));
}

#[tokio::test]
async fn a_write_on_an_older_version_conflicts_and_one_that_changes_nothing_makes_no_version() {
    let mut pair = Pair::of_widgets().await;
    let on = |version: &str| json!({"metadata": {"resourceVersion": version}, "spec": {"count": 2}});
    pair.create("a", json!({})).await.unwrap();
    assert_eq!(pair.call(Patch("a", on("version-1"))).await.unwrap().resource_version(), "version-2");
    assert_eq!(pair.call(Patch("a", on("version-2"))).await.unwrap().resource_version(), "version-2");
    assert_eq!(pair.call(Patch("a", on("version-1"))).await, Err(Conflict));
    assert_eq!(pair.call(PatchStatus("a", on("version-1"))).await, Err(Conflict));
}

#[tokio::test]
async fn what_is_missing_or_there_already_is_told_apart() {
    let mut pair = Pair::of_widgets().await;
    pair.create("a", json!({})).await.unwrap();
    assert_eq!(pair.create("a", json!({})).await, Err(AlreadyExists));
    assert_eq!(pair.call(Get("b")).await, Ok(Value::Null));
    assert_eq!(pair.call(Patch("b", json!({}))).await, Err(NotFound));
    assert_eq!(pair.call(Delete("b", "uid-1")).await, Ok(json!(false)));
    assert_eq!(pair.call(Delete("a", "another")).await, Ok(json!(false)));
    for unknown in [ApiKind::new("parity.example/v1", "Gadget"), ApiKind::new("parity.example/v2", "Widget")] {
        pair.kind = unknown;
        assert_eq!(pair.call(Get("a")).await, Err(UnknownKind));
    }
}

#[tokio::test]
async fn an_object_goes_with_its_last_finalizer_and_takes_no_new_one_meanwhile() {
    let mut pair = Pair::of_widgets().await;
    let holding = |names: &[&str]| json!({"metadata": {"finalizers": names}});
    pair.create("a", holding(&["a.example/1", "a.example/2"])).await.unwrap();
    assert_eq!(pair.call(Delete("a", "uid-1")).await, Ok(json!(true)));
    assert!(pair.call(Get("a")).await.unwrap().is_deleting());
    assert_eq!(pair.call(Patch("a", holding(&["a.example/3"]))).await, Err(Invalid));
    assert!(pair.call(Patch("a", holding(&["a.example/2"]))).await.unwrap().is_deleting());
    pair.call(Patch("a", holding(&[]))).await.unwrap();
    assert_eq!(pair.call(Get("a")).await, Ok(Value::Null));
    assert_eq!(pair.create("a", json!({})).await.unwrap().uid(), "uid-2");
}

#[tokio::test]
async fn lists_are_sorted_and_follow_their_selector() {
    let mut pair = Pair::of_widgets().await;
    for (name, labels) in [("c", json!({})), ("b", json!({"x": "2"})), ("a", json!({"x": "1", "y": ""}))] {
        pair.create(name, json!({"metadata": {"labels": labels}})).await.unwrap();
    }
    for (selector, expected) in [
        ("", "a b c"),
        ("x=1", "a"),
        ("x!=1", "b c"),
        ("x", "a b"),
        ("!x", "c"),
        ("y=", "a"),
        ("x in (1,2),!y", "b"),
        ("x notin (2)", "a c"),
    ] {
        assert_eq!(names_in(pair.call(List(selector)).await.unwrap()), expected, "{selector}");
    }
}

#[tokio::test]
async fn a_secret_is_encoded_and_keeps_its_type_and_if_asked_its_data() {
    let mut pair = Pair::of(names::secret()).await;
    let created = pair.create("a", json!({"stringData": {"k": "v"}})).await.unwrap();
    assert_eq!((&created["data"], &created["type"]), (&json!({"k": "dg=="}), &json!("Opaque")));
    assert_eq!(pair.create("b", json!({"data": {"k": "!"}})).await, Err(Invalid));
    assert_eq!(pair.call(Patch("a", json!({"type": "other"}))).await, Err(Invalid));
    pair.call(Patch("a", json!({"immutable": true}))).await.unwrap();
    assert_eq!(pair.call(Patch("a", json!({"stringData": {"k": "w"}}))).await, Err(Invalid));
}

#[tokio::test]
async fn the_garbage_collector_deletes_what_has_lost_all_its_owners() {
    let mut pair = Pair::of(names::secret()).await;
    let owner = |(name, uid): &(&str, &str)| json!({"apiVersion": "v1", "kind": "Secret", "name": name, "uid": uid});
    for (name, owners, finalizers) in [
        ("doomed", &[][..], json!([])),
        ("safe", &[], json!([])),
        ("child", &[("doomed", "uid-1")], json!([])),
        ("grandchild", &[("child", "uid-3")], json!(["a.example/hold"])),
        ("shared", &[("doomed", "uid-1"), ("safe", "uid-2")], json!([])),
    ] {
        let owners = Vec::from_iter(owners.iter().map(owner));
        pair.create(name, json!({"metadata": {"ownerReferences": owners, "finalizers": finalizers}})).await.unwrap();
    }
    pair.call(Delete("doomed", "uid-1")).await.unwrap();
    pair.memory.collect_garbage().unwrap();
    pair.wait_for_real(|left| matches!(left, [held, _, shared] if held.is_deleting() && shared.owners().len() == 1))
        .await;
    assert_eq!(names_in(pair.call(List("")).await.unwrap()), "grandchild safe shared");
}

#[tokio::test]
async fn any_sequence_of_calls_gets_the_same_answers() {
    let change = select(vec![
        json!({}),
        json!({"spec": {"count": 2}, "status": {"seen": 1}}),
        json!({"spec": {"count": 0}}),
        json!({"spec": {"nested": null, "tags": [], "sizes": {}}, "status": {}}),
        json!({"spec": null, "status": null}),
        json!({"status": {"phase": "Up", "x": 1}}),
        json!({"metadata": {"finalizers": ["a.example/hold"], "labels": {"x": "1"}}}),
        json!({"metadata": {"finalizers": null, "labels": {"x": null}}}),
    ]);
    let (name, uid) = (select(vec!["a", "b"]), select(vec!["uid-1", "uid-2", "uid-3", "uid-4"]));
    let named = |(name, mut object): (&str, Value)| {
        object["metadata"]["name"] = json!(name);
        Create(object)
    };
    let call = prop_oneof![
        (name.clone(), change.clone()).prop_map(named),
        (name.clone(), change.clone()).prop_map(|(name, patch)| Patch(name, patch)),
        (name.clone(), change).prop_map(|(name, patch)| PatchStatus(name, patch)),
        (name, uid).prop_map(|(name, uid)| Delete(name, uid)),
        select(vec!["", "x=1"]).prop_map(List),
    ];
    let (mut runner, mut successes) = (TestRunner::deterministic(), 0);
    for _ in 0..4 {
        let mut pair = Pair::of_widgets().await.ignoring_versions();
        for _ in 0..60 {
            successes += usize::from(pair.call(call.new_tree(&mut runner).unwrap().current()).await.is_ok());
        }
    }
    assert!(successes > 100, "only {successes} calls succeeded");
}
