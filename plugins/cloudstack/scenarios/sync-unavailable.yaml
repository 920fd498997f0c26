version: 1
description: Without the Kubernetes service, or with the setting off, machines come and go, and a condition says why they are not listed.
include: [shared/cloud.yaml]
skip: {conformance: Smaller scenarios make the same resources., sweep: Smaller scenarios make the same requests.}
settings: {syncWithACS: "false"}
steps:
  - include: shared/synced-cluster.yaml
  - settle
  - expect: {conditions: {CloudStackCluster/c1: {Ready: true, SyncedWithACS: False/Disabled}}, mutations: 0}
  - action: {name: configure, body: {kubernetesService: false}}
  - grant: {settings: {syncWithACS: "true"}}
  - load: shared/machine.yaml
  - resync
  - expect:
      conditions:
        CloudStackCluster/c1: {Ready: true, SyncedWithACS: {status: "False", message: {$contains: service is turned off}}}
        CloudStackMachine/m1: {Ready: true, SyncedWithACS: False/WaitingForEntry}
      calls: {listKubernetesClusters: {$max: 16}}
  - check:
      file: shared/site.yaml
      patch: {CloudStackCluster: {spec: {syncWithACS: true}}}
      expect: {$length: 5, $each: {type: mistake, field: spec.syncWithACS, message: {$contains: KubernetesCluster}}}
  - action: {name: configure, body: {kubernetesService: true}}
  - advance: 310
  - expect: {resources: {kubernetes-cluster: [{id: {$capture: ENTRY}, details: {members: [m1]}}]}}
  - action: {name: configure, body: {kubernetesService: false}}
  - delete: Cluster/c1
  - settle
  - expect:
      objects: {CloudStackCluster: []}
      resources: {server: []}
      events: {$contains: {type: Warning, reason: Kept, message: {$contains: "${ENTRY}"}}}
