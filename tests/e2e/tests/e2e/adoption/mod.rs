//! `capwasm adopt` with the toy: refusals, the switch, an upstream that returns, and the way back.

mod upstream;

use std::time::Duration;

use anyhow::{Result, ensure};
use capwasm_e2e::toy::{API_VERSION, Toy, ready_message};
use capwasm_testbed::{CRD, Cluster, ControlPlane, Flavor, Kube, name, wait};
use serde_json::{Value, json};
use upstream::{Answer, PROVIDER_LABEL, Upstream, convert_by_dead_webhook, no_webhook_is_left};

const UPSTREAM: Upstream =
    Upstream { plugin: "toy", name: "toy", version: "v0.9.2", namespace: "elsewhere", lease: "toy-leader" };
const GROUP: &str = "infrastructure.cluster.x-k8s.io";
const GRANT: &str = "WasmProvider";

/// The last version is stored.
fn crd(kind: &str, versions: &[&str]) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let version = |name: &&str| {
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        let storage = Some(name) == versions.last();
        json!({"name": name, "served": true, "storage": storage, "schema": schema, "subresources": {"status": {}}})
    };
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": CRD,
        "metadata": {"name": format!("{plural}.{GROUP}"), "labels": {"cluster.x-k8s.io/v1beta1": "v1alpha1"}},
        "spec": {
            "group": GROUP, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
            "versions": Value::from_iter(versions.iter().map(version)),
        },
    })
}

/// Upstream, after an upgrade that has left a disk and a template stored in `v1alpha0`. The plugin can convert the
/// disk; the template needs no converting, but the plugin does not serve that version of it.
async fn install_upstream(toy: &Toy) -> Result<()> {
    let old = [("ToyDisk", json!({"capacity": 3})), ("ToyClusterTemplate", json!({})), ("ToyRelic", json!({}))];
    let mut crds = vec![crd("ToyCluster", &["v1alpha1"]), crd("ToyMachine", &["v1alpha1"])];
    for (kind, spec) in old {
        toy.kube.wait_until_gone(CRD, name(&crd(kind, &[]))).await?;
        UPSTREAM.put_crd(&toy.kube, crd(kind, &["v1alpha0"])).await?;
        let mut object = toy.object(kind, "old", spec);
        object["apiVersion"] = json!(format!("{GROUP}/v1alpha0"));
        toy.kube.create(&object).await?;
        crds.push(crd(kind, &["v1alpha0", "v1alpha1"]));
    }
    convert_by_dead_webhook(&mut crds[2])?;
    for crd in &crds {
        UPSTREAM.put_crd(&toy.kube, crd.clone()).await?;
    }
    let pod = json!({"containers": [{"name": "manager", "image": "toy", "args": ["--zone", "south"]}]});
    UPSTREAM.install(&toy.kube, &crds[..4], pod).await
}

/// It names a sibling that is not there, so the host looks for deletions to hold.
fn left_by_an_interrupted_install() -> Value {
    let (mut first, second) = (crd("ToyLegacyCluster", &["v1alpha1"]), crd("ToyMachineTemplate", &[]));
    first["metadata"]["labels"] =
        json!({"wasm.cluster.x-k8s.io/plugin": "toy", PROVIDER_LABEL: "infrastructure-capwasm"});
    first["metadata"]["annotations"] = json!({"wasm.cluster.x-k8s.io/installed-with": name(&second)});
    first
}

async fn refusal(kube: &Kube, flags: &[&str]) -> String {
    UPSTREAM.adopt(kube, flags).await.err().expect("it is refused").to_string()
}

async fn renew_lease(kube: &Kube) -> Result<()> {
    let spec = json!({"renewTime": format!("{:.6}", jiff::Timestamp::now()), "leaseDurationSeconds": 300});
    kube.in_namespace(UPSTREAM.namespace).patch("Lease", UPSTREAM.lease, json!({"spec": spec})).await.map(drop)
}

async fn give_lease_up(kube: &Kube) -> Result<()> {
    let patch = json!({"spec": {"holderIdentity": null}});
    kube.in_namespace(UPSTREAM.namespace).patch("Lease", UPSTREAM.lease, patch).await.map(drop)
}

async fn crd_generations(kube: &Kube) -> Result<Vec<Value>> {
    let crds = kube.list_labelled(CRD, PROVIDER_LABEL).await?;
    Ok(crds.iter().map(|crd| json!([name(crd), crd["metadata"]["generation"], crd["metadata"]["labels"]])).collect())
}

