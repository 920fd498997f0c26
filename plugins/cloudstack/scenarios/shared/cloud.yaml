# What every scenario starts from: the simulator, the shipped grant, an ordinary user's keys, and defaults for the
# manifests beside this file. The cloud is set up as the provider's page says, with exactly the commands that it lists.
version: 1
simulator: cloudstack
grant: ../../grant.yaml
variables:
  CLUSTER: c1
  ENDPOINT_SPEC: {host: "", port: 0}
  ZONE: {name: zone-1, network: {name: net}}
  ACCOUNT: ""
  DOMAIN: ""
  PROJECT: ""
  NAME: m1
  # The CloudStackFailureDomains of c1.
  FD1: a28b9144b1f00d7608eeb353d69a6dad
  FD2: 2422c19f1eae0bbe478a79d7d7670487
steps:
  - action:
      name: configure
      body:
        usersExpunge: true
        role: [
          listZones, listNetworks, listServiceOfferings, listDiskOfferings, listTemplates, listVirtualMachines,
          listVolumes, listPublicIpAddresses, deployVirtualMachine, startVirtualMachine, updateVirtualMachine,
          destroyVirtualMachine, expungeVirtualMachine, deleteVolume, queryAsyncJobResult,
          listNetworkOfferings, createNetwork, deleteNetwork, createTags, deleteTags, associateIpAddress,
          disassociateIpAddress, listLoadBalancerRules, createLoadBalancerRule, listLoadBalancerRuleInstances,
          assignToLoadBalancerRule, createEgressFirewallRule, createRoutingFirewallRule, listFirewallRules,
          listPortForwardingRules, listRemoteAccessVpns,
          listVPCs, listVPCOfferings, createVPC, deleteVPC, listVpnGateways, listPrivateGateways, listStaticRoutes,
          listAffinityGroups, createAffinityGroup, deleteAffinityGroup,
          listDomains, listAccounts, listUsers, getUserKeys, listProjects,
          listCapabilities, listEgressFirewallRules, listRoutingFirewallRules, deleteLoadBalancerRule,
          removeFromLoadBalancerRule,
          listKubernetesClusters, createKubernetesCluster, deleteKubernetesCluster,
          addVirtualMachinesToKubernetesCluster, removeVirtualMachinesFromKubernetesCluster,
          listApis, listSSHKeyPairs,
          ]
  - apply:
      apiVersion: v1
      kind: Secret
      metadata: {name: keys}
      stringData:
        api-url: "${CLOUDSTACK_API_URL}"
        api-key: "${CLOUDSTACK_API_KEY}"
        secret-key: "${CLOUDSTACK_SECRET_KEY}"
