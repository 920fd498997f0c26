//! The requests that change nothing. The read-only commands send no others.

use capwasm_sdk::descriptor::ReadRule;

const COMMANDS: &[&str] = &[
    "getUserKeys",
    "listAccounts",
    "listAffinityGroups",
    "listApis",
    "listCapabilities",
    "listDiskOfferings",
    "listDomains",
    "listEgressFirewallRules",
    "listFirewallRules",
    "listKubernetesClusters",
    "listLoadBalancerRuleInstances",
    "listLoadBalancerRules",
    "listNetworkOfferings",
    "listNetworks",
    "listPortForwardingRules",
    "listPrivateGateways",
    "listProjects",
    "listPublicIpAddresses",
    "listRemoteAccessVpns",
    "listRoutingFirewallRules",
    "listSSHKeyPairs",
    "listServiceOfferings",
    "listStaticRoutes",
    "listTemplates",
    "listUsers",
    "listVPCOfferings",
    "listVPCs",
    "listVirtualMachines",
    "listVolumes",
    "listVpnGateways",
    "listZones",
    "queryAsyncJobResult",
];

/// Any path, since a proxy may serve the API anywhere. A GET alone proves nothing: CloudStack takes any command so.
pub fn reads() -> Vec<ReadRule> {
    vec![ReadRule { method: "GET".to_owned(), ..ReadRule::default() }.query("command", COMMANDS)]
}
