# What the toy provider asks for. Whoever applies this adds the cloud's address under spec.endpoints.
apiVersion: wasm.cluster.x-k8s.io/v1alpha1
kind: WasmProvider
metadata:
  name: toy
spec:
  kinds:
    - ToyCluster.infrastructure.cluster.x-k8s.io
    - ToyLegacyCluster.infrastructure.cluster.x-k8s.io
    - ToyClusterTemplate.infrastructure.cluster.x-k8s.io
    - ToyMachine.infrastructure.cluster.x-k8s.io
    - ToyMachineTemplate.infrastructure.cluster.x-k8s.io
    - ToyDisk.infrastructure.cluster.x-k8s.io
  endpoints: []
  reads:
    - {method: GET, path: "/**"}
    - {method: POST, path: /login}
  objects:
    - kind: IPAddressClaim.ipam.cluster.x-k8s.io
      verbs: [get, list, create, patch, delete]
      fields: [spec, metadata.ownerReferences]
      prefixes:
        labels: [cluster.x-k8s.io/cluster-name]
        finalizers: [toy.infrastructure.cluster.x-k8s.io/address]
    - kind: IPAddress.ipam.cluster.x-k8s.io
      verbs: [get]
  secrets:
    - referencedBy: {kind: ToyCluster.infrastructure.cluster.x-k8s.io, path: spec.cloud.credentialsSecret}
      verbs: [read]
    - referencedBy: {kind: ToyLegacyCluster.infrastructure.cluster.x-k8s.io, path: spec.cloud.credentialsSecret}
      verbs: [read]
    - referencedBy: {kind: ToyMachine.infrastructure.cluster.x-k8s.io, path: spec.cloud.credentialsSecret}
      verbs: [read]
    - referencedBy:
        kind: ToyMachineTemplate.infrastructure.cluster.x-k8s.io
        path: spec.template.spec.cloud.credentialsSecret
      verbs: [read]
    - referencedBy: {kind: ToyDisk.infrastructure.cluster.x-k8s.io, path: spec.cloud.credentialsSecret}
      verbs: [read]
  workload:
    - kind: Node
      verbs: [get, patch]
      prefixes:
        labels: [toy.example/role]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm-plugin-toy
  labels:
    wasm.cluster.x-k8s.io/aggregate-to-host: "true"
rules:
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddressclaims]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddresses]
    verbs: [get]
