//! VSphereCluster: the credentials, failure domains and cluster modules that its machines need until the last has gone.

mod failure_domains;
mod inventory;
mod module_request;
pub mod modules;

use crate::api::{CLUSTER_RECORD, IdentityKind, VSphereCluster, VSphereVM};
use crate::client::VCenter;
use crate::connection::{self, Override, credentials};
use crate::settings::{self, GOVMOMI_MODE};
use capwasm_sdk::{Checklist, Inventory, kinds::cluster_selector, prelude::*};

// A VSphereVM, read for its metadata alone.
resource!(Member, VSphereVM::API_VERSION, Empty, Empty);

type ClusterPass = Pass<VSphereCluster>;

impl Reconcile for VSphereCluster {
    fn reconcile(pass: &mut Pass<Self>) -> Result<()> {
        settings::require_mode(pass, GOVMOMI_MODE)?;
        disown_secret(pass)?;
        with_vcenter(pass, |pass, vcenter| {
            pass.object.status.vcenter_version = Some(vcenter.check()?).filter(|version| !version.is_empty());
            failure_domains::report(pass)?;
            modules::reconcile(pass, vcenter)
        })
    }

    fn delete(pass: &mut Pass<Self>) -> Result<()> {
        disown_secret(pass)?;
        if let Some(vm) = remaining_vm(pass)? {
            return Err(Stop::waiting("Deleting", format!("waiting for VSphereVM {vm} to go")));
        }
        let is_requested = module_request::MODULE_REQUESTED.subject(&pass.object).is_some();
        let may_have_modules = is_requested || !pass.object.spec.cluster_modules.is_empty();
        if may_have_modules { with_vcenter(pass, modules::delete_all) } else { Ok(()) }
    }

    fn check(pass: &mut Pass<Self>, list: &mut Checklist) -> Result<()> {
        connection::check::log_in(pass, &pass.object, Override::default(), list).map(drop)
    }

    fn list_marked(pass: &mut Pass<Self>, found: &mut Inventory) -> Result<()> {
        inventory::list_marked(pass, found)
    }
}

fn disown_secret(pass: &ClusterPass) -> Result<()> {
    let name = pass.object.spec.identity(IdentityKind::Secret);
    name.map_or(Ok(()), |name| credentials::disown(pass.object.namespace(), name))
}

fn with_vcenter(pass: &mut ClusterPass, work: fn(&mut ClusterPass, &VCenter) -> Result<()>) -> Result<()> {
    connection::with_vcenter(pass, |pass| connection::of_cluster(pass, &pass.object, Override::default()), work)
}

/// The host waits for the machines, but a VSphereVM outlives one that was removed by force. The label is not enough,
/// since a Cluster of the same name may have been made anew with another VSphereCluster.
fn remaining_vm(pass: &ClusterPass) -> Result<Option<String>> {
    let Some(selector) = pass.object.cluster_name().map(cluster_selector) else { return Ok(None) };
    let record = format!("{}/{}", VSphereCluster::KIND, pass.object.name());
    let is_own = |vm: &Object<Member>| {
        let is_copy = vm.condition("Ready").is_some_and(|ready| ready.reason == "Copy") && !vm.is_provisioned();
        !is_copy && vm.annotation(CLUSTER_RECORD).is_none_or(|recorded| recorded == record)
    };
    let members = || Api::<Member>::local().of_kind(VSphereVM::API_VERSION, VSphereVM::KIND);
    // The cache may lag, so only its answer "none" is confirmed by a live list.
    for vms in [members().cached(), members()] {
        if let Some(vm) = vms.list(&selector)?.into_iter().rfind(is_own) {
            return Ok(Some(vm.metadata.name));
        }
    }
    Ok(None)
}
