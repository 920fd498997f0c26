//! `capwasm run`, when it cannot.

use std::io::Read;
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::{assert_fails, capwasm, write};

const TOKEN: &str = "not-to-be-shown";

fn run(plugins: &Path) -> Command {
    capwasm(&[&"run", &"--plugin-dir", &plugins])
}

fn kubeconfig(server: &str, context: &str) -> String {
    json!({
        "current-context": context,
        "contexts": [{"name": "here", "context": {"cluster": "here", "user": "me"}}],
        "clusters": [{"name": "here", "cluster": {"server": server, "insecure-skip-tls-verify": true}}],
        "users": [{"name": "me", "user": {"token": TOKEN}}],
    })
    .to_string()
}

#[test]
fn without_a_cluster_it_says_how_to_name_one() {
    let empty = tempfile::tempdir().unwrap();
    assert_fails(run(empty.path()).env("HOME", empty.path()), &["no cluster", "--kubeconfig"]);
}

#[test]
fn a_missing_plugin_directory_is_named() {
    let directory = tempfile::tempdir().unwrap();
    assert_fails(&mut run(&directory.path().join("absent")), &["plugin directory", "absent", "No such"]);
}

#[test]
fn a_bad_kubeconfig_is_named_and_not_quoted() {
    let directory = tempfile::tempdir().unwrap();
    for (name, content) in [
        ("absent", None),
        ("empty", Some(String::new())),
        ("not-yaml", Some(format!("users:\n- user: {{token: {TOKEN}\n  name: ["))),
        ("misshapen", Some(format!("users:\n- name: me\n  user: {TOKEN}\n"))),
        ("lost-context", Some(kubeconfig("https://127.0.0.1", "elsewhere"))),
        ("bad-url", Some(kubeconfig("not a URL", "here"))),
    ] {
        let file =
            content.map_or_else(|| directory.path().join(name), |content| write(directory.path(), name, content));
        let words = ["kubeconfig", file.to_str().unwrap()];
        let by_flag = assert_fails(run(directory.path()).arg("--kubeconfig").arg(&file), &words);
        assert_eq!(assert_fails(run(directory.path()).env("KUBECONFIG", &file), &words), by_flag);
        assert!(!by_flag.contains(TOKEN), "{by_flag}");
    }
}

fn server_that_hangs_up() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    server
}

/// A run with a kubeconfig for that server, after an edit.
fn run_with(directory: &Path, server: &str, edit: impl FnOnce(&mut Value)) -> Command {
    let mut content = serde_json::from_str(&kubeconfig(server, "here")).unwrap();
    edit(&mut content);
    let mut command = run(directory);
    command.arg("--kubeconfig").arg(write(directory, "kubeconfig", content.to_string()));
    command
}

#[test]
fn a_server_that_hangs_up_is_named_whatever_else_kubectl_would_overlook() {
    let (directory, server) = (tempfile::tempdir().unwrap(), server_that_hangs_up());
    let file = write(directory.path(), "kubeconfig", kubeconfig(&server, "here"));
    let files = std::env::join_paths([directory.path().join("absent"), file]).unwrap();
    let mut command = run(directory.path());
    command.env("KUBECONFIG", files).env("HTTPS_PROXY", &server).env("NO_PROXY", "other.example,");
    assert_fails(&mut command, &["cannot use the cluster", &server]);
}

#[test]
fn a_pod_without_its_token_is_told_so() {
    let empty = tempfile::tempdir().unwrap();
    let mut command = run(empty.path());
    // Without a port, it gets no further even where a token is mounted.
    command.env("HOME", empty.path()).env("KUBERNETES_SERVICE_HOST", "127.0.0.1").env_remove("KUBERNETES_SERVICE_PORT");
    assert_fails(&mut command, &["the pod's service account"]);
}

#[test]
fn a_socks_proxy_is_spoken_to() {
    let (directory, proxy) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (url, (sender, versions)) = (format!("socks5://{}", proxy.local_addr().unwrap()), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        let (mut client, mut version) = (proxy.accept().unwrap().0, [0]);
        client.read_exact(&mut version).unwrap();
        sender.send(version).unwrap();
    });
    let through_proxy = |config: &mut Value| config["clusters"][0]["cluster"]["proxy-url"] = json!(url);
    assert_fails(&mut run_with(directory.path(), &server_that_hangs_up(), through_proxy), &["cannot use the cluster"]);
    assert_eq!(versions.try_recv(), Ok([5]));
}

#[test]
fn a_credential_plugin_is_run_once_and_its_failures_are_named() {
    let (directory, server) = (tempfile::tempdir().unwrap(), server_that_hangs_up());
    let fails = |command: &str, script: &str, words: &[&str]| {
        let exec =
            json!({"command": command, "args": ["-c", script], "interactiveMode": "Never", "installHint": "Get it."});
        let mut run = run_with(directory.path(), &server, |config| config["users"][0]["user"] = json!({"exec": exec}));
        let said = assert_fails(run.current_dir(directory.path()), words);
        assert!(!said.contains(TOKEN), "{said}");
    };
    fails("no-such-login", "", &["cannot run the credential plugin no-such-login", "Get it."]);
    fails(
        "/bin/sh",
        &format!("echo {TOKEN}; echo expired >&2; exit 3"),
        &["plugin /bin/sh failed (exit status: 3): expired"],
    );
    fails("/bin/sh", &format!("echo {TOKEN}"), &["plugin /bin/sh printed no credential"]);
    let credential = json!({"status": {"token": TOKEN}});
    fails("/bin/sh", &format!("echo run >>runs; echo '{credential}'"), &["cannot use the cluster"]);
    assert_eq!(std::fs::read_to_string(directory.path().join("runs")).unwrap(), "run\n");
}
