//! Files come and go in the plugin directory.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;

use anyhow::Result;
use capwasm_e2e::stub;
use capwasm_testbed::{CRD, text};
use serde_json::json;

use crate::lifecycle::installation::{BUILDS, Installation, PROVIDER, logged, stub_build, toy_build};

#[tokio::test]
async fn an_empty_directory_gets_one_line_and_the_host_waits_for_a_file() -> Result<()> {
    let site = Installation::empty().await?;
    let host = site.host().start().await?;
    let line = host.wait_for_log("holds no .wasm file").await?;
    assert!(line.contains(&*site.directory().to_string_lossy()), "{line}");
    assert_eq!(host.log().trim_end(), line);

    site.grant_stub("first", "First").await?;
    site.reports("first", "Ready", "FileMissing", "first.wasm").await?;
    site.put("first", &stub_build("1", "First"))?;
    site.runs("first", "1").await?;
    assert_eq!(logged(&host, "holds no .wasm file"), [line]);
    Ok(())
}

#[tokio::test]
async fn a_new_file_installs_nothing_until_it_is_granted_and_then_starts_without_a_restart() -> Result<()> {
    let (site, host) = Installation::running().await?;
    let crd = format!("latecomers.{}", stub::GROUP);
    site.put("latecomer", &stub_build("1", "Latecomer"))?;
    host.wait_for_log(&format!("capwasm plugin grant {}", site.file("latecomer").display())).await?;
    site.let_host_act().await?;
    assert_eq!(site.kube.find(CRD, &crd).await?, None);
    assert_eq!(logged(&host, "capwasm plugin grant").len(), 1);

    site.grant_stub("latecomer", "Latecomer").await?;
    site.runs("latecomer", "1").await?;
    site.kube.get(CRD, &crd).await.map(drop)
}

#[tokio::test]
async fn a_removed_plugin_stops_leaves_everything_in_place_and_catches_up_when_it_is_back() -> Result<()> {
    let (site, _host) = Installation::running().await?;
    let before = site.kube.get("ToyMachine", "m").await?;
    fs::remove_file(site.file("toy"))?;
    site.reports("toy", "Ready", "FileMissing", "toy.wasm").await?;
    let requests = site.cloud.stats().await?.requests;

    site.kube.delete("ToyMachine", "m").await?;
    site.grant_stub("bystander", "Bystander").await?;
    site.put("bystander", &stub_build("1", "Bystander"))?;
    site.runs("bystander", "1").await?;
    let after = site.kube.get("ToyMachine", "m").await?;
    assert_eq!(
        (&after["metadata"]["finalizers"], &after["status"]),
        (&before["metadata"]["finalizers"], &before["status"])
    );
    assert_eq!(site.cloud.stats().await?.requests, requests);

    site.put("toy", &toy_build(BUILDS[0])?)?;
    site.kube.wait_until_gone("ToyMachine", "m").await?;
    assert_eq!(site.cloud.servers().await?, []);
    Ok(())
}

#[tokio::test]
async fn an_extra_directory_is_waited_for_and_its_files_win() -> Result<()> {
    let (site, parent) = (Installation::empty().await?, tempfile::tempdir()?);
    let extra = parent.path().join("extra");
    site.grant_stub("extra", "Extra").await?;
    site.put("extra", &stub_build("1", "Extra"))?;
    let host = site.host().env("CAPWASM_EXTRA_PLUGIN_DIRS", format!(":{}", extra.display())).start().await?;
    site.runs("extra", "1").await?;

    fs::create_dir(&extra)?;
    fs::write(extra.join("extra.wasm"), stub_build("2", "Extra"))?;
    site.runs("extra", "2").await?;
    assert_eq!(logged(&host, "cannot read the plugin directory").len(), 1);
    Ok(())
}

