//! An IonosCloudCluster is an account and, if its spec asks for that, the IP block of its endpoint.

mod check;

use crate::api::{CLUSTER_READY, IonosCloudCluster};
use crate::client::{Cloud, IpBlock};
use crate::ip_blocks::{NamedBlock, not_reserved};
use crate::tasks::{self, Requests};
use crate::{connection, endpoint, inventory, names};
use capwasm_sdk::{Checklist, FailureDomain, Intent, Inventory, prelude::*};

const DEFAULT_PORT: u16 = 6443;
/// The location in which the cluster has a block of its own, whatever the spec says later.
const BLOCK: Intent = Intent("ionoscloud.infrastructure.cluster.x-k8s.io/endpoint-block-location");

type ClusterPass = Pass<IonosCloudCluster>;

impl Reconcile for IonosCloudCluster {
    fn reconcile(pass: &mut ClusterPass) -> Result<()> {
        pass.object.status.current_request.clear();
        publish_failure_domains(pass);
        pass.track(CLUSTER_READY, "Ready", |pass| {
            let mut secret = Api::local().require(&pass.object.spec.credentials_ref.name)?;
            connection::disown(&mut secret)?;
            let cloud = connection::with_secret(&secret)?;
            if pass.object.spec.load_balancer_provider_ref.is_some() {
                with_block(pass, &cloud, ensure_endpoint)?;
            }
            Ok(())
        })
    }

    fn delete(pass: &mut ClusterPass) -> Result<()> {
        let mut secret = Api::<Secret>::local().get(&pass.object.spec.credentials_ref.name)?;
        secret.as_mut().map(connection::disown).transpose()?;
        wait_for_cluster_deletion(pass)?;
        release_endpoint(pass, secret.as_ref())
    }

    fn check(pass: &mut ClusterPass, list: &mut Checklist) -> Result<()> {
        check::run(&pass.object, list)
    }

    fn list_marked(pass: &mut ClusterPass, inventory: &mut Inventory) -> Result<()> {
        inventory::list(&connection::open(&pass.object)?, inventory)
    }
}

fn publish_failure_domains(pass: &mut ClusterPass) {
    let names = pass.object.spec.failure_domains.iter().map(|zone| zone.name().to_owned());
    let domains = names.map(|name| FailureDomain { name, control_plane: true, attributes: Vec::new() });
    pass.set_failure_domains(domains.collect());
}

fn with_block(
    pass: &mut ClusterPass,
    cloud: &Cloud,
    step: impl FnOnce(&mut ClusterPass, &NamedBlock, &mut Requests) -> Result<()>,
) -> Result<()> {
    let missing = || Stop::invalid_spec("spec.location", "loadBalancerProviderRef needs one");
    let recorded = BLOCK.subject(&pass.object).map(str::to_owned);
    let location = recorded.or_else(|| pass.object.spec.location.clone()).ok_or_else(missing)?;
    if pass.object.installation().is_some() {
        pass.object.check_installation(&cloud.contract()?)?;
    }
    let block =
        NamedBlock { cloud, name: names::endpoint_block(pass.object.namespace(), &pass.cluster_name()?), location };
    let mut record = pass.object.status.current_cluster_request.clone();
    let result = tasks::recorded(cloud, &mut record, |requests| step(pass, &block, requests));
    pass.object.status.current_cluster_request = record;
    result
}

fn ensure_endpoint(pass: &mut ClusterPass, own: &NamedBlock, requests: &mut Requests) -> Result<()> {
    let given = pass.object.spec.control_plane_endpoint.clone().unwrap_or_default();
    let block = if given.host.is_empty() {
        let Some(block) = own.usable()? else { return Err(reserve(pass, own, requests)) };
        refuse_anothers_block(pass, own, &block)?;
        pass.set_endpoint(block.first_ip()?, if given.port == 0 { DEFAULT_PORT } else { given.port });
        block
    } else {
        block_holding(&given.host, own.cloud, &own.location, pass.object.status.ip_block_id.as_deref())?
    };
    if block.properties.name.as_ref() == Some(&own.name) && !is_recorded(&pass.object) {
        let contract = own.cloud.contract()?;
        pass.update(|cluster| {
            cluster.record_installation(&contract);
            BLOCK.note(cluster, &own.location);
        })?;
    }
    pass.object.status.ip_block_id = Some(block.id);
    Ok(())
}

fn is_recorded(cluster: &Object<IonosCloudCluster>) -> bool {
    cluster.installation().is_some() && BLOCK.subject(cluster).is_some()
}

