# What a user might give to `capwasm check`.
apiVersion: v1
kind: Secret
metadata: {name: new-credentials}
stringData: {token: "${CLOUD_TOKEN}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: {{Name}}Cluster
metadata: {name: new}
spec:
  url: "${CLOUD_URL}"
  credentialsSecret: new-credentials
  controlPlaneEndpoint: {host: 192.0.2.253, port: 6443}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: {{Name}}MachineTemplate
metadata: {name: new}
spec:
  template:
    spec: {size: "${SIZE:=large}"}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: new}
spec:
  clusterName: new
  template:
    spec:
      failureDomain: ${ZONE:=south}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: {{Name}}MachineTemplate, name: new}
