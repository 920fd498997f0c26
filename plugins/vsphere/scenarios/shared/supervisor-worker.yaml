apiVersion: vmware.infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachine
metadata: {name: "${NAME}", labels: {cluster.x-k8s.io/deployment-name: "${DEPLOYMENT}"}}
spec: {imageName: ubuntu, className: small}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata: {name: "${NAME}", labels: {cluster.x-k8s.io/deployment-name: "${DEPLOYMENT}"}}
spec:
  clusterName: c1
  version: v1.34.3
  infrastructureRef: {apiGroup: vmware.infrastructure.cluster.x-k8s.io, kind: VSphereMachine, name: "${NAME}"}
