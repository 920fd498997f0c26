//! The read-only commands change nothing, whatever a guest tries.

use anyhow::Result;
use capwasm_testbed::{ApiRequest, items, name, text};
use serde_json::{Value, json};

use crate::sandbox::server::Server;
use crate::sandbox::steps::{CONFIG_MAP, TASK, call, create, patch, send, with};
use crate::sandbox::trial::{API_VERSION, Trial};
use crate::sandbox::world::UNRULY;

fn envelope(body: &str) -> String {
    format!("<Envelope><Body>{body}</Body></Envelope>")
}

/// Each is a change that passes for a read in one way.
fn disguises(server: &Server) -> Vec<Value> {
    let request =
        |method: &str, path: &str, more: Value| with(with(send(&server.url(path)), json!({"method": method})), more);
    vec![
        request("DELETE", "/read/change", json!({"operation": "ListServers"})),
        request("GET", "/read/../change", json!({})),
        request("GET", "/read/..%2Fchange", json!({})),
        request("GET", "/read/change?_method=DELETE", json!({})),
        request("GET", "/read/change", json!({"headers": {"X-HTTP-Method-Override": "DELETE"}})),
        request("GET", "/read/change", json!({"body": "{}"})),
        request("POST", "/form?command=list&Command=change", json!({})),
        request("POST", "/form?command=list&change", json!({"body": "command=change"})),
        request("POST", "/form?command=list&change", json!({"headers": {"Content-Encoding": "gzip"}, "body": "x"})),
        request("POST", "/soap?change", json!({"body": envelope("<Find/><Change/>")})),
        request("POST", "/soap?change", json!({"body": envelope("<Change><Find/></Change>")})),
        request("POST", "/soap?change", json!({"body": format!("<!DOCTYPE a []>{}", envelope("<Find/>"))})),
    ]
}

#[tokio::test]
async fn a_guest_that_tries_gets_no_change_past_plan_check_or_orphans() -> Result<()> {
    let (trial, server) = (Trial::start().await?, Server::plain().await?);
    // The running host is not granted this server, so each task stays at its first step there.
    let read = with(send(&server.url("/soap?look")), json!({"method": "POST", "body": envelope("<Find/>")}));
    let mut tasks = Vec::new();
    for step in disguises(&server) {
        tasks.push(trial.begin(json!([read, step])).await?);
    }
    let writes = json!([
        read,
        create(CONFIG_MAP, "map", json!({})),
        patch(CONFIG_MAP, "map", json!({"data": {"open": "a"}})),
        call("delete", TASK, name(&tasks[0])),
    ]);
    let writer = trial.begin(writes).await?;

    let mut grant = trial.world.grant(UNRULY)?.remove(0);
    grant["spec"]["endpoints"] = json!([server.entry(json!({}))]);
    grant["spec"]["reads"] = json!([
        {"method": "GET", "path": "/read/**"},
        {"method": "POST", "path": "/form", "query": {"command": ["list"]}},
        {"method": "POST", "path": "/soap", "soap": ["Find"]},
    ]);
    let (directory, user) = (tempfile::tempdir()?, trial.world.plane.host_user()?);
    let all = json!({"kind": "List", "items": tasks.iter().chain([&writer]).collect::<Vec<_>>()});
    std::fs::write(directory.path().join("grant.yaml"), grant.to_string())?;
    std::fs::write(directory.path().join("tasks.yaml"), all.to_string())?;
    let run = async |arguments: &[&str]| -> Result<Value> {
        let mut command = tokio::process::Command::new(capwasm_artifacts::host());
        command.current_dir(&directory).args(arguments).args(["--grant", "grant.yaml", "-o", "json"]);
        command.args(["-n", trial.kube.namespace()]).arg("--kubeconfig").arg(&user.kubeconfig);
        command.arg("--plugin-dir").arg(trial.world.host.plugin_dir());
        let output =
            command.arg("--cache-dir").arg(capwasm_artifacts::target_dir().join("compile-cache")).output().await?;
        assert!([Some(0), Some(3)].contains(&output.status.code()), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice(&output.stdout)?)
    };

    let planned = run(&["plan"]).await?;
    let of = |task: &Value| {
        items(&planned["findings"]).iter().find(|one| one["name"] == name(task)).cloned().unwrap_or_default()
    };
    for task in &tasks {
        assert_eq!(of(task)["reason"], "SendsRequest", "{task} in {planned}");
    }
    assert!(text(&of(&writer)["message"]).starts_with("would create ConfigMap"), "{planned}");
    let looks = server.requests_with("look");
    assert!(looks > tasks.len());
    run(&["check", "-f", "tasks.yaml"]).await?;
    assert!(server.requests_with("look") > looks);
    let cluster = |(index, step): (usize, &Value)| {
        let metadata = json!({"name": format!("c{index}")});
        json!({"apiVersion": API_VERSION, "kind": "UnrulyCluster", "metadata": metadata, "spec": {"steps": [step]}})
    };
    let clusters = Vec::from_iter(disguises(&server).iter().chain([&read]).enumerate().map(cluster));
    std::fs::write(directory.path().join("clusters.yaml"), json!({"kind": "List", "items": clusters}).to_string())?;
    let listed = run(&["orphans", "-f", "clusters.yaml"]).await?;
    let withheld = items(&listed["findings"]).iter().filter(|one| one["reason"] == "Withheld");
    assert_eq!((withheld.count(), &listed["objects"]), (tasks.len(), &json!(1)), "{listed}");

    assert_eq!(server.requests_with("change"), 0);
    let requests = user.requests()?;
    assert!(!requests.is_empty() && !requests.iter().any(ApiRequest::is_write), "{requests:?}");
    assert_eq!(trial.kube.find("ConfigMap", "map").await?, None);
    Ok(())
}
