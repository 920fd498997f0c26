//! Each provider's fleet, under upstream's own CRDs, is adopted and handed back. `.ci/checks/adoption.sh` runs this.

mod fleet;
#[path = "../../e2e/adoption/upstream.rs"]
mod upstream;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use capwasm_testbed::{CRD, ControlPlane, Flavor, Kube, Simulator, Variables, items, name, text, variables, wait};
use fleet::{Fleet, UPSTREAMS_WORD};
use serde_json::{Value, json};
use upstream::{PROVIDER_LABEL, Upstream, convert_by_dead_webhook, no_webhook_is_left};

const fn release([plugin, name, version, namespace, lease]: [&'static str; 5]) -> Upstream {
    Upstream { plugin, name, version, namespace, lease }
}

const UPSTREAMS: [Upstream; 5] = [
    release(["vsphere", "vsphere", "v1.16.1", "capv-system", "capv-controller-manager-runtime"]),
    release(["cloudstack", "cloudstack", "v0.6.1", "capc-system", "capc-leader-election-controller"]),
    release(["ionos", "ionoscloud-ionoscloud", "v0.6.3", "capic-system", "15f3d3ca.cluster.x-k8s.io"]),
    release(["proxmox", "proxmox", "v0.4.3", "cappx-system", "36404136.cluster.x-k8s.io"]),
    release(["metal3", "metal3", "v1.13.2", "capm3-system", "controller-leader-election-capm3"]),
];
const SCHEDULER: &str = "filters: {MemoryOvercommit: {enable: false}}";

fn reference(plugin: &str, folder: &str) -> Result<Vec<Value>> {
    let files = capwasm_artifacts::root().join("../shared/reference").join(plugin).join(folder).read_dir()?;
    files.map(|file| Ok(serde_json::from_slice(&std::fs::read(file?.path())?)?)).collect()
}

/// A release of vSphere's has the CRDs of one mode. Two providers' labels are added only in their releases.
fn upstreams_crds(plugin: &str) -> Result<Vec<Value>> {
    let mut crds = reference(plugin, "crds")?;
    crds.retain(|crd| crd["spec"]["group"] == "infrastructure.cluster.x-k8s.io");
    for crd in crds.iter_mut().filter(|crd| crd["metadata"]["labels"].is_null()) {
        let versions = Vec::from_iter(items(&crd["spec"]["versions"]).iter().map(|version| text(&version["name"])));
        crd["metadata"]["labels"] = json!({"cluster.x-k8s.io/v1beta1": versions.join("_")});
    }
    Ok(crds)
}

/// Upstream's pod, and the settings that follow from it.
fn configuration(plugin: &str) -> (Value, Value) {
    let (mut container, settings) = match plugin {
        "vsphere" => (
            json!({"args": ["--feature-gates=MultiNetworks=true,NodeAutoPlacement=false", "--network-provider=NSX"]}),
            json!({"multiNetworks": "true", "networkProvider": "NSX", "credentialsNamespace": "capv-system", "supervisorMode": "false"}),
        ),
        "cloudstack" => (json!({"args": ["--enable-cloudstack-cks-sync=true"]}), json!({"syncWithACS": "true"})),
        "proxmox" => (
            json!({
                "args": ["--scheduler-plugin-config=/etc/qemu-scheduler/plugin-config.yaml"],
                "volumeMounts": [{"name": "settings", "mountPath": "/etc/qemu-scheduler"}],
            }),
            json!({"schedulerPlugins": SCHEDULER}),
        ),
        "metal3" => (
            json!({"args": ["--enable-bmh-name-based-preallocation=false"], "envFrom": [{"configMapRef": {"name": "settings"}}]}),
            json!({"fastTrack": "true", "hostNamePreallocation": "false"}),
        ),
        _ => (json!({}), json!({})),
    };
    (container["name"], container["image"]) = (json!("manager"), json!("upstream"));
    (json!({"containers": [container], "volumes": [{"name": "settings", "configMap": {"name": "settings"}}]}), settings)
}

/// One cluster for each form of credentials.
async fn load_vsphere(plane: &ControlPlane, fleet: &mut Fleet) -> Result<()> {
    fleet.load(plane, "vsphere-credentials", Variables::new()).await?;
    let forms = [
        json!({"kind": "Secret", "name": "own"}),
        json!({"kind": "VSphereClusterIdentity", "name": "shared"}),
        Value::Null,
    ];
    for (number, identity) in forms.iter().enumerate() {
        let metadata = format!(
            "instance-id: \"m{number}\"\nlocal-hostname: \"m{number}\"\nwait-on-network: {{ipv4: true, ipv6: false}}\n\
             network: {{version: 2, ethernets: {{id0: {{match: {{macaddress: \"00:50:56:00:00:0{number}\"}}, \
             set-name: \"eth0\", wakeonlan: true, dhcp4: true, dhcp6: false, accept-ra: false}}}}}}\n"
        );
        let values = [number.to_string(), identity.to_string(), BASE64_STANDARD.encode(metadata)];
        let values = variables(["N", "IDENTITY", "METADATA"].into_iter().zip(values.iter().map(String::as_str)));
        fleet.load(plane, "vsphere", values).await?;
    }
    Ok(())
}

/// The fleet is stored while the webhooks would still have answered.
async fn install(plane: &ControlPlane, upstream: &Upstream) -> Result<Fleet> {
    let (admin, plugin, mut crds) = (plane.admin(), upstream.plugin, upstreams_crds(upstream.plugin)?);
    admin.apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": upstream.namespace}})).await?;
    for crd in &mut crds {
        if items(&crd["spec"]["versions"]).len() > 1 {
            convert_by_dead_webhook(crd)?;
        }
        upstream.put_crd(&admin, crd.clone()).await?;
    }
    let simulator = if plugin == "metal3" { None } else { Some(Simulator::start(plugin).await?) };
    let mut fleet = Fleet { kube: plane.namespace(plugin).await?, simulator, objects: Vec::new() };
    match plugin {
        "vsphere" => load_vsphere(plane, &mut fleet).await?,
        _ => fleet.load(plane, plugin, Variables::new()).await?,
    }
    let data = json!({"CAPM3_FAST_TRACK": "true", "plugin-config.yaml": SCHEDULER});
    let metadata = json!({"namespace": upstream.namespace, "name": "settings"});
    admin.create(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})).await?;
    upstream.install(&admin, &crds, configuration(plugin).0).await?;
    Ok(fleet)
}

