//! TLS, Docker's credential file, and both of a registry's ways to authenticate.

use crate::{User, build, printed, server::Server};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use capwasm_testbed::{Identity, items};
use ring::signature::{ECDSA_P384_SHA384_FIXED_SIGNING, EcdsaKeyPair};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, pem::PemObject};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Arc;

const PASSWORD: &str = "open:sesame";
/// The user `author`, with that password under bcrypt.
const HTPASSWD: &str = "author:$2b$04$capwasmcapwasmcapwasmeyJEffn7yMD7Q0ma52Q6WVl1TjW0ZByC";

fn config(server: &Server, password: &str) -> String {
    json!({"auths": {&server.address: {"username": "author", "password": password}}}).to_string()
}

/// The command of deploy/pulled-plugin.yaml, with this registry and the user's home as its root.
fn init_container(user: &User, registry: &str) -> Command {
    let patch = std::fs::read_to_string(capwasm_artifacts::root().join("deploy/pulled-plugin.yaml")).unwrap();
    let patch: Value = serde_saphyr::from_str(&patch.replace("registry.example", registry)).unwrap();
    let local = |text: &Value| text.as_str().unwrap().replace("=/", "=").trim_start_matches('/').to_owned();
    let added = items(&patch).iter().find(|step| step["op"] == "add").unwrap();
    let (container, mut command) = (&added["value"][0], user.command(capwasm_artifacts::host()));
    command.args(items(&container["args"]).iter().map(local));
    command.envs(items(&container["env"]).iter().map(|entry| (local(&entry["name"]), local(&entry["value"]))));
    command
}

#[tokio::test]
async fn a_password_comes_from_a_login_a_pull_secret_or_a_helper() {
    let auth = json!({"htpasswd": {"realm": "test", "path": "users"}});
    let server = Server::guarded(&Identity::authority().unwrap(), auth, &[("users", HTPASSWD)]).await;
    let (author, operator) = (User::author("1"), User::new());
    let (address, trust) = (&server.address, server.trust());
    let reference = format!("{address}/team/acme:v1.0.0");
    let (push, pull) = (format!("push acme.wasm {reference} {trust}"), format!("pull {reference} {trust}"));
    author.fails(&format!("push acme.wasm {reference}"), &["--ca-file"]);
    author.fails(&push, &["wants credentials", ".docker/config.json"]);
    author.oras(&format!("login {address} {trust} --username=author --password={PASSWORD}"));
    author.succeeds(&push);

    operator.fails(&pull, &["wants credentials"]);
    // Neither is an outage.
    operator.fails(&format!("{pull} --optional"), &["wants credentials"]);
    operator.fails(&format!("pull {reference} --optional"), &["--ca-file"]);
    operator.fails(&format!("{pull} --registry-config=absent.json"), &["cannot read absent.json"]);
    operator.write("wrong.json", config(&server, "hunter2"));
    let said = operator.fails(&format!("{pull} --registry-config=wrong.json"), &["credentials from wrong.json"]);
    assert!(!said.contains("hunter2"), "{said}");
    operator.write("credentials/config.json", config(&server, PASSWORD));
    printed(init_container(&operator, address).arg(&trust).output().unwrap());
    assert_eq!(operator.read("pulled/acme.wasm"), build("1"));

    let reply = json!({"Username": "author", "Secret": PASSWORD});
    let helper = format!("#!/bin/sh\nread -r server\n[ \"$1 $server\" = 'get {address}' ] && echo '{reply}'\n");
    operator.write("docker-credential-test", helper);
    std::fs::set_permissions(operator.path("docker-credential-test"), PermissionsExt::from_mode(0o755)).unwrap();
    operator
        .write(".docker/config.json", json!({"credHelpers": {address: "test"}, "credsStore": "absent"}).to_string());
    operator.succeeds(&pull);
}