#[tokio::test]
async fn of_two_plugins_with_the_same_kinds_one_gets_them_all_and_keeps_them_after_a_restart() -> Result<()> {
    let site = Installation::empty().await?;
    for (plugin, kinds) in [("left", ["Shared", "Twin"]), ("right", ["Twin", "Shared"])] {
        let mut descriptor = stub::descriptor(plugin, "1", kinds[0]);
        descriptor["kinds"] = json!(kinds.map(|kind| stub::descriptor(plugin, "1", kind)["kinds"][0].take()));
        site.put(plugin, &stub::component(&descriptor))?;
        site.grant_stub(plugin, kinds[0]).await?;
        let kinds = kinds.map(|kind| format!("{kind}.{}", stub::GROUP));
        site.kube.patch(PROVIDER, plugin, json!({"spec": {"kinds": kinds}})).await?;
    }
    let mut host = site.host().start().await?;
    let crd = site.kube.wait_for(CRD, &format!("twins.{}", stub::GROUP), |_| true).await?;
    let winner = text(&crd["metadata"]["labels"]["wasm.cluster.x-k8s.io/plugin"]);
    let loser = if winner == "left" { "right" } else { "left" };
    for _ in 0..2 {
        site.runs(winner, "1").await?;
        site.reports(loser, "Ready", "KindTaken", &format!("belongs to plugin {winner}, and only one")).await?;
        host.kill().await?;
        for plugin in [winner, loser] {
            site.kube.patch_status(PROVIDER, plugin, json!({"conditions": null})).await?;
        }
        host.restart().await?;
    }
    Ok(())
}

/// The kubelet writes each version of a volume to a new directory, and then renames a link over `..data`.
#[tokio::test]
async fn a_volume_that_is_updated_by_swapping_a_link_is_followed() -> Result<()> {
    let site = Installation::empty().await?;
    let at = |name: &str| site.directory().join(name);
    let project = |version: &str| {
        let folder = format!("..{version}");
        fs::create_dir(at(&folder))?;
        let mut file = fs::File::create(at(&folder).join("mounted.wasm"))?;
        file.write_all(&stub_build(version, "Mounted"))?;
        // As in an image, where neither the size nor the time need differ.
        file.set_modified(std::time::UNIX_EPOCH)?;
        symlink(folder, at("..data_tmp"))?;
        fs::rename(at("..data_tmp"), at("..data"))
    };
    project("1")?;
    symlink("..data/mounted.wasm", site.file("mounted"))?;
    site.grant_stub("mounted", "Mounted").await?;
    let _host = site.host().start().await?;
    site.runs("mounted", "1").await?;

    project("2")?;
    fs::remove_dir_all(at("..1"))?;
    site.runs("mounted", "2").await.map(drop)
}

#[tokio::test]
async fn a_file_that_is_overwritten_in_place_is_noticed() -> Result<()> {
    let site = Installation::empty().await?;
    site.grant_stub("copied", "Copied").await?;
    site.put("copied", &stub_build("1", "Copied"))?;
    let _host = site.host().start().await?;
    site.runs("copied", "1").await?;
    fs::write(site.file("copied"), stub_build("2", "Copied"))?;
    site.runs("copied", "2").await.map(drop)
}

#[tokio::test]
async fn only_wasm_files_are_read_and_no_bad_one_stops_the_host_or_another_plugin() -> Result<()> {
    let site = Installation::with_toy().await?;
    for decoy in ["native.cwasm", "native.wasm.bak", "native"] {
        fs::write(site.directory().join(decoy), stub_build("1", "Native"))?;
    }
    fs::create_dir(site.file("folder"))?;
    symlink("nowhere", site.file("dangling"))?;
    site.put("garbage", b"\x7fELF")?;
    site.put("Not a name", &stub_build("1", "Native"))?;
    site.put("large", &[&stub_build("1", "Native")[..], &[0; 1 << 20]].concat())?;
    site.put("thief", &stub_build("1", "ToyMachine"))?;
    for plugin in ["native", "folder", "dangling", "garbage", "large"] {
        site.grant_stub(plugin, "Native").await?;
    }
    site.kube.patch(PROVIDER, "large", json!({"spec": {"limits": {"fileMiB": 1}}})).await?;
    let _host = site.host().start().await?;
    site.machine(&site.cluster().await?, "m", json!({})).await?;
    site.grant_stub("thief", "ToyMachine").await?;

    for (plugin, reason, words) in [
        ("native", "FileMissing", "native.wasm"),
        ("folder", "FileMissing", "folder.wasm"),
        ("dangling", "FileMissing", "dangling.wasm"),
        ("garbage", "NotAComponent", "not WebAssembly"),
        ("large", "FileTooLarge", "spec.limits.fileMiB"),
        ("thief", "KindTaken", "plugin toy"),
    ] {
        site.reports(plugin, "Ready", reason, words).await?;
    }
    assert_eq!(site.kube.find(CRD, &format!("natives.{}", stub::GROUP)).await?, None);
    site.converges("undisturbed").await.map(drop)
}
