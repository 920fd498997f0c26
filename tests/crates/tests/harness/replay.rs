use crate::{Draft, assert_has, plugin, run, scenarios_of};
use base64::{Engine, prelude::BASE64_STANDARD};
use capwasm_harness::replay::{Replay, replay};
use capwasm_harness::{Suite, cache_beside, compile};
use capwasm_runtime::call::{Call, HttpResponse, Reply};
use capwasm_runtime::recording::Recording;
use capwasm_runtime::{Compiler, Runtime};
use std::path::{Path, PathBuf};

/// The recordings of a suite's passes, oldest first.
pub fn record(suite: Suite, directory: &Path) -> Vec<PathBuf> {
    let report = run(&suite.only("steps").record(directory));
    assert!(report.passed(), "{report:?}");
    let mut files: Vec<_> = directory.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

/// The pass in which a plugin takes a 503 for "there is no server", and then cannot create one.
pub fn recorded_bug(directory: &Path) -> PathBuf {
    let draft = Draft::new(
        "version: 1
settings: {flaw: reads-error-as-absence}
simulator: toy
steps:
- reply: {when: {path: /servers}, times: 2, status: 503}
- include: flawed/machine.yaml",
    );
    let files = record(draft.suite("flawed"), directory);
    files.into_iter().find(|file| Recording::read(file).unwrap().outcome.verdict.is_failure()).unwrap()
}

fn replay_all(guest: &str, recordings: &[Recording]) -> Vec<Replay> {
    let wasm = plugin(guest);
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let runtime = Runtime::new(Compiler { cache_dir: cache_beside(&wasm), child: None }).unwrap();
        let module = compile(&runtime, &wasm).await.unwrap();
        futures::future::join_all(recordings.iter().map(|recording| replay(&module, recording))).await
    })
}

#[test]
fn every_pass_of_the_toy_replays_the_same_with_no_secret_in_its_file() {
    let directory = tempfile::tempdir().unwrap();
    let files = record(Suite::new(plugin("toy")).scenarios(scenarios_of("toy")), directory.path());
    assert!(files.len() > 50, "{files:?}");
    for text in files.iter().map(|file| std::fs::read_to_string(file).unwrap()) {
        for secret in ["simulated-toy-password", "the-new-password", "scripted-session", "bootstrap-token-of"] {
            assert!(!text.contains(secret) && !text.contains(&BASE64_STANDARD.encode(secret)), "{secret} is in {text}");
        }
    }
    let recordings: Vec<_> = files.iter().map(|file| Recording::read(file).unwrap()).collect();
    for replay in replay_all("toy", &recordings) {
        assert_eq!(replay.divergence, None, "{replay}");
    }
}

#[test]
fn what_a_request_or_reply_calls_secret_is_masked_wherever_else_it_turns_up() {
    let draft = Draft::on_unruly(
        "[{do: send, url: '${ENDPOINT}/login?signature=signed%2Bby-me'}, {do: echo, value: signed+by-me},
    {do: echo, value: issued/token}, {do: tell}]",
        "- reply: {body: {x-auth-token: issued/token, client_secret: never-read, name: no-secret}}
- reconcile: UnrulyTask/t",
    );
    let text = std::fs::read_to_string(&record(draft.suite("unruly"), &draft.beside("recordings"))[0]).unwrap();
    assert_has(&text, &["no-secret", "in a line:"]);
    for secret in ["by-me", "issued/token", "never-read"] {
        assert!(!text.contains(secret), "{secret} is in {text}");
    }
}

#[test]
fn a_replay_shows_where_a_plugin_does_something_else() {
    let directory = tempfile::tempdir().unwrap();
    let recorded = Recording::read(&recorded_bug(directory.path())).unwrap();
    let [mut fixed, mut shorter, mut healthy] = [(); 3].map(|()| recorded.clone());
    fixed.invocation.settings[0].1 = "none".to_owned();
    shorter.exchanges.pop();
    let body = br#"{"id": "server-9", "name": "m1", "tag": "", "note": ""}"#.to_vec();
    let created = HttpResponse { status: 200, reason: String::new(), headers: Vec::new(), body };
    healthy.exchanges.last_mut().unwrap().answer = Ok(Reply::Http(created));

    let replays = replay_all("flawed", &[recorded, fixed, shorter, healthy]);
    let [same, fixed, shorter, healthy] = [0, 1, 2, 3].map(|index| replays[index].to_string());
    assert_has(
        &same,
        &["#10 GET /servers: 503", "#11 POST /servers: 503", "result: transient error", "same as recorded"],
    );
    assert_has(&fixed, &["diverges from the recording at the end: it leaves out POST /servers"]);
    assert_has(&shorter, &["at call #11: POST /servers, where the recording has no more"]);
    assert_has(&healthy, &["diverges from the recording in the result", "toy:///server-9"]);
}

#[test]
fn a_recording_stops_at_a_call_that_would_make_it_too_large() {
    let body = "x".repeat(3 << 20);
    let draft =
        Draft::on_toy(&format!("- reply: {{when: {{path: /zones}}, body: {body}}}\n- reconcile: ToyCluster/c1"));
    let first = &record(draft.suite("toy"), &draft.beside("recordings"))[0];
    let recording = Recording::read(first).unwrap();
    assert!(recording.truncated && first.metadata().unwrap().len() < 1 << 20);
    assert_has(&replay_all("toy", &[recording])[0].to_string(), &["lacks its last calls", "GET /zones: not in the"]);
}

#[test]
fn any_bytes_survive_being_written_and_read() {
    for value in [&b""[..], "é\n".as_bytes(), &[0xff, 0, 0x80]] {
        let call = Call::CacheSet { key: String::new(), value: value.to_vec(), seconds: 1 };
        assert_eq!(serde_json::from_str::<Call>(&serde_json::to_string(&call).unwrap()).unwrap(), call);
    }
}
