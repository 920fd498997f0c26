{{- /* With the default values, this is deploy/manager.yaml. A test keeps the two equal. */ -}}
apiVersion: v1
kind: Service
metadata:
  name: capwasm-webhooks
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "capwasm.labels" . | nindent 4 }}
spec:
  selector: {{- include "capwasm.selectorLabels" . | nindent 4 }}
  ports:
    - name: webhooks
      port: 443
      targetPort: webhooks
{{- if .Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: capwasm
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "capwasm.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ toJson .Values.podDisruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "capwasm.selectorLabels" . | nindent 6 }}
{{- end }}
---
{{- $selector := include "capwasm.selectorLabels" . | fromYaml }}
{{- $directories := list }}
{{- $pulled := dict }}
{{- range $name, $plugin := .Values.extraPlugins }}
{{- $directories = append $directories (print "/extra-plugins/" $name) }}
{{- if $plugin.pull }}{{ $_ := set $pulled $name $plugin }}{{ end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: capwasm
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "capwasm.labels" . | nindent 4 }}
spec:
  replicas: {{ int .Values.replicas }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge dict $selector .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: capwasm
      terminationGracePeriodSeconds: 20
      {{- include "capwasm.pod" . | nindent 6 }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range . }}
        - {{ set (deepCopy .) "labelSelector" (.labelSelector | default (dict "matchLabels" $selector)) | toYaml | indent 10 | trim }}
        {{- end }}
      {{- end }}
      {{- with $pulled }}
      initContainers:
        {{- range $name, $plugin := . }}
        - name: pull-{{ $name }}
          {{- include "capwasm.container" $ | nindent 10 }}
          {{- include "capwasm.helperResources" $ | nindent 10 }}
          args:
            - plugin
            - pull
            - {{ quote $plugin.pull }}
            - --output=/pulled/{{ $name }}.wasm
            - --optional
            {{- range $plugin.pullArgs }}
            - {{ quote . }}
            {{- end }}
          volumeMounts:
            - {name: plugin-{{ $name }}, mountPath: /pulled}
          {{- if $plugin.pullSecret }}
            - {name: login-{{ $name }}, mountPath: /credentials, readOnly: true}
          env:
            - {name: DOCKER_CONFIG, value: /credentials}
          {{- end }}
        {{- end }}
      {{- end }}
      containers:
        - name: manager
          {{- include "capwasm.container" . | nindent 10 }}
          args:
            - run
            - --plugin-dir=/plugins
            - --leader-elect
            - --webhook-service=capwasm-webhooks
            - --health-addr=:9440
            - --diagnostics-address=:8443
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- with $directories }}
            - name: CAPWASM_EXTRA_PLUGIN_DIRS
              value: {{ join ":" . }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: webhooks
              containerPort: 9443
            - name: healthz
              containerPort: 9440
            - name: metrics
              containerPort: 8443
          livenessProbe:
            httpGet: {path: /healthz, port: healthz}
          readinessProbe:
            httpGet: {path: /readyz, port: healthz}
            periodSeconds: 2
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          resources: {{- toYaml .Values.resources | nindent 12 }}
      {{- with .Values.extraPlugins }}
          volumeMounts:
            {{- range $name, $_ := . }}
            - {name: plugin-{{ $name }}, mountPath: /extra-plugins/{{ $name }}, readOnly: true}
            {{- end }}
      volumes:
        {{- range $name, $plugin := . }}
        - name: plugin-{{ $name }}
          {{- $plugin.volume | default (dict "emptyDir" dict) | toYaml | nindent 10 }}
        {{- with $plugin.pullSecret }}
        - name: login-{{ $name }}
          secret:
            secretName: {{ quote . }}
            items:
              - {key: .dockerconfigjson, path: config.json}
        {{- end }}
        {{- end }}
      {{- end }}
