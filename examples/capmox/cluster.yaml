# A kubeadm cluster on Proxmox VE, from a VM template that has Kubernetes installed:
#
#   clusterctl generate cluster NAME --from examples/capmox/cluster.yaml | kubectl apply -f -
#
# On a real installation, something must also hold the endpoint's address (kube-vip or a load balancer), and the
# cluster needs a network plugin. Each kubelet takes its provider ID from the seed ISO, so no cloud controller is needed.
apiVersion: v1
kind: Secret
metadata:
  name: ${CLUSTER_NAME}-proxmox
stringData:
  url: "${PROXMOX_URL}"
  token: "${PROXMOX_TOKEN}"
  secret: "${PROXMOX_SECRET}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  credentialsRef:
    name: ${CLUSTER_NAME}-proxmox
  controlPlaneEndpoint:
    host: "${CONTROL_PLANE_ENDPOINT_IP}"
    port: 6443
  allowedNodes: ${ALLOWED_NODES:=[]}
  ipv4Config:
    addresses: ${NODE_IP_RANGES}
    prefix: ${IP_PREFIX}
    gateway: "${GATEWAY}"
  dnsServers: ${DNS_SERVERS}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxMachineTemplate
metadata:
  name: ${CLUSTER_NAME}
spec:
  template:
    spec:
      sourceNode: "${PROXMOX_SOURCENODE}"
      templateID: ${TEMPLATE_VMID}
      numCores: 2
      memoryMiB: 4096
      disks:
        bootVolume: {disk: "${BOOT_VOLUME_DEVICE:=scsi0}", sizeGb: 30}
      network:
        networkDevices:
          - {name: net0, bridge: "${BRIDGE:=vmbr0}"}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: ${CLUSTER_NAME}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: [{name: provider-id, value: "proxmox://{{ ds.meta_data.instance_id }}"}]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}
spec:
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ProxmoxMachineTemplate
        name: ${CLUSTER_NAME}
  kubeadmConfigSpec:
    initConfiguration:
      nodeRegistration:
        kubeletExtraArgs: [{name: provider-id, value: "proxmox://{{ ds.meta_data.instance_id }}"}]
    joinConfiguration:
      nodeRegistration:
        kubeletExtraArgs: [{name: provider-id, value: "proxmox://{{ ds.meta_data.instance_id }}"}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: ProxmoxCluster
    name: ${CLUSTER_NAME}
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: ${CLUSTER_NAME}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: ${CLUSTER_NAME}-workers
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: ${WORKER_MACHINE_COUNT}
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      version: ${KUBERNETES_VERSION}
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: ${CLUSTER_NAME}
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: ProxmoxMachineTemplate
        name: ${CLUSTER_NAME}
