{{- $owners := dict }}
{{- range $name, $given := .Values.providers }}
{{- if and (kindIs "map" $given) (dig "enabled" true ($given | default dict)) }}

{{- /* A bundled grant has clusterctl's variables in its endpoints. Those with a default get it. */}}
{{- $bundled := dict }}
{{- with $.Files.Get (printf "files/grants/%s.yaml" $name) }}
{{- range include "capwasm.documents" (regexReplaceAll `\$\{\w+:=([^}]*)\}` . "${1}") | fromJsonArray }}
{{- $_ := set $bundled .metadata.name . }}
{{- end }}
{{- end }}

{{- /* Its settings are the plugin's defaults. In an upgrade, the old host would refuse a new one. */}}
{{- $spec := omit (dig $name "spec" dict $bundled) "settings" }}
{{- $usualPort := dig "port" 443 ($spec.endpoints | default list | first | default dict) | int }}
{{- range $field, $value := omit $given "enabled" "hostRules" "coreRules" }}
{{- $_ := set $spec $field $value }}
{{- end }}
{{- range $spec.endpoints }}
{{- if not (or .port .scheme (eq $usualPort 443)) }}{{ $_ := set . "port" $usualPort }}{{ end }}
{{- end }}

{{- if not $spec.kinds }}
{{- $names := list }}
{{- range $path, $_ := $.Files.Glob "files/grants/*" }}{{ $names = append $names (base $path | trimSuffix ".yaml") }}{{ end }}
{{- fail (printf "providers.%s is not a bundled provider (%s), so it needs `kinds` and the rest of its grant" $name (join ", " $names)) }}
{{- end }}
{{- if contains "${" (toJson $spec.endpoints) }}
{{- fail (printf "providers.%s.endpoints must list the servers that this provider may call, such as [{host: cloud.example}]" $name) }}
{{- end }}
{{- range $kind := $spec.kinds }}
{{- with get $owners $kind }}
{{- fail (printf "providers.%s and providers.%s both define %s, so a cluster can run only one of them" . $name $kind) }}
{{- end }}
{{- $_ := set $owners $kind $name }}
{{- end }}

{{- with dig "hostRules" (dig (print "capwasm-plugin-" $name) "rules" list $bundled) ($given | default dict) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm-plugin-{{ $name }}
  labels:
    wasm.cluster.x-k8s.io/aggregate-to-host: "true"
rules: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with dig "coreRules" (dig (print "capwasm-core-" $name) "rules" list $bundled) ($given | default dict) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capwasm-core-{{ $name }}
  labels:
    cluster.x-k8s.io/aggregate-to-manager: "true"
  annotations:
    # The provider's objects outlast the release, and Cluster API goes on reading them.
    helm.sh/resource-policy: keep
rules: {{- toYaml . | nindent 2 }}
{{- end }}
---
apiVersion: wasm.cluster.x-k8s.io/v1alpha1
kind: WasmProvider
metadata:
  name: {{ quote $name }}
spec: {{- toYaml $spec | nindent 2 }}
{{- end }}
{{- end }}
