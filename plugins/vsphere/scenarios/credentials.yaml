version: 1
description: A wrong password is tried once, a right one works at once, and two clusters may share a Secret.
include: [shared/vcenter.yaml]
steps:
  - action: {name: set-password, body: {password: "n3w <&> pässword"}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, patch: {VSphereMachine: {metadata: {labels: {cluster.x-k8s.io/cluster-name: c1}}}}}
  - advance: 180
  - expect:
      conditions:
        VSphereCluster/c1: {Ready: False/CredentialsRejected, VCenterAvailable: False/CredentialsRejected}
        VSphereMachine/m1: {VirtualMachineProvisioned: False/WaitingForClusterInfrastructureReady}
      calls: {Login: 1}
  - patch:
      Secret/c1-vcenter: {stringData: {password: "n3w <&> pässword"}}
  - advance: 10
  - expect:
      conditions:
        VSphereMachine/m1: {Ready: true}
      calls: {Login: 2}
  - apply:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: VSphereCluster
      metadata: {name: second}
      spec: {server: "${VSPHERE_SERVER}", thumbprint: "${VSPHERE_TLS_THUMBPRINT}", identityRef: {kind: Secret, name: c1-vcenter}}
  - settle
  - expect:
      conditions:
        VSphereCluster/second: {Ready: true}
  - delete: Cluster/second
  - settle
  - expect:
      objects:
        VSphereCluster/second: null
        Secret/c1-vcenter: {metadata: {deletionTimestamp: null, finalizers: [wasm.cluster.x-k8s.io/vsphere]}}
