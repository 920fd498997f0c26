//! Metal3, on the real baremetal-operator and address manager.

use std::net::SocketAddrV4;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use serde_json::{Value, json};

use super::Provider;
use crate::{ControlPlane, Controller, Infrastructure, Kube, Server, Variables, name, text, variables};

const HOST: &str = "BareMetalHost";
const CONTROLLERS: [Controller; 2] = [Controller::BareMetalOperator, Controller::Metal3Ipam];

/// The Metal3 provider. A prepared namespace has ten hosts.
pub struct Metal3;

impl Metal3 {
    /// Adds a BareMetalHost `host-<number>` for each number, with BMC credentials of its own.
    pub async fn register_hosts(kube: &Kube, numbers: Range<u8>) -> Result<()> {
        for number in numbers {
            let (name, secret) = (format!("host-{number}"), format!("host-{number}-bmc"));
            let login = json!({"username": "admin", "password": "testbed"});
            kube.apply(
                &json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": secret}, "stringData": login}),
            )
            .await?;
            let spec = json!({
                "online": false,
                "bootMACAddress": format!("52:54:00:00:00:{number:02x}"),
                "bmc": {"address": format!("redfish://127.0.0.1/systems/{number}"), "credentialsName": secret},
            });
            let metadata = json!({"name": name});
            kube.create(&json!({"apiVersion": "metal3.io/v1alpha1", "kind": HOST, "metadata": metadata, "spec": spec}))
                .await?;
        }
        Ok(())
    }

    /// Waits until every host in the namespace has been inspected, and is free.
    pub async fn wait_for_hosts(kube: &Kube) -> Result<()> {
        kube.wait_for_list(HOST, |hosts| hosts.iter().all(|host| state(host) == "available")).await.map(drop)
    }

    /// Installs the CRDs and starts no controller, for a caller that plays both.
    pub async fn start_without_controllers(plane: &ControlPlane) -> Result<Arc<dyn Infrastructure>> {
        for controller in CONTROLLERS {
            plane.install_crds_of(controller).await?;
        }
        Ok(Arc::new(Hosts(plane.admin().all_namespaces())))
    }

    /// Each host that is in use, and each address that is claimed, in the namespaces of `kube`.
    pub async fn leftovers(kube: &Kube) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for host in kube.list(HOST).await? {
            let (state, consumer) = (state(&host), &host["spec"]["consumerRef"]["name"]);
            if !consumer.is_null() || state.contains("provision") {
                found.push(format!("{} ({state}) for {}", name(&host), text(consumer)));
            }
        }
        for claim in kube.list("IPClaim").await? {
            found.push(format!("address {} for {}", text(&claim["status"]["address"]["name"]), name(&claim)));
        }
        Ok(found)
    }
}

#[async_trait]
impl Provider for Metal3 {
    fn name(&self) -> &'static str {
        "metal3"
    }

    async fn start(&self, plane: &ControlPlane) -> Result<Arc<dyn Infrastructure>> {
        for controller in CONTROLLERS {
            plane.start_controller(controller).await?;
        }
        Ok(Arc::new(Hosts(plane.admin().all_namespaces())))
    }

    async fn prepare(&self, _: &dyn Infrastructure, namespace: &Kube) -> Result<()> {
        Self::register_hosts(namespace, 0..10).await
    }

    async fn cluster_variables(&self, _: &dyn Infrastructure, endpoint: SocketAddrV4) -> Result<Variables> {
        Ok(variables([
            ("CLUSTER_APIENDPOINT_HOST", endpoint.ip().to_string().as_str()),
            ("CLUSTER_APIENDPOINT_PORT", &endpoint.port().to_string()),
            ("POOL_START", "192.0.2.10"),
            ("POOL_END", "192.0.2.99"),
            ("POOL_PREFIX", "24"),
            ("POOL_GATEWAY", "192.0.2.1"),
            ("CTLPLANE_KUBEADM_EXTRA_CONFIG", ""),
            ("WORKERS_KUBEADM_EXTRA_CONFIG", ""),
        ]))
    }
}

/// The BareMetalHosts of every namespace.
struct Hosts(Kube);

#[async_trait]
impl Infrastructure for Hosts {
    fn variables(&self) -> Variables {
        // Nothing downloads the image.
        variables([
            ("IMAGE_URL", "http://127.0.0.1/images/node.raw"),
            ("IMAGE_CHECKSUM", "http://127.0.0.1/images/node.raw.sha256"),
            ("IMAGE_CHECKSUM_TYPE", "sha256"),
            ("IMAGE_FORMAT", "raw"),
        ])
    }

    async fn running_servers(&self, namespace: &str) -> Result<Vec<Server>> {
        Ok(self.0.in_namespace(namespace).list(HOST).await?.iter().filter_map(server).collect())
    }

    async fn leftovers(&self) -> Result<Vec<String>> {
        Metal3::leftovers(&self.0).await
    }
}

fn state(host: &Value) -> &str {
    text(&host["status"]["provisioning"]["state"])
}

/// The Node that a running host would register, labelled as the kubelet flags of the templates have it.
fn server(host: &Value) -> Option<Server> {
    let machine = text(&host["spec"]["consumerRef"]["name"]).to_owned();
    (state(host) == "provisioned" && host["status"]["poweredOn"] == true).then(|| Server {
        name: machine.clone(),
        machine,
        provider_id: None,
        labels: variables([("metal3.io/uuid", text(&host["metadata"]["uid"]))]),
    })
}
