# A worker of MachineDeployment pool, with an SSD.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: IonosCloudMachine
metadata:
  name: ${NAME}${INDEX:=1}
  labels: {cluster.x-k8s.io/deployment-name: pool, cluster.x-k8s.io/set-name: "${SET:=old}"}
spec:
  datacenterID: ${IONOSCLOUD_DATACENTER_ID}
  availabilityZone: ${ZONE:=AUTO}
  disk:
    diskType: SSD Standard
    image: {id: "${IONOSCLOUD_MACHINE_IMAGE_ID}"}
