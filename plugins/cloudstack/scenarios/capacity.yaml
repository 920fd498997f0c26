version: 1
description: A machine template reports what its machines offer.
include: [shared/cloud.yaml]
steps:
  - load: shared/plain-cluster.yaml
  - apply:
      - apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
        kind: CloudStackMachineTemplate
        metadata: {name: fixed}
        spec: {template: {spec: {offering: {name: large}, template: {name: ubuntu-kube}}}}
      - apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
        kind: CloudStackMachineTemplate
        metadata: {name: custom}
        spec:
          template:
            spec: {offering: {name: custom}, template: {name: ubuntu-kube}, details: {cpuNumber: "3", memory: "3072"}}
  - settle
  - expect:
      objects:
        CloudStackMachineTemplate/fixed:
          status: {capacity: {cpu: "4", memory: 8192Mi}, nodeInfo: {architecture: amd64, operatingSystem: linux}}
        CloudStackMachineTemplate/custom: {status: {capacity: {cpu: "3", memory: 3072Mi}}}
      conditions: {CloudStackCluster/c1: {Ready: true}}