#[tokio::test]
async fn a_token_service_lets_the_author_push_and_anybody_pull() {
    let issuer = Identity::authority().unwrap();
    let server = wanting_tokens(&issuer, &token_service(&issuer)).await;
    let (author, stranger) = (User::author("1"), User::new());
    let reference = format!("{}/acme:v1 {}", server.address, server.trust());
    let push = format!("push acme.wasm {reference}");
    author.fails(&push, &["wants credentials"]);
    author.write(".docker/config.json", config(&server, "hunter2"));
    author.fails(&push, &["does not allow this", "wrong password"]);
    author.write(".docker/config.json", config(&server, PASSWORD));
    assert_eq!(author.succeeds(&push), stranger.succeeds(&format!("pull {reference}")));
    assert_eq!(stranger.read("acme.wasm"), build("1"));
}

#[tokio::test]
async fn a_password_does_not_go_to_a_token_service_without_tls() {
    let service = TcpListener::bind("127.0.0.1:0").unwrap();
    let realm = format!("http://{}/token", service.local_addr().unwrap());
    let (server, author) = (wanting_tokens(&Identity::authority().unwrap(), &realm).await, User::author("1"));
    author.write(".docker/config.json", config(&server, PASSWORD));
    for command in ["push acme.wasm", "pull"] {
        author.fails(&format!("{command} {}/acme:v1 {}", server.address, server.trust()), &["without TLS"]);
    }
    service.set_nonblocking(true).unwrap();
    assert_eq!(service.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

async fn wanting_tokens(issuer: &Identity, realm: &str) -> Server {
    let auth = json!({"token": {"realm": realm, "service": "test", "issuer": "test", "rootcertbundle": "ca.crt"}});
    Server::guarded(issuer, auth, &[]).await
}

fn serving_tls(authority: &Identity) -> Arc<ServerConfig> {
    let identity = authority.issue(Ipv4Addr::LOCALHOST.into()).unwrap();
    let certificate = CertificateDer::from_pem_slice(identity.certificate.as_bytes()).unwrap();
    let key = PrivatePkcs8KeyDer::from_pem_slice(identity.key.as_bytes()).unwrap();
    #[expect(deprecated, reason = "loopback needs no post-quantum key exchange")]
    let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    Arc::new(config.with_single_cert(vec![certificate], key.into()).unwrap())
}

/// Hands out tokens for the repository `acme`, and returns its URL.
fn token_service(issuer: &Identity) -> String {
    let (listener, tls) = (TcpListener::bind("127.0.0.1:0").unwrap(), serving_tls(issuer));
    let url = format!("https://{}/token", listener.local_addr().unwrap());
    let (to_pull, to_push) = (token(issuer, &["pull"]), token(issuer, &["pull", "push"]));
    let login = format!("Basic {}", STANDARD.encode(format!("author:{PASSWORD}")));
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), socket);
            let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
            let head: String = lines.take_while(|line| !line.is_empty()).collect();
            let (status, body) = match (head.contains("Basic "), head.contains(&login)) {
                (true, false) => (401, "wrong password"),
                (true, true) if head.contains("push") => (200, &*to_push),
                _ => (200, &*to_pull),
            };
            let _ = write!(
                stream,
                "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            );
            stream.conn.send_close_notify();
            let _ = stream.flush();
        }
    });
    url
}

fn token(issuer: &Identity, actions: &[&str]) -> String {
    let certificate = CertificateDer::from_pem_slice(issuer.certificate.as_bytes()).unwrap();
    let header = json!({"typ": "JWT", "alg": "ES384", "x5c": [STANDARD.encode(certificate)]});
    let access = json!([{"type": "repository", "name": "acme", "actions": actions}]);
    let claims = json!({"iss": "test", "aud": "test", "exp": u32::MAX, "access": access});
    let signed = [header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let (key, random) =
        (PrivatePkcs8KeyDer::from_pem_slice(issuer.key.as_bytes()).unwrap(), ring::rand::SystemRandom::new());
    let key = EcdsaKeyPair::from_pkcs8(&ECDSA_P384_SHA384_FIXED_SIGNING, key.secret_pkcs8_der(), &random).unwrap();
    let signature = URL_SAFE_NO_PAD.encode(key.sign(&random, signed.as_bytes()).unwrap());
    json!({"token": format!("{signed}.{signature}")}).to_string()
}
