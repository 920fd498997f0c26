# What the CloudStack provider asks for. List each management server under spec.endpoints.
apiVersion: wasm.cluster.x-k8s.io/v1alpha1
kind: WasmProvider
metadata:
  name: cloudstack
spec:
  kinds:
    - CloudStackCluster.infrastructure.cluster.x-k8s.io
    - CloudStackClusterTemplate.infrastructure.cluster.x-k8s.io
    - CloudStackFailureDomain.infrastructure.cluster.x-k8s.io
    - CloudStackIsolatedNetwork.infrastructure.cluster.x-k8s.io
    - CloudStackAffinityGroup.infrastructure.cluster.x-k8s.io
    - CloudStackMachine.infrastructure.cluster.x-k8s.io
    - CloudStackMachineTemplate.infrastructure.cluster.x-k8s.io
    - CloudStackMachineStateChecker.infrastructure.cluster.x-k8s.io
  endpoints:
    - scheme: ${CLOUDSTACK_SCHEME:=https}
      host: ${CLOUDSTACK_HOST}
      port: ${CLOUDSTACK_PORT:=443}
  # The only requests that `capwasm check`, `plan` and `orphans` send.
  reads:
    - method: GET
      query:
        command:
          - getUserKeys
          - listAccounts
          - listAffinityGroups
          - listApis
          - listCapabilities
          - listDiskOfferings
          - listDomains
          - listEgressFirewallRules
          - listFirewallRules
          - listKubernetesClusters
          - listLoadBalancerRuleInstances
          - listLoadBalancerRules
          - listNetworkOfferings
          - listNetworks
          - listPortForwardingRules
          - listPrivateGateways
          - listProjects
          - listPublicIpAddresses
          - listRemoteAccessVpns
          - listRoutingFirewallRules
          - listSSHKeyPairs
          - listServiceOfferings
          - listStaticRoutes
          - listTemplates
          - listUsers
          - listVPCOfferings
          - listVPCs
          - listVirtualMachines
          - listVolumes
          - listVpnGateways
          - listZones
          - queryAsyncJobResult
  # For replacing a Machine whose VM has failed, and for emptying a removed failure domain.
  objects:
    - kind: Machine.cluster.x-k8s.io
      verbs: [list, delete]
    - kind: MachineSet.cluster.x-k8s.io
      verbs: [get]
    - kind: KubeadmControlPlane.controlplane.cluster.x-k8s.io
      verbs: [get]
    - kind: EtcdadmCluster.etcdcluster.cluster.x-k8s.io
      verbs: [get]
    # For taking the upstream controller's finalizers for syncWithACS off an adopted fleet.
    - kind: CloudStackCluster.infrastructure.cluster.x-k8s.io
      verbs: [patch]
      prefixes: {finalizers: [ckscluster.infrastructure.cluster.x-k8s.io]}
    - kind: CloudStackMachine.infrastructure.cluster.x-k8s.io
      verbs: [patch]
      prefixes: {finalizers: [cksMachine.infrastructure.cluster.x-k8s.io]}
  # The usual templates keep their Secret in `default`. A cluster in another namespace may use those there only if
  # `usedBy` lists its namespace, in both rules. It can then do all that their keys allow.
  secrets:
    - referencedBy:
        kind: CloudStackCluster.infrastructure.cluster.x-k8s.io
        path: spec.failureDomains[].acsEndpoint.name
        namespaceField: namespace
      namespaces: [default]
      usedBy: []
      verbs: [read]
    - referencedBy:
        kind: CloudStackFailureDomain.infrastructure.cluster.x-k8s.io
        path: spec.acsEndpoint.name
        namespaceField: namespace
      namespaces: [default]
      usedBy: []
      verbs: [read]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm-plugin-cloudstack
  labels:
    wasm.cluster.x-k8s.io/aggregate-to-host: "true"
rules:
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [get, list, delete]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinesets]
    verbs: [get]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [kubeadmcontrolplanes]
    verbs: [get]
  - apiGroups: [etcdcluster.cluster.x-k8s.io]
    resources: [etcdadmclusters]
    verbs: [get]
