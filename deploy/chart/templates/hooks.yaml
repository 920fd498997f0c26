{{- /*
Two things that Helm cannot do by itself, each in a Job of the host's image with just the rights for it:

upgrade-crd  Helm never upgrades what is in crds/, and the grants of a new release may have new fields. A tool that
             renders the chart before the CRD exists needs no such Job.
release      Once the host has gone, its conversion webhooks must leave the providers' CRDs, and its finalizers the
             Secrets. Otherwise the former could not be listed at every version, and the latter never deleted. And
             Kubernetes may have made the aggregated role again, without Helm's labels, which would fail the next install.
*/}}
{{- $crds := dict "apiGroups" (list "apiextensions.k8s.io") "resources" (list "customresourcedefinitions") }}
{{- $connect := list
  (merge (dict "verbs" (list "get" "list")) $crds)
  (dict "apiGroups" (list "") "resources" (list "namespaces") "verbs" (list "get" "list")) }}
{{- $hooks := dict "release" (dict "when" "post-delete" "commands" (list "chart-hook withdraw-conversion" "chart-hook remove-role" "release-secrets") "rules" (list
  (dict "apiGroups" (list "rbac.authorization.k8s.io") "resources" (list "clusterroles") "resourceNames" (list "capwasm") "verbs" (list "get" "delete"))
  (merge (dict "verbs" (list "patch")) $crds)
  (dict "apiGroups" (list "") "resources" (list "secrets") "verbs" (list "get" "list" "patch")))) }}
{{- if .Capabilities.APIVersions.Has "wasm.cluster.x-k8s.io/v1alpha1" }}
{{- $_ := set $hooks "upgrade-crd" (dict "when" "pre-install,pre-upgrade" "commands" (list "chart-hook upgrade-crd") "rules" (list
  (merge (dict "verbs" (list "patch") "resourceNames" (list "wasmproviders.wasm.cluster.x-k8s.io")) $crds))) }}
{{- end }}

{{- range $job, $hook := $hooks }}
{{- $name := print "capwasm-" $job }}
{{- $annotations := dict "helm.sh/hook" $hook.when "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote $.Release.Namespace }}
  annotations: {{- toYaml $annotations | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  annotations: {{- toYaml $annotations | nindent 4 }}
rules: {{- concat $connect $hook.rules | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  annotations: {{- toYaml $annotations | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ quote $.Release.Namespace }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  namespace: {{ quote $.Release.Namespace }}
  annotations:
    {{- toYaml $annotations | nindent 4 }}
    helm.sh/hook-weight: "1"
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 2
  template:
    metadata:
      labels:
        app.kubernetes.io/name: {{ $name }}
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      {{- include "capwasm.pod" $ | nindent 6 }}
      containers:
        {{- range $hook.commands }}
        - name: {{ splitList " " . | last }}
          {{- include "capwasm.container" $ | nindent 10 }}
          {{- include "capwasm.helperResources" $ | nindent 10 }}
          args: {{ splitList " " . | toJson }}
          terminationMessagePolicy: FallbackToLogsOnError
        {{- end }}
{{- end }}
