version: 1
description: The only template that a machine destroys is one with its mark that its own spec asked for.
include: [shared/base.yaml]
variables: {UUID: 7d4f2a90-1c3b-4e5d-8f60-000000000009}
skip: {sweep: import.yaml makes the same requests, conformance: its machines never become ready}
steps:
  - action: {name: change-guest, body: {vmid: 9001, config: {smbios1: "uuid=${UUID}"}}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, patch: {ProxmoxMachine: {spec: {options: {template: true}}}}}
  - load:
      file: shared/machine.yaml
      with: {NAME: typed}
      patch: {ProxmoxMachine: {spec: {options: {template: true}, vmID: 9001, providerID: "proxmox://${UUID}"}}}
  - advance: 30
  - expect:
      conditions: {ProxmoxMachine/typed1: {Ready: {reason: NotOwned, message: {$contains: it is a template}}}}
      calls: {create: 1}
  - delete: Machine
  - settle
  - expect:
      objects: {ProxmoxMachine: []}
      requests: {$where: {method: DELETE, path: {$contains: /qemu/}}, $items: [{path: {$contains: /qemu/103}}]}