async fn is_refused_until_upstream_is_out_of_the_way(toy: &Toy) -> Result<()> {
    let (kube, home) = (&toy.kube, toy.kube.in_namespace(UPSTREAM.namespace));
    let (before, deployment) = (crd_generations(kube).await?, "controller-manager");
    let helm = |release: Value| json!({"annotations": {"meta.helm.sh/release-name": release}});
    home.patch("Deployment", deployment, json!({"metadata": helm(json!("toy")), "spec": {"replicas": 1}})).await?;
    home.patch("Provider", &UPSTREAM.label(), json!({"version": "v0.8.5"})).await?;
    let refused = refusal(kube, &[]).await;
    for expected in [
        "kubectl --namespace elsewhere scale deployment controller-manager --replicas 0",
        "Helm manages Deployment elsewhere/controller-manager",
        "infrastructure-toy is at v0.8.5: upgrade it to v0.9.0",
        "/old: the plugin does not serve this kind",
    ] {
        assert!(refused.contains(expected), "{expected}: {refused}");
    }
    home.patch("Deployment", deployment, json!({"metadata": helm(Value::Null), "spec": {"replicas": 0}})).await?;
    home.patch("Provider", &UPSTREAM.label(), json!({"version": UPSTREAM.version})).await?;
    kube.delete("ToyRelic", "old").await?;

    renew_lease(kube).await?;
    let refused = tokio::select! {
        refused = refusal(kube, &[]) => refused,
        failed = wait::throughout(Duration::from_secs(300), "the Lease is renewed", || renew_lease(kube)) => return failed,
    };
    assert!(refused.contains("stop upstream-pod, which renews the Lease elsewhere/toy-leader"), "{refused}");
    assert_eq!(crd_generations(kube).await?, before);
    give_lease_up(kube).await
}

/// With a change that upstream has yet to make, a paused cluster, and a cloud that does not answer.
async fn is_refused_unless_the_plan_finds_no_change(toy: &Toy, cluster: &Cluster) -> Result<()> {
    let (kube, home) = (&toy.kube, toy.kube.in_namespace(UPSTREAM.namespace));
    let webhooks = kube.get("ValidatingWebhookConfiguration", &UPSTREAM.label()).await?["webhooks"].take();
    let answer = async |webhooks: &Value| {
        kube.patch("ValidatingWebhookConfiguration", &UPSTREAM.label(), json!({"webhooks": webhooks})).await
    };
    answer(&json!([])).await?;
    wait::until("upstream's webhook to be out of the way", || toy.set_note("m", "new")).await?;
    home.patch("Deployment", "controller-manager", json!({"spec": {"replicas": 1}})).await?;
    let refused = refusal(kube, &["--dry-run"]).await;
    assert!(
        refused.contains("/m: the plugin would send ") && refused.contains("upstream's controller runs"),
        "{refused}"
    );
    home.patch("Deployment", "controller-manager", json!({"spec": {"replicas": 0}})).await?;
    assert!(refusal(kube, &["--allow-unchecked"]).await.contains("or pass --allow-changes"));
    kube.patch("ToyMachine", "m", json!({"spec": {"note": null}})).await?;
    answer(&webhooks).await?;

    toy.plan(json!({"status": 503})).await?;
    let refused = refusal(kube, &[]).await;
    assert!(
        refused.contains("/m: the plugin would not find it ready") && refused.contains("--allow-unchecked"),
        "{refused}"
    );
    toy.plan(json!({"status": 0})).await?;
    cluster.set_paused(true).await?;
    let allowed = UPSTREAM.adopt(kube, &["--dry-run", "--allow-unchecked"]).await?.plan;
    assert!(allowed.contains("/m: the plan could not look (Paused: "), "{allowed}");
    cluster.set_paused(false).await
}

