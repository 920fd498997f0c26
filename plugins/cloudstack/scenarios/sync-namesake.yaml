version: 1
description: The entry of a cluster with the same name in another management cluster is left alone.
include: [shared/cloud.yaml]
skip: {conformance: sync.yaml makes the same resources., sweep: So it does.}
steps:
  - action:
      name: call
      body:
        command: createKubernetesCluster
        parameters:
          name: c1 - c1 - 0a0a0a0a-0000-4000-8000-000000000001
          description: Created by Cluster API for cluster default/c1
          zoneid: zone-1
          clustertype: ExternalManaged
      expect: {kubernetescluster: {id: {$capture: THEIRS}}}
  - action:
      name: call
      body: {command: addVirtualMachinesToKubernetesCluster, parameters: {id: "${THEIRS}", virtualmachineids: bystander}}
  # In a restore its machines may be yet to come, and theirs may be the VMs in that entry.
  - include: shared/synced-cluster.yaml
  - settle
  - expect:
      conditions: {CloudStackCluster/c1: {Ready: true, SyncedWithACS: False/NameTaken}}
      resources: {kubernetes-cluster: []}
  - load: shared/machine.yaml
  - settle
  - expect: {resources: {kubernetes-cluster: [{details: {members: [m1]}}]}}
  - delete: Cluster/c1
  - settle
  - expect:
      objects: {CloudStackCluster: []}
      resources: {kubernetes-cluster: [], "kubernetes-cluster/${THEIRS}": {details: {members: [bystander]}}}
