version: 1
description: The shared Secret serves only the namespaces that the grant lists, a reference wins over it, and root_ca turns checking on.
include: [shared/base.yaml]
steps:
  - apply:
      apiVersion: v1
      kind: Secret
      metadata: {name: capmox-manager-credentials, namespace: capmox-system, annotations: {wasm.cluster.x-k8s.io/endpoint: "${CAPMOX_URL}"}}
      stringData: {url: "${CAPMOX_URL}", token: "${CAPMOX_TOKEN}", secret: "${CAPMOX_SECRET}"}
  - load: {file: shared/cluster.yaml, patch: {ProxmoxCluster: {spec: {credentialsRef: null, controlPlaneEndpoint: null, externalManagedControlPlane: true}}}}
  - settle
  - expect: {conditions: {ProxmoxCluster/c1: {ProxmoxAvailable: False/MissingControlPlaneEndpoint}}}
  - patch: {ProxmoxCluster/c1: {spec: {controlPlaneEndpoint: {host: api.example, port: 6443}}}}
  - settle
  - expect: {conditions: {ProxmoxCluster/c1: {Ready: {reason: NotGranted, message: {$contains: usedBy}}}}, requests: []}
  - grant:
      secrets:
        - {name: capmox-manager-credentials, namespace: capmox-system, usedBy: [default], verbs: [read]}
        - referencedBy: {kind: ProxmoxCluster.infrastructure.cluster.x-k8s.io, path: spec.credentialsRef.name, namespaceField: namespace}
          verbs: [read, editMetadata]
          prefixes: {finalizers: [proxmoxcluster.infrastructure.cluster.x-k8s.io/secret]}
  - resync
  - expect: {conditions: {ProxmoxCluster/c1: {Ready: true}}}
  - grant: {settings: {sharedInsecure: false}}
  - resync
  - expect: {conditions: {ProxmoxCluster/c1: {Ready: False/CertificateNotTrusted}}}
  - patch: {ProxmoxCluster/c1: {spec: {credentialsRef: {name: absent}}}}
  - settle
  - expect: {conditions: {ProxmoxCluster/c1: {ProxmoxAvailable: False/CredentialsNotFound}}}
  - grant: {endpoints: [{host: "${PROXMOX_HOST}", port: "${PROXMOX_PORT|int}"}]}
  - patch:
      ProxmoxCluster/c1: {spec: {credentialsRef: {name: proxmox}}}
      Secret/proxmox: {stringData: {insecure: "On"}}
  - settle
  - expect: {conditions: {ProxmoxCluster/c1: {Ready: False/NotGranted}}}
  - patch: {Secret/proxmox: {stringData: {insecure: "", root_ca: "${PROXMOX_CA}"}}}
  - settle
  - expect: {conditions: {ProxmoxCluster/c1: {Ready: true}}}
