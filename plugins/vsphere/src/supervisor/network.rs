//! The network that a supervisor cluster's VMs and load balancer are on.

use super::foreign::{ConfigMap, Network, SubnetSet, VirtualNetwork};
use super::{POLL_SECONDS, keep};
use crate::api::supervisor::{NetworkReference, VSphereCluster};
use crate::api::{broken, refuse};
use crate::connection::credentials::Namespace;
use crate::settings::NETWORK_PROVIDER;
use capwasm_sdk::{Violation, prelude::*};

type InfraCluster = Object<VSphereCluster>;

#[derive(Clone, Copy, PartialEq)]
pub enum NetworkProvider {
    None,
    /// A load balancer, and whatever network VM Operator picks.
    LoadBalancerOnly,
    VSphereNetwork,
    Nsx,
    NsxVpc,
}

impl NetworkProvider {
    pub fn of(pass: &Pass<impl Resource>) -> Self {
        match pass.setting(NETWORK_PROVIDER) {
            "DummyLBNetworkProvider" => Self::LoadBalancerOnly,
            "vsphere-network" => Self::VSphereNetwork,
            "NSX" => Self::Nsx,
            "NSX-VPC" => Self::NsxVpc,
            _ => Self::None,
        }
    }

    pub fn has_load_balancer(self) -> bool {
        self != Self::None
    }

    pub fn violations(self, cluster: &InfraCluster) -> Vec<Violation> {
        let is_misplaced = cluster.spec.nsx_vpc().is_some() && self != Self::NsxVpc;
        broken([(is_misplaced, "spec.network.nsxVPC", "needs the setting networkProvider: NSX-VPC")])
    }

    /// Makes the cluster's own network, where it has one, and waits for it.
    pub fn provision(self, cluster: &InfraCluster) -> Result<()> {
        refuse(self.violations(cluster))?;
        match self {
            Self::Nsx => {
                let allowed = allowed_sources()?;
                let admit = |network: &mut Object<VirtualNetwork>| {
                    let ranges = &mut network.spec.whitelist_source_ranges;
                    if allowed.is_some() && ranges.as_deref().is_none_or(str::is_empty) {
                        *ranges = allowed;
                    }
                };
                await_ready(keep(&Api::local(), &vnet_name(cluster), cluster.as_owner(), admit)?)
            }
            Self::NsxVpc if cluster.spec.creates_subnet_set() => {
                await_ready(keep(&Api::<SubnetSet>::local(), cluster.name(), cluster.as_owner(), |_| {})?)
            }
            _ => Ok(()),
        }
    }

    /// `None` leaves the choice to VM Operator, or to each machine.
    pub fn cluster_network(self, cluster: &InfraCluster) -> Result<Option<NetworkReference>> {
        Ok(match self {
            Self::VSphereNetwork => Some(reference::<Network>(default_network()?)),
            Self::Nsx => Some(reference::<VirtualNetwork>(vnet_name(cluster))),
            Self::NsxVpc if cluster.spec.creates_subnet_set() => {
                Some(reference::<SubnetSet>(cluster.name().to_owned()))
            }
            _ => None,
        })
    }

    pub fn service_annotations(self, cluster: &InfraCluster) -> Result<Option<(String, String)>> {
        let annotation = match self {
            Self::VSphereNetwork => ("netoperator.vmware.com/network-name", default_network()?),
            Self::Nsx => ("ncp.vmware.com/virtual-network-name", vnet_name(cluster)),
            Self::NsxVpc => ("lb.iaas.vmware.com/enable-endpoint-health-check", String::new()),
            Self::None | Self::LoadBalancerOnly => return Ok(None),
        };
        Ok(Some((annotation.0.to_owned(), annotation.1)))
    }
}

fn reference<N: Resource>(name: String) -> NetworkReference {
    NetworkReference { api_version: N::API_VERSION.to_owned(), kind: N::KIND.to_owned(), name }
}

fn vnet_name(cluster: &InfraCluster) -> String {
    format!("{}-vnet", cluster.name())
}

fn await_ready<N: Resource>(network: Object<N>) -> Result<()> {
    let problem = match network.condition("Ready") {
        Some(ready) if ready.is_true() => return Ok(()),
        Some(ready) => format!("is not ready: {}", ready.message),
        None => "is not ready yet".to_owned(),
    };
    Err(Stop::waiting("NotReady", format!("{} {} {problem}", N::KIND, network.name())).after_seconds(POLL_SECONDS))
}

fn default_network() -> Result<String> {
    let selector = |prefix| format!("{prefix}.vmware.com/is-default-network=true");
    let mut networks = Api::<Network>::local().list(&selector("capv"))?;
    if networks.is_empty() {
        networks = Api::<Network>::local().list(&selector("capw"))?;
    }
    let problem = format!("{} Networks have the label {}, not 1", networks.len(), selector("capv"));
    if let [only] = &networks[..] { Ok(only.name().to_owned()) } else { Err(Stop::transient("NotReady", problem)) }
}

/// Some versions of NSX's container plugin firewall a new network, which would shut Cluster API out.
fn allowed_sources() -> Result<Option<String>> {
    let config = Api::<ConfigMap>::local().in_namespace("vmware-system-nsx").get("nsx-ncp-version-config")?;
    if !config.is_some_and(|config| config.json()["data"]["version"].as_str().is_some_and(has_firewall)) {
        return Ok(None);
    }
    let system = Api::<Namespace>::local().require("kube-system")?;
    let address = system.annotation("ncp/snat_ip").filter(|address| !address.is_empty());
    let missing = || Stop::waiting("NotReady", "Namespace kube-system has no annotation ncp/snat_ip");
    Ok(Some(format!("{}/32", address.ok_or_else(missing)?)))
}

fn has_firewall(version: &str) -> bool {
    let parts: Vec<_> = version.trim().split('.').take(3).map(|part| part.parse::<u32>().ok()).collect();
    matches!(parts[..], [Some(3), Some(0), Some(1..)])
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_versions_from_3_0_1_and_before_3_1_have_the_firewall() {
        let versions = ["3.0.0", "3.0.1", "3.0.2.16863", "3.1.0", "4.0.1", "junk"];
        assert_eq!(versions.map(super::has_firewall), [false, true, true, false, false, false]);
    }
}
