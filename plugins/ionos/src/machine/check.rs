//! What `capwasm check` looks at in a machine.

use super::shared_ip::{SharedIp, endpoint_host};
use super::{MachinePass, Site, addresses, image, lan, zone};
use crate::api::MachineSpec;
use crate::client::{Cloud, DatacenterProperties, LanSummary, serves};
use crate::ip_blocks::not_reserved;
use crate::{connection, endpoint};
use capwasm_sdk::{Checklist, names::is_uuid, prelude::*};

const DATACENTER: &str = "spec.datacenterID";
const FAILOVER_IP: &str = "spec.failoverIP";

pub fn run(pass: &mut MachinePass, list: &mut Checklist) -> Result<()> {
    list.attempt("spec.additionalNetworks", addresses::refuse_shared_claims(&pass.object))?;
    let shared = list.attempt(FAILOVER_IP, SharedIp::wanted_by(pass))?.flatten();
    let (infra_cluster, spec) = (pass.infra_cluster()?, pass.object.spec.clone());
    let cloud = connection::check(&infra_cluster, list)?;
    let site = Site::new(pass, infra_cluster, &cloud)?;
    list.attempt(zone::FIELD, zone::assigned(pass, &site))?;
    let found = list.attempt(DATACENTER, site.datacenter.summary())?;
    if matches!(found, Some(None)) {
        list.unknown(DATACENTER, "datacenter", &spec.datacenter_id, cloud.datacenter_ids()?);
    }
    let datacenter = found.flatten().map(|datacenter| datacenter.properties);
    if let Some(id) = spec.disk.image.id.as_ref().filter(|id| !id.is_empty()) {
        check_image(&cloud, id, datacenter.as_ref().map(|datacenter| datacenter.location.as_str()), list)?;
    }
    let Some(datacenter) = datacenter else { return Ok(()) };
    if spec.disk.image.selector.is_some() {
        list.attempt(format_args!("{}.selector", image::FIELD), image::resolve(pass, &site))?;
    }
    check_cpu_family(&spec, &datacenter, list);
    let lans = site.datacenter.lans()?;
    for (field, id) in
        spec.network_id.clone().map(|id| ("spec.networkID".to_owned(), id)).into_iter().chain(lan::additional(&spec))
    {
        list.among(field, "LAN", &id, lans.iter().map(|lan| &lan.id));
    }
    // On a private LAN, an address need not be reserved.
    let is_private =
        |lan: &LanSummary| Some(&lan.id) == spec.network_id.as_ref() && lan.properties.public == Some(false);
    match shared.filter(|_| !lans.iter().any(is_private)) {
        Some(SharedIp::Given(ip)) => {
            list.attempt(FAILOVER_IP, require_reserved(&cloud, &ip, &datacenter.location)).map(drop)
        }
        Some(SharedIp::Endpoint) => check_endpoint(pass, &site, &datacenter.location, list),
        Some(SharedIp::OfDeployment(_)) | None => Ok(()),
    }
}

/// A volume can also be made from a snapshot.
fn check_image(cloud: &Cloud, id: &str, datacenter: Option<&str>, list: &mut Checklist) -> Result<()> {
    let field = format!("{}.id", image::FIELD);
    let is_near = |location: &str| datacenter.is_none_or(|datacenter| serves(location, datacenter));
    let find = || cloud.image(id)?.map_or_else(|| cloud.snapshot(id), |image| Ok(Some(image)));
    match list.attempt(&field, if is_uuid(id) { find() } else { Ok(None) })? {
        Some(Some(image)) if !is_near(&image.properties.location) => {
            let (name, location) = (image.properties.name, image.properties.location);
            list.mistake(
                field,
                format_args!(
                    "image {name} is in {location}, and the datacenter is in {}",
                    datacenter.unwrap_or_default()
                ),
            );
        }
        Some(None) => {
            let mut images = list.attempt(&field, cloud.images())?.unwrap_or_default();
            images.retain(|image| is_near(&image.properties.location));
            match images.iter().find(|image| image.properties.name == id) {
                Some(image) => list.mistake(field, format_args!("{id:?} is an image's name. Its ID is {}", image.id)),
                None => list.unknown(field, "image", id, images.iter().map(|image| &image.id)),
            }
        }
        _ => {}
    }
    Ok(())
}

fn check_cpu_family(spec: &MachineSpec, datacenter: &DatacenterProperties, list: &mut Checklist) {
    let Some(family) = spec.cpu_family.as_ref().filter(|family| !family.is_empty()) else { return };
    let offered = Vec::from_iter(datacenter.cpu_architecture.iter().filter_map(|one| one.cpu_family.as_deref()));
    if offered.is_empty() {
        list.unchecked("spec.cpuFamily", "the datacenter does not say which CPU families it has");
    } else if !offered.contains(&family.as_str()) {
        let (location, offered) = (&datacenter.location, offered.join(", "));
        list.mistake("spec.cpuFamily", format_args!("{location} has no CPU family {family:?}, only {offered}"));
    }
}

/// A control-plane machine takes the endpoint's address, so that must be reserved where its datacenter is.
fn check_endpoint(pass: &MachinePass, site: &Site, location: &str, list: &mut Checklist) -> Result<()> {
    let cluster = &site.infra_cluster;
    match cluster.spec.location.as_ref().filter(|_| cluster.spec.load_balancer_provider_ref.is_some()) {
        // The cluster's own check looks for the block.
        Some(of_block) if serves(of_block, location) => {}
        Some(of_block) => {
            list.mistake(DATACENTER, format_args!("it is in {location}, and the cluster's endpoint is in {of_block}"));
        }
        None => {
            let ip = endpoint_host(pass, site).and_then(|host| endpoint::ipv4(&host));
            let reserved = ip.and_then(|ip| require_reserved(site.datacenter.cloud, &ip, location));
            list.about(cluster, |list| list.attempt(endpoint::FIELD, reserved))?;
        }
    }
    Ok(())
}

fn require_reserved(cloud: &Cloud, ip: &str, location: &str) -> Result<()> {
    let mut blocks = cloud.ip_blocks()?.into_iter().map(|block| block.properties);
    let is_held = blocks.any(|block| serves(&block.location, location) && block.ips.iter().any(|held| held == ip));
    if is_held { Ok(()) } else { Err(not_reserved(ip, location)) }
}
