//! Cluster modules: sets of VMs that DRS keeps on different hosts. A module has an ID and no name.

use super::error::{Error, unexpected};
use super::rest::BatchResult;
use super::{Ref, VCenter};
use capwasm_sdk::{Result, http::encode};
use serde::Deserialize;
use serde_json::json;

pub(super) const MODULES: &str = "/vcenter/cluster/modules";

#[derive(Deserialize)]
struct Members {
    vms: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Summaries {
    summaries: Option<Vec<Summary>>,
}

#[derive(Deserialize)]
struct Summary {
    cluster: String,
    module: String,
}

impl VCenter {
    /// Returns its ID.
    pub fn create_module(&self, compute_cluster: &str) -> super::Result<String> {
        let module = self.post(MODULES, json!({"spec": {"cluster": compute_cluster}}))?;
        module.ok_or_else(|| Error::Refused(unexpected("a cluster module")))
    }

    /// The IDs of all modules on the compute cluster of that ID.
    pub fn modules_on(&self, compute_cluster: &str) -> Result<Vec<String>> {
        let all: Summaries = self.get(MODULES)?.ok_or_else(|| unexpected("the cluster modules"))?;
        let all = all.summaries.into_iter().flatten();
        Ok(all.filter(|summary| summary.cluster == compute_cluster).map(|summary| summary.module).collect())
    }

    /// The IDs of its VMs, or `None` if vCenter says that there is no such module.
    pub fn module_members(&self, module: &str) -> Result<Option<Vec<String>>> {
        let members: Option<Members> = self.get(&members_path(module))?;
        Ok(members.map(|members| members.vms.unwrap_or_default()))
    }

    /// False if vCenter refuses, as it does for a VM on another compute cluster.
    pub fn join_module(&self, module: &str, vm: &Ref) -> Result<bool> {
        self.change_members(module, "add", vm)
    }

    pub fn leave_module(&self, module: &str, vm: &Ref) -> Result<()> {
        self.change_members(module, "remove", vm).map(drop)
    }

    /// The reply has no body, so only a second look shows that it was vCenter's.
    pub fn delete_module(&self, module: &str) -> Result<()> {
        self.delete(&format!("{MODULES}/{}", encode(module)))?;
        self.module_members(module)?
            .map_or(Ok(()), |_| Err(unexpected("its effect: the cluster module is still there")))
    }

    fn change_members(&self, module: &str, action: &str, vm: &Ref) -> Result<bool> {
        let path = format!("{}?action={action}", members_path(module));
        Ok(self.post(&path, json!({"vms": [vm.id]}))?.is_some_and(|result: BatchResult| result.success))
    }
}

fn members_path(module: &str) -> String {
    format!("{MODULES}/vm/{}/members", encode(module))
}