fn reserve(pass: &mut ClusterPass, own: &NamedBlock, requests: &mut Requests) -> Stop {
    let (step, write) = own.reservation();
    requests.send_by(&step, &write, |cloud| {
        let contract = cloud.contract()?;
        BLOCK.send(pass, &own.location, |cluster| cluster.record_installation(&contract), || cloud.submit(&write))
    })
}

/// Another cluster in the account may come to the same name, so a block that we never asked for is not ours.
fn refuse_anothers_block(pass: &ClusterPass, own: &NamedBlock, block: &IpBlock) -> Result<()> {
    if is_own(pass, own.cloud, block)? {
        return Ok(());
    }
    let advice = "rename it, or set spec.controlPlaneEndpoint.host";
    let message = format!("IP block {} ({}) may be another cluster's: {advice}", own.name, block.id);
    Err(Stop::transient("IPBlockNameTaken", message))
}

/// Whether anything but its name shows a block to be the cluster's.
fn is_own(pass: &ClusterPass, cloud: &Cloud, block: &IpBlock) -> Result<bool> {
    let Object { spec, status, .. } = &pass.object;
    let of_cluster = pass.try_cluster()?.and_then(|cluster| cluster.spec.control_plane_endpoint);
    let hosts = [spec.control_plane_endpoint.clone().map(|own| own.host), of_cluster.map(|endpoint| endpoint.host)];
    Ok(BLOCK.subject(&pass.object).is_some()
        || status.ip_block_id.as_ref() == Some(&block.id)
        || hosts.iter().flatten().any(|host| block.properties.ips.contains(host))
        || cloud.was_about(status.current_cluster_request.as_ref(), &block.id)?)
}

fn block_holding(host: &str, cloud: &Cloud, location: &str, known: Option<&str>) -> Result<IpBlock> {
    let ip = endpoint::ipv4(host)?;
    let holds = |block: &IpBlock| block.properties.location == location && block.properties.ips.contains(&ip);
    if let Some(block) = known.map(|id| cloud.ip_block(id)).transpose()?.flatten().filter(holds) {
        return Ok(block);
    }
    cloud.ip_blocks()?.into_iter().find(holds).ok_or_else(|| not_reserved(&ip, location).context(endpoint::FIELD))
}

/// A living Cluster still needs its endpoint.
fn wait_for_cluster_deletion(pass: &ClusterPass) -> Result<()> {
    let is_its_own = |cluster: &Object<Cluster>| cluster.spec.infrastructure_ref.name == pass.object.name();
    match pass.try_cluster()?.filter(is_its_own) {
        Some(cluster) if !cluster.is_deleting() => {
            Err(Stop::waiting("WaitingForCluster", format!("Cluster {} is not being deleted", cluster.name())))
        }
        _ => Ok(()),
    }
}

/// The Secret is held from before a block is reserved until after it is released. So if it is missing and the object
/// knows of no block, there is none.
fn release_endpoint(pass: &mut ClusterPass, secret: Option<&Object<Secret>>) -> Result<()> {
    let (spec, status) = (&pass.object.spec, &pass.object.status);
    let knows_of_block = status.ip_block_id.is_some()
        || status.current_cluster_request.is_some()
        || BLOCK.subject(&pass.object).is_some();
    if spec.location.is_none() && BLOCK.subject(&pass.object).is_none() {
        if let Some(id) = &status.ip_block_id {
            log::warning_event("IPBlockLeftAlone", &format!("IP block {id} stays, because spec.location was removed"));
        }
        return Ok(());
    }
    let cloud = match secret {
        Some(secret) if knows_of_block || spec.load_balancer_provider_ref.is_some() => connection::with_secret(secret)?,
        None if knows_of_block => connection::open(&pass.object)?,
        _ => return Ok(()),
    };
    with_block(pass, &cloud, |pass, own, requests| {
        own.release(requests, |block| {
            let reason = reason_to_keep(pass, own.cloud, block)?;
            if let Some(reason) = reason {
                log::warning_event("IPBlockLeftAlone", &format!("IP block {} ({}) {reason}", own.name, block.id));
            }
            Ok(reason.is_some())
        })
    })
}

fn reason_to_keep(pass: &ClusterPass, cloud: &Cloud, block: &IpBlock) -> Result<Option<&'static str>> {
    if !block.properties.ip_consumers.is_empty() {
        return Ok(Some("is still in use"));
    }
    Ok((!is_own(pass, cloud, block)?).then_some("does not hold this cluster's endpoint"))
}
