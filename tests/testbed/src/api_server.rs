//! etcd and kube-apiserver, for the management cluster and for workload clusters.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::KeyPair;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::{Identity, Kube, Process, Signal, free_port, tools, wait, workspace};

/// The Service `kubernetes` gets the first address of the range.
const OWN_SERVICE_ADDRESS: &str = "10.96.0.1";

/// Starts etcd, and returns its URL. It is not waited for, since an API server does that.
pub(crate) async fn start_etcd(directory: &Path) -> Result<(Process, String)> {
    let (url, peer) = (format!("http://127.0.0.1:{}", free_port()?), format!("http://127.0.0.1:{}", free_port()?));
    let mut etcd = tools::server("etcd").await?;
    etcd.arg("--data-dir").arg(directory.join(workspace::SCRATCH).join("etcd"));
    etcd.args(["--unsafe-no-fsync", "--log-level=error"]);
    etcd.args(["--listen-client-urls", &url, "--advertise-client-urls", &url, "--listen-peer-urls", &peer]);
    Ok((Process::spawn(etcd, &directory.join("etcd.log"))?, url))
}

/// What differs between one API server and the next.
pub(crate) struct Options<'a> {
    pub directory: &'a Path,
    pub address: SocketAddr,
    /// Where pods reach it, if it is to have any.
    pub for_pods: Option<IpAddr>,
    pub etcd: &'a str,
    /// Signs the serving certificate, and is trusted for client certificates.
    pub authority: &'a Identity,
    /// Lines for the token file, besides the administrator's.
    pub users: &'a str,
    pub arguments: &'a [&'a str],
}

pub(crate) struct ApiServer {
    pub admin: Kube,
    pub access: Access,
    /// What starts it again.
    command: Command,
    log: PathBuf,
    process: Mutex<Process>,
}

/// What it takes to write a kubeconfig.
pub(crate) struct Access {
    address: SocketAddr,
    authority: String,
    /// Every token starts with this, so that other users of the machine cannot guess one.
    secret: String,
}

impl ApiServer {
    pub async fn start(options: Options<'_>) -> Result<Self> {
        let Options { directory, address, for_pods, etcd, authority, users, arguments } = options;
        let secret = BASE64_STANDARD.encode(KeyPair::generate()?.public_key_raw());
        let users = format!("admin,admin,admin,system:masters\n{users}");
        let tokens: String = users.lines().map(|line| format!("{secret}{line}\n")).collect();
        let signing_key = KeyPair::generate()?;
        let names = [address.ip().to_string(), "localhost".into(), OWN_SERVICE_ADDRESS.into()];
        authority.issue_for_names(names)?.write(directory)?;

        let mut command = tools::server("kube-apiserver").await?;
        for (flag, file, content) in [
            ("--token-auth-file", "tokens.csv", &tokens),
            ("--client-ca-file", "ca.crt", &authority.certificate),
            ("--service-account-signing-key-file", "service-account.key", &signing_key.serialize_pem()),
            ("--service-account-key-file", "service-account.pub", &signing_key.public_key_pem()),
        ] {
            command.arg(flag).arg(workspace::write(directory, file, content)?);
        }
        command.current_dir(directory).args(arguments).args([
            &format!("--etcd-servers={etcd}"),
            &format!("--etcd-prefix=/{}", directory.file_name().unwrap_or_default().display()),
            &format!("--bind-address={}", for_pods.map_or(address.ip(), |_| Ipv4Addr::UNSPECIFIED.into())),
            &format!("--advertise-address={}", for_pods.unwrap_or(address.ip())),
            &format!("--secure-port={}", address.port()),
            "--tls-cert-file=tls.crt",
            "--tls-private-key-file=tls.key",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--authorization-mode=RBAC",
            "--allow-privileged",
            // No controller takes the not-ready taint off a Node.
            "--disable-admission-plugins=TaintNodesByCondition",
            // Its bookkeeping runs all the time, and one test must not be throttled for another's requests.
            "--enable-priority-and-fairness=false",
            "--profiling=false",
        ]);
        if for_pods.is_some() {
            command.env("NO_PROXY", ".svc");
        } else {
            // An endpoint cannot be on loopback, and no controller makes service accounts.
            command.args(["--endpoint-reconciler-type=none", "--disable-admission-plugins=ServiceAccount"]);
        }
        let log = directory.join("kube-apiserver.log");
        let process = Mutex::new(Process::spawn(copy(&command), &log)?);

        let access = Access { address, authority: authority.certificate.clone(), secret };
        let admin = Kube::connect(&access.write_kubeconfig(directory, "admin")?).await?;
        let server = Self { admin, access, command, log, process };
        server.wait_until_ready().await?;
        Ok(server)
    }

    /// Kills it, runs `meanwhile`, and starts it again.
    pub async fn restart(&self, meanwhile: impl Future<Output = Result<()>>) -> Result<()> {
        let mut process = self.process.lock().await;
        process.signal(Signal::KILL)?;
        process.exit_status().await?;
        meanwhile.await?;
        *process = Process::spawn(copy(&self.command), &self.log)?;
        drop(process);
        self.wait_until_ready().await
    }

    async fn wait_until_ready(&self) -> Result<()> {
        wait::until("kube-apiserver to be ready", || async {
            self.process.lock().await.ensure_running()?;
            self.admin.get_text("/readyz").await?;
            self.admin.get_text("/api/v1/namespaces/default").await?;
            self.admin.get_text("/api/v1/namespaces/kube-system").await.map(drop)
        })
        .await
    }
}

fn copy(command: &Command) -> Command {
    let mut copy = Command::new(command.get_program());
    copy.args(command.get_args()).env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    copy.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    copy
}

impl Access {
    /// `token` is the first field of the user's line in [`Options::users`].
    pub fn write_kubeconfig(&self, directory: &Path, token: &str) -> Result<PathBuf> {
        let user = json!({"token": format!("{}{token}", self.secret)});
        workspace::write(directory, "kubeconfig", format!("{:#}", kubeconfig(self.address, &self.authority, user)))
    }
}

pub(crate) fn kubeconfig(address: SocketAddr, authority: &str, user: Value) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "testbed",
        "contexts": [{"name": "testbed", "context": {"cluster": "testbed", "user": "testbed", "namespace": "default"}}],
        "users": [{"name": "testbed", "user": user}],
        "clusters": [{"name": "testbed", "cluster": {
            "server": format!("https://{address}"),
            "certificate-authority-data": BASE64_STANDARD.encode(authority),
        }}],
    })
}
