version: 1
simulator: proxmox
grant: ../../grant.yaml
endpoint: {allowUncheckedTLS: true}
kinds:
  - {apiVersion: ipam.cluster.x-k8s.io/v1alpha2, kind: InClusterIPPool}
  - {apiVersion: ipam.cluster.x-k8s.io/v1alpha2, kind: GlobalInClusterIPPool, scope: Cluster}
ipam:
  c1-v4-icip: {first: 192.0.2.10, size: 20, prefix: 24, gateway: 192.0.2.1}
steps: []