/// All that stands for the infrastructure. Metal3's is its hosts, and the Secrets that they were installed from.
async fn infrastructure(fleet: &Fleet) -> Result<Value> {
    let Some(simulator) = &fleet.simulator else {
        // A label takes the place of a host's owner reference, which baremetal-operator does not act on.
        let acted_on = |host: &Value| json!([host["metadata"]["annotations"], host["spec"], host["status"]]);
        let hosts = Value::from_iter(fleet.kube.list("BareMetalHost").await?.iter().map(acted_on));
        return Ok(json!([hosts, fleet.kube.list("Secret").await?]));
    };
    let servers = simulator.resources().await?.into_iter().filter(|resource| resource.kind == "server");
    let servers = Value::from_iter(servers.map(|server| json!([server.id, server.name])));
    Ok(json!({"servers": servers, "mutations": simulator.stats().await?.mutations}))
}

async fn wait_until_host_says_ready(fleet: &Fleet) -> Result<()> {
    let has_finalizer = |object: &&Value| object["kind"] != "Secret" && !object["metadata"]["finalizers"].is_null();
    for object in fleet.objects.iter().filter(has_finalizer) {
        wait::until(&format!("the host to find {} {} ready", object["kind"], name(object)), || async {
            let status = fleet.current(object).await?["status"].take();
            let mut conditions = items(&status["v1beta2"]["conditions"]).iter().chain(items(&status["conditions"]));
            let ready = conditions.find(|condition| condition["type"] == "Ready");
            ensure!(
                ready.is_some_and(|ready| ready["status"] == "True" && ready["message"] != UPSTREAMS_WORD),
                "{status}"
            );
            Ok(())
        })
        .await?;
    }
    Ok(())
}

