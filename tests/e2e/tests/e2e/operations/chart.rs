//! What the real helm makes of the chart that `make dist` packages. `make pod-test` installs it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use capwasm_artifacts::{build, root};
use capwasm_e2e::clusterctl::VERSION;
use capwasm_e2e::manual::Shell;
use capwasm_testbed::{CRD, manifest, name, text, variables};
use serde_json::{Value, json};

/// By `Kind/name`.
type Objects = BTreeMap<String, Value>;

fn by_key(objects: Vec<Value>) -> Objects {
    objects.into_iter().map(|object| (format!("{}/{}", text(&object["kind"]), name(&object)), object)).collect()
}

/// A shell whose home has the packaged chart, and no cluster.
async fn packaged() -> Result<Shell> {
    let mut shell = Shell::new(Path::new("/dev/null"))?;
    shell.set("DIST", root().join("scripts/dist.sh"));
    shell.set("HOST", build::host()?);
    shell.set("CAPWASM_CACHE", build::tools("helm")?.join("../.."));
    shell.run(r#""$DIST" chart "$HOST" ."#).await?;
    Ok(shell)
}

async fn render(shell: &Shell, values: Value, flags: &str) -> Result<Objects> {
    shell.write("values.json", values.to_string())?;
    let helm = format!("helm template capwasm capwasm-{}.tgz --values values.json --no-hooks {flags}", &VERSION[1..]);
    Ok(by_key(manifest::parse(&shell.run(&helm).await?)?))
}

async fn manifests(shell: &Shell, flags: &str) -> Result<Objects> {
    Ok(by_key(manifest::parse(&shell.run(&format!(r#""$HOST" manifests {flags}"#)).await?)?))
}

#[tokio::test]
async fn the_chart_the_command_and_the_clusterctl_repository_install_the_same() -> Result<()> {
    let shell = packaged().await?;
    shell.run(r#"helm lint --strict capwasm-*.tgz && "$DIST" repository "$HOST" ."#).await?;
    let components = format!("clusterctl/infrastructure-capwasm/{VERSION}/infrastructure-components.yaml");
    assert_eq!(by_key(manifest::read(shell.path(&components), &variables([]))?), manifests(&shell, "").await?);

    let changed = json!({"image": {"repository": "a.example/b", "tag": "c"}, "replicas": 3, "extraArgs": ["-v=4"]});
    // YAML would read this namespace as a number.
    for (values, namespace, flags) in
        [(json!({}), "capwasm-system", ""), (changed, "123", "--image a.example/b:c --replicas 3 -- -v=4")]
    {
        let mut wanted = manifests(&shell, &format!("--host-namespace {namespace} {flags}")).await?;
        // `helm uninstall` deletes all that is rendered, and these two must stay.
        wanted.retain(|_, object| object["kind"] != "Namespace" && object["kind"] != CRD);
        assert_eq!(render(&shell, values, &format!("--namespace {namespace}")).await?, wanted);
    }
    let crds = manifest::parse(&shell.run("helm show crds capwasm-*.tgz").await?)?;
    assert_eq!(crds, manifest::read("deploy/crd.yaml", &variables([]))?);
    Ok(())
}

#[tokio::test]
async fn each_bundled_provider_gets_its_grant_with_the_values_in_it() -> Result<()> {
    let shell = packaged().await?;
    let always = render(&shell, json!({"providers": {"ionos": {"enabled": false}}}), "").await?;
    for file in fs::read_dir(root().join("plugins"))?.flatten().map(|entry| entry.path().join("grant.yaml")) {
        let Ok(grant) = fs::read_to_string(file) else { continue };
        let mut wanted = manifest::parse(&grant)?;
        let (provider, endpoints) = (name(&wanted[0]).to_owned(), json!([{"host": "cloud.example", "port": 1}]));
        let given = json!({"endpoints": endpoints, "settings": {"extra": true}});
        wanted[0]["spec"]["endpoints"] = endpoints;
        wanted[0]["spec"]["settings"] = given["settings"].clone();

        let mut added = render(&shell, json!({"providers": {&provider: given}}), "").await?;
        added.retain(|key, _| !always.contains_key(key));
        assert_eq!(added.len(), wanted.len(), "{provider}");
        for (key, object) in by_key(wanted) {
            for field in ["/spec", "/rules", "/metadata/labels"] {
                assert_eq!(added[&key].pointer(field), object.pointer(field), "{field} of {key}");
            }
            let is_kept = added[&key]["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep";
            assert_eq!(is_kept, key.contains("capwasm-core-"), "{key}");
        }
    }

    let providers = json!({"ionos": {}, "proxmox": {"endpoints": [{"host": "pve.example"}]}});
    let rendered = render(&shell, json!({"providers": providers}), "").await?;
    let endpoints = |provider: &str| &rendered[&format!("WasmProvider/{provider}")]["spec"]["endpoints"];
    assert_eq!(*endpoints("ionos"), json!([{"scheme": "https", "host": "api.ionos.com", "port": 443}]));
    assert_eq!(*endpoints("proxmox"), json!([{"host": "pve.example", "port": 8006}]));
    Ok(())
}

#[tokio::test]
async fn a_mistake_in_the_values_is_named() -> Result<()> {
    let (shell, kinds) = (packaged().await?, json!({"kinds": ["A.infrastructure.cluster.x-k8s.io"]}));
    for (values, words) in [
        (json!({"replica": 3}), "'replica' not allowed"),
        (json!({"providers": {"vsphere": {}}}), "providers.vsphere.endpoints must list"),
        (json!({"providers": {"vshpere": {}}}), "providers.vshpere is not a bundled provider"),
        (json!({"providers": {"ionos": {"endpoints": [{"host": "a", "thumprint": "b"}]}}}), "'thumprint' not allowed"),
        (json!({"providers": {"a": kinds, "b": kinds}}), "providers.a and providers.b both define"),
        (json!({"extraPlugins": {"acme": {}}}), "/extraPlugins/acme"),
    ] {
        let refusal = super::refusal(render(&shell, values, "").await);
        assert!(refusal.contains(words), "{refusal}");
    }
    Ok(())
}

#[tokio::test]
async fn an_empty_list_of_rules_takes_the_bundled_role_away() -> Result<()> {
    let (shell, role) = (packaged().await?, "ClusterRole/capwasm-plugin-ionos");
    assert!(render(&shell, json!({"providers": {"ionos": {}}}), "").await?.contains_key(role));
    assert!(!render(&shell, json!({"providers": {"ionos": {"hostRules": []}}}), "").await?.contains_key(role));
    Ok(())
}

#[tokio::test]
async fn the_values_schema_knows_each_field_of_a_grant() -> Result<()> {
    let schema: Value = fs::read_to_string(root().join("deploy/chart/values.schema.json"))?.parse()?;
    let installed = manifests(&packaged().await?, "").await?;
    let crd = &installed[&format!("{CRD}/wasmproviders.wasm.cluster.x-k8s.io")];
    let spec = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    let fields = |schema: &Value| {
        let all = schema["properties"].as_object().into_iter().flatten().map(|(field, _)| field.clone());
        BTreeSet::from_iter(all.filter(|field| !["enabled", "hostRules", "coreRules"].contains(&&**field)))
    };
    let parts = &spec["properties"];
    for (definition, wanted) in
        [("provider", spec), ("endpoint", &parts["endpoints"]["items"]), ("limits", &parts["limits"])]
    {
        assert_eq!(fields(&schema["definitions"][definition]), fields(wanted), "{definition}");
    }
    Ok(())
}

#[tokio::test]
async fn monitoring_and_the_network_policy_fit_the_pods() -> Result<()> {
    let (on, peers) = (json!({"enabled": true}), json!([{"ipBlock": {"cidr": "192.0.2.0/24"}}]));
    let values = json!({
        "monitoring": {"serviceMonitor": on, "prometheusRule": on, "dashboard": on},
        "networkPolicy": {"enabled": true, "webhooksFrom": peers, "egress": [{"to": peers}]},
    });
    let rendered = render(&packaged().await?, values, "").await?;
    let shipped = |file: &str| fs::read_to_string(root().join("deploy/monitoring").join(file));
    assert_eq!(rendered["PrometheusRule/capwasm"]["spec"], manifest::parse(&shipped("alerts.yaml")?)?[0]);
    assert_eq!(rendered["ConfigMap/capwasm-dashboard"]["data"]["capwasm.json"], shipped("dashboard.json")?);

    let pods = &rendered["Deployment/capwasm"]["spec"]["template"]["metadata"]["labels"];
    let (service, monitor) = (&rendered["Service/capwasm-metrics"], &rendered["ServiceMonitor/capwasm"]["spec"]);
    assert_eq!(service["spec"]["selector"], *pods);
    assert_eq!(monitor["selector"]["matchLabels"], json!({"app.kubernetes.io/name": "capwasm"}));
    assert_eq!(service["metadata"]["labels"]["app.kubernetes.io/name"], "capwasm");
    assert_eq!(monitor["endpoints"][0]["port"], service["spec"]["ports"][0]["name"]);
    let policy = json!({
        "podSelector": {"matchLabels": pods},
        "policyTypes": ["Ingress", "Egress"],
        "ingress": [{"ports": [{"port": "webhooks"}], "from": peers}, {"ports": [{"port": "metrics"}]}],
        "egress": [{"to": peers}],
    });
    assert_eq!(rendered["NetworkPolicy/capwasm"]["spec"], policy);
    Ok(())
}
