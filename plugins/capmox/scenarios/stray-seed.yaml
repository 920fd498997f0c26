version: 1
description: A machine that has lost both its VM and its ID names the ISOs that may be its own, and removes none.
include: [shared/base.yaml]
skip: {conformance: the machine never becomes ready}
steps:
  - action: {name: add-file, body: {node: pve2, volume: "local:iso/user-data-100.iso"}}
  - action: {name: add-file, body: {node: pve2, volume: "local:iso/user-data-200.iso"}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, patch: {ProxmoxMachine: {spec: {providerID: "proxmox://7d4f2a90-1c3b-4e5d-8f60-000000000001"}}}}
  - settle
  - delete: Machine/m1
  - settle
  - expect:
      objects: {ProxmoxMachine: []}
      events: {$contains: {type: Warning, reason: FileLeftAlone, message: {$regex: "left: local:iso/user-data-200.iso on pve2$"}}}
      mutations: 0
