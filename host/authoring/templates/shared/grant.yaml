# All that this provider may do. The scenarios run under it too, with the simulator as their endpoint.
#
#   CLOUD_HOST=cloud.example clusterctl generate yaml --from grant.yaml | kubectl apply -f -
apiVersion: wasm.cluster.x-k8s.io/v1alpha1
kind: WasmProvider
metadata:
  name: "{{name}}"
spec:
  kinds:
    - {{Name}}Cluster.infrastructure.cluster.x-k8s.io
    - {{Name}}ClusterTemplate.infrastructure.cluster.x-k8s.io
    - {{Name}}Machine.infrastructure.cluster.x-k8s.io
    - {{Name}}MachineTemplate.infrastructure.cluster.x-k8s.io
  endpoints:
    - scheme: ${CLOUD_SCHEME:=https}
      host: ${CLOUD_HOST}
      port: ${CLOUD_PORT:=443}
  reads:
    - {method: GET, path: "/**"}
  secrets:
    - referencedBy:
        kind: {{Name}}Cluster.infrastructure.cluster.x-k8s.io
        path: spec.credentialsSecret
      verbs: [read]
