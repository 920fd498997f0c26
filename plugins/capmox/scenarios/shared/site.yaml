apiVersion: v1
kind: Secret
metadata: {name: new}
stringData: {url: "${CAPMOX_URL}", token: "${CAPMOX_TOKEN}", secret: "${CAPMOX_SECRET}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxCluster
metadata: {name: new}
spec:
  controlPlaneEndpoint: {host: 192.0.2.9, port: 6443}
  credentialsRef: {name: new}
  ipv4Config: {addresses: [192.0.2.10-192.0.2.29], prefix: 24, gateway: 192.0.2.1}
  dnsServers: [192.0.2.2]
  allowedNodes: [pve1, "${NODE:=pve2}"]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxMachineTemplate
metadata: {name: workers}
spec:
  template:
    spec:
      templateSelector: {matchTags: [shared, ubuntu]}
      storage: "${STORAGE:=shared-rbd}"
      disks: {bootVolume: {disk: "${DISK:=virtio0}", sizeGb: 20}}
      network:
        networkDevices: [{name: net0, bridge: "${BRIDGE:=vmbr1}"}]
