//! Cluster modules: sets of VMs that DRS keeps on different hosts. A module has an ID and no name.

use super::error::unexpected;
use super::rest::BatchResult;
use super::{Ref, VCenter};
use capwasm_sdk::{Result, http::encode};
use serde::Deserialize;
use serde_json::json;

pub(super) const MODULES: &str = "/vcenter/cluster/modules";
const UNRECORDED_SECONDS: u32 = 60 * 60;

#[derive(Deserialize)]
struct Members {
    vms: Option<Vec<String>>,
}

impl VCenter {
    /// Makes a module and has `record` store its ID. If that fails, the next call for the same purpose gets the same
    /// module, which nothing else would ever find again.
    pub fn create_module(&self, cluster: &Ref, purpose: &str, record: impl FnOnce(String) -> Result<()>) -> Result<()> {
        let question = ["unrecorded module", &cluster.id, purpose];
        record(self.remember(&question, UNRECORDED_SECONDS, || {
            let module = self.post(MODULES, json!({"spec": {"cluster": cluster.id}}))?;
            Ok(module.ok_or_else(|| unexpected("a cluster module"))?)
        })?)?;
        self.forget(&question);
        Ok(())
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
