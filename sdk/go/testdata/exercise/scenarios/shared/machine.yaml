apiVersion: infrastructure.cluster.x-k8s.io/v1
kind: GoCluster
metadata: {name: "${CLUSTER}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1
kind: GoMachine
metadata: {name: "${MACHINE}"}
spec: {size: "${SIZE:=}"}
