# The host's identity and rights. What a plugin needs beyond these comes in the ClusterRole that
# `capwasm plugin grant` prints, and is aggregated into the role `capwasm`.
apiVersion: v1
kind: Namespace
metadata:
  name: capwasm-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capwasm
  namespace: capwasm-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        wasm.cluster.x-k8s.io/aggregate-to-host: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capwasm
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capwasm
subjects:
  - kind: ServiceAccount
    name: capwasm
    namespace: capwasm-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm-base
  labels:
    wasm.cluster.x-k8s.io/aggregate-to-host: "true"
rules:
  - apiGroups: [wasm.cluster.x-k8s.io]
    resources: [wasmproviders]
    verbs: [get, list, watch]
  - apiGroups: [wasm.cluster.x-k8s.io]
    resources: [wasmproviders/status]
    verbs: [patch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: ["*"]
    verbs: [get, list, watch, create, patch, delete]
  # For owner references with blockOwnerDeletion.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: ["*/finalizers"]
    verbs: [update]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters/finalizers, machines/finalizers]
    verbs: [update]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machines]
    verbs: [get, list, watch]
  # Secrets are listed and watched by metadata only, but RBAC cannot tell that from a whole read.
  - apiGroups: [""]
    resources: [secrets, namespaces]
    verbs: [get, list, watch]
  # For the finalizer that keeps credentials until their last user has gone.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [patch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions/status]
    verbs: [patch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [capwasm]
    verbs: [get, patch]
  # For the addresses of the API servers, which no wildcard in a grant may reach.
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    resourceNames: [kubernetes]
    verbs: [get]
  # For checking who asks for metrics.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capwasm
  namespace: capwasm-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, create, patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capwasm
  namespace: capwasm-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capwasm
subjects:
  - kind: ServiceAccount
    name: capwasm
    namespace: capwasm-system