#[tokio::test]
async fn a_fleet_is_adopted_guarded_against_upstreams_return_and_handed_back() -> Result<()> {
    let toy = Toy::on(&ControlPlane::private(Flavor::Light).await?).await?;
    let (kube, mut host) = (&toy.kube, toy.plane.host().plugin("toy").webhooks().start().await?);
    // The toy has no other controller, so the host builds the fleet and hands it over.
    let cluster = toy.cluster().await?;
    toy.machine(&cluster, "m", json!({})).await?;
    assert!(refusal(kube, &["--undo"]).await.contains("kubectl delete wasmprovider toy"));
    kube.delete(GRANT, "toy").await?;
    no_webhook_is_left(kube).await?;
    UPSTREAM.adopt(kube, &["--undo"]).await?;
    install_upstream(&toy).await?;
    let (servers, mutations) = (toy.cloud.servers().await?, toy.cloud.stats().await?.mutations);

    is_refused_until_upstream_is_out_of_the_way(&toy).await?;
    is_refused_unless_the_plan_finds_no_change(&toy, &cluster).await?;
    // Nothing converts the old disk now, so it is not known that it never worked.
    assert!(refusal(kube, &["--dry-run"]).await.contains("/old: the plugin would not find it ready"));
    let (before, rehearsal) =
        (crd_generations(kube).await?, UPSTREAM.adopt(kube, &["--dry-run", "--allow-unchecked"]).await?);
    assert_eq!(crd_generations(kube).await?, before);
    assert_eq!(rehearsal.grant[0]["spec"]["settings"], json!({"defaultZone": "south"}));
    assert_eq!(rehearsal.grant[0]["spec"]["endpoints"][0]["port"], toy.grant()?[0]["spec"]["endpoints"][0]["port"]);
    assert!(rehearsal.plan.contains("(context testbed)") && !rehearsal.plan.contains("/m: "), "{}", rehearsal.plan);
    let mut for_another_cloud = rehearsal.grant[0].clone();
    for_another_cloud["spec"]["endpoints"][0]["host"] = json!("another.example");
    kube.apply(&for_another_cloud).await?;
    let refused = refusal(kube, &["--skip-plan"]).await;
    assert!(refused.contains("WasmProvider toy cannot serve ToyCluster "), "{refused}");
    kube.apply_all(&rehearsal.grant).await?;
    assert!(ready_message(&toy.reason(GRANT, "toy", "KindTaken").await?).contains("run `capwasm adopt toy`"));

    kube.create(&left_by_an_interrupted_install()).await?;
    let said = UPSTREAM.adopt(kube, &["--allow-unchecked"]).await?.plan;
    // `adopt` is not done while the grant still tells the operator to adopt.
    let still_says_to_adopt = ready_message(&kube.get(GRANT, "toy").await?).contains("run `capwasm adopt toy`");
    assert!(
        said.contains("the host has not noticed yet") || (said.contains("Done.") && !still_says_to_adopt),
        "{said}"
    );
    host.watching(toy.reason(GRANT, "toy", "Running")).await?;
    for kind in ["ToyDisk", "ToyClusterTemplate"] {
        kube.wait_for(CRD, name(&crd(kind, &[])), |crd| crd["status"]["storedVersions"] == json!(["v1alpha1"])).await?;
    }
    assert_eq!(kube.get(&format!("{API_VERSION}/ToyDisk"), "old").await?["spec"]["sizeGiB"], 3);
    toy.let_host_act().await?;
    assert_eq!(toy.cloud.stats().await?.mutations, mutations);
    let inventory = kube.all_namespaces().list("Provider").await?;
    assert_eq!(Vec::from_iter(inventory.iter().map(name)), ["infrastructure-capwasm"]);
    assert!(UPSTREAM.adopt(kube, &[]).await?.plan.contains("Nothing is left to do"));

    renew_lease(kube).await?;
    let stopped = toy.reason(GRANT, "toy", "UpstreamRunning").await?;
    assert!(ready_message(&stopped).contains("Lease elsewhere/toy-leader"), "{stopped}");
    give_lease_up(kube).await?;
    toy.set_note("m", "later").await?;
    host.restart().await?;
    wait::until("the restarted host to refuse too", || async {
        ensure!(host.log().matches("not running: UpstreamRunning").count() == 2);
        Ok(())
    })
    .await?;
    assert_eq!(toy.cloud.stats().await?.mutations, mutations);
    UPSTREAM.adopt(kube, &[]).await?;
    host.watching(toy.noted("m", "later")).await?;

    // With the host down, so that its own webhooks are dead ones too.
    host.kill().await?;
    kube.delete(GRANT, "toy").await?;
    assert!(refusal(kube, &["--undo"]).await.contains("/m sets spec.note, which upstream does not know"));
    UPSTREAM.adopt(kube, &["--undo", "--allow-lost-fields"]).await?;
    no_webhook_is_left(kube).await?;
    let ids =
        |servers: &[capwasm_testbed::Resource]| Vec::from_iter(servers.iter().map(|one| (one.id.clone(), one.running)));
    assert_eq!(ids(&toy.cloud.servers().await?), ids(&servers));
    let labels = |crds: &[Value]| Vec::from_iter(crds.iter().map(|crd| (crd[0].clone(), crd[2].clone())));
    wait::until("the CRDs to be upstream's", || async {
        let now = labels(&crd_generations(kube).await?);
        ensure!(now == labels(&before), "{now:?}");
        Ok(())
    })
    .await?;

    // A dry run works before the host is installed.
    kube.delete(CRD, "wasmproviders.wasm.cluster.x-k8s.io").await?;
    kube.wait_until_gone(CRD, "wasmproviders.wasm.cluster.x-k8s.io").await?;
    let Answer { grant, plan } = UPSTREAM.adopt(kube, &["--dry-run", "--host-namespace=absent"]).await?;
    assert!(plan.contains("The host is not installed yet") && plan.contains("no server would be changed"), "{plan}");
    assert!(grant[0]["spec"]["reads"].is_array(), "{}", grant[0]);
    Ok(())
}
