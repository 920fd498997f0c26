//! One version of a plugin gives way to the next, or is not allowed to.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use capwasm_e2e::stub;
use capwasm_testbed::{CRD, Host, condition, items, text, wait};
use futures::future::try_join_all;
use serde_json::{Value, json};

use crate::lifecycle::installation::{BUILDS, Installation, PROVIDER, digest, stub_build, toy_build};

#[tokio::test]
async fn a_replacement_takes_over_once_the_running_call_has_ended() -> Result<()> {
    let (site, _host) = Installation::running().await?;
    // Each build once, so that the compile cache has both.
    for version in [BUILDS[1], BUILDS[0]] {
        site.put("toy", &toy_build(version)?)?;
        site.runs("toy", version).await?;
        assert_eq!(site.converges(version).await?, version);
    }
    site.let_host_act().await?;
    let (earlier, lookups) = (site.journal().await?.len(), site.cloud.stats().await?.count("ListServers"));
    site.plan(json!({"holdReplies": true})).await?;
    site.set_note("m", "begun by the old").await?;
    site.wait_for_calls("ListServers", lookups + 1).await?;

    site.put("toy", &toy_build(BUILDS[1])?)?;
    site.set_note("m", "left for the new").await?;
    let waits = || async {
        ensure!(site.kube.get(PROVIDER, "toy").await?["status"]["version"] == BUILDS[0]);
        Ok(())
    };
    wait::throughout(Duration::from_secs(2), "the new build waits for its turn", waits).await?;
    site.plan(json!({"holdReplies": false})).await?;
    site.noted("m", "left for the new").await?;
    let provider = site.runs("toy", BUILDS[1]).await?;

    assert_eq!(provider["status"]["digest"], digest(&toy_build(BUILDS[1])?));
    let requests = site.journal().await?.split_off(earlier);
    let of_first_pass = requests.iter().filter(|request| request["trace"] == requests[0]["trace"]);
    assert_eq!(
        of_first_pass.map(|request| text(&request["call"])).collect::<Vec<_>>(),
        ["ListServers", "ChangeServer"]
    );
    assert_one_pass_at_a_time(&requests);
    assert_eq!(site.converges("later").await?, BUILDS[1]);
    Ok(())
}

/// Between an object's first and last request of one pass lies none of another.
fn assert_one_pass_at_a_time(journal: &[Value]) {
    let mut by_object = BTreeMap::<&str, Vec<&Value>>::new();
    for request in journal {
        by_object.entry(text(&request["trace"]).split('#').next().unwrap_or_default()).or_default().push(request);
    }
    for (object, mut requests) in by_object {
        let overlap = requests.windows(2).find(|pair| pair[0]["ended"].as_u64() > pair[1]["began"].as_u64());
        assert_eq!(overlap, None, "{object}");
        requests.dedup_by_key(|request| &request["trace"]);
        let passes = requests.len();
        requests.sort_by_key(|request| text(&request["trace"]));
        requests.dedup_by_key(|request| &request["trace"]);
        assert_eq!(requests.len(), passes, "passes for {object} were interleaved");
    }
}

/// A stub that has each of the toy's kinds, in one version with this schema.
fn with_toys_kinds(version: &str, schema: Value) -> Vec<u8> {
    let kinds = ["Cluster", "LegacyCluster", "ClusterTemplate", "Machine", "MachineTemplate", "Disk"].map(|kind| {
        let versions = json!([{"name": version, "schema": schema}]);
        json!({"group": stub::GROUP, "kind": format!("Toy{kind}"), "role": "helper", "versions": versions})
    });
    stub::component(&json!({"name": "toy", "version": "2", "kinds": kinds}))
}

