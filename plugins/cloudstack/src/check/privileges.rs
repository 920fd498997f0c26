//! The commands that each feature needs. Those that its check sends itself, or that it can do without, are left out.

use super::Place;
use capwasm_sdk::{Checklist, prelude::*};

pub const MACHINES: &[&str] = &[
    "listVirtualMachines",
    "deployVirtualMachine",
    "startVirtualMachine",
    "destroyVirtualMachine",
    "queryAsyncJobResult",
];
pub const DATA_DISK: &[&str] = &["listVolumes"];
pub const AFFINITY: &[&str] = &["listAffinityGroups", "createAffinityGroup", "deleteAffinityGroup"];
pub const NEW_NETWORK: &[&str] = &["createNetwork", "deleteNetwork", "createTags", "deleteTags"];
pub const BALANCER: &[&str] = &[
    "listPublicIpAddresses",
    "listLoadBalancerRules",
    "createLoadBalancerRule",
    "listLoadBalancerRuleInstances",
    "assignToLoadBalancerRule",
];
/// An address that is not known to be unused is never released.
pub const NEW_ADDRESS: &[&str] = &[
    "associateIpAddress",
    "disassociateIpAddress",
    "createTags",
    "deleteTags",
    "listPortForwardingRules",
    "listRemoteAccessVpns",
];
pub const KUBERNETES_SERVICE: &[&str] = &[
    "listKubernetesClusters",
    "createKubernetesCluster",
    "deleteKubernetesCluster",
    "addVirtualMachinesToKubernetesCluster",
    "removeVirtualMachinesFromKubernetesCluster",
];
pub const NEW_VPC: &[&str] = &["createVPC", "deleteVPC", "listVpnGateways", "listPrivateGateways", "listStaticRoutes"];

impl Place {
    /// Notes each of these commands that the role lacks.
    pub fn needs_commands(&self, list: &mut Checklist, commands: &[&str]) -> Result<()> {
        self.field_needs_commands(list, &format!("{}.acsEndpoint", self.field), commands)
    }

    pub fn field_needs_commands(&self, list: &mut Checklist, field: &str, commands: &[&str]) -> Result<()> {
        let secret = format!("{}.acsEndpoint", self.field);
        for command in commands {
            // An administrator who acts for an account destroys with the Secret's own keys.
            let is_own = *command == "destroyVirtualMachine";
            let client = if is_own { &self.client.with_own_keys() } else { &self.client };
            match client.may_send(command) {
                Ok(true) => {}
                Ok(false) => {
                    list.mistake(field, format!("the account's role or the server lacks the command {command}"))
                }
                Err(error) if error.is_refusal() => {
                    list.unchecked(&secret, format!("the account's privileges are unknown: {}", error.into_message()));
                    break;
                }
                Err(error) => return list.needs(&secret, Err(error.into())),
            }
        }
        Ok(())
    }
}