async fn crd_labels(admin: &Kube, upstream: &Upstream) -> Result<Vec<Value>> {
    let crds = admin.list_labelled(CRD, &format!("{PROVIDER_LABEL}={}", upstream.label())).await?;
    Ok(crds.iter().map(|crd| json!([name(crd), crd["metadata"]["labels"]])).collect())
}

#[tokio::test]
async fn each_fleet_is_adopted_and_handed_back_with_no_write_to_its_infrastructure() -> Result<()> {
    let plane = ControlPlane::private(Flavor::Light).await?;
    let (admin, mut host, mut fleets) = (plane.admin(), plane.host().webhooks(), Vec::new());
    plane.install_host().await?;
    for crd in reference("metal3", "external-crds")? {
        admin.create(&crd).await?;
    }
    for upstream in &UPSTREAMS {
        let fleet = install(&plane, upstream).await?;
        let before = (infrastructure(&fleet).await?, crd_labels(&admin, upstream).await?);
        let answer = upstream.adopt(&admin, &[]).await?;
        println!("{}", answer.plan);
        assert!(answer.plan.contains("no server would be changed"), "{}", answer.plan);
        for (setting, value) in configuration(upstream.plugin).1.as_object().into_iter().flatten() {
            assert_eq!(answer.grant[0]["spec"]["settings"][setting], *value, "{setting}");
        }
        plane.apply_grant(answer.grant).await?;
        host = host.plugin(upstream.plugin);
        fleets.push((upstream, fleet, before));
    }
    no_webhook_is_left(&admin).await?;
    assert_eq!(admin.in_namespace("capwasm-system").list("Secret").await?.len(), 0, "Secrets stay where they are");

    let host = host.start().await?;
    for (_, fleet, _) in &fleets {
        host.watching(wait_until_host_says_ready(fleet)).await?;
    }
    let is_held =
        |secret: &Value| items(&secret["metadata"]["finalizers"]).contains(&json!("wasm.cluster.x-k8s.io/vsphere"));
    for secret in ["shared", "capv-manager-bootstrap-credentials"] {
        let secret = admin.in_namespace("capv-system").wait_for("Secret", secret, is_held).await?;
        let bound = text(&secret["metadata"]["annotations"]["wasm.cluster.x-k8s.io/endpoint"]);
        assert!(bound.starts_with("https://127.0.0.1:"), "{bound}");
    }

    admin.kubectl(&["delete", "wasmproviders", "--all"]).await?;
    no_webhook_is_left(&admin).await?;
    host.terminate().await?;
    for (upstream, fleet, (untouched, labels)) in &fleets {
        upstream.adopt(&admin, &["--undo"]).await?;
        for crd in upstreams_crds(upstream.plugin)? {
            upstream.put_crd(&admin, crd).await?;
        }
        assert_eq!(crd_labels(&admin, upstream).await?, *labels);
        assert_eq!(infrastructure(fleet).await?, *untouched, "{}", upstream.plugin);
        for object in &fleet.objects {
            let now = fleet.current(object).await?;
            assert_eq!([&now["spec"], &now["data"]], [&object["spec"], &object["data"]], "{}", object["kind"]);
            // Core reads upstream's machines and clusters by these. A state checker that is switched off becomes ready.
            if object["kind"] == "CloudStackMachineStateChecker" {
                assert_eq!(now["status"]["ready"], true);
                continue;
            }
            for field in ["/status/ready", "/status/initialization/provisioned"] {
                assert!(object.pointer(field).is_none_or(|was| now.pointer(field) == Some(was)), "{field}: {now}");
            }
        }
    }
    for secret in admin.all_namespaces().list("Secret").await? {
        assert!(!secret["metadata"]["finalizers"].to_string().contains("wasm.cluster.x-k8s.io/"), "{}", name(&secret));
    }
    no_webhook_is_left(&admin).await?;
    wait::until("the CRDs that the host added to go", || async {
        let left = admin.list_labelled(CRD, "wasm.cluster.x-k8s.io/plugin").await?;
        ensure!(left.is_empty(), "{:?}", Vec::from_iter(left.iter().map(name)));
        Ok(())
    })
    .await
}
