//! The node's network: names, a registry, the way to the simulator, and connections that die.

use std::net::Ipv4Addr;
use std::process::Command;

use anyhow::{Context, Result};
use capwasm_e2e::manual::Shell;
use capwasm_testbed::{Identity, Process, Task, log_dir, wait};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream, UdpSocket};

use crate::node::{self, NODE, PODS};

/// The address of the registry and the simulator. The host would not let a name lead a plugin to the API server's.
const SERVERS: Ipv4Addr = Ipv4Addr::new(203, 0, 113, 1);
/// Where pods reach the simulator.
pub const CLOUD_HOST: &str = "cloud.example";
pub const CLOUD_PORT: u16 = 8080;

/// A name server for which every name under `example` has that address, and no other exists.
pub fn serve_names() -> Task {
    Task::spawn(async {
        let (socket, mut query) = (UdpSocket::bind((NODE, 53)).await.expect("port 53 is free"), [0; 512]);
        while let Ok((length, asker)) = socket.recv_from(&mut query).await {
            if let Some(reply) = answer(&query[..length]) {
                let _ = socket.send_to(&reply, asker).await;
            }
        }
    })
}

/// The format is that of RFC 1035, section 4.1.
fn answer(query: &[u8]) -> Option<Vec<u8>> {
    const HEADER: usize = 12;
    const ADDRESS_IN_INTERNET: [u8; 4] = [0, 1, 0, 1];
    const NO_SUCH_NAME: u8 = 3;
    let name_length = query.get(HEADER..)?.iter().position(|byte| *byte == 0)? + 1;
    let question = query.get(HEADER..HEADER + name_length + 4)?;
    let exists = question[..name_length].ends_with(b"\x07example\0");
    let has_answer = exists && question.ends_with(&ADDRESS_IN_INTERNET);
    let flags = [0x85, 0x80 | if exists { 0 } else { NO_SUCH_NAME }];
    let mut reply = [&query[..2], &flags, &[0, 1, 0, has_answer.into(), 0, 0, 0, 0], question].concat();
    if has_answer {
        reply.extend([question, &60_u32.to_be_bytes(), &[0, 4], &SERVERS.octets()].concat());
    }
    Some(reply)
}

/// Simulators listen on loopback, which a pod cannot reach.
pub fn forward_to(simulator: &str) -> Result<Task> {
    let target = simulator.strip_prefix("http://").context("the simulator speaks plain HTTP")?.to_owned();
    Ok(Task::spawn(async move {
        let listener = TcpListener::bind((SERVERS, CLOUD_PORT)).await.expect("the port is free");
        while let Ok((mut pod, _)) = listener.accept().await {
            let target = target.clone();
            tokio::spawn(async move {
                tokio::io::copy_bidirectional(&mut pod, &mut TcpStream::connect(target).await?).await
            });
        }
    }))
}

/// A real registry at `registry.example`. What was pushed to an earlier one is still there.
pub async fn start_registry(authority: &Identity) -> Result<Process> {
    authority.issue_for_names(["registry.example".to_owned()])?.write(log_dir())?;
    let tls = json!({"certificate": log_dir().join("tls.crt"), "key": log_dir().join("tls.key")});
    let configuration = json!({
        "version": 0.1,
        "storage": {"filesystem": {"rootdirectory": "/var/lib/registry"}},
        "http": {"addr": format!("{SERVERS}:443"), "tls": tls},
    });
    let mut command = Command::new("docker-registry");
    command.arg("serve").arg(node::configuration("registry.json", &configuration)?);
    let registry = node::daemon(command)?;
    wait::until("the registry", || async {
        registry.ensure_running()?;
        Ok(TcpStream::connect((SERVERS, 443)).await?)
    })
    .await?;
    Ok(registry)
}

/// From now on, drops every packet of the connections that pods have open, as a balancer that has lost its state does.
/// New connections work.
pub async fn forget_connections(shell: &Shell) -> Result<()> {
    let rules = format!(
        "table ip silence {{
            chain judge {{
                ct original ip saddr {NODE} return
                ct original ip saddr != {PODS} return
                tcp flags & (syn | ack) == syn ct mark set 1
                meta l4proto tcp ct mark != 1 drop
            }}
            chain from_pods {{ type filter hook input priority filter; jump judge; }}
            chain to_pods {{ type filter hook output priority filter; jump judge; }}
        }}\n"
    );
    shell.write("silence.nft", rules)?;
    shell.run("nft --file silence.nft").await.map(drop)
}
