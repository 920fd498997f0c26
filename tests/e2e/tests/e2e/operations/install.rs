//! The clusterctl repository, installed by the real clusterctl. The testbed runs no pod.

use std::process::Command;

use anyhow::Result;
use capwasm_artifacts::{SHIPPED, root};
use capwasm_e2e::clusterctl::{Repositories, VERSION};
use capwasm_testbed::{ControlPlane, Flavor, items, text, variables};

const NAMESPACE: &str = "elsewhere";

#[tokio::test]
async fn clusterctl_init_installs_the_host_into_any_namespace_and_finds_a_template_for_each_provider() -> Result<()> {
    let (plane, directory) = (ControlPlane::private(Flavor::LightWithGc).await?, tempfile::tempdir()?);
    let (kube, repositories) = (plane.admin().in_namespace(NAMESPACE), Repositories::write(directory.path())?);
    let image = variables([("CAPWASM_IMAGE", "registry.example/capwasm:v1")]);
    repositories.init(&kube, &image).await?;

    assert_eq!(kube.get("Provider", "infrastructure-capwasm").await?["version"], VERSION);
    let crds =
        kube.list_labelled("CustomResourceDefinition", "cluster.x-k8s.io/provider=infrastructure-capwasm").await?;
    assert_eq!(crds.iter().map(capwasm_testbed::name).collect::<Vec<_>>(), ["wasmproviders.wasm.cluster.x-k8s.io"]);
    assert!(kube.list("WasmProvider").await?.is_empty());
    plane.wait_for_aggregated_roles().await?;
    let as_host = format!("--as=system:serviceaccount:{NAMESPACE}:capwasm");
    for (verb, resource) in
        [("create", "leases"), ("list", "wasmproviders"), ("patch", "mutatingwebhookconfigurations/capwasm")]
    {
        assert_eq!(kube.kubectl(&["auth", "can-i", verb, resource, &as_host]).await?.trim(), "yes");
    }

    // The API server warns of a Deployment whose pods its namespace would refuse.
    kube.kubectl(&["label", "namespace", NAMESPACE, "pod-security.kubernetes.io/warn=restricted"]).await?;
    let patch = root().join("deploy/third-party-plugin.yaml").display().to_string();
    kube.kubectl(&[
        "patch",
        "deployment",
        "capwasm",
        "--warnings-as-errors",
        "--patch",
        r#"{"spec": {"template": {"metadata": {"labels": {"a": "b"}}}}}"#,
    ])
    .await?;
    let patched = kube
        .kubectl(&[
            "patch",
            "deployment",
            "capwasm",
            "--dry-run=client",
            "--output=yaml",
            "--type=json",
            "--patch-file",
            &patch,
        ])
        .await?;
    assert!(patched.contains("value: /acme") && patched.contains("--leader-elect"), "{patched}");
    let patch = format!("--patch-file={}", root().join("deploy/pulled-plugin.yaml").display());
    kube.kubectl(&["patch", "deployment/capwasm", "--dry-run=server", "--warnings-as-errors", "--type=json", &patch])
        .await?;

    let container = kube.get("Deployment", "capwasm").await?["spec"]["template"]["spec"]["containers"][0].take();
    assert_eq!((text(&container["name"]), text(&container["image"])), ("manager", "registry.example/capwasm:v1"));
    let arguments = items(&container["args"]).iter().map(|argument| text(argument).replace("/plugins", "/nonexistent"));
    let run = Command::new(capwasm_artifacts::host()).env_clear().args(arguments).output()?;
    let complaint = String::from_utf8_lossy(&run.stderr);
    assert!(complaint.starts_with("error: cannot read the plugin directory"), "the flags are the host's: {complaint}");

    let configuration = format!("--config={}", repositories.configuration().display());
    let ours = format!("--infrastructure=capwasm:{VERSION}");
    for provider in [SHIPPED, &["proxmox-class"]].concat() {
        let arguments = ["generate", "cluster", "c", &configuration, &ours, "--flavor", provider, "--list-variables"];
        assert!(kube.clusterctl(&arguments, &image).await?.contains("CLUSTER_NAME"), "{provider}");
    }
    Ok(())
}
