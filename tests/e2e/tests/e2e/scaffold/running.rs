//! Each project joins a host that is running, and builds a cluster under real Cluster API.

use std::sync::Arc;

use anyhow::Result;
use capwasm_testbed::{ControlPlane, Flavor, Host, Infrastructure, Simulator, free_endpoint, name, tool, variables};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use crate::scaffold::project::Project;
use crate::scaffold::{go, hetzner, python, rust, tutorial};

#[tokio::test]
async fn each_brings_machines_to_running_once_granted_and_copied_in() -> Result<()> {
    let projects = spawn_blocking(|| [hetzner::project(), go::project(), rust::project(), python::project()]).await?;
    let plane = ControlPlane::shared(Flavor::Full).await?;
    let host = plane.host().start().await?;
    let clusters = projects.map(|project| create_and_delete_a_cluster(&plane, &host, project.clone()));
    host.watching(futures::future::try_join_all(clusters)).await.map(drop)
}

async fn create_and_delete_a_cluster(plane: &ControlPlane, host: &Host, mut project: Project) -> Result<()> {
    let (provider, kube) = (project.name, plane.namespace(project.name).await?);
    let mut command = project.command(&project.simulator[0]);
    command.args(&project.simulator[1..]);
    let simulator = Arc::new(Simulator::spawn(provider, command).await?);
    let cloud: Arc<dyn Infrastructure> = simulator.clone();
    plane.boot_guests(&cloud, Some(kube.namespace()));

    // A kubeconfig of its own, whose namespace is this cluster's.
    let (endpoint, home) = (free_endpoint()?, tempfile::tempdir()?);
    let kubeconfig = home.path().join("kubeconfig");
    std::fs::copy(kube.kubeconfig(), &kubeconfig)?;
    let given = variables([
        ("HOME", &*home.path().to_string_lossy()),
        ("KUBECONFIG", &kubeconfig.to_string_lossy()),
        ("CLUSTERCTL_DISABLE_VERSIONCHECK", "true"),
        ("PLUGIN_DIR", &host.plugin_dir().to_string_lossy()),
        ("CONTROL_PLANE_HOST", &endpoint.ip().to_string()),
        ("CONTROL_PLANE_PORT", &endpoint.port().to_string()),
        ("CLOUD_URL", &simulator.endpoint),
        ("NO_PROXY", "*"),
    ]);
    project
        .environment
        .extend(given.into_iter().chain(cloud.variables()).map(|(name, text)| (name.into(), text.into())));
    for program in ["kubectl", "clusterctl"] {
        project.put_on_path(tool(program).await?.with_file_name(""))?;
    }
    project.run("kubectl", &["config", "set-context", "--current", "--namespace", kube.namespace()])?;
    let follow = |heading: &'static str| {
        let project = project.clone();
        spawn_blocking(move || tutorial::follow(heading, &project))
    };
    follow(tutorial::RUN).await??;

    let machines = kube.wait_for_machines(2, "Running").await?;
    let servers = simulator.servers().await?;
    assert_eq!(servers.len(), 2, "{servers:?}");
    for server in servers {
        let has_it = |machine: &Value| machine["spec"]["providerID"] == json!(server.provider_id);
        assert!(machines.iter().any(has_it), "{server:?} is not among {:?}", Vec::from_iter(machines.iter().map(name)));
    }

    follow(tutorial::CLEAN_UP).await??;
    assert_eq!(simulator.created().await?, []);
    Ok(())
}
