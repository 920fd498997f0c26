//! Proxmox VE with the kinds of ionos-cloud's provider, on the same simulator as the other.

use std::net::SocketAddrV4;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use serde_json::json;

use super::Provider;
use crate::{ControlPlane, Controller, Infrastructure, Kube, Simulator, Variables, items, variables};

const SHARED_NAMESPACE: &str = "capmox-system";
const SHARED_SECRET: &str = "capmox-manager-credentials";

/// The provider `capmox`. Its Secret for clusters without a `credentialsRef` leads to the site that was started last.
pub struct Capmox;

#[async_trait]
impl Provider for Capmox {
    fn name(&self) -> &'static str {
        "capmox"
    }

    async fn start(&self, plane: &ControlPlane) -> Result<Arc<dyn Infrastructure>> {
        let (simulator, ()) =
            tokio::try_join!(Simulator::start("proxmox"), plane.start_controller(Controller::InClusterIpam))?;
        // As image-builder leaves a template. Upstream's controller relies on that.
        simulator.action("change-guest", json!({"vmid": 9001, "config": {"agent": "1"}})).await?;
        Ok(Arc::new(simulator))
    }

    async fn prepare(&self, infrastructure: &dyn Infrastructure, kube: &Kube) -> Result<()> {
        let all = infrastructure.variables();
        kube.apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": SHARED_NAMESPACE}})).await?;
        let annotations = json!({"wasm.cluster.x-k8s.io/endpoint": all["CAPMOX_URL"]});
        let secret = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": SHARED_SECRET, "namespace": SHARED_NAMESPACE, "annotations": annotations},
            "stringData": {"url": all["CAPMOX_URL"], "token": all["CAPMOX_TOKEN"], "secret": all["CAPMOX_SECRET"]},
        });
        kube.in_namespace(SHARED_NAMESPACE).apply(&secret).await?;
        let mut rules = items(&kube.get("WasmProvider", self.name()).await?["spec"]["secrets"]).to_vec();
        rules.iter_mut().filter(|rule| rule["name"] == SHARED_SECRET).for_each(|rule| rule["usedBy"] = json!(["*"]));
        kube.patch("WasmProvider", self.name(), json!({"spec": {"secrets": rules}})).await.map(drop)
    }

    async fn cluster_variables(
        &self,
        infrastructure: &dyn Infrastructure,
        endpoint: SocketAddrV4,
    ) -> Result<Variables> {
        let all = infrastructure.variables();
        Ok(variables([
            ("CONTROL_PLANE_ENDPOINT_IP", endpoint.ip().to_string().as_str()),
            ("PROXMOX_URL", &all["CAPMOX_URL"]),
            ("PROXMOX_TOKEN", &all["CAPMOX_TOKEN"]),
            ("PROXMOX_SECRET", &all["CAPMOX_SECRET"]),
            ("PROXMOX_SOURCENODE", "pve1"),
            ("TEMPLATE_VMID", "9001"),
            ("ALLOWED_NODES", "[pve1,pve2,pve3]"),
            ("BOOT_VOLUME_DEVICE", "virtio0"),
            ("BRIDGE", "vmbr0"),
            ("NODE_IP_RANGES", "[192.0.2.10-192.0.2.250]"),
            ("IP_PREFIX", "24"),
            ("GATEWAY", "192.0.2.1"),
            ("DNS_SERVERS", "[192.0.2.253]"),
            ("VM_SSH_KEYS", "ssh-ed25519 AAAA testbed"),
            // For upstream's templates with IPv6 and with load balancers.
            ("NODE_IPV6_RANGES", "[2001:db8::10-2001:db8::ff]"),
            ("IPV6_GATEWAY", "2001:db8::1"),
            ("SECONDARY_BRIDGE", "vmbr1"),
            ("SECONDARY_IP_RANGES", "[198.51.100.10-198.51.100.99]"),
            ("SECONDARY_IP_PREFIX", "24"),
            ("EXT_SERVICE_BRIDGE", "vmbr2"),
        ]))
    }
}
