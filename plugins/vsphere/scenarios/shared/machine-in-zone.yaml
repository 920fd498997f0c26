apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachine
metadata: {name: m1}
spec:
  template: ${VSPHERE_TEMPLATE}
  network:
    devices: [{networkName: "${VSPHERE_NETWORK}", dhcp4: true}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata: {name: m1}
spec:
  clusterName: c1
  failureDomain: ${ZONE}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachine, name: m1}
