//! Guards that need no cluster: what names resolve to, the memory of all plugins, and the pure exports.
//! The others are tested in `tests/e2e/tests/e2e/sandbox`.

mod world;

use capwasm_contract::Verdict;
use capwasm_runtime::ReviewError;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use world::pass;

/// Answers one request, and returns its head.
async fn serve(listener: &TcpListener) -> String {
    let (mut stream, mut head) = (BufReader::new(listener.accept().await.unwrap().0), String::new());
    while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head).await.unwrap() > 0 {}
    stream.write_all(b"HTTP/1.1 204 No Content\r\nconnection: close\r\n\r\n").await.unwrap();
    head
}

fn message(verdict: &Verdict) -> &str {
    verdict.cause().map_or("", |cause| &cause.message)
}

#[tokio::test]
async fn a_granted_name_that_resolves_to_this_machine_is_dialled_only_if_its_address_is_granted_too() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let granting = |hosts: &[&str]| {
        let entries: Vec<Value> =
            hosts.iter().map(|host| json!({"scheme": "http", "host": host, "port": port})).collect();
        json!({"endpoints": entries})
    };
    let send = |path| json!({"do": "send", "url": format!("http://cloud.test:{port}/{path}")});

    for hosts in [&["cloud.test"][..], &["*.test", "127.0.0.0/8"], &["*"]] {
        let verdict = pass(granting(hosts), send("denied")).await;
        let why = "it resolves to 127.0.0.1, which spec.endpoints would need to name exactly";
        assert!(message(&verdict).contains(why), "{hosts:?}: {verdict:?}");
    }
    // No resolver but the test's knows the name, so the address dialled can only be the one that was checked.
    let (head, ()) = tokio::join!(serve(&listener), async {
        assert_eq!(pass(granting(&["*.test", "127.0.0.1"]), send("allowed")).await, Verdict::Done(None));
    });
    assert!(head.starts_with("GET /allowed ") && head.contains(&format!("host: cloud.test:{port}")), "{head}");
}

#[tokio::test]
async fn a_generous_grant_does_not_lift_the_hosts_own_memory_budget() {
    let allocate = |mebibytes| {
        pass(json!({"limits": {"memoryMiB": 1024}}), json!({"do": "allocateMebibytes", "times": mebibytes}))
    };
    let verdict = allocate(world::BUDGET_MIB).await;
    assert!(message(&verdict).contains("used up the host's memory budget"), "{verdict:?}");
    assert_eq!(allocate(world::BUDGET_MIB / 2).await, Verdict::Done(None));
}

#[tokio::test]
async fn a_call_finds_nothing_that_an_earlier_one_left_in_memory() {
    // More calls than the pool has idle places, each writing more than stays resident.
    for _ in 0..20 {
        assert_eq!(pass(json!({}), json!({"do": "stainMebibytes", "times": 1})).await, Verdict::Done(None));
    }
}

#[tokio::test]
async fn defaulting_and_conversion_may_change_a_spec_but_not_which_secret_it_names() {
    let reference = json!({"kind": "UnrulyTask.infrastructure.cluster.x-k8s.io", "path": "spec.secretName"});
    let plugin = world::plugin(json!({"secrets": [{"referencedBy": reference, "verbs": ["read"]}]})).await;
    let rewrite = async |fields: Value| {
        let task = world::task(json!({"secretName": "given", "rewrite": fields})).into();
        let converted = plugin.convert(&task, "infrastructure.cluster.x-k8s.io/v2").await;
        [plugin.defaulted_spec(&task).await, converted.map(|text| json!(text)["spec"].take())]
    };
    for result in rewrite(json!({"size": "small"})).await {
        assert_eq!(result.unwrap()["size"], "small");
    }
    for result in rewrite(json!({"secretName": "other"})).await {
        assert!(matches!(result, Err(ReviewError::Refused(why)) if why.contains("it would name Secret default/other")));
    }
}

#[tokio::test]
async fn a_review_that_runs_out_of_memory_is_stopped_and_not_refused() {
    let plugin = world::plugin(json!({"limits": {"memoryMiB": 2}})).await;
    let result = plugin.defaulted_spec(&world::task(json!({"padding": "x".repeat(2 << 20)})).into()).await;
    assert!(matches!(&result, Err(ReviewError::Stopped(why)) if why.contains("memoryMiB")), "{:?}", result.err());
}
