//! One workload cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Poller, Shared, nodes};
use crate::api_server::{ApiServer, Options};
use crate::{Identity, Kube, Server, name, workspace};

pub(super) async fn run(shared: Arc<Shared>, management: Kube, cluster: String) {
    let mut poller = Poller::new(&shared, format!("{}/{cluster}", management.namespace()));
    let api_server = loop {
        match start_api_server(&shared, &management, &cluster).await {
            Ok(api_server) => break api_server,
            Err(error) => poller.pause(Err(error)).await,
        }
    };
    let mut workload = Workload {
        shared: &shared,
        management,
        cluster,
        api_server,
        booted: BTreeSet::new(),
        unannounced: BTreeMap::new(),
    };
    loop {
        let outcome = workload.follow_servers().await;
        poller.pause(outcome).await;
    }
}

async fn start_api_server(shared: &Shared, management: &Kube, cluster: &str) -> Result<ApiServer> {
    let secret = format!("{cluster}-ca");
    let authority = Identity {
        certificate: management.secret(&secret, "tls.crt").await?,
        key: management.secret(&secret, "tls.key").await?,
    };
    let address = loopback_endpoint(&management.get("Cluster", cluster).await?["spec"]["controlPlaneEndpoint"])?;
    TcpListener::bind(address).with_context(|| format!("listening on the endpoint {address}"))?;
    let directory = workspace::directory(&format!("workload-{cluster}"))?;
    let etcd = &shared.etcd;
    // With one client and a few Nodes, filling and polling a cache for each kind costs more than it saves.
    let arguments = &["--watch-cache=false"];
    let (directory, authority) = (&directory, &authority);
    ApiServer::start(Options { directory, address, for_pods: None, etcd, authority, users: "", arguments }).await
}

fn loopback_endpoint(endpoint: &Value) -> Result<SocketAddr> {
    let host = endpoint["host"].as_str().and_then(|host| host.parse().ok()).filter(IpAddr::is_loopback);
    let port = endpoint["port"].as_u64().and_then(|port| u16::try_from(port).ok()).filter(|port| *port != 0);
    let address = host.zip(port).map(SocketAddr::from);
    address.with_context(|| format!("spec.controlPlaneEndpoint is {endpoint}, not a loopback address and a port"))
}

struct Workload<'a> {
    shared: &'a Shared,
    management: Kube,
    cluster: String,
    api_server: ApiServer,
    /// Like a kubelet, a server registers once per boot: a Node that core has deleted stays deleted.
    booted: BTreeSet<String>,
    /// The Machines for which core has yet to be woken, by Node.
    unannounced: BTreeMap<String, String>,
}

impl Workload<'_> {
    async fn follow_servers(&mut self) -> Result<()> {
        self.wake_core().await?;
        let (workload, mut servers) =
            (&self.api_server.admin, self.shared.running_servers(self.management.namespace()).await?);
        for node in self.booted.clone() {
            if !servers.iter().any(|server| server.name == node) {
                nodes::mark_unreachable(workload, &node).await?;
                self.booted.remove(&node);
            }
        }
        servers.retain(|server| !self.booted.contains(&server.name));
        if servers.is_empty() {
            return Ok(());
        }
        let selector = format!("cluster.x-k8s.io/cluster-name={}", self.cluster);
        let machines = self.management.list_labelled("Machine", &selector).await?;
        for server in servers {
            if let Some(machine) = machines.iter().find(|machine| runs_on(machine, &server)) {
                nodes::register(workload, &server, machine).await?;
                if nodes::is_control_plane(machine) && machine["spec"]["bootstrap"]["configRef"].is_null() {
                    self.unannounced.insert(server.name.clone(), name(machine).to_owned());
                }
                self.booted.insert(server.name);
            }
        }
        Ok(())
    }

    /// Core watches Nodes only once the control plane is initialised. Without a control-plane provider, that takes a
    /// control-plane Machine that has found its Node, to which Metal3 gives a provider ID only later.
    async fn wake_core(&mut self) -> Result<()> {
        for (node, machine) in self.unannounced.clone() {
            if self
                .api_server
                .admin
                .find("Node", &node)
                .await?
                .is_some_and(|node| node["spec"]["providerID"].is_string())
            {
                let annotations = json!({"testbed.cluster.x-k8s.io/booted": jiff::Timestamp::now().to_string()});
                let woken =
                    self.management.patch("Machine", &machine, json!({"metadata": {"annotations": annotations}})).await;
                if woken.is_ok() || self.management.find("Machine", &machine).await?.is_none() {
                    self.unannounced.remove(&node);
                }
            }
        }
        Ok(())
    }
}

fn runs_on(machine: &Value, server: &Server) -> bool {
    let spec = &machine["spec"];
    server.provider_id.as_ref().is_some_and(|id| spec["providerID"] == *id)
        || name(machine) == server.machine
        || spec["infrastructureRef"]["name"] == server.machine
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loopback_endpoint_gets_an_api_server() {
        let endpoint = |host: &str, port: u32| loopback_endpoint(&json!({"host": host, "port": port})).ok();
        assert_eq!(endpoint("127.1.2.3", 6443), Some(([127, 1, 2, 3], 6443).into()));
        for (host, port) in [("192.0.2.1", 6443), ("0.0.0.0", 6443), ("example.com", 6443), ("127.0.0.1", 0)] {
            assert_eq!(endpoint(host, port), None, "{host}:{port}");
        }
    }
}
