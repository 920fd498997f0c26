//! The InClusterIPPools that a ProxmoxCluster's addresses become.

use crate::api::{Addressing, DEFAULT_ZONE, IPAM_GROUP, IpConfig, Named, ProxmoxCluster, ZONE_LABEL, ZonePools};
use capwasm_sdk::kinds::ContractReference;
use capwasm_sdk::prelude::*;
use serde::{Deserialize, Serialize};

/// Begins the annotations of pools and claims.
pub const ANNOTATIONS: &str = "ipam.capmox.cluster.x-k8s.io/";
/// The older name of `METRIC`.
pub const PLAIN_METRIC: &str = "metric";
const METRIC: &str = "ipam.capmox.cluster.x-k8s.io/gateway-metric";
const FAMILY: &str = "ipam.capmox.cluster.x-k8s.io/ip-family";
/// Neighbours may still have the address's last holder in their ARP caches.
const REUSE_AFTER_SECONDS: u32 = 60;

resource!(InClusterIPPool, "ipam.cluster.x-k8s.io/v1alpha2", PoolSpec, Empty);
resource!(GlobalInClusterIPPool, "ipam.cluster.x-k8s.io/v1alpha2", Empty, Empty);

/// The fields that follow the cluster. Others, such as `excludedAddresses`, are the user's.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PoolSpec {
    addresses: Vec<String>,
    prefix: u32,
    gateway: Option<String>,
    address_reuse_grace_period_seconds: Option<u32>,
}

/// One of a cluster's own pools.
pub struct DefaultPool<'a> {
    pub name: String,
    pub ip_version: u8,
    config: &'a IpConfig,
}

impl DefaultPool<'_> {
    pub fn reference(&self) -> ContractReference {
        ContractReference { api_group: IPAM_GROUP.into(), kind: InClusterIPPool::KIND.into(), name: self.name.clone() }
    }
}

/// A cluster's addresses for one zone.
pub struct Zone<'a> {
    pub addressing: &'a Addressing,
    pub pools: Vec<DefaultPool<'a>>,
}

/// The zone of that name, or the default one.
pub fn zone<'a>(cluster: &'a Object<ProxmoxCluster>, name: Option<&str>) -> Result<Zone<'a>> {
    let (stem, addressing) = match (name.and_then(|name| cluster.spec.zone(name)), name) {
        (Some(zone), _) => (format!("{}-{}", cluster.name(), zone.zone), &zone.addressing),
        (None, None | Some(DEFAULT_ZONE)) => (cluster.name().to_owned(), &cluster.spec.default_zone),
        (None, Some(name)) => {
            let problem = format!("ProxmoxCluster {} has no zone {name} in its zoneConfig", cluster.name());
            return Err(Stop::invalid_spec("spec.network.zone", problem));
        }
    };
    let pool = |(ip_version, config)| DefaultPool { name: format!("{stem}-v{ip_version}-icip"), ip_version, config };
    Ok(Zone { addressing, pools: addressing.configs().map(pool).collect() })
}

pub fn ensure(pass: &mut Pass<ProxmoxCluster>) -> Result<()> {
    let (cluster, mut all, mut zones) = (&pass.object, Vec::new(), Vec::<ZonePools>::new());
    for name in [None].into_iter().chain(cluster.spec.zone_config.iter().map(|zone| Some(zone.zone.as_str()))) {
        let mut listed = ZonePools { zone: name.unwrap_or(DEFAULT_ZONE).to_owned(), ..ZonePools::default() };
        for pool in zone(cluster, name)?.pools {
            apply(cluster, &pool, &listed.zone)?;
            all.push(Named { name: pool.name });
            *(if pool.ip_version == 4 { &mut listed.ipv4 } else { &mut listed.ipv6 }) = all.last().cloned();
        }
        zones.retain(|other| other.zone != listed.zone);
        zones.push(listed);
    }
    (pass.object.status.pools, pass.object.status.zones) = (all, zones);
    Ok(())
}

fn apply(cluster: &Object<ProxmoxCluster>, wanted: &DefaultPool, zone: &str) -> Result<()> {
    let (pools, owner, config) = (Api::<InClusterIPPool>::local(), cluster.as_controller(), wanted.config);
    let describe = |pool: &mut Object<InClusterIPPool>| {
        pool.spec = PoolSpec {
            addresses: config.addresses.clone(),
            prefix: config.prefix,
            gateway: config.gateway.clone(),
            address_reuse_grace_period_seconds: Some(REUSE_AFTER_SECONDS),
        };
        pool.metadata.set_owner(owner.clone());
        pool.metadata.labels.insert(ZONE_LABEL.to_owned(), zone.to_owned());
        pool.metadata.annotations.insert(FAMILY.to_owned(), format!("ipv{}", wanted.ip_version));
        let metrics =
            [METRIC, PLAIN_METRIC].map(|key| config.metric.map(|metric| (key.to_owned(), metric.to_string())));
        pool.metadata.annotations.extend(metrics.into_iter().flatten());
    };
    let Some(mut pool) = Api::local().cached().get(&wanted.name)? else {
        let mut pool = Object::new(&wanted.name, PoolSpec::default());
        describe(&mut pool);
        let created = pools.create(&pool).map(drop);
        return created.map_err(|stop| stop.context(format!("creating InClusterIPPool {}", wanted.name)));
    };
    let mut owners = pool.metadata.owner_references.iter();
    if let Some(other) = owners.find(|other| other.controller == Some(true) && !other.names_same_object(&owner)) {
        let why = format!("it belongs to {} {}", other.kind, other.name);
        return Err(Stop::not_owned(format!("InClusterIPPool {}", wanted.name), why));
    }
    pools.update(&mut pool, describe)
}

/// What a pool of either kind says about its addresses.
pub struct Traits {
    /// That of the route through its gateway.
    pub metric: Option<u32>,
    pub zone: Option<String>,
}

pub fn traits(pool: &ContractReference) -> Result<Traits> {
    let pools = Api::<GlobalInClusterIPPool>::local().of_kind(InClusterIPPool::API_VERSION, &pool.kind).cached();
    let missing =
        || Stop::waiting("WaitingForIPPool", format!("there is no {} {}", pool.kind, pool.name)).after_seconds(15);
    let found = pools.get(&pool.name)?.ok_or_else(missing)?;
    let text = [METRIC, PLAIN_METRIC].into_iter().find_map(|key| found.annotation(key).filter(|text| !text.is_empty()));
    let invalid =
        |_| Stop::transient("InvalidAnnotation", format!("the metric of {} {} is not a number", pool.kind, pool.name));
    Ok(Traits {
        metric: text.map(str::parse).transpose().map_err(invalid)?,
        zone: found.label(ZONE_LABEL).map(str::to_owned),
    })
}
