//! The supervisor VSphereCluster. Garbage collection removes what it makes, but for its VirtualMachineGroup.

use super::foreign::{AvailabilityZone, VirtualMachineSetResourcePolicy, Zone};
use super::{
    ClusterPass, check, endpoint, group, inventory, keep, module_group, network::NetworkProvider, require_supervisor,
    service_discovery, vm_operator,
};
use crate::api::condition::{NETWORK_READY, RESOURCE_POLICY_READY};
use crate::api::supervisor::VSphereCluster;
use crate::settings::NAMESPACE_SCOPED_ZONES;
use capwasm_sdk::{Checklist, FailureDomain, Inventory, prelude::*};

/// Old releases left it on clusters.
pub const RETIRED_FINALIZER: &str = "providerserviceaccount.vmware.infrastructure.cluster.x-k8s.io";

impl Reconcile for VSphereCluster {
    fn reconcile(pass: &mut ClusterPass) -> Result<()> {
        require_supervisor(pass)?;
        drop_retired_finalizer(pass)?;
        report_zones(pass)?;
        pass.track(RESOURCE_POLICY_READY, "Ready", keep_resource_policy)?;
        pass.track(NETWORK_READY, "Ready", |pass| NetworkProvider::of(pass).provision(&pass.object))?;
        endpoint::reconcile(pass)?;
        service_discovery::reconcile(pass)?;
        group::reconcile(pass)
    }

    fn delete(pass: &mut ClusterPass) -> Result<()> {
        drop_retired_finalizer(pass)?;
        group::delete(pass)
    }

    fn check(pass: &mut ClusterPass, list: &mut Checklist) -> Result<()> {
        check::cluster(pass, list)
    }

    fn list_marked(pass: &mut ClusterPass, found: &mut Inventory) -> Result<()> {
        inventory::list_marked(pass, found)
    }
}

fn drop_retired_finalizer(pass: &mut ClusterPass) -> Result<()> {
    pass.update(|cluster| cluster.metadata.remove_finalizer(RETIRED_FINALIZER))
}

fn report_zones(pass: &mut ClusterPass) -> Result<()> {
    fn domains<Z: Resource>() -> Result<Vec<FailureDomain>> {
        let zones = Api::<Z>::local().cached();
        let zones = if zones.is_served()? { zones.list("")? } else { Vec::new() };
        let domain =
            |zone: Object<Z>| FailureDomain { name: zone.metadata.name, control_plane: true, attributes: Vec::new() };
        Ok(zones.into_iter().filter(|zone| !zone.is_deleting()).map(domain).collect())
    }
    let domains = if pass.is_on(NAMESPACE_SCOPED_ZONES) { domains::<Zone>() } else { domains::<AvailabilityZone>() };
    pass.set_failure_domains(domains?);
    Ok(())
}

fn keep_resource_policy(pass: &mut ClusterPass) -> Result<()> {
    let name = pass.cluster()?.metadata.name;
    let kept = keep(&vm_operator::<VirtualMachineSetResourcePolicy>(pass), &name, pass.object.as_owner(), |policy| {
        policy.spec.resource_pool.name.clone_from(&name);
        policy.spec.folder.clone_from(&name);
        policy.spec.cluster_module_groups = vec![module_group(&name, true), module_group(&name, false)];
    });
    kept.map(drop)
}
