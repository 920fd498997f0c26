//! Where requests may go.

use super::world::{API_SERVER, UNRESOLVED, World};
use super::*;
use crate::locked;
use std::time::Duration;

const OPEN: &str = "http://127.0.0.1:1000/";

fn granting(endpoints: Value) -> (World, Gate) {
    let world = World::granting(|spec| spec["endpoints"] = endpoints);
    (world.clone(), world.pass(json!({})))
}

fn entry(host: &str, port: u16) -> Value {
    json!({"scheme": "http", "host": host, "port": port})
}

#[tokio::test]
async fn only_the_granted_scheme_host_and_port_are_called() {
    let (world, mut gate) =
        granting(json!([entry("127.0.0.1", 1000), entry("localhost", 1000), entry("127.0.0.1", 2000)]));
    let granted = [OPEN, "http://localhost:1000/"];
    for url in granted {
        gate.allowed(send(url)).await;
    }
    for (url, why) in [
        ("http://127.0.0.1:3000/", r#"spec.endpoints would need {scheme: http, host: "127.0.0.1", port: 3000}"#),
        ("https://127.0.0.1:1000/", "would need {scheme: https,"),
        ("ftp://127.0.0.1:1000/", "the scheme ftp is not http or https"),
        ("http://localhost:2000/", r#"would need {scheme: http, host: "localhost""#),
    ] {
        gate.refused(send(url), why).await;
    }
    assert_eq!(world.urls(), granted);
}

#[tokio::test]
async fn no_header_method_or_userinfo_leads_to_another_server() {
    let (world, mut gate) = granting(json!([entry("127.0.0.1", 1000)]));
    gate.refused(request("GET", OPEN, &[("HOST", "localhost")]), "only the host may set the HOST header").await;
    gate.refused(request("GET", OPEN, &[("Transfer-Encoding", "chunked")]), "only the host may set").await;
    gate.refused(request("CONNECT", OPEN, &[]), "the method must be one of").await;
    gate.refused(send("http://127.0.0.1:1000@127.0.0.1:3000/"), "a URL may not hold a user name or password").await;
    assert!(world.urls().is_empty());
}

#[tokio::test]
async fn a_wildcard_or_range_reaches_neither_this_machine_nor_the_api_server() {
    let (world, mut gate) =
        granting(json!([entry("*", 1000), entry("127.0.0.0/8", 1000), entry("192.0.2.0/24", 1000)]));
    for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]", &API_SERVER.to_string()] {
        gate.refused(send(&format!("http://{host}:1000/")), "spec.endpoints would need").await;
    }
    gate.allowed(send("http://192.0.2.2:1000/")).await;
    assert_eq!(world.urls(), ["http://192.0.2.2:1000/"]);
}

#[tokio::test]
async fn a_rate_limit_spaces_requests_out_and_turns_away_those_that_would_wait_too_long() {
    let (world, mut gate) = granting(json!([
        {"host": "paced.example", "rateLimit": {"perSecond": 2}},
        {"host": "rationed.example", "rateLimit": {"perSecond": 0.001, "burst": 2}},
    ]));
    for _ in 0..4 {
        gate.allowed(send("https://paced.example/")).await;
    }
    assert_eq!(*locked(&world.slept), Duration::from_millis(1500));

    let rationed = send("https://rationed.example/");
    for _ in 0..2 {
        gate.allowed(rationed.clone()).await;
    }
    gate.stopped(rationed, ErrorCode::Unreachable, "waiting under spec.endpoints[1].rateLimit").await;
    assert_eq!(world.urls().len(), 6);
}

#[tokio::test]
async fn a_lookup_that_keeps_timing_out_stops_holding_up_passes() {
    let (world, mut gate) = granting(json!([{"host": UNRESOLVED}, {"host": "other.example"}]));
    for _ in 0..10 {
        gate.stopped(send(&format!("https://{UNRESOLVED}/")), ErrorCode::Unreachable, "").await;
    }
    assert_eq!(*locked(&world.slept), Duration::from_secs(30));
    gate.allowed(send("https://other.example/")).await;
}
