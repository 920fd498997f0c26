# Workers of cluster c1 in one zone.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: IonosCloudMachineTemplate
metadata: {name: workers}
spec:
  template:
    spec:
      datacenterID: ${IONOSCLOUD_DATACENTER_ID}
      availabilityZone: ZONE_1
      disk:
        image: {id: "${IONOSCLOUD_MACHINE_IMAGE_ID}"}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: workers}
spec:
  clusterName: c1
  template:
    spec:
      clusterName: c1
      failureDomain: ${DOMAIN}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IonosCloudMachineTemplate, name: workers}
