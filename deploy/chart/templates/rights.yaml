{{- /* The very files that `capwasm manifests` prints. The namespace is left out: it may hold credentials, and must stay. */}}
{{- range $file := list "files/rbac.yaml" "files/webhooks.yaml" }}
{{- $text := $.Files.Get $file | replace "capwasm-system" (quote $.Release.Namespace) }}
{{- range include "capwasm.documents" $text | fromJsonArray }}
{{- if ne .kind "Namespace" }}
{{- include "capwasm.object" . }}
{{- end }}
{{- end }}
{{- end }}
