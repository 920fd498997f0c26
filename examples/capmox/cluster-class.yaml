# A ClusterClass that leaves the VM template to a variable, and one cluster of that class:
#
#   clusterctl generate cluster NAME --from examples/capmox/cluster-class.yaml | kubectl apply -f -
#
# The endpoint and the addresses are in the class, so it serves one cluster until you make them variables too.
# See cluster.yaml for what else a real installation needs.
apiVersion: v1
kind: Secret
metadata:
  name: proxmox
stringData:
  url: "${PROXMOX_URL}"
  token: "${PROXMOX_TOKEN}"
  secret: "${PROXMOX_SECRET}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxClusterTemplate
metadata:
  name: proxmox
spec:
  template:
    spec:
      credentialsRef:
        name: proxmox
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
  name: proxmox
spec:
  template:
    spec:
      numCores: 2
      memoryMiB: 4096
      disks:
        bootVolume: {disk: "${BOOT_VOLUME_DEVICE:=scsi0}", sizeGb: 30}
      network:
        networkDevices:
          - {name: net0, bridge: "${BRIDGE:=vmbr0}"}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: proxmox
spec:
  template:
    spec:
      kubeadmConfigSpec:
        initConfiguration:
          nodeRegistration:
            kubeletExtraArgs: [{name: provider-id, value: "proxmox://{{ ds.meta_data.instance_id }}"}]
        joinConfiguration:
          nodeRegistration:
            kubeletExtraArgs: [{name: provider-id, value: "proxmox://{{ ds.meta_data.instance_id }}"}]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: proxmox
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: [{name: provider-id, value: "proxmox://{{ ds.meta_data.instance_id }}"}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: proxmox
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2, kind: ProxmoxClusterTemplate, name: proxmox}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: proxmox}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2, kind: ProxmoxMachineTemplate, name: proxmox}
  workers:
    machineDeployments:
      - class: worker
        bootstrap:
          templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: proxmox}
        infrastructure:
          templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2, kind: ProxmoxMachineTemplate, name: proxmox}
  variables:
    - {name: sourceNode, required: true, schema: {openAPIV3Schema: {type: string}}}
    - {name: templateID, required: true, schema: {openAPIV3Schema: {type: integer}}}
  patches:
    - name: template
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
            kind: ProxmoxMachineTemplate
            matchResources: {controlPlane: true, machineDeploymentClass: {names: [worker]}}
          jsonPatches:
            - {op: add, path: /spec/template/spec/sourceNode, valueFrom: {variable: sourceNode}}
            - {op: add, path: /spec/template/spec/templateID, valueFrom: {variable: templateID}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  topology:
    classRef:
      name: proxmox
    version: ${KUBERNETES_VERSION}
    variables:
      - {name: sourceNode, value: "${PROXMOX_SOURCENODE}"}
      - name: templateID
        value: ${TEMPLATE_VMID}
    controlPlane:
      replicas: ${CONTROL_PLANE_MACHINE_COUNT}
    workers:
      machineDeployments:
        - class: worker
          name: workers
          replicas: ${WORKER_MACHINE_COUNT}
