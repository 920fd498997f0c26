//! Which address a machine shares with others through IP failover.

use super::{MachinePass, Site, record};
use crate::client::{IpBlock, LanSummary, Queue};
use crate::ip_blocks::NamedBlock;
use crate::tasks::Requests;
use crate::{endpoint, names};
use capwasm_sdk::kinds::DEPLOYMENT_NAME_LABEL;
use capwasm_sdk::prelude::*;

const AUTO: &str = "AUTO";

pub enum SharedIp {
    /// The control plane's endpoint.
    Endpoint,
    /// One that the user has reserved.
    Given(String),
    /// One that is reserved for the MachineDeployment of this name.
    OfDeployment(String),
}

impl SharedIp {
    pub fn wanted_by(pass: &MachinePass) -> Result<Option<Self>> {
        if pass.machine()?.is_control_plane() {
            return Ok(Some(Self::Endpoint));
        }
        match (pass.object.spec.failover_ip.as_deref(), pass.object.label(DEPLOYMENT_NAME_LABEL)) {
            (None, _) => Ok(None),
            (Some(AUTO), Some(deployment)) => Ok(Some(Self::OfDeployment(deployment.to_owned()))),
            (Some(AUTO), None) => {
                Err(Stop::invalid_spec("spec.failoverIP", format!("AUTO needs the label {DEPLOYMENT_NAME_LABEL}")))
            }
            (Some(ip), _) => Ok(Some(Self::Given(ip.to_owned()))),
        }
    }

    pub fn deployment(&self) -> Option<&str> {
        if let Self::OfDeployment(name) = self { Some(name) } else { None }
    }

    /// The address itself, reserved first if need be.
    pub fn ensure(self, pass: &mut MachinePass, site: &Site, requests: &mut Requests) -> Result<String> {
        match self {
            Self::Endpoint => endpoint::ipv4(&endpoint_host(pass, site)?),
            Self::Given(ip) => Ok(ip),
            Self::OfDeployment(name) => {
                let own = block_of(&name, pass, site)?;
                let (step, write) = own.reservation();
                Ok(own.usable()?.ok_or_else(|| requests.send(&step, &write))?.first_ip()?.to_owned())
            }
        }
    }
}

pub fn endpoint_host(pass: &MachinePass, site: &Site) -> Result<String> {
    let own = site.infra_cluster.spec.control_plane_endpoint.clone().map(|endpoint| endpoint.host);
    let of_cluster = pass.cluster()?.spec.control_plane_endpoint.map(|endpoint| endpoint.host);
    own.into_iter().chain(of_cluster).find(|host| !host.is_empty()).ok_or_else(|| {
        Stop::waiting("WaitingForControlPlaneEndpoint", "the cluster's spec.controlPlaneEndpoint has no host yet")
    })
}

fn block_of<'a>(deployment: &str, pass: &mut MachinePass, site: &Site<'a>) -> Result<NamedBlock<'a>> {
    let name = names::failover_block(pass.object.namespace(), deployment);
    Ok(NamedBlock { cloud: site.datacenter.cloud, name, location: site.location(pass)? })
}

/// A MachineDeployment's block goes with the last server that holds its address.
pub fn release_if_unused(
    pass: &mut MachinePass,
    site: &Site,
    requests: &mut Requests,
    queue: &Queue,
    lans: &[LanSummary],
) -> Result<()> {
    let machine = &pass.object;
    // The spec and the record may have been replaced together, but the status still shows a second address.
    let mut nics = machine.status.machine_network_info.iter().flat_map(|info| &info.nic_info);
    let has_shared = nics.any(|nic| nic.primary && nic.ipv4_addresses.len() > 1);
    let may_be_auto = machine.spec.failover_ip.as_deref().map_or(has_shared, |ip| ip == AUTO);
    let mut deployments = record::deployments(machine);
    deployments.extend(machine.label(DEPLOYMENT_NAME_LABEL).filter(|_| may_be_auto).map(str::to_owned));
    for deployment in deployments {
        block_of(&deployment, pass, site)?.release(requests, |block| is_in_use(block, queue, lans))?;
    }
    Ok(())
}

fn is_in_use(block: &IpBlock, queue: &Queue, lans: &[LanSummary]) -> Result<bool> {
    let ips = &block.properties.ips;
    if !block.properties.ip_consumers.is_empty() || lans.iter().any(|lan| ips.iter().any(|ip| lan.has_entry(ip))) {
        return Ok(true);
    }
    queue.wait_for("a NIC that takes the failover IP", |request| ips.iter().any(|ip| request.gives_a_nic(ip)))?;
    Ok(false)
}
