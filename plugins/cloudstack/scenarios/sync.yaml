version: 1
description: A cluster with syncWithACS has one entry in the Kubernetes service, which follows its VMs and goes with it.
include: [shared/cloud.yaml]
steps:
  - include: shared/synced-cluster.yaml
  - load: shared/control-plane-machine.yaml
  - load: {file: shared/machine.yaml, with: {NAME: m2}}
  - settle
  - expect:
      objects: {CloudStackCluster/c1: {metadata: {uid: {$capture: UID}}, status: {cloudStackClusterId: {$capture: ENTRY}}}}
      conditions: {CloudStackCluster: {SyncedWithACS: true}, CloudStackMachine: {SyncedWithACS: true}}
  - expect:
      resources:
        kubernetes-cluster:
          - id: "${ENTRY}"
            name: "c1 - c1 - ${UID}"
            details: {clustertype: ExternalManaged, associatednetworkname: shared, members: [m1, m2], controlnodes: 1, size: 1}
  - delete: Machine/m2
  - settle
  - expect: {resources: {kubernetes-cluster: [{details: {members: [m1], size: 0}}]}}
  - delete: Cluster/c1
  - settle
  - expect: {objects: {CloudStackCluster: []}, resources: {kubernetes-cluster: [], server: []}}
