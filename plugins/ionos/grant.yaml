# What the IONOS Cloud provider asks for. Change spec.endpoints only if a Secret sets apiURL.
apiVersion: wasm.cluster.x-k8s.io/v1alpha1
kind: WasmProvider
metadata:
  name: ionos
spec:
  kinds:
    - IonosCloudCluster.infrastructure.cluster.x-k8s.io
    - IonosCloudClusterTemplate.infrastructure.cluster.x-k8s.io
    - IonosCloudMachine.infrastructure.cluster.x-k8s.io
    - IonosCloudMachineTemplate.infrastructure.cluster.x-k8s.io
  endpoints:
    - scheme: ${IONOS_API_SCHEME:=https}
      host: ${IONOS_API_HOST:=api.ionos.com}
      port: ${IONOS_API_PORT:=443}
  # The only requests that `capwasm check`, `plan` and `orphans` send.
  reads:
    - {method: GET, path: /**/cloudapi/v6/contracts}
    - {method: GET, path: /**/cloudapi/v6/datacenters}
    - {method: GET, path: /**/cloudapi/v6/datacenters/*}
    - {method: GET, path: /**/cloudapi/v6/datacenters/*/lans}
    - {method: GET, path: /**/cloudapi/v6/datacenters/*/lans/*}
    - {method: GET, path: /**/cloudapi/v6/datacenters/*/servers}
    - {method: GET, path: /**/cloudapi/v6/datacenters/*/servers/*}
    - {method: GET, path: /**/cloudapi/v6/datacenters/*/volumes}
    - {method: GET, path: /**/cloudapi/v6/images}
    - {method: GET, path: /**/cloudapi/v6/images/*}
    - {method: GET, path: /**/cloudapi/v6/ipblocks}
    - {method: GET, path: /**/cloudapi/v6/ipblocks/*}
    - {method: GET, path: /**/cloudapi/v6/labels}
    - {method: GET, path: /**/cloudapi/v6/locations}
    - {method: GET, path: /**/cloudapi/v6/requests}
    - {method: GET, path: /**/cloudapi/v6/requests/*}
    - {method: GET, path: /**/cloudapi/v6/requests/*/status}
    - {method: GET, path: /**/cloudapi/v6/snapshots/*}
  # For control-plane endpoints that are names. Narrow it to your domains.
  lookups: ["*"]
  objects:
    - kind: IPAddressClaim.ipam.cluster.x-k8s.io
      verbs: [get, list, create, patch, delete]
      fields: [spec, metadata.ownerReferences]
      prefixes:
        labels: [cluster.x-k8s.io/cluster-name]
        finalizers: [ionoscloudmachine.infrastructure.cluster.x-k8s.io]
    - kind: IPAddress.ipam.cluster.x-k8s.io
      verbs: [get]
  secrets:
    - referencedBy: {kind: IonosCloudCluster.infrastructure.cluster.x-k8s.io, path: spec.credentialsRef.name}
      verbs: [read, editMetadata]
      prefixes:
        finalizers: [ionoscloudcluster.infrastructure.cluster.x-k8s.io/]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm-plugin-ionos
  labels:
    wasm.cluster.x-k8s.io/aggregate-to-host: "true"
rules:
  # Kubernetes lets only those who may delete an object change its owners.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [patch, delete]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddressclaims]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddresses]
    verbs: [get]
