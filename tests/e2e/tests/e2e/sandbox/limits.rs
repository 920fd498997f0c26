//! What one call may use, and what it may return.

use anyhow::Result;
use capwasm_e2e::toy::ready_message;
use capwasm_testbed::name;
use futures::future::try_join_all;
use serde_json::json;

use crate::sandbox::steps::{TASK, call, repeat, send, with};
use crate::sandbox::trial::Trial;
use crate::sandbox::world::RUSHED;

const EXCEEDED: &str = "LimitExceeded";

#[tokio::test]
async fn endless_loops_on_every_core_are_stopped() -> Result<()> {
    let trial = Trial::start().await?;
    let why = "more than 1 s of CPU (spec.limits.cpuSeconds)";
    try_join_all([(); 2].map(|()| trial.stopped(json!({"do": "loop"}), EXCEEDED, why))).await.map(drop)
}

#[tokio::test]
async fn memory_grows_only_to_its_limit() -> Result<()> {
    let trial = Trial::start().await?;
    trial.allowed(repeat("allocateMebibytes", "", 24)).await?;
    trial.stopped(repeat("allocateMebibytes", "", 33), EXCEEDED, "32 MiB of memory (spec.limits.memoryMiB)").await
}

#[tokio::test]
async fn a_stack_overflow_or_a_trap_ends_only_the_call() -> Result<()> {
    let trial = Trial::start().await?;
    trial.stopped(repeat("recurse", "", 100_000_000), "PluginTrapped", "it overflowed its stack").await?;
    trial.stopped(json!({"do": "trap"}), "PluginTrapped", "it panicked or aborted").await?;
    trial.allowed(repeat("recurse", "", 1000)).await.map(drop)
}

#[tokio::test]
async fn sleeping_with_a_lock_ends_at_the_time_limit_and_frees_the_lock() -> Result<()> {
    let (trial, lock) = (Trial::start().await?.with(RUSHED), json!({"do": "lock", "key": "hoarded"}));
    let hoarder = trial.begin(json!([lock, repeat("sleepMilliseconds", "", 3_600_000)])).await?;
    trial.world.toy_converges().await?;
    trial.shows(&hoarder, EXCEEDED, "3 s in one call (spec.limits.callSeconds)").await?;
    trial.allowed(json!([lock, repeat("sleepMilliseconds", "", 1)])).await?;
    trial.remove(&hoarder).await
}

#[tokio::test]
async fn a_held_lock_delays_only_the_same_plugins_calls_for_it() -> Result<()> {
    let (trial, lock) = (Trial::start().await?, json!({"do": "lock", "key": "contested"}));
    let server = &trial.world.servers.slow;
    server.set_silent(true);
    let holder = trial.begin(json!([lock, send(&server.url("/holding"))])).await?;
    trial.world.requested(server, "/holding").await?;

    let loser = trial.begin(lock.clone()).await?;
    trial.world.host.wait_for_log("lost the lock contested").await?;
    trial.allowed(json!({"do": "lock", "key": "another"})).await?;
    trial.with(RUSHED).allowed(lock).await?;
    trial.world.toy_converges().await?;

    server.set_silent(false);
    trial.succeeds(&holder).await?;
    trial.succeeds(&loser).await.map(drop)
}

