# What a user would hand to `capwasm check`.
apiVersion: v1
kind: Secret
metadata: {name: site}
stringData: {username: "${VSPHERE_USERNAME}", password: "${VSPHERE_PASSWORD}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereCluster
metadata: {name: site}
spec:
  server: ${VSPHERE_SERVER}
  thumbprint: ${VSPHERE_TLS_THUMBPRINT}
  identityRef: {kind: Secret, name: site}
  controlPlaneEndpoint: {host: 192.0.2.200, port: 6443}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata: {name: nodes}
spec:
  template:
    spec:
      template: ${VSPHERE_TEMPLATE}
      datastore: ${VSPHERE_DATASTORE}
      network:
        devices: [{networkName: "${VSPHERE_NETWORK}", dhcp4: true}]
