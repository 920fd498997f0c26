version: 1
description: A deletion that leaves a running VM alone does not give that VM's address back to its pool.
include: [shared/base.yaml]
ipam:
  nodes: {first: 192.0.2.10, size: 5, prefix: 24, gateway: 192.0.2.1}
skip: {sweep: marks.yaml makes the same requests to Proxmox, conformance: clone.yaml has a machine with such an address}
mayRemain: [server/m1, IPAddressClaim/m1-net0-ipv4]
steps:
  - load: shared/cluster.yaml
  - load:
      file: shared/machine.yaml
      patch: {ProxmoxMachine: {spec: {network: {ipConfig: {ipv4PoolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: nodes}}}}}}
  - settle
  - action: {name: change-guest, body: {vmid: 103, config: {smbios1: uuid=7d4f2a90-1c3b-4e5d-8f60-000000000009}}}
  - delete: Machine/m1
  - settle
  - expect:
      objects:
        ProxmoxMachine: []
        IPAddressClaim: [{metadata: {name: m1-net0-ipv4, ownerReferences: null, deletionTimestamp: null}}]
      resources: {server: [{name: m1, running: true}]}
      events: {$contains: {type: Warning, reason: AddressKept, message: {$contains: m1-net0-ipv4}}}
