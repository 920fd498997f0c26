image:
  # An image built from deploy/Containerfile.
  repository: localhost/capwasm
  # The chart's appVersion by default.
  tag: ""
  # sha256:..., in place of the tag.
  digest: ""
  pullPolicy: ""
  # The names of Secrets.
  pullSecrets: []

# The providers to grant, by the name of the plugin's file. None runs until it is listed here or granted with kubectl.
#
# A bundled provider gets all that it asks for, as files/grants/<name>.yaml has it. Any field of a WasmProvider's spec
# that you give here replaces that file's. An endpoint without a scheme or a port gets the provider's usual port.
#
#   vsphere:
#     endpoints:
#       - host: vcenter.example
#         thumbprint: "5A:1F:..."
#     limits: {concurrentCalls: 8}
#   metal3:
#     enabled: true
#
# For another plugin, give the whole spec that `capwasm plugin grant` prints, and the rules of the roles that follow it:
# `hostRules` are those of capwasm-plugin-<name>, and `coreRules` those of capwasm-core-<name>.
providers: {}

# Plugins beside the bundled ones, by name. Each has `pull` or `volume`, and needs a grant. One with a bundled plugin's
# name replaces it.
#
#   acme:
#     pull: registry.example/team/acme:v1.0.0
#     # A Secret of type kubernetes.io/dockerconfigjson.
#     pullSecret: plugin-registry
#     # More flags for `capwasm plugin pull`.
#     pullArgs: [--max-mib=128]
#   other:
#     # Any volume that has .wasm files at its root.
#     volume:
#       persistentVolumeClaim: {claimName: plugins}
extraPlugins: {}

# One replica acts, and all of them serve webhooks.
replicas: 2
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1
# Each gets a selector for the replicas, unless it has one.
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    matchLabelKeys: [pod-template-hash]
tolerations:
  - key: node-role.kubernetes.io/control-plane
    effect: NoSchedule
nodeSelector: {}
affinity: {}
priorityClassName: ""

# Plugins and the compiler share the limit. The request holds about 1,000 machines; add 18Mi for each further thousand.
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 1Gi}

# More flags for `capwasm run`, such as --sync-period=5m.
extraArgs: []
extraEnv: []
podLabels: {}
podAnnotations: {}
# The image's user is 65532, and it runs as any other too.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault

networkPolicy:
  enabled: false
  # The peers that may call the webhooks, which must include the API servers. With none, anybody may.
  webhooksFrom: []
  # The peers that may ask for metrics. With none, anybody may.
  metricsFrom: []
  # Egress rules. With none, egress is not confined. The host needs DNS, the API server, the providers' endpoints, the
  # workload clusters' API servers, and the registries of extraPlugins.
  egress: []

monitoring:
  # For Prometheus Operator. Prometheus's service account must be allowed to get the non-resource URL /metrics.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  prometheusRule:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
