version: 1
description: Abandoning frees a group that upstream gave to the Cluster, with no help from the plugin.
include: [shared/supervisor-group.yaml]
skip: {conformance: The abandoned VMs are meant to stay., sweep: The abandoned VMs are meant to stay.}
steps:
  - patch:
      VirtualMachineGroup/c1:
        metadata:
          ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: c1, uid: "${CLUSTER_UID}", controller: true}]
  - abandon: Cluster/c1
  - expect:
      objects: {VirtualMachineGroup/c1: {metadata: {ownerReferences: {$length: 0}}}}
  - delete: Cluster/c1
  - settle
  - expect:
      objects:
        Cluster: []
        VirtualMachine/web-1: {metadata: {deletionTimestamp: null, ownerReferences: [{kind: VirtualMachineGroup}]}}
