//! The host, as Helm runs it.

use anyhow::Result;
use capwasm_artifacts::build;
use capwasm_e2e::manual;
use capwasm_testbed::CRD;
use serde_json::json;

use crate::image;
use crate::network::{CLOUD_HOST, CLOUD_PORT};
use crate::world::{ACME, ACME_KIND, Kept, PROVIDER, World};

/// Of the sort that OpenShift hands out.
const ARBITRARY_UID: u32 = 1_000_680_000;

/// Follows the manual's first screen.
pub async fn install(world: &mut World) -> Result<()> {
    let shell = &mut world.shell;
    let target = image::small_target(shell).await?;
    image::prepare_base(shell).await?;
    shell.install_from_git(&target).await?;
    for (name, value) in [("IMAGE", "registry.example/capwasm"), ("PROVIDER", PROVIDER), ("SERVER", CLOUD_HOST)] {
        shell.set(name, value);
    }
    shell.run(&manual::commands("operations.md", "Install")?[2..].concat()).await?;
    world.system.wait_for_plugin(PROVIDER).await?;
    world.settled().await?;
    image::check_replicas(&world.shell, 65532).await
}

pub async fn upgrade(world: &World) -> Result<()> {
    // As if the chart before had lacked a field that the new values use.
    let older =
        r#"[{"op": "remove", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/lookups"}]"#;
    world
        .system
        .kubectl(&["patch", CRD, "wasmproviders.wasm.cluster.x-k8s.io", "--type=json", "--patch", older])
        .await?;
    world.publish_acme().await?;
    let values = json!({
        "image": {"repository": "registry.example/capwasm"},
        "podSecurityContext": {"runAsUser": ARBITRARY_UID, "runAsGroup": 0},
        "providers": {
            PROVIDER: {"endpoints": [{"scheme": "http", "host": CLOUD_HOST, "port": CLOUD_PORT}]},
            "acme": {"kinds": [ACME_KIND], "lookups": ["acme.example"]},
        },
        "extraPlugins": {"acme": {"pull": ACME}},
        "networkPolicy": {"enabled": true},
    });
    world.shell.write("values.yaml", values.to_string())?;
    world.roll_under_admission(&manual::commands("operations.md", "The chart's values")?.concat()).await?;
    world.system.wait_for_plugin("acme").await?;
    assert_eq!(world.system.get("WasmProvider", "acme").await?["spec"]["lookups"], json!(["acme.example"]));
    image::check_replicas(&world.shell, ARBITRARY_UID).await
}

pub async fn run_clusters(world: &World) -> Result<Kept> {
    world.create_kept(world.create_and_delete_a_cluster("first")).await
}

/// It comes from a volume, and one replica compiles it within the shipped memory limit.
pub async fn run_python(world: &World) -> Result<()> {
    let build = format!(
        "capwasm plugin new adder --lang python && cd adder && ln -s '{}/..' .venv && capwasm plugin build
        install -D -m 644 adder.wasm /var/lib/plugins/adder.wasm",
        build::tools("python")?.display()
    );
    world.shell.run(&build).await?;
    let size = json!({"storage": "1Gi"});
    let volume = json!({"accessModes": ["ReadOnlyMany"], "capacity": size, "hostPath": {"path": "/var/lib/plugins"}});
    let claim = json!({"accessModes": ["ReadOnlyMany"], "resources": {"requests": size}});
    for (kind, spec) in [("PersistentVolume", volume), ("PersistentVolumeClaim", claim)] {
        world
            .system
            .create(&json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "plugins"}, "spec": spec}))
            .await?;
    }
    let kinds = ["Cluster", "ClusterTemplate", "Machine", "MachineTemplate"];
    let values = json!({
        "image": {"repository": "registry.example/capwasm"},
        "replicas": 1,
        "providers": {"adder": {"kinds": kinds.map(|kind| format!("Adder{kind}.infrastructure.cluster.x-k8s.io"))}},
        "extraPlugins": {"adder": {"volume": {"persistentVolumeClaim": {"claimName": "plugins"}}}},
    });
    world.shell.write("python.yaml", values.to_string())?;
    let install = "helm install capwasm ~/.local/lib/capwasm/deploy/chart --namespace capwasm-system --force-conflicts";
    world.shell.run(&format!("{install} --values python.yaml")).await?;
    world.settled().await?;
    assert_eq!(world.judge_again("adder").await?, "Running");
    Ok(())
}

pub async fn uninstall(world: &World, kept: &Kept) -> Result<()> {
    world.check_depends_on_host(kept).await?;
    world.shell.follow("upgrading.md", "Uninstall the chart").await?;
    world.check_left_alone(kept).await
}
