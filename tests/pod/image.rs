//! What building the image needs on a machine with no way out, and what a running container shows of it.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use capwasm_artifacts::build;
use capwasm_e2e::manual::Shell;
use serde_json::json;

use crate::node::PAUSE_IMAGE;
use crate::world::PROVIDER;

/// A target directory with the host and only the plugin that runs. Without its symbols, the host is less to compress.
pub async fn small_target(shell: &mut Shell) -> Result<PathBuf> {
    shell.set("BUILT_HOST", build::host()?);
    shell.write(&format!("target/plugins/{PROVIDER}.wasm"), fs::read(build::plugin(PROVIDER)?)?)?;
    shell.run(r#"mkdir target/debug && strip -o target/debug/capwasm "$BUILT_HOST""#).await?;
    Ok(shell.path("target"))
}

/// Makes a stand-in for the Containerfile's base, of this Debian machine's own programs. Its CA roots are the
/// registry's, and it has the plugin's compiled code already, which saves compiling that again.
pub async fn prepare_base(shell: &mut Shell) -> Result<()> {
    let policy = json!({"default": [{"type": "insecureAcceptAnything"}]});
    shell.write(".config/containers/policy.json", policy.to_string())?;
    let configuration = shell.write("containers.conf", "[network]\nnetwork_config_dir = '/var/lib/networks'\n")?;
    shell.set("CONTAINERS_CONF", configuration);
    shell.set("STORAGE_DRIVER", "overlay");
    shell.set("BUILDAH_ISOLATION", "chroot");
    let script = format!(
        r#"# copy IMAGE PROGRAM...
        copy() {{
            mkdir -p "$1"
            cp --parents --dereference --no-clobber "${{@:2}}" $(ldd "${{@:2}}" 2>&1 | grep -Po '\s\K/\S+(?= \()' | sort -u || true) "$1"
        }}
        # commit DIRECTORY NAME
        commit() {{
            container=$(buildah from scratch)
            buildah copy --quiet "$container" "$1" /
            buildah config --cmd '/bin/sleep infinity' "$container"
            buildah commit --quiet --rm "$container" "$2"
        }}
        copy pause /bin/sleep
        commit pause {PAUSE_IMAGE}
        buildah push --quiet {PAUSE_IMAGE}

        plugin=target/plugins/{PROVIDER}.wasm
        target/debug/capwasm plugin inspect $plugin
        copy base /bin/{{sh,bash,cp,chmod,grep}} /usr/bin/ldd target/debug/capwasm
        install -D -m 644 "$SSL_CERT_FILE" base/etc/ssl/certs/ca-certificates.crt
        install -d -m 700 base/var/cache/capwasm/compiled
        cp "$CAPWASM_CACHE_DIR/compiled/$(sha256sum $plugin | cut -d' ' -f1)"-* base/var/cache/capwasm/compiled
        rm -r base/target
        commit base docker.io/library/debian:12-slim"#
    );
    shell.run(&script).await.map(drop)
}

/// Checks the process of each replica: its user, its root, and that it runs the code that the image brought.
pub async fn check_replicas(shell: &Shell, uid: u32) -> Result<()> {
    let is_host = |process: &PathBuf| {
        fs::read(process.join("cmdline")).is_ok_and(|line| line.starts_with(b"/usr/local/bin/capwasm\0run\0"))
    };
    let replicas = Vec::from_iter(fs::read_dir("/proc")?.flatten().map(|entry| entry.path()).filter(is_host));
    ensure!(replicas.len() == 2, "{replicas:?}");
    for process in replicas {
        let read = |file: &str| fs::read_to_string(process.join(file));
        let (status, mounts) = (read("status")?, read("mounts")?);
        ensure!(status.contains(&format!("Uid:\t{uid}\t")), "{status}");
        let root = mounts.lines().find(|mount| mount.contains(" / overlay ")).context("no root is mounted")?;
        ensure!(root.contains(" / overlay ro,"), "{root}");
        ensure!(read("maps")?.contains(" /var/cache/capwasm/compiled/"), "it has compiled the plugin again");

        let listing = format!("find {}/root/ -xdev -type f -size +0 -printf '%P\n'", process.display());
        for file in shell.run(&listing).await?.lines() {
            let places = ["usr/local/bin/capwasm", "plugins/", "var/cache/capwasm/", "etc/"];
            ensure!(
                file.contains(".so.") || places.iter().any(|place| file.starts_with(place)),
                "the image has {file}"
            );
        }
    }
    Ok(())
}
