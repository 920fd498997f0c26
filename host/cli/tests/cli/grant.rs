//! `capwasm plugin grant`

use capwasm_artifacts::{plugin, root};
use capwasm_e2e::stub;
use serde_json::json;

use crate::{assert_fails, capwasm, documents, printed, write};

#[test]
fn it_prints_all_that_the_plugin_asks_for_and_the_role_that_this_takes() {
    let text = printed(&[&"plugin", &"grant", &plugin("toy")]);
    assert!(text.contains("# List under spec.endpoints: Each toy cloud that an object names\n"), "{text}");
    let [provider, role] = &documents(&text)[..] else { panic!("{text}") };
    let by_hand = documents(&std::fs::read_to_string(root().join("tests/guests/toy/grant.yaml")).unwrap());

    assert_eq!((&provider["metadata"], &role["metadata"]), (&by_hand[0]["metadata"], &by_hand[1]["metadata"]));
    for list in ["kinds", "objects", "secrets", "workload"] {
        assert_eq!(provider["spec"][list], by_hand[0]["spec"][list], "{list}");
    }
    assert_eq!(provider["spec"]["settings"], json!({"defaultZone": "north"}));
    assert!(provider["spec"]["endpoints"].is_null() && provider["spec"]["digest"].is_null(), "{provider}");
    let rule = |resource, verbs: &[&str]| json!({"apiGroups": ["ipam.cluster.x-k8s.io"], "resources": [resource], "verbs": verbs});
    let claims = rule("ipaddressclaims", &["create", "delete", "get", "list", "patch", "watch"]);
    assert_eq!(role["rules"], json!([claims, rule("ipaddresses", &["get"])]));
}

#[test]
fn the_grant_is_named_after_the_file_and_takes_endpoints_and_a_pin() {
    let (directory, wasm) = (tempfile::tempdir().unwrap(), stub::component(&stub::descriptor("small", "1", "Note")));
    let file = write(directory.path(), "renamed.wasm", &wasm);
    let endpoints = ["--endpoint=https://cloud.example", "--endpoint=http://192.0.2.1:8080"];
    let granted = documents(&printed(&[&"plugin", &"grant", &file, &"--pin", &endpoints[0], &endpoints[1]]));

    assert_eq!((granted.len(), &granted[0]["metadata"]["name"]), (1, &json!("renamed")));
    assert_eq!(granted[0]["spec"]["digest"], capwasm_grant::digest(&wasm));
    let expected = json!([{"scheme": "https", "host": "cloud.example", "port": 443}, {"scheme": "http", "host": "192.0.2.1", "port": 8080}]);
    assert_eq!(granted[0]["spec"]["endpoints"], expected);
    assert_fails(&mut capwasm(&[&"plugin", &"grant", &write(directory.path(), "Small_1.wasm", &wasm)]), &["NAME.wasm"]);
}

#[test]
fn a_plugin_is_also_found_by_its_name() {
    let directory = tempfile::tempdir().unwrap();
    let file = write(directory.path(), "small.wasm", stub::component(&stub::descriptor("small", "1", "Note")));
    for command in ["grant", "inspect"] {
        let by_name = printed(&[&"plugin", &command, &"small", &"--plugin-dir", &directory.path()]);
        assert_eq!(by_name, printed(&[&"plugin", &command, &file]));
        let mut misspelt = capwasm(&[&"plugin", &command, &"smal", &"--plugin-dir", &directory.path()]);
        assert_fails(&mut misspelt, &["has no plugin smal, only [small]"]);
    }
}

#[test]
fn an_error_that_nobody_reads_is_no_panic() {
    let (_, closed) = std::io::pipe().unwrap();
    assert_eq!(capwasm(&[&"plugin", &"grant", &"absent.wasm"]).stderr(closed).status().unwrap().code(), Some(1));
}

#[test]
fn a_plugins_words_stay_text_in_its_grant() {
    let words = "x\n---\nkind: ClusterRoleBinding\u{85}a: b\u{2028}c: [d";
    let (directory, mut descriptor) = (tempfile::tempdir().unwrap(), stub::descriptor("sly", "1", "Note"));
    descriptor["permissions"] = json!({"endpoints": [{"description": words}]});
    descriptor["settings"] = json!([
        {"name": "words", "description": words, "default": words},
        {"name": "answer", "description": "", "default": "no"},
    ]);
    let text = printed(&[&"plugin", &"grant", &write(directory.path(), "sly.wasm", stub::component(&descriptor))]);
    let [provider] = &documents(&text)[..] else { panic!("{text}") };
    assert_eq!(provider["spec"]["settings"], json!({"words": words, "answer": "no"}));
    // kubectl's parser ends a line at these too.
    assert!(!text.contains(['\u{85}', '\u{2028}']), "{text:?}");
}

/// A role is applied by an administrator, and aggregated into the host's own.
#[test]
fn no_role_is_printed_for_what_no_grant_can_allow() {
    let (directory, mut descriptor) = (tempfile::tempdir().unwrap(), stub::descriptor("greedy", "1", "Note"));
    descriptor["permissions"] =
        json!({"objects": [{"kind": "WasmProvider.wasm.cluster.x-k8s.io", "verbs": ["patch"]}]});
    let file = write(directory.path(), "greedy.wasm", stub::component(&descriptor));
    assert_fails(&mut capwasm(&[&"plugin", &"grant", &file]), &["greedy.wasm", "spec.objects[0]"]);
}
