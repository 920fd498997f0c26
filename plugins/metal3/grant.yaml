# What the Metal3 provider asks for. It calls no service, so it has no endpoint.
apiVersion: wasm.cluster.x-k8s.io/v1alpha1
kind: WasmProvider
metadata:
  name: metal3
spec:
  kinds:
    - Metal3Cluster.infrastructure.cluster.x-k8s.io
    - Metal3ClusterTemplate.infrastructure.cluster.x-k8s.io
    - Metal3Machine.infrastructure.cluster.x-k8s.io
    - Metal3MachineTemplate.infrastructure.cluster.x-k8s.io
    - Metal3DataTemplate.infrastructure.cluster.x-k8s.io
    - Metal3DataClaim.infrastructure.cluster.x-k8s.io
    - Metal3Data.infrastructure.cluster.x-k8s.io
    - Metal3Remediation.infrastructure.cluster.x-k8s.io
    - Metal3RemediationTemplate.infrastructure.cluster.x-k8s.io
  objects:
    - kind: BareMetalHost.metal3.io
      verbs: [get, list, patch]
      fields:
        - metadata.ownerReferences
        - spec.automatedCleaningMode
        - spec.consumerRef
        - spec.customDeploy
        - spec.image
        - spec.metaData
        - spec.networkData
        - spec.online
        - spec.userData
      prefixes:
        labels:
          - cluster.x-k8s.io/cluster-name
          - infrastructure.cluster.x-k8s.io/node-reuse
          - clusterctl.cluster.x-k8s.io/move-hierarchy
        annotations:
          - baremetalhost.metal3.io/paused
          - baremetalhost.metal3.io/status
          - capm3.metal3.io/unhealthy
          - reboot.metal3.io
          - infrastructure.cluster.x-k8s.io/reboot-requested
          - clusterctl.cluster.x-k8s.io/block-move
    # Only `capwasm check` looks at pools.
    - kind: IPPool.ipam.metal3.io
      verbs: [list]
    # A claim carries its machine's labels, whatever their keys.
    - kind: IPClaim.ipam.metal3.io
      verbs: [get, list, create, patch, delete]
      fields: [metadata.ownerReferences, spec]
      prefixes:
        labels: [""]
        finalizers: [metal3data.infrastructure.cluster.x-k8s.io]
    - kind: IPAddress.ipam.metal3.io
      verbs: [get]
    - kind: IPAddressClaim.ipam.cluster.x-k8s.io
      verbs: [get, list, create, patch, delete]
      fields: [metadata.ownerReferences, spec]
      prefixes:
        labels: [""]
        finalizers: [metal3data.infrastructure.cluster.x-k8s.io]
    - kind: IPAddress.ipam.cluster.x-k8s.io
      verbs: [get]
    # Remediation hands a Machine back to its owner through a condition.
    - kind: Machine.cluster.x-k8s.io
      verbs: [get, list, patchStatus]
      fields: [status.conditions, status.deprecated.v1beta1.conditions]
    # Node reuse follows these to a machine's template.
    - kind: MachineSet.cluster.x-k8s.io
      verbs: [get]
    - kind: KubeadmControlPlane.controlplane.cluster.x-k8s.io
      verbs: [get]
  # No rule has `read`: the provider sees no Secret's values.
  secrets:
    - referencedBy: {kind: BareMetalHost.metal3.io, path: spec.bmc.credentialsName}
      verbs: [editMetadata]
      prefixes:
        labels: [cluster.x-k8s.io/cluster-name]
    - controlled: true
      verbs: [create, editMetadata]
    # A restore from backup leaves rendered Secrets without an owner.
    - referencedBy: {kind: Metal3Data.infrastructure.cluster.x-k8s.io, path: spec.metaData.name}
      verbs: [editMetadata]
    - referencedBy: {kind: Metal3Data.infrastructure.cluster.x-k8s.io, path: spec.networkData.name}
      verbs: [editMetadata]
  workload:
    # To narrow label sync, list the prefixes that your clusters use in place of "".
    - kind: Node
      verbs: [get, list, patch]
      fields: [spec.providerID, spec.taints]
      prefixes:
        labels: [""]
    - kind: Pod
      verbs: [list]
    - kind: VolumeAttachment.storage.k8s.io
      verbs: [list]
  settings:
    fastTrack: "false"
    hostNamePreallocation: "false"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm-plugin-metal3
  labels:
    wasm.cluster.x-k8s.io/aggregate-to-host: "true"
rules:
  # Kubernetes may ask for `delete` of whoever changes an object's owners. The grant lets the plugin delete neither
  # a host nor a Secret.
  - apiGroups: [metal3.io]
    resources: [baremetalhosts]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, patch, delete]
  - apiGroups: [ipam.metal3.io]
    resources: [ippools]
    verbs: [list]
  - apiGroups: [ipam.metal3.io]
    resources: [ipclaims]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddressclaims]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [ipam.metal3.io, ipam.cluster.x-k8s.io]
    resources: [ipaddresses]
    verbs: [get]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines/status]
    verbs: [patch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinesets]
    verbs: [get]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [kubeadmcontrolplanes]
    verbs: [get]
