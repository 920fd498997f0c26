# A cluster with a control plane, as a user would hand it to `capwasm check`.
apiVersion: v1
kind: Secret
metadata: {name: new}
stringData: {token: "${IONOS_TOKEN}", apiURL: "${IONOS_API_URL}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: IonosCloudCluster
metadata: {name: new}
spec:
  credentialsRef: {name: new}
  controlPlaneEndpoint: {host: "${IONOS_RESERVED_IP_2}", port: 6443}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: IonosCloudMachineTemplate
metadata: {name: new}
spec:
  template:
    spec:
      datacenterID: ${IONOSCLOUD_DATACENTER_ID}
      cpuFamily: AMD_EPYC
      additionalNetworks: [{networkID: 2}]
      disk:
        image: {id: "${IONOSCLOUD_MACHINE_IMAGE_ID}"}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: new}
spec:
  version: v1.34.1
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IonosCloudMachineTemplate, name: new}
