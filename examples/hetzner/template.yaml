# A kubeadm cluster:
#
#   clusterctl generate cluster NAME --from template.yaml | kubectl apply -f -
#
# CONTROL_PLANE_HOST must lead to the control-plane machines. Something must also give each Node its provider ID,
# usually Hetzner's cloud controller manager.
apiVersion: v1
kind: Secret
metadata:
  name: ${CLUSTER_NAME}-credentials
  labels:
    clusterctl.cluster.x-k8s.io/move: ""
stringData:
  token: |-
    ${HCLOUD_TOKEN}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  infrastructureRef: {apiGroup: example.infrastructure.cluster.x-k8s.io, kind: HetznerCluster, name: "${CLUSTER_NAME}"}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: "${CLUSTER_NAME}"}
---
apiVersion: example.infrastructure.cluster.x-k8s.io/v1alpha1
kind: HetznerCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  url: "${HCLOUD_URL:=https://api.hetzner.cloud/v1}"
  network: "${HCLOUD_NETWORK}"
  credentialsSecret: ${CLUSTER_NAME}-credentials
  controlPlaneEndpoint:
    host: "${CONTROL_PLANE_HOST}"
    port: ${CONTROL_PLANE_PORT:=6443}
---
apiVersion: example.infrastructure.cluster.x-k8s.io/v1alpha1
kind: HetznerMachineTemplate
metadata:
  name: ${CLUSTER_NAME}
spec:
  template:
    spec:
      type: ${HCLOUD_TYPE:=cx23}
      image: "${HCLOUD_IMAGE}"
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}
spec:
  version: ${KUBERNETES_VERSION}
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  kubeadmConfigSpec:
    initConfiguration: &external
      nodeRegistration:
        kubeletExtraArgs: [{name: cloud-provider, value: external}]
    joinConfiguration: *external
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: example.infrastructure.cluster.x-k8s.io, kind: HetznerMachineTemplate, name: "${CLUSTER_NAME}"}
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
      infrastructureRef: {apiGroup: example.infrastructure.cluster.x-k8s.io, kind: HetznerMachineTemplate, name: "${CLUSTER_NAME}"}
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: "${CLUSTER_NAME}"}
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
          kubeletExtraArgs: [{name: cloud-provider, value: external}]
