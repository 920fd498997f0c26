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
pub const NEW_VPC: &[&str] = &["createVPC", "deleteVPC", "listVpnGateways", "listPrivateGateways", "listStaticRoutes"];

impl Place {
    /// Notes each of these commands that the role lacks.
    pub fn needs_commands(&self, list: &mut Checklist, commands: &[&str]) -> Result<()> {
        let field = format!("{}.acsEndpoint", self.field);
        for command in commands {
            // An administrator who acts for an account destroys with the Secret's own keys.
            let is_own = *command == "destroyVirtualMachine";
            let client = if is_own { &self.client.with_own_keys() } else { &self.client };
            match client.may_send(command) {
                Ok(true) => {}
                Ok(false) => list.mistake(&field, format!("the account may not send the command {command}")),
                Err(error) if error.is_refusal() => {
                    list.unchecked(&field, format!("the account's privileges are unknown: {}", error.into_message()));
                    break;
                }
                Err(error) => return list.needs(&field, Err(error.into())),
            }
        }
        Ok(())
    }
}
