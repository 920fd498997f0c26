apiVersion: infrastructure.cluster.x-k8s.io/v1alpha2
kind: ProxmoxMachine
metadata:
  name: "${NAME:=m}${INDEX:=1}"
spec:
  sourceNode: pve1
  templateID: 9001
  memoryMiB: 4096
  network:
    networkDevices: [{name: net0, bridge: vmbr0}]
