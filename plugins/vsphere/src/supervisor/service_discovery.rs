//! The Service `default/supervisor` in a workload cluster, by which its add-ons reach the Supervisor's API server.

use super::foreign::{ConfigMap, Endpoints, Service};
use super::{ClusterPass, endpoint::API_SERVER_PORT};
use crate::api::condition::SERVICE_DISCOVERY_READY;
use capwasm_sdk::prelude::*;
use serde_json::{Value, json};
use std::net::IpAddr;

pub const NAMESPACE: &str = "default";
pub const LOAD_BALANCER_NAMESPACE: &str = "kube-system";
pub const CLUSTER_INFO_NAMESPACE: &str = "kube-public";
const NAME: &str = "supervisor";
const LOAD_BALANCER: &str = "kube-apiserver-lb-svc";
const RETRY_SECONDS: u32 = 60;

/// A failure leaves the cluster ready, or a workload cluster that is down could get no new machines.
pub fn reconcile(pass: &mut ClusterPass) -> Result<()> {
    if !pass.cluster()?.status.initialization.control_plane_initialized {
        return Ok(());
    }
    match pass.track(SERVICE_DISCOVERY_READY, "Ready", |_| publish(supervisor_address()?)) {
        Err(stop) if stop.is_contention() => return Err(stop),
        Err(stop) if stop.cause != Cause::Permanent => pass.recheck_after_seconds(RETRY_SECONDS),
        _ => {}
    }
    Ok(())
}

fn publish(address: IpAddr) -> Result<()> {
    let services = Api::<Service>::workload().in_namespace(NAMESPACE);
    if services.get(NAME)?.is_none() {
        let ports = [json!({"port": API_SERVER_PORT, "targetPort": API_SERVER_PORT})];
        services.create(&Object::new(NAME, json!({"clusterIP": "None", "ports": ports})))?;
    }
    let api = Api::<Endpoints>::workload().in_namespace(NAMESPACE);
    let endpoints = api.get(NAME)?.map_or_else(|| api.create(&Object::new(NAME, None)), Ok)?;
    let subsets = json!([{"addresses": [{"ip": address}], "ports": [{"port": API_SERVER_PORT, "protocol": "TCP"}]}]);
    if endpoints.json()["subsets"] != subsets {
        api.patch(NAME, &json!({"subsets": subsets}))?;
    }
    Ok(())
}

/// That of the Supervisor's load balancer, or else the one that it gives to joining nodes.
fn supervisor_address() -> Result<IpAddr> {
    let balancer = Api::<Service>::local().in_namespace(LOAD_BALANCER_NAMESPACE).get(LOAD_BALANCER)?;
    let ingress =
        balancer.as_ref().and_then(|found| found.json()["status"]["loadBalancer"]["ingress"][0]["ip"].as_str());
    if let Some(address) = ingress.and_then(|text| text.parse().ok()) {
        return Ok(address);
    }
    let info = Api::<ConfigMap>::local().in_namespace(CLUSTER_INFO_NAMESPACE).get("cluster-info")?;
    info.and_then(|info| server_address(info.json()["data"]["kubeconfig"].as_str()?)).ok_or_else(|| {
        let message = format!(
            "neither Service {LOAD_BALANCER_NAMESPACE}/{LOAD_BALANCER} nor ConfigMap \
             {CLUSTER_INFO_NAMESPACE}/cluster-info has an IP address for the Supervisor"
        );
        Stop::waiting("NotReady", message)
    })
}

fn server_address(kubeconfig: &str) -> Option<IpAddr> {
    let kubeconfig: Value = serde_saphyr::from_str(kubeconfig).ok()?;
    let url = kubeconfig["clusters"][0]["cluster"]["server"].as_str()?;
    let authority = url.split_once("://")?.1.split('/').next()?;
    let host = match authority.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None => authority.split(':').next(),
    };
    host?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};
    use std::net::SocketAddr;

    fn address_in(url: &str) -> Option<IpAddr> {
        server_address(&format!("clusters:\n- name: ''\n  cluster:\n    server: {url}\n"))
    }

    #[test]
    fn a_host_name_is_no_address_and_a_port_is_optional() {
        assert_eq!(address_in("https://supervisor.example.test:6443"), None);
        assert_eq!(address_in("https://192.0.2.1/"), "192.0.2.1".parse().ok());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_address_is_read_back(address: IpAddr, port: u16) {
            prop_assert_eq!(address_in(&format!("https://{}", SocketAddr::new(address, port))), Some(address));
        }
    }
}
