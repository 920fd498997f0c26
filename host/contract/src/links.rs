//! Which owners count. Anyone who can write an object can forge its owner references and labels, so a link holds
//! only if core's side points back.

use crate::{Object, ObjectExt, ObjectKey, names, ownership::Block};
use capwasm_descriptor::{Descriptor, GroupKind, Role};

/// What an object's owner references and labels lead to.
#[derive(Clone, Debug, Default)]
pub struct Links {
    pub cluster: Option<Object>,
    pub infra_cluster: Option<Object>,
    /// Whether the Cluster names an InfraCluster of this plugin's that is not there.
    pub lacks_infra_cluster: bool,
    pub machine: Option<Object>,
    pub infra_machine: Option<Object>,
    /// The owner that a cluster or machine names, if it exists but does not point back.
    pub disowning_owner: Option<ObjectKey>,
    /// The Cluster that the object names, if it is another provider's. The plugin never sees it, but its pause holds.
    pub foreign_cluster: Option<Object>,
    /// Why the object may not act on its infrastructure, if so.
    pub block: Option<Block>,
}

/// The name of the object's owner of a core kind, in whatever version, controller or not.
pub fn core_owner<'a>(object: &'a impl ObjectExt, kind: &str) -> Option<&'a str> {
    let wanted = GroupKind::new(names::CORE_GROUP, kind);
    object.owners().into_iter().find(|owner| owner.kind == wanted).map(|owner| owner.name)
}

pub fn points_at(owner: &impl ObjectExt, object: &impl ObjectExt) -> bool {
    owner.infrastructure_ref() == Some(object.key())
}

/// Whether a Cluster or Machine is backed by one of the plugin's kinds.
pub fn is_backed_by(owner: &impl ObjectExt, plugin: &Descriptor) -> bool {
    owner.infrastructure_ref().is_some_and(|target| plugin.kind(&target.kind).is_some())
}

/// The value of [`names::INFRA_CLUSTER_ANNOTATION`] that names this InfraCluster.
pub fn infra_cluster_record(infra_cluster: &impl ObjectExt) -> String {
    format!("{}/{}", infra_cluster.kind(), infra_cluster.name())
}

/// The value of [`names::MACHINE_ANNOTATION`] for a helper, unless it has no machine or several.
pub fn machine_record(plugin: &Descriptor, helper: &impl ObjectExt) -> Option<String> {
    let mut machines = helper.owners();
    machines.retain(|owner| plugin.kind(&owner.kind).is_some_and(|kind| kind.role == Role::Machine));
    machines.pop().filter(|_| machines.is_empty()).map(|owner| format!("{}/{}", owner.kind.kind, owner.name))
}

/// The Cluster that an object claims to belong to.
pub fn claimed_cluster(object: &impl ObjectExt) -> Option<&str> {
    core_owner(object, "Cluster")
        .or_else(|| object.label(names::CLUSTER_NAME_LABEL).filter(|name| !name.is_empty()))
        .or_else(|| object.cluster_name())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn owners_match_on_group_and_kind_in_any_version() {
        let owned = |api_version| {
            json!({"metadata": {"ownerReferences": [
                {"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachineSet", "name": "set", "controller": true},
                {"apiVersion": api_version, "kind": "Machine", "name": "m"},
            ]}})
        };
        assert_eq!(core_owner(&owned("cluster.x-k8s.io/v1alpha4"), "Machine"), Some("m"));
        assert_eq!(core_owner(&owned("machine.openshift.io/v1beta1"), "Machine"), None);
    }

    #[test]
    fn an_owner_must_point_back_at_the_very_object() {
        let object = json!({"apiVersion": "a.io/v1", "kind": "Toy", "metadata": {"namespace": "n", "name": "t"}});
        let owner = |group, name| {
            let reference = json!({"apiGroup": group, "kind": "Toy", "name": name});
            json!({"metadata": {"namespace": "n"}, "spec": {"infrastructureRef": reference}})
        };
        assert!(points_at(&owner("a.io", "t"), &object));
        assert!(!points_at(&owner("a.io", "other"), &object));
        assert!(!points_at(&owner("b.io", "t"), &object));
    }
}
