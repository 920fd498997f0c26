version: 1
description: The entry that the upstream controller made is taken over with no change, and its finalizers hold nothing up.
include: [shared/cloud.yaml]
variables:
  ENTRY: 0a0a0a0a-0000-4000-8000-000000000005
  VM_ID: 0a0a0a0a-0000-4000-8000-000000000004
steps:
  - load:
      file: shared/plain-cluster.yaml
      patch:
        CloudStackCluster:
          metadata: {finalizers: [cloudstackcluster.infrastructure.cluster.x-k8s.io, ckscluster.infrastructure.cluster.x-k8s.io]}
          spec: {syncWithACS: true}
          status: {ready: true, cloudStackClusterId: "${ENTRY}"}
  - expect: {objects: {CloudStackCluster/c1: {metadata: {uid: {$capture: UID}}}}}
  - action:
      name: call
      body:
        command: deployVirtualMachine
        adoptable: true
        id: "${VM_ID}"
        parameters: {name: m1, zoneid: zone-1, networkids: shared, serviceofferingid: small, templateid: ubuntu-kube}
  - action:
      name: call
      body:
        command: createKubernetesCluster
        adoptable: true
        id: "${ENTRY}"
        parameters: {name: "c1 - c1 - ${UID}", description: managed by CAPC, zoneid: zone-1, clustertype: ExternalManaged}
  - action:
      name: call
      body: {command: addVirtualMachinesToKubernetesCluster, parameters: {id: "${ENTRY}", virtualmachineids: m1}}
  - load:
      file: shared/machine.yaml
      patch:
        CloudStackMachine:
          metadata: {finalizers: [cloudstackmachine.infrastructure.cluster.x-k8s.io, cksMachine.infrastructure.cluster.x-k8s.io]}
          spec: {failureDomainName: fd1, instanceID: "${VM_ID}", providerID: "cloudstack:///${VM_ID}"}
  - mark
  - settle
  - expect:
      objects: {CloudStackCluster/c1: {status: {cloudStackClusterId: "${ENTRY}"}}}
      conditions: {CloudStackCluster: {SyncedWithACS: true}, CloudStackMachine: {SyncedWithACS: true}}
      mutations: 0
  - delete: Cluster/c1
  - settle
  - expect:
      objects: {CloudStackCluster: [], CloudStackMachine: []}
      resources: {kubernetes-cluster: [], server: []}
      events: {$not: {$contains: {reason: Kept}}}
