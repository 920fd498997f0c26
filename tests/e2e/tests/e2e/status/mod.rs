//! `capwasm status` with the toy: a healthy fleet, one with faults, the bundle, and a host that has died.

use std::os::unix::fs::PermissionsExt;

use anyhow::{Result, ensure};
use capwasm_artifacts::build;
use capwasm_e2e::toy::Toy;
use capwasm_testbed::{ControlPlane, Flavor, Kube, items, text, wait};
use serde_json::{Value, json};

const WRONG_PASSWORD: &str = "not-the-password";

/// Its exit code, and what it printed on standard output and on standard error.
async fn status(kube: &Kube, flags: &[&str]) -> Result<(Option<i32>, String, String)> {
    let mut command = tokio::process::Command::new(build::host()?);
    let output = command.arg("status").args(flags).env_clear().env("KUBECONFIG", kube.kubeconfig()).output().await?;
    Ok((output.status.code(), String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?))
}

/// Each group of findings on a line.
async fn findings(kube: &Kube, flags: &[&str]) -> Result<Vec<String>> {
    let (code, printed, said) = status(kube, &[flags, &["-o", "json"]].concat()).await?;
    let line = |group: &Value| {
        let [state, kind, reason] = ["state", "kind", "reason"].map(|field| text(&group[field]));
        format!("{state} {} {kind} {reason}", items(&group["objects"]).len())
    };
    ensure!(!printed.is_empty(), "{said}");
    let mut lines = Vec::from_iter(items(&serde_json::from_str::<Value>(&printed)?["findings"]).iter().map(line));
    assert_eq!(code, Some(if lines.is_empty() { 0 } else { 3 }), "{printed}{said}");
    lines.sort();
    Ok(lines)
}

/// It is on no node, so its logs are empty.
async fn add_crashing_pod(kube: &Kube) -> Result<()> {
    let container =
        json!({"name": "manager", "image": "capwasm", "env": [{"name": "PROXY", "value": "in-a-variable"}]});
    let metadata = json!({"name": "capwasm-0", "labels": {"app.kubernetes.io/name": "capwasm"}});
    let spec = json!({"serviceAccountName": "capwasm", "containers": [container]});
    kube.create(&json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})).await?;
    let state = json!({
        "name": "manager", "image": "capwasm", "imageID": "", "ready": false, "restartCount": 4,
        "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}},
    });
    kube.patch_status("Pod", "capwasm-0", json!({"containerStatuses": [state]})).await.map(drop)
}

async fn the_bundle_has_all_but_the_secrets(toy: &Toy) -> Result<()> {
    let copy = json!({"spec": {"password": "in-a-copy"}}).to_string();
    let annotations =
        json!({"kubectl.kubernetes.io/last-applied-configuration": copy, "remark": format!("try {WRONG_PASSWORD}")});
    toy.edit("ToyCluster", "c", json!({"annotations": annotations})).await?;
    let directory = tempfile::tempdir()?;
    let file = directory.path().join("bundle.json");
    let (code, printed, said) = status(&toy.kube, &["--grace=0", "--bundle", &file.to_string_lossy()]).await?;
    println!("{said}{printed}");
    assert!(
        code == Some(3) && printed.contains("OOMKilled, code 137") && printed.contains("Secret toy-"),
        "{printed}{said}"
    );

    let saved = std::fs::read_to_string(&file)?;
    for secret in [WRONG_PASSWORD, "in-a-copy", "in-a-variable", "cloud-config"] {
        assert!(!saved.contains(secret), "{secret} in {saved}");
    }
    let bundle: Value = serde_json::from_str(&saved)?;
    for kind in ["Lease", "Pod", "WasmProvider", "Cluster", "Machine", "ToyCluster", "ToyMachine"] {
        assert!(items(&bundle["objects"]).iter().any(|object| object["kind"] == kind), "no {kind} in {saved}");
    }
    assert!(
        saved.contains("try [masked]")
            && items(&bundle["events"]).iter().any(|event| event["reason"] == "ServerCreated"),
        "{saved}"
    );
    assert_eq!((&bundle["omitted"], items(&bundle["logs"]).len()), (&json!([]), 2));
    assert_eq!(file.metadata()?.permissions().mode() & 0o777, 0o600);
    Ok(())
}

#[tokio::test]
async fn status_says_what_is_wrong_once_for_each_cause_and_changes_nothing() -> Result<()> {
    let toy = Toy::on(&ControlPlane::private(Flavor::Light).await?).await?;
    let (kube, home) = (&toy.kube, toy.kube.in_namespace("capwasm-system"));
    let election = ["--leader-elect", "--leader-elect-lease-duration=5m", "--leader-elect-renew-deadline=4m"];
    let host = toy.plane.host().plugin("toy").args(election).start().await?;
    let cluster = toy.cluster().await?;
    for name in ["m1", "m2", "m3"] {
        toy.machine(&cluster, name, json!({})).await?;
    }
    let (code, printed, said) = status(kube, &["--plugin-dir", &host.plugin_dir().to_string_lossy()]).await?;
    assert!(code == Some(0) && printed.contains(" 3/3 ") && printed.ends_with("No findings.\n"), "{printed}{said}");
    assert!(said.contains("(context testbed)"), "{said}");
    assert_eq!(status(kube, &["-n", "misspelt"]).await?.0, Some(1));
    let others = tempfile::tempdir()?;
    std::fs::write(others.path().join("toy.wasm"), "another build")?;
    assert_eq!(
        findings(kube, &["--plugin-dir", &others.path().to_string_lossy()]).await?,
        ["impaired 1 WasmProvider FileDiffers"]
    );

    toy.store_password(WRONG_PASSWORD).await?;
    toy.all_have_reason("ToyMachine", 3, "CredentialsRejected").await?;
    toy.reason("ToyCluster", "c", "CredentialsRejected").await?;
    kube.delete("ToyMachine", "m3").await?;
    assert_eq!(findings(kube, &[]).await?, [""; 0], "none of it has lasted five minutes");
    assert_eq!(findings(kube, &["--grace=0", "-n", "default"]).await?, [""; 0]);
    let expected = [
        "deleting 1 ToyMachine CredentialsRejected",
        "notReady 1 ToyCluster CredentialsRejected",
        "notReady 2 ToyMachine CredentialsRejected",
    ];
    wait::until("the deletion to meet the wrong password too", || async {
        let found = findings(kube, &["--grace=0"]).await?;
        ensure!(found == expected, "{found:?}");
        Ok(())
    })
    .await?;

    host.kill().await?;
    home.patch("Lease", "capwasm", json!({"spec": {"leaseDurationSeconds": 1}})).await?;
    add_crashing_pod(&home).await?;
    cluster.set_paused(true).await?;
    let stored =
        async || anyhow::Ok((kube.list("ToyMachine").await?, home.list("Lease").await?, toy.journal().await?.len()));
    let before = stored().await?;
    the_bundle_has_all_but_the_secrets(&toy).await?;
    assert_eq!(findings(kube, &[]).await?, ["impaired 1 Lease HostDown", "impaired 1 Pod CrashLoopBackOff"]);
    assert_eq!(stored().await?, before);
    Ok(())
}
