//! The host and its plugins, installed away from the checkout.

use anyhow::Result;
use capwasm_artifacts::{SHIPPED, build, root, target_dir};
use capwasm_e2e::manual::Shell;
use capwasm_testbed::providers::{Ionos, Provider};
use capwasm_testbed::{ControlPlane, Flavor, Site, manifest};

#[tokio::test]
async fn the_tarball_and_the_command_for_a_git_url_each_yield_a_host_that_runs_a_cluster() -> Result<()> {
    let plane = ControlPlane::private(Flavor::Full).await?;
    let mut shell = Shell::new(plane.admin().kubeconfig())?;
    SHIPPED.iter().try_for_each(|plugin| build::plugin(plugin).map(drop))?;
    shell.set("DIST", root().join("scripts/dist.sh"));
    shell.set("HOST", build::host()?);
    shell.install_from_git(&target_dir()).await?;
    shell
        .run(
            r#"tarball=$("$DIST" tarball "$HOST" . "$CARGO_TARGET_DIR/plugins")
            mkdir unpacked && tar --extract --strip-components 1 --directory unpacked --file "$tarball"
            diff --recursive --no-dereference --exclude capwasm unpacked .local/lib/capwasm
            helm lint --strict unpacked/deploy/chart"#,
        )
        .await?;
    tokio::try_join!(
        run_a_cluster(&plane, &shell, "unpacked/capwasm", "unpacked"),
        run_a_cluster(&plane, &shell, ".local/bin/capwasm", ".local/lib/capwasm"),
    )
    .map(drop)
}

/// With nothing but the installed program, plugin, grant and example.
async fn run_a_cluster(plane: &ControlPlane, shell: &Shell, program: &str, directory: &str) -> Result<()> {
    let (kube, cloud, installed) =
        (plane.namespace("installed").await?, Ionos.start(plane).await?, shell.path(directory));
    for plugin in SHIPPED {
        assert!(installed.join(format!("plugins/{plugin}.wasm")).is_file(), "{directory} lacks {plugin}");
    }
    plane.apply_grant(manifest::read(installed.join("grants/ionos.yaml"), &cloud.variables())?).await?;
    let site = Site::on(cloud, plane, &Ionos, &kube).await?;
    let host = plane.host().program(shell.path(program)).plugin_dir(installed.join("plugins"));
    let host = host.namespace(kube.namespace()).start().await?;
    host.watching(async {
        let example = installed.join("examples/ionos/cluster.yaml");
        site.create_cluster("one", example, &[("WORKER_MACHINE_COUNT", "0")]).await?;
        kube.wait_for_machines(1, "Running").await?;
        kube.delete("Cluster", "one").await?;
        site.wait_until_empty().await
    })
    .await
}
