//! Making a cluster module, and finding it again if its ID was never stored.
//!
//! A module has no name or mark. So the cluster first notes which modules the compute cluster has, and a later pass
//! takes the one that has come since, if there is just one and nobody uses it.

use super::ClusterPass;
use crate::api::{ClusterModule, VSphereCluster};
use crate::client::VCenter;
use capwasm_sdk::{Intent, prelude::*};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub const MODULE_REQUESTED: Intent = Intent("vspherecluster.infrastructure.cluster.x-k8s.io/module-requested");

/// Enough of an ID to tell it from the others, since there may be thousands.
const ID_START: usize = 8;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    control_plane: bool,
    target: String,
    compute_cluster: String,
    /// The starts of the IDs that were there before.
    earlier: Vec<String>,
}

pub fn create(
    pass: &mut ClusterPass,
    vcenter: &VCenter,
    control_plane: bool,
    target: &str,
    compute_cluster: &str,
) -> Result<()> {
    recover(pass, vcenter)?;
    lock(vcenter)?;
    let earlier = vcenter.modules_on(compute_cluster)?.iter().map(|id| id.chars().take(ID_START).collect()).collect();
    let request =
        Request { control_plane, target: target.to_owned(), compute_cluster: compute_cluster.to_owned(), earlier };
    let installation = vcenter.id()?;
    let locate = |cluster: &mut Object<VSphereCluster>| cluster.record_installation(&installation);
    let module =
        MODULE_REQUESTED.send(pass, &json!(request).to_string(), locate, || vcenter.create_module(compute_cluster))?;
    conclude(pass, request, Some(module))
}

/// Records the module of a request whose answer was lost, if that made one.
pub fn recover(pass: &mut ClusterPass, vcenter: &VCenter) -> Result<()> {
    let request = MODULE_REQUESTED.subject(&pass.object).and_then(|text| serde_json::from_str::<Request>(text).ok());
    let Some(request) = request else { return Ok(()) };
    lock(vcenter)?;
    let mut new = vcenter.modules_on(&request.compute_cluster)?;
    new.retain(|id| !request.earlier.iter().any(|start| id.starts_with(start)));
    for cluster in Api::<VSphereCluster>::local().in_namespace("*").cached().list("")? {
        new.retain(|id| cluster.spec.cluster_modules.iter().all(|module| module.module_uuid != *id));
    }
    let module = match &new[..] {
        [only] if vcenter.module_members(only)?.is_some_and(|members| members.is_empty()) => Some(only.clone()),
        _ => None,
    };
    conclude(pass, request, module)
}

/// Without this lock, a module that another cluster is just making could be taken for this cluster's lost one.
fn lock(vcenter: &VCenter) -> Result<()> {
    lock::acquire(&format!("cluster modules in {}", vcenter.url()))
}

fn conclude(pass: &mut ClusterPass, request: Request, module: Option<String>) -> Result<()> {
    let Request { control_plane, target: target_object_name, .. } = request;
    pass.update(|cluster| {
        MODULE_REQUESTED.withdraw(cluster);
        let modules = &mut cluster.spec.cluster_modules;
        modules.extend(module.map(|module_uuid| ClusterModule { control_plane, target_object_name, module_uuid }));
        if modules.is_empty() {
            cluster.forget_installation();
        }
    })
}
