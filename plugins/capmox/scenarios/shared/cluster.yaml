apiVersion: v1
kind: Secret
metadata: {name: proxmox}
stringData: {url: "${CAPMOX_URL}", token: "${CAPMOX_TOKEN}", secret: "${CAPMOX_SECRET}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxCluster
metadata: {name: c1}
spec:
  controlPlaneEndpoint: {host: 192.0.2.9, port: 6443}
  credentialsRef: {name: proxmox}
  ipv4Config: {addresses: [192.0.2.10-192.0.2.29], prefix: 24, gateway: 192.0.2.1}
  dnsServers: [192.0.2.2]
