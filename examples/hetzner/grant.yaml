# All that this provider may do.
#
#   clusterctl generate yaml --from grant.yaml | kubectl apply -f -
apiVersion: wasm.cluster.x-k8s.io/v1alpha1
kind: WasmProvider
metadata:
  name: hetzner
spec:
  kinds:
    - HetznerCluster.example.infrastructure.cluster.x-k8s.io
    - HetznerMachine.example.infrastructure.cluster.x-k8s.io
    - HetznerMachineTemplate.example.infrastructure.cluster.x-k8s.io
  endpoints:
    - scheme: ${CLOUD_SCHEME:=https}
      host: ${CLOUD_HOST:=api.hetzner.cloud}
      port: ${CLOUD_PORT:=443}
  reads:
    - {method: GET, path: "/**"}
  secrets:
    - referencedBy:
        kind: HetznerCluster.example.infrastructure.cluster.x-k8s.io
        path: spec.credentialsSecret
      verbs: [read]
---
# The roles of the host and of Cluster API cover only the usual API group.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm-plugin-hetzner
  labels:
    wasm.cluster.x-k8s.io/aggregate-to-host: "true"
rules:
  - apiGroups: [example.infrastructure.cluster.x-k8s.io]
    resources: [hetznerclusters, hetznermachines, hetznermachinetemplates]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [example.infrastructure.cluster.x-k8s.io]
    resources: [hetznerclusters/finalizers, hetznermachines/finalizers, hetznermachinetemplates/finalizers]
    verbs: [update]
  - apiGroups: [example.infrastructure.cluster.x-k8s.io]
    resources: [hetznerclusters/status, hetznermachines/status, hetznermachinetemplates/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm-core-hetzner
  labels:
    cluster.x-k8s.io/aggregate-to-manager: "true"
rules:
  - apiGroups: [example.infrastructure.cluster.x-k8s.io]
    resources: [hetznerclusters, hetznermachines, hetznermachinetemplates]
    verbs: [get, list, watch, create, update, patch, delete]
