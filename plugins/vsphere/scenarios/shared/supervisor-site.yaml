# What a user would hand to `capwasm check` on a Supervisor.
apiVersion: vmware.infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereCluster
metadata: {name: site}
spec: {}
---
apiVersion: vmware.infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata: {name: nodes}
spec:
  template:
    spec: {imageName: "${IMAGE:=ubuntu}", className: "${CLASS:=small}", storageClass: "${STORAGE:=gold}"}
