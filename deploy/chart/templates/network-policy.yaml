{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: capwasm
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- include "capwasm.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "capwasm.selectorLabels" $ | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  # The kubelet's probes come from the pod's own node, which no policy shuts out.
  ingress:
    - ports: [{port: webhooks}]
      {{- with .webhooksFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
    - ports: [{port: metrics}]
      {{- with .metricsFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
  {{- with .egress }}
  egress: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
