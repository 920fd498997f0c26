//! Probes, metrics and the log.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use capwasm_e2e::toy::Toy;
use capwasm_testbed::{free_port, text, wait};
use serde_json::{Value, json};

async fn get(url: &str, token: Option<&str>) -> Result<(u16, String)> {
    let client = reqwest::Client::builder().no_proxy().tls_danger_accept_invalid_certs(true).build()?;
    let reply = token.iter().fold(client.get(url), |request, token| request.bearer_auth(token)).send().await?;
    Ok((reply.status().as_u16(), reply.text().await?))
}

fn metric_names(text: &str) -> BTreeSet<&str> {
    text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        .filter(|word| word.starts_with("capwasm_"))
        .collect()
}

#[tokio::test]
async fn probes_answer_and_metrics_count_what_plugins_do_for_those_who_may_see_them() -> Result<()> {
    let toy = Toy::without_host().await?;
    let [health, metrics] = [free_port()?, free_port()?].map(|port| format!("127.0.0.1:{port}"));
    let host = toy.host().args(["--health-addr", &health, "--diagnostics-address", &metrics, "--logging-format=json"]);
    let host = host.start().await?;
    wait::until("the host to be ready", || async {
        ensure!(get(&format!("http://{health}/readyz"), None).await?.0 == 200);
        Ok(())
    })
    .await?;
    assert_eq!(get(&format!("http://{health}/healthz"), None).await?, (200, "ok\n".to_owned()));
    toy.machine(&toy.cluster().await?, "m", json!({})).await?;
    let mut elsewhere = toy.object("ToyMachineTemplate", "elsewhere", json!({}));
    elsewhere["spec"]["template"]["spec"]["cloud"]["url"] = json!(format!("https://{health}"));
    toy.kube.create(&elsewhere).await?;
    toy.reason("ToyMachineTemplate", "elsewhere", "NotGranted").await?;

    let url = format!("https://{metrics}/metrics");
    let token = |kubeconfig: &[u8]| {
        anyhow::Ok(text(&serde_json::from_slice::<Value>(kubeconfig)?["users"][0]["user"]["token"]).to_owned())
    };
    let administrator = token(&std::fs::read(toy.kube.kubeconfig())?)?;
    let unentitled = token(&std::fs::read(toy.plane.host_user()?.kubeconfig)?)?;
    for (token, status) in [(None, 401), (Some("unknown"), 401), (Some(&*unentitled), 403)] {
        assert_eq!(get(&url, token).await?.0, status);
    }
    let exposed = wait::until("the refusal to be counted", || async {
        let exposed = get(&url, Some(&administrator)).await?.1;
        ensure!(
            exposed.contains("capwasm_refusals_total") && !exposed.contains("capwasm_refusals_total{plugin=\"toy\"} 0"),
            "{exposed}"
        );
        Ok(exposed)
    })
    .await?;
    for series in [
        r#"capwasm_passes_total{plugin="toy",kind="ToyMachine",result="done"} "#,
        r#"capwasm_http_requests_total{plugin="toy",code="200"} "#,
        "capwasm_traps_total{plugin=\"toy\"} 0\n",
        "capwasm_plugin_ready{plugin=\"toy\"} 1\n",
        "capwasm_leader 1\n",
        "capwasm_objects{plugin=\"toy\",kind=\"ToyMachine\"} 1\n",
        "capwasm_objects_not_ready{plugin=\"toy\",kind=\"ToyMachineTemplate\",reason=\"NotGranted\"} 1\n",
        r#"capwasm_endpoint_requests_total{plugin="toy",endpoint="https://127.0.0.1:"#,
    ] {
        assert!(exposed.contains(series), "{series} in {exposed}");
    }

    // This host serves no webhook and deletes nothing, so these have no series.
    let unused =
        ["capwasm_webhook_requests_total", "capwasm_objects_deleting", "capwasm_objects_deleting_oldest_seconds"];
    let known: BTreeSet<_> = metric_names(&exposed).into_iter().chain(unused).collect();
    for file in ["deploy/monitoring/alerts.yaml", "deploy/monitoring/dashboard.json", "docs/operations.md"] {
        let content = std::fs::read_to_string(capwasm_artifacts::root().join(file))?;
        assert_eq!(metric_names(&content).difference(&known).next(), None, "in {file}");
    }

    let lines: Vec<Value> = host.log().lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    assert!(lines.iter().any(|line| line["target"] == "audit" && line["plugin"] == "toy"), "{lines:?}");
    Ok(())
}

#[tokio::test]
async fn insecure_diagnostics_need_no_token_and_a_port_in_use_is_one_clear_line() -> Result<()> {
    let (toy, address) = (Toy::without_host().await?, format!("127.0.0.1:{}", free_port()?));
    let host = toy.host().args(["--insecure-diagnostics=true", "--diagnostics-address", &address]);
    let _first = host.clone().start().await?;
    let (status, exposed) =
        wait::until("metrics", || async { get(&format!("http://{address}/metrics"), None).await }).await?;
    assert!(status == 200 && exposed.ends_with("# EOF\n"), "{exposed}");

    let second = host.start().await?;
    assert_eq!(second.process().exit_status().await?.code(), Some(1));
    assert!(second.log().starts_with(&format!("error: cannot listen on {address} for metrics")), "{}", second.log());
    Ok(())
}