#[tokio::test]
async fn a_flood_of_log_lines_or_output_is_cut_off() -> Result<()> {
    let (trial, kibibyte) = (Trial::start().await?, "x".repeat(1024));
    for channel in ["log", "print", "event"] {
        trial.allowed(repeat(channel, &kibibyte, 3)).await?;
        trial.stopped(repeat(channel, &kibibyte, 900), EXCEEDED, "256 KiB of log (spec.limits.logKiB)").await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_flood_of_host_calls_is_cut_off() -> Result<()> {
    let trial = Trial::start().await?;
    trial.allowed(repeat("callHost", "", 1000)).await?;
    trial.stopped(repeat("callHost", "", 1001), EXCEEDED, "1000 host calls (spec.limits.hostCalls)").await
}

#[tokio::test]
async fn a_huge_or_malformed_result_is_not_stored() -> Result<()> {
    let trial = Trial::start().await?;
    let fine = json!([repeat("reportStatus", r#"{"results": [1]}"#, 1), repeat("reportCondition", "Fine", 1)]);
    assert_eq!(trial.allowed(fine).await?, [1]);
    for (step, why) in [
        (repeat("reportStatus", " ", 1 << 20), "the status patch has 1048576 bytes"),
        (repeat("reportStatus", "{", 1), "the status patch is not JSON"),
        (repeat("reportStatus", "[", 10_000), "the status patch is not JSON"),
        (repeat("reportStatus", "1", 1), "the status patch is not an object"),
        (repeat("reportCondition", "Ready", 1), "condition Ready is the host's"),
        (repeat("reportProviderID", "x", 1), "only a Machine kind can report a provider ID"),
    ] {
        trial.stopped(step, "InvalidResult", why).await?;
    }
    trial.stopped(repeat("fail", "x", 12 << 20), EXCEEDED, "at once (spec.limits.bodyMiB").await?;

    let wordy = trial.begin(repeat("fail", "x", 1 << 20)).await?;
    assert!(ready_message(&trial.shows(&wordy, "Failed", "xxx").await?).len() <= 2048);
    Ok(())
}

#[tokio::test]
async fn a_body_either_way_has_a_limit() -> Result<()> {
    let trial = Trial::start().await?;
    let server = &trial.world.servers.open;
    let post = |bytes: usize| with(send(&server.url("/upload")), json!({"method": "POST", "bodyBytes": bytes}));
    assert_eq!(trial.allowed(json!([post(1 << 20), send(&server.url("/mebibyte"))])).await?, [200, 200]);
    trial.denied(post((1 << 20) + 1), "its body exceeds spec.limits.bodyMiB").await?;
    trial.stopped(send(&server.url("/endless")), "NoAnswer", "the reply exceeds spec.limits.bodyMiB").await
}

#[tokio::test]
async fn a_call_cannot_make_the_host_hold_a_huge_head_bundle_or_selector() -> Result<()> {
    let trial = Trial::start().await?;
    let request = |fields| with(send(&trial.world.servers.open.url("/")), fields);
    trial.allowed(request(json!({"headers": {"x-a": "b"}, "times": 100}))).await?;
    trial.stopped(request(json!({"headers": {"x-a": "b"}, "times": 40_000})), "Invalid", "at most 100 headers").await?;
    trial.stopped(request(json!({"caBundle": "x".repeat(513 << 10)})), "Invalid", "512 KiB of certificates").await?;
    let list = |terms| with(call("list", TASK, ""), json!({"selector": vec!["a=b"; terms].join(",")}));
    trial.allowed(list(10)).await?;
    trial.stopped(list(2000), "Invalid", "a selector has at most 4096 bytes").await
}

#[tokio::test]
async fn a_reply_that_never_ends_times_out() -> Result<()> {
    let trial = Trial::start().await?.with(RUSHED);
    trial.stopped(send(&trial.world.servers.open.url("/unfinished")), "NoAnswer", "no complete answer in time").await
}

#[tokio::test]
async fn a_server_that_never_answers_fails_fast_behind_one_probe_until_it_does() -> Result<()> {
    let trial = Trial::start().await?.with(RUSHED);
    let server = &trial.world.servers.failing;
    let fail = async |path| {
        let task = trial.begin(send(&server.url(path))).await?;
        trial.shows(&task, "NoAnswer", "no complete answer in time").await?;
        trial.remove(&task).await
    };
    server.set_silent(true);
    try_join_all(["/early"; 3].map(&fail)).await?;
    try_join_all(["/late"; 12].map(&fail)).await?;
    assert!(server.requests_with("/late") < 6, "{} of 12 calls waited for it", server.requests_with("/late"));
    trial.world.toy_converges().await?;

    server.set_silent(false);
    trial.allowed(send(&server.url("/again"))).await.map(drop)
}

#[tokio::test]
async fn a_plugins_cache_is_small_and_its_own() -> Result<()> {
    let trial = Trial::start().await?;
    let recall = |key| json!({"do": "recall", "key": key});
    let remember = |key, times| with(repeat("remember", "x", times), json!({"key": key}));
    trial.allowed(json!([remember("ticket", 2), remember("huge", 1 << 20)])).await?;
    assert_eq!(trial.allowed(json!([recall("ticket"), recall("huge")])).await?, [json!("xx"), json!(null)]);
    assert_eq!(trial.with(RUSHED).allowed(recall("ticket")).await?, [json!(null)]);
    Ok(())
}

#[tokio::test]
async fn wasi_has_standard_output_but_no_file_variable_or_socket() -> Result<()> {
    let trial = Trial::start().await?;
    let task = trial.begin(json!([{"do": "lookAround"}, repeat("print", "printed through WASI", 1)])).await?;
    let nothing = json!({"variables": [], "arguments": ["plugin"], "directories": [], "tcp": "access-denied", "udp": "access-denied"});
    assert_eq!(trial.succeeds(&task).await?[0], nothing);
    assert!(trial.world.host.wait_for_log("printed through WASI").await?.contains(name(&task)));
    Ok(())
}
