# All that this provider may do.
#
#   clusterctl generate yaml --from grant.yaml | kubectl apply -f -
apiVersion: wasm.cluster.x-k8s.io/v1alpha1
kind: WasmProvider
metadata:
  name: hetzner
spec:
  kinds:
    - HetznerCluster.example.infrastructure.cluster.x-k8s.io
    - HetznerMachine.example.infrastructure.cluster.x-k8s.io
    - HetznerMachineTemplate.example.infrastructure.cluster.x-k8s.io
  endpoints:
    - scheme: ${CLOUD_SCHEME:=https}
      host: ${CLOUD_HOST:=api.hetzner.cloud}
      port: ${CLOUD_PORT:=443}
  reads:
    - {method: GET, path: "/**"}
  secrets:
    - referencedBy:
        kind: HetznerCluster.example.infrastructure.cluster.x-k8s.io
        path: spec.credentialsSecret
      verbs: [read]
