{{- $labels := include "capwasm.labels" . | fromYaml }}
{{- with .Values.monitoring }}
{{- if .serviceMonitor.enabled }}
---
apiVersion: v1
kind: Service
metadata:
  name: capwasm-metrics
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- toYaml $labels | nindent 4 }}
    {{- include "capwasm.selectorLabels" $ | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "capwasm.selectorLabels" $ | nindent 4 }}
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: capwasm
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge dict $labels .serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "capwasm.selectorLabels" $ | nindent 6 }}
  endpoints:
    - port: metrics
      scheme: https
      interval: {{ .serviceMonitor.interval }}
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      # Each replica signs its own certificate for metrics.
      tlsConfig: {insecureSkipVerify: true}
{{- end }}
{{- if .prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: capwasm
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge dict $labels .prometheusRule.labels | toYaml | nindent 4 }}
spec: {{- $.Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: capwasm-dashboard
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge dict $labels .dashboard.labels | toYaml | nindent 4 }}
data:
  capwasm.json: {{ $.Files.Get "files/dashboard.json" | toJson }}
{{- end }}
{{- end }}
