//! `capwasm plugin inspect`

use capwasm_artifacts::plugin;
use capwasm_e2e::stub;
use serde_json::{Value, json};

use crate::{assert_fails, capwasm, printed, write};

#[test]
fn the_summary_shows_what_a_plugin_is_and_all_that_it_asks_for() {
    let summary = printed(&[&"plugin", &"inspect", &plugin("toy")]);
    let digest = capwasm_grant::digest(&std::fs::read(plugin("toy")).unwrap());
    assert!(summary.starts_with(&format!("toy 1.0.0+build.a\n{digest}\n")), "{summary}");
    for line in [
        "ToyMachine.infrastructure.cluster.x-k8s.io (v1alpha1): machine",
        "defaultZone = \"north\": The zone of a Machine that names no failure domain.",
        "Each toy cloud that an object names",
        "IPAddress.ipam.cluster.x-k8s.io: get",
        "named by ToyDisk at spec.cloud.credentialsSecret: read",
        "Node: get, patch; labels toy.example/role",
        "Memory:",
    ] {
        assert!(summary.lines().any(|shown| shown.trim() == line), "{line} in\n{summary}");
    }
}

#[test]
fn as_json_it_is_what_describe_returned() {
    let (directory, mut descriptor) = (tempfile::tempdir().unwrap(), stub::descriptor("small", "0.3", "Note"));
    descriptor["permissions"] = json!({"lookups": ["*.example"]});
    let file = write(directory.path(), "Any Name", stub::component(&descriptor));
    let shown = printed(&[&"plugin", &"inspect", &file, &"-o", &"json"]);
    assert_eq!(serde_json::from_str::<Value>(&shown).unwrap(), descriptor);
}

#[test]
fn a_plugins_words_cannot_steer_the_terminal_or_pose_as_another_line() {
    let (directory, mut descriptor) = (tempfile::tempdir().unwrap(), stub::descriptor("sly", "1", "Note"));
    descriptor["permissions"] = json!({"endpoints": [{"description": "nothing\u{1b}[8m\u{9b}2J\r\nKinds:"}]});
    let summary = printed(&[&"plugin", &"inspect", &write(directory.path(), "sly.wasm", stub::component(&descriptor))]);
    assert!(!summary.contains(|character: char| character.is_control() && character != '\n'), "{summary:?}");
    assert_eq!(summary.lines().filter(|line| *line == "Kinds:").count(), 1, "{summary}");
}

#[test]
fn a_file_that_is_no_plugin_gets_one_line_from_every_command() {
    let descriptor = stub::descriptor("broken", "1", "Note");
    let whole = stub::component(&descriptor);
    for (content, cause) in [
        (Vec::new(), "the file is empty"),
        (b"#!/bin/sh\n".to_vec(), "not WebAssembly"),
        (b"\0asm\x01\0\0\0".to_vec(), "a core WebAssembly module, not a component"),
        (whole[..whole.len() / 2].to_vec(), "truncated"),
        (whole[..8].to_vec(), "does not export capwasm:provider/descriptor@0.1.1"),
        (stub::component_for_interface(&descriptor, "0.2.0"), "this host runs capwasm:provider@0.1.1"),
        (stub::component(&json!({"name": "broken", "version": 1})), "version: invalid type"),
    ] {
        let directory = tempfile::tempdir().unwrap();
        let file = write(directory.path(), "broken.wasm", content);
        let words = [file.to_str().unwrap(), cause];
        assert_fails(&mut capwasm(&[&"plugin", &"inspect", &file]), &words);
        assert_fails(&mut capwasm(&[&"plugin", &"grant", &file]), &words);
        assert_fails(&mut capwasm(&[&"crds", &"--plugin-dir", &directory.path()]), &words);
    }
}

#[test]
fn a_path_that_is_no_file_gets_one_line() {
    let directory = tempfile::tempdir().unwrap();
    assert_fails(
        &mut capwasm(&[&"plugin", &"inspect", &directory.path().join("absent.wasm")]),
        &["absent.wasm", "No such"],
    );
    assert_fails(&mut capwasm(&[&"plugin", &"inspect", &directory.path()]), &["Is a directory"]);
}
