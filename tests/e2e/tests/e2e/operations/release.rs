//! The host and its plugins, installed away from the checkout.

use std::path::Path;

use anyhow::Result;
use capwasm_artifacts::{SHIPPED, build, root, target_dir};
use capwasm_e2e::fleet::replica::LONG_LEASE;
use capwasm_e2e::manual::{INSTALLED, Shell};
use capwasm_e2e::provider_page::Steps;
use capwasm_testbed::providers::{Capmox, Ionos, Provider};
use capwasm_testbed::{ControlPlane, Flavor, Kube, Site, manifest};

#[tokio::test]
async fn the_tarball_and_the_command_for_a_git_url_each_yield_a_host_that_runs_a_cluster() -> Result<()> {
    let plane = ControlPlane::private(Flavor::Full).await?;
    let mut shell = Shell::new(plane.admin().kubeconfig())?;
    let bundled = [SHIPPED, &[Capmox.name()]].concat();
    bundled.iter().try_for_each(|plugin| build::plugin(plugin).map(drop))?;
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
    let unpacked = shell.path("unpacked");
    for plugin in bundled {
        assert!(unpacked.join(format!("plugins/{plugin}.wasm")).is_file(), "the release lacks {plugin}");
    }
    let kube = plane.namespace("installed").await?;
    shell.switch_to(&kube).await?;
    tokio::try_join!(run_the_tarball(&plane, &unpacked), follow_capmoxs_page(&plane, &shell, &kube)).map(drop)
}

/// With nothing but the unpacked program, plugin, grant and example.
async fn run_the_tarball(plane: &ControlPlane, unpacked: &Path) -> Result<()> {
    let (kube, cloud) = (plane.namespace("unpacked").await?, Ionos.start(plane).await?);
    plane.apply_grant(manifest::read(unpacked.join("grants/ionos.yaml"), &cloud.variables())?).await?;
    let site = Site::on(cloud, plane, &Ionos, &kube).await?;
    let host = plane.host().program(unpacked.join("capwasm")).plugin_dir(unpacked.join("plugins"));
    let host = host.namespace(kube.namespace()).start().await?;
    host.watching(async {
        let example = unpacked.join("examples/ionos/cluster.yaml");
        site.create_cluster("one", example, &[("WORKER_MACHINE_COUNT", "0")]).await?;
        kube.wait_for_machines(1, "Running").await?;
        kube.delete("Cluster", "one").await?;
        site.wait_until_empty().await
    })
    .await
}

/// The fleet's test follows the other providers' pages. It cannot have capmox, which has the same kinds as proxmox.
async fn follow_capmoxs_page(plane: &ControlPlane, shell: &Shell, kube: &Kube) -> Result<()> {
    let site = Site::unprepared(Capmox.start(plane).await?, plane, &Capmox, kube);
    let host = plane.host().program(shell.path(".local/bin/capwasm")).plugin_dir(shell.path(INSTALLED).join("plugins"));
    // `capwasm status` finds a host by its Lease.
    let host = host.namespace(kube.namespace()).args(LONG_LEASE).start().await?;
    host.watching(async {
        let mut steps = Steps::read(shell, &site, "one").await?;
        steps.follow_until("capwasm status").await?;
        kube.wait_for_machines(2, "Running").await?;
        kube.wait_for_plugin("ionos").await?;
        let shown = steps.finish().await?;
        assert!(shown.contains(&format!("\n{}/one ", kube.namespace())), "{shown}");
        kube.delete("Cluster", "one").await?;
        site.wait_until_empty().await
    })
    .await
}
