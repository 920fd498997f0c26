# What the Proxmox VE provider with ionos-cloud's kinds asks for. List each API endpoint under spec.endpoints.
# It has the same kinds as the plugin proxmox, so grant only one of the two.
apiVersion: wasm.cluster.x-k8s.io/v1alpha1
kind: WasmProvider
metadata:
  name: capmox
spec:
  kinds:
    - ProxmoxCluster.infrastructure.cluster.x-k8s.io
    - ProxmoxClusterTemplate.infrastructure.cluster.x-k8s.io
    - ProxmoxMachine.infrastructure.cluster.x-k8s.io
    - ProxmoxMachineTemplate.infrastructure.cluster.x-k8s.io
  endpoints:
    - host: ${PROXMOX_HOST}
      port: ${PROXMOX_PORT:=8006}
      # The SHA-256 fingerprint of that node's certificate. To outlast its renewal, put pve-root-ca.pem under caBundle
      # instead. Remove this line if a public authority signs it, or if each cluster's Secret has root_ca.
      thumbprint: "${PROXMOX_THUMBPRINT}"
  reads:
    - {method: GET, path: "/**/access/permissions"}
    - {method: GET, path: "/**/cluster/nextid"}
    - {method: GET, path: "/**/cluster/resources"}
    - {method: GET, path: "/**/nodes"}
    - {method: GET, path: "/**/nodes/*/certificates/info"}
    - {method: GET, path: "/**/nodes/*/dns"}
    - {method: GET, path: "/**/nodes/*/network"}
    - {method: GET, path: "/**/nodes/*/qemu"}
    - {method: GET, path: "/**/nodes/*/qemu/*/agent/*"}
    - {method: GET, path: "/**/nodes/*/qemu/*/config"}
    - {method: GET, path: "/**/nodes/*/qemu/*/snapshot"}
    - {method: GET, path: "/**/nodes/*/qemu/*/status/current"}
    - {method: GET, path: "/**/nodes/*/query-url-metadata"}
    - {method: GET, path: "/**/nodes/*/storage/*/content"}
    - {method: GET, path: "/**/nodes/*/tasks/**"}
    - {method: GET, path: "/**/pools"}
    - {method: GET, path: "/**/storage"}
    - {method: POST, path: "/**/access/ticket"}
  objects:
    - kind: IPAddressClaim.ipam.cluster.x-k8s.io
      verbs: [get, list, create, patch, delete]
      fields: [spec, metadata.ownerReferences]
      prefixes:
        labels: [cluster.x-k8s.io/cluster-name, topology.kubernetes.io/proxmox-zone]
        annotations: [ipam.capmox.cluster.x-k8s.io/]
        finalizers: [proxmoxmachine.infrastructure.cluster.x-k8s.io/address]
    - kind: IPAddress.ipam.cluster.x-k8s.io
      verbs: [get]
    - kind: InClusterIPPool.ipam.cluster.x-k8s.io
      verbs: [get, create, patch]
      fields: [spec, metadata.ownerReferences]
      prefixes:
        labels: [topology.kubernetes.io/proxmox-zone]
        annotations: [ipam.capmox.cluster.x-k8s.io/, metric]
    - kind: GlobalInClusterIPPool.ipam.cluster.x-k8s.io
      verbs: [get]
  secrets:
    - referencedBy:
        kind: ProxmoxCluster.infrastructure.cluster.x-k8s.io
        path: spec.credentialsRef.name
        namespaceField: namespace
      verbs: [read, editMetadata]
      prefixes:
        finalizers: [proxmoxcluster.infrastructure.cluster.x-k8s.io/secret]
    # For clusters without a credentialsRef. List the namespaces that may use it.
    - name: capmox-manager-credentials
      namespace: capmox-system
      usedBy: []
      verbs: [read]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm-plugin-capmox
  labels:
    wasm.cluster.x-k8s.io/aggregate-to-host: "true"
rules:
  # An API server may ask for the right to delete an object of whoever changes its owners.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [patch, delete]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddressclaims]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddresses]
    verbs: [get]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [inclusterippools]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [globalinclusterippools]
    verbs: [get]
