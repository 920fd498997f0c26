//! Which Secrets a call reaches, and the ways around that which must not work.

use super::{world::World, *};

const NEVER: &str = "which no grant reaches";
const NOT_IN_REACH: &str = "which is not already in this call's reach";

#[tokio::test]
async fn only_a_secret_that_the_object_names_is_read() {
    let world = World::new();
    for name in ["given", "other"] {
        world.secret(name, json!({}));
    }
    let mut gate = world.pass(json!({"secretName": "given"}));
    assert_eq!(gate.password(get(SECRET, "given")).await, "password of given");
    gate.refused(get(SECRET, "other"), "spec.secrets would need {name: other, namespace: home, verbs: [read]}").await;
    gate.refused(delete(SECRET, "given"), "verbs: [delete]").await;
    gate.refused(list(SECRET), "Secrets are never listed").await;
    gate.refused(get(("v1", "SECRET"), "other"), "granted only under spec.secrets").await;
    gate.stopped(get(TASK, "../secrets/other"), ErrorCode::Invalid, "is not a name").await;
}

#[tokio::test]
async fn a_reference_leads_only_into_the_namespaces_that_the_grant_lists() {
    let world = World::granting(|spec| spec["secrets"][1]["usedBy"] = json!([HOME]));
    for namespace in ["common", "next-door"] {
        world.secret("s", json!({"metadata": {"namespace": namespace}}));
    }
    let naming = |namespace| world.pass(json!({"identity": {"kind": "Secret", "name": "s", "namespace": namespace}}));
    let read_in = |namespace| in_namespace(namespace, get(SECRET, "s"));
    assert_eq!(naming("common").password(read_in("common")).await, "password of s");
    naming("next-door").refused(read_in("next-door"), "namespace: next-door, verbs: [read], usedBy: [home]}").await;
    world.pass(json!({"secretName": "s"})).refused(read_in("common"), "namespace: common").await;
}

#[tokio::test]
async fn a_clusters_keys_and_tokens_stay_closed_even_when_the_object_names_them() {
    let world = World::new();
    world.add(CLUSTER, "c", json!({}));
    world.secret("token", json!({"type": "kubernetes.io/service-account-token"}));
    world.secret("c-kubeconfig", json!({"type": "cluster.x-k8s.io/secret"}));
    for name in ["c-ca", "c-sa", "cloud-ca"] {
        world.secret(name, json!({}));
    }
    let given = |name| world.pass(json!({"secretName": name}));
    assert_eq!(given("cloud-ca").password(get(SECRET, "cloud-ca")).await, "password of cloud-ca");
    for name in ["c-ca", "c-sa", "c-kubeconfig", "token"] {
        given(name).refused(get(SECRET, name), NEVER).await;
    }
}

#[tokio::test]
async fn a_machine_whose_bootstrap_secret_is_the_kubeconfig_does_not_hand_it_over() {
    let world = World::new();
    world.add(CLUSTER, "c", json!({}));
    world.secret("c-kubeconfig", json!({"type": "cluster.x-k8s.io/secret", "data": {"value": "e30="}}));
    let (mut gate, spec) = (world.pass(json!({})), json!({"bootstrap": {"dataSecretName": "c-kubeconfig"}}));
    gate.links.machine = Some(world.add(MACHINE, "m", json!({"spec": spec})).into());
    gate.refused(Call::BootstrapData, "a cluster's key or kubeconfig, which no grant reaches").await;
}

#[tokio::test]
async fn a_write_may_pass_its_own_secret_on_but_not_name_another() {
    let (world, naming) = (World::new(), |secret| json!({"spec": {"secretName": secret}}));
    let mut gate = world.pass(json!({"secretName": "given"}));
    gate.allowed(create(TASK, "child", naming("given"))).await;
    gate.refused(patch(TASK, "own", naming("other")), NOT_IN_REACH).await;

    let mut gate = world.pass(json!({}));
    gate.refused(patch(TASK, "child", naming("other")), NOT_IN_REACH).await;
    gate.refused(create(TASK, "new", naming("other")), NOT_IN_REACH).await;
    // This one the plugin may edit, which must not turn into reading.
    gate.refused(create(TASK, "new", naming("labelled")), NOT_IN_REACH).await;
    assert_eq!(world.stored(TASK, HOME, "child").unwrap()["spec"]["secretName"], "given");
    assert_eq!(world.stored(TASK, HOME, "new"), None);
}

#[tokio::test]
async fn a_reference_cannot_be_put_together_in_steps_or_left_for_a_default_to_finish() {
    let (mut gate, identity) = (World::new().pass(json!({})), |identity| json!({"spec": {"identity": identity}}));
    gate.allowed(create(TASK, "half", identity(json!({"kind": "Other", "name": "other"})))).await;
    gate.refused(patch(TASK, "half", identity(json!({"kind": "Secret"}))), NOT_IN_REACH).await;
    gate.refused(patch(TASK, "half", identity(json!({"kind": null}))), NOT_IN_REACH).await;
    gate.refused(create(TASK, "new", identity(json!({"name": "other"}))), NOT_IN_REACH).await;
}

#[tokio::test]
async fn a_plugin_creates_only_ordinary_secrets_that_its_objects_control() {
    let world = World::new();
    let mut gate = world.pass(json!({}));
    let owner = controller(&gate.object);
    let owned = |kind| json!({"type": kind, "metadata": {"ownerReferences": [owner]}});
    for (name, secret, why) in [
        ("token", owned("kubernetes.io/service-account-token"), "it would be a token for the management cluster"),
        ("data", owned("cluster.x-k8s.io/secret"), "one of Cluster API's own"),
        ("future-ca", owned("Opaque"), "keeps a cluster's keys under such names"),
        ("orphan", json!({}), "{controlled: true, verbs: [create]}"),
    ] {
        gate.refused(create(SECRET, name, secret), why).await;
        assert_eq!(world.stored(SECRET, HOME, name), None);
    }
    gate.allowed(create(SECRET, "made", owned("Opaque"))).await;
}

#[tokio::test]
async fn editing_a_secrets_metadata_shows_and_changes_nothing_else() {
    let world = World::new();
    let copy = json!({"kubectl.kubernetes.io/last-applied-configuration": "password of labelled"});
    let secret = world.secret("labelled", json!({"metadata": {"annotations": copy}}));
    let (mut gate, edit) = (world.pass(json!({})), |metadata| patch(SECRET, "labelled", json!({"metadata": metadata})));
    for call in [edit(json!({"labels": {"test.example/a": "b"}})), get(SECRET, "labelled")] {
        let seen = gate.allowed(call).await;
        assert_eq!(seen["metadata"]["labels"]["test.example/a"], "b");
        assert!(seen["data"].is_null() && seen["metadata"]["annotations"].is_null(), "{seen}");
    }

    let owner = controller(&gate.object);
    gate.refused(edit(json!({"ownerReferences": [owner]})), "cannot make itself the controlling owner").await;
    gate.refused(edit(json!({"labels": {"other": "b"}})), "would need other under prefixes.labels").await;
    // A right guess changes nothing, so it would be confirmed if only changes were refused.
    let guess = json!({"data": secret["data"]});
    gate.refused(patch(SECRET, "labelled", guess), "a plugin may never change a Secret's values").await;
    gate.refused(edit(json!({"annotations": copy})), "a plugin may never change a Secret's values").await;
}
