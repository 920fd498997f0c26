{{/* Names are fixed, because the host's CRDs and webhook configurations are cluster-wide: a cluster has one release. */}}

{{- define "capwasm.labels" -}}
cluster.x-k8s.io/provider: infrastructure-capwasm
{{- end }}

{{- define "capwasm.selectorLabels" -}}
app.kubernetes.io/name: capwasm
{{- end }}

{{/* What the host's container has in common with those that pull plugins and run hooks. */}}
{{- define "capwasm.container" -}}
{{- $image := .Values.image -}}
{{- if $image.digest -}}
image: {{ printf "%s@%s" $image.repository $image.digest | quote }}
{{- else -}}
image: {{ printf "%s:%s" $image.repository ($image.tag | default .Chart.AppVersion) | quote }}
{{- end }}
{{- with $image.pullPolicy }}
imagePullPolicy: {{ . }}
{{- end }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}

{{- define "capwasm.helperResources" -}}
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 256Mi}
{{- end }}

{{/* What the host's pods have in common with the hooks'. */}}
{{- define "capwasm.pod" -}}
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $field := list "tolerations" "nodeSelector" "affinity" "priorityClassName" }}
{{- with get $.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{/* The documents of a YAML text, as a JSON array. */}}
{{- define "capwasm.documents" -}}
{{- $objects := list }}
{{- range regexSplit "(?m)^---$" . -1 }}
{{- $object := fromYaml . }}
{{- with $object.Error }}{{ fail . }}{{ end }}
{{- $objects = append $objects $object }}
{{- end }}
{{- toJson $objects }}
{{- end }}

{{/* One object, with the chart's labels. */}}
{{- define "capwasm.object" }}
---
{{ dict "metadata" (dict "labels" (include "capwasm.labels" . | fromYaml)) | merge . | toYaml }}
{{- end }}