#[tokio::test]
async fn a_replacement_brings_its_schema_along() -> Result<()> {
    let site = Installation::empty().await?;
    site.put("evolving", &stub_build("1", "Evolving"))?;
    site.grant_stub("evolving", "Evolving").await?;
    let _host = site.host().start().await?;
    site.runs("evolving", "1").await?;
    let object = json!({"apiVersion": format!("{}/v1", stub::GROUP), "kind": "Evolving", "metadata": {"name": "e"}, "spec": "new"});
    assert!(site.kube.create(&object).await?["spec"].is_null());

    let mut evolved = stub::descriptor("evolving", "2", "Evolving");
    evolved["kinds"][0]["versions"][0]["schema"]["properties"] = json!({"spec": {"type": "string"}});
    site.put("evolving", &stub::component(&evolved))?;
    site.runs("evolving", "2").await?;
    wait::until("the new field to be kept", || async {
        let patched = site.kube.patch("Evolving", "e", json!({"spec": "new"})).await?;
        ensure!(patched["spec"] == "new", "{patched}");
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_bad_replacement_is_refused_with_its_reason_and_the_last_good_one_goes_on() -> Result<()> {
    let (site, _host) = Installation::running().await?;
    let (good, crd) = (toy_build(BUILDS[0])?, format!("toymachines.{}", stub::GROUP));
    let installed = site.kube.get(CRD, &crd).await?;
    let future = stub::component_for_interface(&stub::descriptor("toy", "2", "ToyMachine"), "0.2.0");

    for (file, reason, words) in [
        (good[..good.len() / 2].to_vec(), "CompileFailed", "truncated"),
        (Vec::new(), "NotAComponent", "empty"),
        (b"<html>Not Found</html>".to_vec(), "NotAComponent", "not WebAssembly"),
        (wat::parse_str("(module)")?, "NotAComponent", "core WebAssembly module"),
        (future, "UnknownInterface", "capwasm:provider@0.1.1"),
        (stub::component(&json!({"name": "toy"})), "InvalidDescriptor", "version"),
        (stub_build("2", "ToyMachine"), "StoredVersionDropped", "no longer has the kind ToyCluster"),
        (with_toys_kinds("v2", json!({"type": "object"})), "StoredVersionDropped", "stored as \"v1alpha1\""),
        (with_toys_kinds("v1alpha1", json!({"properties": {"spec": {"type": "odd"}}})), "InvalidCRD", "odd"),
    ] {
        site.put("toy", &file)?;
        let provider = site.reports("toy", "UpToDate", reason, words).await?;
        assert_eq!(condition(&provider, "Ready")["status"], "True");
        assert_eq!(
            (&provider["status"]["version"], &provider["status"]["digest"]),
            (&json!(BUILDS[0]), &json!(digest(&good)))
        );
        assert_eq!(site.converges(words).await?, BUILDS[0]);
    }
    assert_eq!(site.kube.get(CRD, &crd).await?, installed);
    site.put("toy", &good)?;
    site.runs("toy", BUILDS[0]).await.map(drop)
}

#[tokio::test]
async fn a_pinned_digest_lets_only_that_file_take_over_whichever_changes_first() -> Result<()> {
    let site = Installation::empty().await?;
    let [first, second, third] = ["1", "2", "3"].map(|version| stub_build(version, "Pinned"));
    site.put("pinned", &first)?;
    site.grant_stub("pinned", "Pinned").await?;
    let _host = site.host().start().await?;
    site.change_grant("pinned", json!({"digest": digest(&first)})).await?;
    site.runs("pinned", "1").await?;

    site.put("pinned", &second)?;
    let refused = site.reports("pinned", "UpToDate", "DigestMismatch", &digest(&second)).await?;
    assert_eq!((&condition(&refused, "Ready")["status"], &refused["status"]["version"]), (&json!("True"), &json!("1")));
    site.change_grant("pinned", json!({"digest": digest(&second)})).await?;
    site.runs("pinned", "2").await?;

    // What runs is no longer what the operator allows.
    site.change_grant("pinned", json!({"digest": digest(&third)})).await?;
    site.reports("pinned", "Ready", "DigestMismatch", &digest(&third)).await?;
    site.put("pinned", &third)?;
    site.runs("pinned", "3").await.map(drop)
}

#[tokio::test]
async fn a_refused_replacement_shows_the_permissions_that_it_adds() -> Result<()> {
    let site = Installation::empty().await?;
    site.put("growing", &stub_build("1", "Growing"))?;
    site.grant_stub("growing", "Growing").await?;
    let _host = site.host().start().await?;
    assert!(items(&site.runs("growing", "1").await?["status"]["missingPermissions"]).is_empty());

    let mut grown = stub::descriptor("growing", "2", "Growing");
    grown["kinds"] = json!([grown["kinds"][0], stub::descriptor("growing", "2", "Offshoot")["kinds"][0]]);
    grown["permissions"] = json!({"workload": [{"kind": "Node", "verbs": ["delete"]}]});
    site.put("growing", &stub::component(&grown))?;
    let status = site.reports("growing", "UpToDate", "KindNotGranted", "Offshoot").await?["status"].take();
    let added = [
        format!(r#"spec.kinds: "Offshoot.{}""#, stub::GROUP),
        r#"spec.workload: {"kind":"Node","verbs":["delete"]}"#.into(),
    ];
    assert_eq!((&status["version"], &status["missingPermissions"]), (&json!("1"), &json!(added)));

    let kinds = ["Growing", "Offshoot"].map(|kind| format!("{kind}.{}", stub::GROUP));
    site.change_grant("growing", json!({"kinds": kinds, "workload": grown["permissions"]["workload"]})).await?;
    assert!(items(&site.runs("growing", "2").await?["status"]["missingPermissions"]).is_empty());
    Ok(())
}

#[tokio::test]
async fn a_hundred_replacements_under_load_lose_no_reconcile_and_leave_memory_flat() -> Result<()> {
    const MACHINES: [&str; 3] = ["a", "b", "c"];
    const WARM_UP: usize = 20;
    /// Far less than the compiled code of the builds that come after the warm-up.
    const MAX_GROWTH_KIB: u64 = 16 << 10;
    let site = Installation::with_toy().await?;
    let (host, cluster) = (site.host().start().await?, site.cluster().await?);
    try_join_all(MACHINES.map(|name| site.machine(&cluster, name, json!({})))).await?;
    let (builds, done) = ([toy_build(BUILDS[0])?, toy_build(BUILDS[1])?], AtomicBool::new(false));

    let replace = async {
        let mut resident = Vec::new();
        for round in 1..=100 {
            site.put("toy", &builds[round % 2])?;
            site.runs("toy", BUILDS[round % 2]).await?;
            resident.push(resident_kib(&host)?);
        }
        done.store(true, Ordering::Relaxed);
        anyhow::Ok(resident)
    };
    let (site, done) = (&site, &done);
    let load = MACHINES.map(|name| async move {
        let mut changes = 0;
        while !done.load(Ordering::Relaxed) {
            changes += 1;
            site.set_note(name, &changes.to_string()).await?;
            site.noted(name, &changes.to_string()).await?;
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        anyhow::Ok(changes)
    });
    let (resident, changes) = host.watching(async { tokio::try_join!(replace, try_join_all(load)) }).await?;

    let (journal, stats) = (site.journal().await?, site.cloud.stats().await?);
    assert_eq!(
        (stats.count("ChangeServer"), stats.count("CreateServer")),
        (changes.iter().sum(), MACHINES.len() as u64)
    );
    assert!(BUILDS.iter().all(|build| journal.iter().any(|request| text(&request["agent"]).ends_with(build))));
    assert_one_pass_at_a_time(&journal);
    assert!(resident[99] < resident[WARM_UP] + MAX_GROWTH_KIB, "{resident:?}");
    Ok(())
}

fn resident_kib(host: &Host) -> Result<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", host.process().id()))?;
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("the host has no memory")?;
    Ok(resident.trim_end_matches("kB").trim().parse()?)
}
