version: 1
description: A template is neither started nor destroyed, whether a spec names it or it was made from the machine's VM.
include: [shared/base.yaml]
variables: {UUID: 7d4f2a90-1c3b-4e5d-8f60-000000000009}
skip: {sweep: clone.yaml makes the same requests, conformance: clone.yaml makes the same resources}
steps:
  - action: {name: change-guest, body: {vmid: 9001, config: {smbios1: "uuid=${UUID}"}}}
  - load: shared/cluster.yaml
  - load: shared/machine.yaml
  - settle
  - action: {name: change-guest, body: {vmid: 103, state: stopped, config: {template: "1", name: golden}}}
  - mark
  - load: {file: shared/machine.yaml, with: {NAME: typed}, patch: {ProxmoxMachine: {spec: {virtualMachineID: 9001, providerID: "proxmox://${UUID}"}}}}
  - resync
  - expect:
      conditions:
        ProxmoxMachine/m1: &refused {Ready: {reason: NotOwned, message: {$contains: it is a template}}}
        ProxmoxMachine/typed1: *refused
  - delete: Machine
  - settle
  - expect:
      objects: {ProxmoxMachine: [], IPAddressClaim: []}
      mutations: 0
