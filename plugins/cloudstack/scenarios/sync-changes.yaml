version: 1
description: The entry follows the failure domains, and is turned off without touching a VM.
include: [shared/cloud.yaml]
variables:
  FIRST: {name: fd1, acsEndpoint: {name: keys}, zone: {name: zone-1, network: {name: shared}}, project: apollo}
  SECOND: {name: fd2, acsEndpoint: {name: keys}, zone: {name: zone-2, network: {name: shared}}}
steps:
  - load:
      file: shared/plain-cluster.yaml
      patch:
        CloudStackCluster:
          spec: {syncWithACS: true, failureDomains: ["${FIRST}", "${SECOND}"], controlPlaneEndpoint: {host: api.example.test}}
  - load: {file: shared/machine.yaml, patch: {CloudStackMachine: {spec: {failureDomainName: fd2}}}}
  - settle
  - expect:
      conditions: {CloudStackMachine/m1: {Ready: true, SyncedWithACS: False/EntryNotFound}}
      resources: {kubernetes-cluster: [{details: {project: apollo, members: []}}]}
  - patch: {CloudStackCluster/c1: {spec: {failureDomains: ["${SECOND}"]}}}
  - settle
  - expect:
      objects: {CloudStackFailureDomain: {$length: 1}}
      resources: {kubernetes-cluster: [{details: {account: capi, zonename: zone-2, members: [m1]}}]}
  - patch: {CloudStackCluster/c1: {spec: {syncWithACS: false}}}
  - settle
  - expect:
      objects: {CloudStackCluster/c1: {status: {cloudStackClusterId: null}}}
      conditions: {CloudStackCluster: {Ready: true, SyncedWithACS: null}, CloudStackMachine: {Ready: true, SyncedWithACS: null}}
      resources: {kubernetes-cluster: [], server: [{name: m1, running: true}]}
      calls: {removeVirtualMachinesFromKubernetesCluster: 1, destroyVirtualMachine: 0}
