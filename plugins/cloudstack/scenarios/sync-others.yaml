version: 1
description: Other people's clusters and VMs are left alone, a late twin is deleted, and a lost entry is made again.
include: [shared/cloud.yaml]
skip: {conformance: Smaller scenarios make the same resources., sweep: Smaller scenarios make the same requests.}
steps:
  - include: shared/synced-cluster.yaml
  - load: shared/machine.yaml
  - expect: {objects: {CloudStackCluster/c1: {metadata: {uid: {$capture: UID}}}}}
  # It has all that marks the cluster's own entry, but deleting it would destroy its VM.
  - action:
      name: add-managed-cluster
      body: {name: "c1 - c1 - ${UID}", description: Created by Cluster API for cluster default/c1, server: bystander}
      expect: {id: {$capture: MANAGED}}
  - action:
      name: call
      body: {command: createKubernetesCluster, parameters: {name: theirs, zoneid: zone-1, clustertype: ExternalManaged}}
      expect: {kubernetescluster: {id: {$capture: THEIRS}}}
  - patch: {CloudStackCluster/c1: {status: {ready: false, cloudStackClusterId: "${MANAGED}"}}}
  - settle
  - patch: {CloudStackCluster/c1: {status: {cloudStackClusterId: "${THEIRS}"}}}
  - restart
  - reconcile: CloudStackMachine/m1
  - settle
  - expect:
      resources:
        kubernetes-cluster: [{id: {$capture: FIRST}, details: {members: [m1]}}]
        kubernetes-cluster/theirs: {details: {members: []}}

  - action:
      name: call
      body:
        command: createKubernetesCluster
        adoptable: true
        parameters: {name: "c1 - c1 - ${UID}", zoneid: zone-1, clustertype: ExternalManaged}
  - resync
  - expect: {resources: {kubernetes-cluster: [{id: "${FIRST}"}]}}
  - remove: "kubernetes-cluster/${FIRST}"
  - resync
  - expect: {resources: {kubernetes-cluster: [{id: {$capture: SECOND}, details: {members: [m1]}}]}}

  - action:
      name: call
      body: {command: addVirtualMachinesToKubernetesCluster, parameters: {id: "${SECOND}", virtualmachineids: bystander}}
  - patch: {CloudStackCluster/c1: {status: {cloudStackClusterId: "${MANAGED}"}}}
  - delete: Cluster/c1
  - settle
  - expect:
      objects: {CloudStackCluster: []}
      events: {$contains: {type: Warning, reason: Kept, message: {$contains: "${SECOND}"}}}
      resources:
        kubernetes-cluster: [{id: "${SECOND}"}]
        kubernetes-cluster/${MANAGED}: {details: {members: [bystander]}}
        server/bystander: {running: true}
