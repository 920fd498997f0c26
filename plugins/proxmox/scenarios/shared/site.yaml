apiVersion: v1
kind: Secret
metadata: {name: new}
stringData:
  PROXMOX_USER: "${USER:=}"
  PROXMOX_PASSWORD: "${PASSWORD:=}"
  PROXMOX_TOKENID: "${PROXMOX_TOKENID}"
  PROXMOX_SECRET: "${PROXMOX_SECRET}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: ProxmoxCluster
metadata: {name: new}
spec:
  controlPlaneEndpoint: {host: 198.51.100.1, port: 6443}
  serverRef: {endpoint: "${PROXMOX_URL}", secretRef: {name: new}}
  allowedNodes: [pve1, "${NODE:=pve2}"]
  pool: "${PROXMOX_POOL}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: ProxmoxMachineTemplate
metadata: {name: cloned}
spec:
  template:
    spec:
      templateSelector: {matchTags: [shared, "${TAG:=Ubuntu}"]}
      storage: "${STORAGE:=shared-rbd}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: ProxmoxMachineTemplate
metadata: {name: imported}
spec:
  template:
    spec:
      image: {url: "https://images.example/${IMAGE:=ubuntu}.img"}
      hardware: {networkDevice: {bridge: "${BRIDGE:=vmbr1}"}}
