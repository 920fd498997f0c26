# What a user would give to `capwasm check`.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: CloudStackCluster
metadata:
  name: site
spec:
  controlPlaneEndpoint: "${ENDPOINT_SPEC}"
  failureDomains:
    - {name: fd1, acsEndpoint: {name: "${SECRET:=keys}"}, zone: "${ZONE}", project: "${PROJECT}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: CloudStackMachineTemplate
metadata:
  name: workers
  labels: {cluster.x-k8s.io/cluster-name: site}
spec:
  template:
    spec:
      offering: {name: "${OFFERING:=small}"}
      template: {name: "${TEMPLATE:=ubuntu-kube}"}
      diskOffering: {name: data}
      sshKey: capi-key
      affinity: anti
