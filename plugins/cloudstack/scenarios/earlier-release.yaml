version: 1
description: A machine finds the unmarked VM that version 0.1.0 deployed for it, and changes nothing. The cluster keeps its tag.
include: [shared/cloud.yaml]
skip: {conformance: Other scenarios make the same resources.}
steps:
  - load:
      file: shared/cluster.yaml
      patch: {CloudStackCluster: {metadata: {annotations: {cloudstack.wasm.cluster.x-k8s.io/first-uid: c1/first}}}}
  - load:
      file: shared/cluster.yaml
      patch:
        CloudStackCluster:
          metadata: {namespace: copy, annotations: {cloudstack.wasm.cluster.x-k8s.io/first-uid: default/c1/first}}
  - settle
  - expect:
      objects:
        CloudStackCluster/c1: {metadata: {annotations: {cloudstack.wasm.cluster.x-k8s.io/first-uid: default/c1/first}}}
        CloudStackCluster/copy/c1: {metadata: {annotations: {cloudstack.wasm.cluster.x-k8s.io/first-uid: {$regex: "^copy/c1/.{36}$"}}}}
      resources: {network: [{details: {tags: [CAPC_cluster_first, created_by_CAPC]}}]}
  - action:
      name: call
      body:
        command: deployVirtualMachine
        adoptable: true
        parameters: {name: m1, zoneid: zone-1, networkids: net, serviceofferingid: small, templateid: ubuntu-kube}
  - mark
  - load:
      file: shared/machine.yaml
      patch:
        CloudStackMachine:
          metadata: {annotations: {cloudstack.wasm.cluster.x-k8s.io/vm-requested: "2030-01-01T00:00:00Z"}}
  - settle
  - expect: {conditions: {CloudStackMachine/m1: {Ready: true}}, mutations: 0}
  - delete: Machine/m1
  - settle
  - expect: {resources: {server: []}}
