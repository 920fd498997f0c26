//! Compute clusters, and the groups that tie their VMs to some of their hosts.

use super::VCenter;
use super::error::{Result, unexpected};
use super::inventory::LOOKUP_SECONDS;
use super::properties::Query;
use super::soap::method;
use super::tasks::running_tasks;
use super::xml::{Element, Ref};

pub const COMPUTE_CLUSTER: &str = "ClusterComputeResource";

/// A compute cluster's groups and rules, as they are now.
pub struct Groups {
    cluster: Ref,
    configuration: Element,
    /// Whether a task is changing them.
    pub are_changing: bool,
}

pub struct VmGroup(Element);

impl Groups {
    fn group(&self, kind: &str, name: &str) -> Option<&Element> {
        self.configuration.all("group").find(|group| group.type_name() == kind && group.text_at("name") == name)
    }

    pub fn hosts(&self, group: &str) -> Option<Vec<Ref>> {
        Some(self.group("ClusterHostGroup", group)?.all("host").filter_map(Element::to_ref).collect())
    }

    pub fn vm_group(&self, name: &str) -> Option<VmGroup> {
        self.group("ClusterVmGroup", name).cloned().map(VmGroup)
    }

    /// Whether a rule, enabled or not, draws those VMs to those hosts.
    pub fn has_rule(&self, vm_group: &str, host_group: &str) -> bool {
        let mut rules = self.configuration.all("rule");
        rules.any(|rule| rule.text_at("vmGroupName") == vm_group && rule.text_at("affineHostGroupName") == host_group)
    }
}

impl VmGroup {
    pub fn members(&self) -> Vec<String> {
        self.0.all("vm").map(|vm| vm.text.clone()).collect()
    }
}

impl VCenter {
    /// The compute cluster or lone host that a pool belongs to.
    pub fn pool_owner(&self, pool: &Ref) -> Result<Ref> {
        self.remember(&["owner", &pool.id], LOOKUP_SECONDS, || {
            let pool = self.read_existing(&Query::new(pool).properties("ResourcePool", &["owner"]))?.own;
            pool.reference("owner").ok_or_else(|| unexpected("the resource pool's owner").into())
        })
    }

    /// The ID of the compute cluster that a VM is on, unless its host is in none.
    pub fn compute_cluster_of(&self, vm: &Ref) -> Result<Option<String>> {
        let vm = self.read_existing(&Query::new(vm).properties("VirtualMachine", &["resourcePool"]))?.own;
        let owner = vm.reference("resourcePool").map(|pool| self.pool_owner(&pool)).transpose()?;
        Ok(owner.filter(|owner| owner.kind == COMPUTE_CLUSTER).map(|owner| owner.id))
    }

    pub fn groups(&self, cluster: &Ref) -> Result<Groups> {
        let query =
            Query::new(cluster).properties(COMPUTE_CLUSTER, &["configurationEx"]).with_recent_tasks(COMPUTE_CLUSTER);
        let found = self.read_existing(&query)?;
        let configuration = found.own.get("configurationEx").ok_or_else(|| unexpected("the cluster's groups"))?;
        let are_changing =
            running_tasks(&found.linked).any(|task| task.text("info.descriptionId").contains("reconfig"));
        Ok(Groups { cluster: cluster.clone(), configuration: configuration.clone(), are_changing })
    }

    /// The IDs of a group's VMs, up to a minute ago. A large cluster's configuration is too much to read per VM.
    pub fn recent_group_members(&self, cluster: &Ref, group: &str) -> Result<Vec<String>> {
        self.remember(&["group", &cluster.id, group], LOOKUP_SECONDS, || {
            Ok(self.groups(cluster)?.vm_group(group).map(|group| group.members()).unwrap_or_default())
        })
    }

    /// vCenter takes only the whole list of members, so this undoes whatever has changed since `groups` was read.
    pub fn start_joining_group(&self, groups: &Groups, group: VmGroup, vm: &Ref) -> Result<String> {
        let info = group.0.renamed("info").reference("vm", vm);
        let change = Element::new("groupSpec").field("operation", "edit").with(info);
        let spec = Element::new("spec").typed("ClusterConfigSpecEx").with(change);
        self.start_task(&method("ReconfigureComputeResource_Task", &groups.cluster).with(spec).field("modify", true))
    }
}
