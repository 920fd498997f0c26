version: 1
description: A cluster that has lost its records knows its entry by the VMs in it, and makes no second one.
include: [shared/cloud.yaml]
skip: {conformance: sync.yaml makes the same resources., sweep: So it does.}
variables:
  STRIPPED:
    cloudstack.wasm.cluster.x-k8s.io/first-uid: null
    cloudstack.wasm.cluster.x-k8s.io/entry-uid: null
    cloudstack.wasm.cluster.x-k8s.io/entry-failure-domain: null
steps:
  - include: shared/synced-cluster.yaml
  - settle
  - expect: {resources: {kubernetes-cluster: [{id: {$capture: ENTRY}}]}}

  # The status still names the entry, until the second move.
  - move
  - settle
  - patch: {CloudStackCluster/c1: {metadata: {annotations: "${STRIPPED}"}}}
  - settle
  - move
  - settle
  - expect: &synced
      objects: {CloudStackCluster/c1: {status: {cloudStackClusterId: "${ENTRY}"}}}
      conditions: {CloudStackCluster/c1: {SyncedWithACS: true}}
      resources: {kubernetes-cluster: [{id: "${ENTRY}"}]}

  # Nothing tells whose an empty entry is.
  - patch: &lose {CloudStackCluster/c1: {metadata: {annotations: "${STRIPPED}"}, status: {cloudStackClusterId: null}}}
  - settle
  - expect:
      conditions: {CloudStackCluster/c1: {Ready: true, SyncedWithACS: {reason: NameTaken, message: {$contains: "${ENTRY}"}}}}
      resources: {kubernetes-cluster: [{id: "${ENTRY}"}]}
  - patch: {CloudStackCluster/c1: {status: {cloudStackClusterId: "${ENTRY}"}}}
  - load: shared/machine.yaml
  - settle
  - expect: *synced

  - patch: *lose
  - move
  - settle
  - expect: *synced

  # As when the object is replaced by a manifest that never had the field.
  - patch: {CloudStackCluster/c1: {metadata: {annotations: "${STRIPPED}"}, spec: {syncWithACS: null}}}
  - settle
  - expect: {resources: {kubernetes-cluster: [], server: [{name: m1, running: true}]}}
