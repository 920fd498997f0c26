//! `plugin new`, `plugin build` and `completions`, as far as they compile nothing.

use crate::{assert_fails, capwasm, documents, printed, write};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

fn new_project(directory: &Path, options: &[&str]) {
    let output = capwasm(&[&"plugin", &"new", &"my-cloud", &"--dir", &directory]).args(options).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn building(directory: &Path) -> Command {
    let mut command = capwasm(&[&"plugin", &"build", &directory]);
    command.envs(std::env::vars_os().filter(|(name, _)| name != "RUSTC"));
    command
}

fn texts(directory: &Path) -> Vec<String> {
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { texts(&path) } else { vec![fs::read_to_string(path).unwrap()] }).collect()
}

#[test]
fn a_new_project_has_its_name_throughout_and_the_sdk_that_was_named() {
    let directory = tempfile::tempdir().unwrap();
    new_project(directory.path(), &["--sdk", "https://git.test/capwasm#v1"]);
    let all = texts(directory.path()).concat();
    for part in ["MyCloudMachineTemplate", r#"capwasm-sdk = { git = "https://git.test/capwasm", rev = "v1" }"#] {
        assert!(all.contains(part), "{part}");
    }
    for placeholder in ["{{name}}", "{{Name}}", "{{snake_name}}", "{{sdk}}"] {
        assert!(!all.contains(placeholder), "{placeholder}");
    }
    let lines = texts(&directory.path().join("src")).concat().lines().count();
    assert!(lines < 300, "the provider has {lines} lines");
}

#[test]
fn a_new_project_takes_any_token_and_keeps_the_signing_key_out_of_git() {
    for language in ["rust", "go", "python"] {
        let directory = tempfile::tempdir().unwrap();
        new_project(directory.path(), &["--lang", language]);
        let read = |name: &str| fs::read_to_string(directory.path().join(name)).unwrap();
        let (cluster, token) = (read("cluster.yaml"), r#"*a"b\c': #d"#);
        let secret = cluster.split_once("---").unwrap().0.replace("${CLOUD_TOKEN}", token);
        assert_eq!(documents(&secret)[0]["stringData"]["token"], token);
        assert!(read(".gitignore").lines().any(|line| line == "cosign.key"));
    }
}

#[test]
fn a_file_in_the_way_is_kept_and_nothing_is_written() {
    let directory = tempfile::tempdir().unwrap();
    write(directory.path(), "grant.yaml", "mine");
    assert_fails(&mut capwasm(&[&"plugin", &"new", &"a", &"--dir", &directory.path()]), &["grant.yaml exists"]);
    assert_eq!(texts(directory.path()), ["mine"]);
}

#[test]
fn a_bad_name_or_sdk_is_refused_before_anything_is_written() {
    let directory = tempfile::tempdir().unwrap();
    for (arguments, fault) in [
        (&["My_Cloud"][..], "lower-case letters"),
        (&["a", "--sdk", "missing"], "neither a git URL"),
        (&["a", "--lang", "python", "--sdk", "https://git.test/capwasm"], "--sdk is for Rust"),
    ] {
        let output = capwasm(&[&"plugin", &"new"]).args(arguments).current_dir(&directory).output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(fault), "{output:?}");
    }
    assert_eq!(directory.path().read_dir().unwrap().count(), 0);
}

#[test]
fn build_says_what_to_install() {
    let directory = tempfile::tempdir().unwrap();
    new_project(directory.path(), &[]);
    let mut without_rust = capwasm(&[&"plugin", &"build", &directory.path()]);
    assert_fails(without_rust.env("PATH", directory.path()), &["rustc is not on PATH", "rustup"]);

    let bare = write(directory.path(), "rustc-with-no-targets", "#!/bin/sh\nexec rustc --sysroot . \"$@\"\n");
    fs::set_permissions(&bare, fs::Permissions::from_mode(0o755)).unwrap();
    for (options, target) in [(&[][..], "wasm32-unknown-unknown"), (&["--target", "wasm32-wasip2"], "wasm32-wasip2")] {
        let advice = format!("`rustup target add {target}`");
        assert_fails(building(directory.path()).args(options).env("RUSTC", &bare), &[&advice]);
    }
}

#[test]
fn build_says_why_a_directory_is_no_plugin() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    assert_fails(&mut building(directory), &["holds no project", "capwasm plugin new"]);
    write(directory, "Cargo.toml", "[workspace]\n");
    assert_fails(&mut building(directory), &["has no [package]"]);
    write(directory, "Cargo.toml", "[package]\nname = 'a'\nedition = '2024'\n[lib]\npath = 'a.rs'\n[workspace]\n");
    assert_fails(&mut building(directory), &["needs crate-type = [\"cdylib\"]"]);
}

#[test]
fn bash_completes_commands_options_and_values() {
    let directory = tempfile::tempdir().unwrap();
    let script = write(directory.path(), "completions", printed(&[&"completions", &"bash"]));
    let offered = |line: &str| {
        let ask = r#"source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _capwasm capwasm "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}""#;
        let output = Command::new("bash").args(["-c", ask]).arg(&script).args(line.split(' ')).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    };
    assert_eq!(offered("capwasm comp"), "completions");
    assert_eq!(offered("capwasm plugin bu"), "build");
    assert_eq!(offered("capwasm plugin test --sw"), "--sweep");
    assert_eq!(offered("capwasm plugin new --lang py"), "python");
    for shell in ["zsh", "fish"] {
        assert!(printed(&[&"completions", &shell]).contains("plugin-dir"), "{shell}");
    }
}
