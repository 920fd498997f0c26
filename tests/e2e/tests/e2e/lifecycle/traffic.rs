//! Where a plugin's requests go, and the record that they leave.

use std::collections::BTreeSet;

use anyhow::Result;
use capwasm_e2e::proxy::Proxy;
use capwasm_testbed::text;
use serde_json::json;

use crate::lifecycle::installation::{Installation, logged};

#[tokio::test]
async fn each_mutating_call_leaves_one_audit_line_and_a_read_leaves_none() -> Result<()> {
    let site = Installation::with_toy().await?;
    let host = site.host().start().await?;
    site.machine(&site.cluster().await?, "m", json!({"diskGiB": 1})).await?;
    site.converges("audited").await?;
    site.remove("ToyMachine", "m").await?;
    host.terminate().await?;

    let (mut lines, journal) = (logged(&host, "audit"), site.journal().await?);
    assert!(lines.iter().all(|line| line.contains("toy") && line.contains(site.kube.namespace())), "{lines:#?}");
    let count = |words: &str| lines.iter().filter(|line| line.contains(words)).count();
    // The login is a POST, which the grant lists as a read.
    let is_read = |call: &str| call.starts_with("List") || call == "Login";
    let mutations = journal.iter().filter(|request| !is_read(text(&request["call"]))).count();
    assert_eq!(count(&site.cloud.endpoint), mutations, "{lines:#?}");
    for (method, path) in [("POST", "servers"), ("PATCH", "servers/"), ("DELETE", "servers/"), ("DELETE", "disks/")] {
        assert_eq!(count(&format!("{method} {}/{path}", site.cloud.endpoint)), 1, "{method} {path} in {lines:#?}");
    }
    assert_eq!(count("create ToyDisk"), 1, "{lines:#?}");
    lines.retain(|line| !line.contains(&site.cloud.endpoint) && !line.contains("create ToyDisk"));
    assert!(!lines.is_empty() && lines.iter().all(|line| line.contains("delete ToyDisk")), "{lines:#?}");
    Ok(())
}

#[tokio::test]
async fn proxy_variables_are_ignored_with_a_warning_and_the_grants_proxy_carries_workload_traffic() -> Result<()> {
    let site = Installation::with_toy().await?;
    let (ambient, granted) = (Proxy::start().await?, Proxy::start().await?);
    let host = site.host().env("HTTPS_PROXY", &ambient.url).start().await?;
    let (cluster, mut kubeconfig) = (site.cluster().await?, site.own_kubeconfig()?);
    // Two names for one API server, to tell its two parts apart.
    let management = text(&kubeconfig["clusters"][0]["cluster"]["server"]).replace("https://", "");
    let workload = management.replace("127.0.0.1", "localhost");
    kubeconfig["clusters"][0]["cluster"]["server"] = format!("https://{workload}").into();
    site.store_kubeconfig("c", &kubeconfig).await?;
    let node = site.machine_with_node(&cluster).await?;
    site.labelled(&node).await?;
    let warnings = logged(&host, "HTTPS_PROXY");
    assert!(matches!(&warnings[..], [only] if only.contains("WARN") && only.contains("proxy")), "{warnings:#?}");

    site.change_grant("toy", json!({"workloadProxy": granted.url})).await?;
    site.edit("Node", &node, json!({"labels": null})).await?;
    site.set_note(&node, "look again").await?;
    site.labelled(&node).await?;
    assert_eq!(BTreeSet::from_iter(granted.tunnels()), [workload].into());
    // As with kubectl, the variables do count for the host's own kubeconfig.
    assert!(ambient.tunnels().iter().all(|target| *target == management), "{:?}", ambient.tunnels());
    Ok(())
}
