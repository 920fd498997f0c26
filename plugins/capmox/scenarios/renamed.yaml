version: 1
description: A machine without its ID finds its renamed VM by the ID that it asked for. Without that record too, it names the VM and leaves it.
include: [shared/base.yaml]
skip: {conformance: clone.yaml makes the same resources}
mayRemain: [server/renamed2, IPAddressClaim/m2-net0-00-inet]
steps:
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, count: 2}
  - patch:
      ProxmoxMachine/m1: {spec: {virtualMachineID: 103}}
      ProxmoxMachine/m2: {spec: {virtualMachineID: 104}}
  - settle
  - action: {name: change-guest, body: {vmid: 103, config: {name: renamed1}}}
  - action: {name: change-guest, body: {vmid: 104, config: {name: renamed2}}}
  - patch:
      ProxmoxMachine/m1: {spec: {virtualMachineID: null}}
      ProxmoxMachine/m2: {metadata: {annotations: null}, spec: {virtualMachineID: null}}
  - resync
  - expect:
      conditions:
        ProxmoxMachine/m1: {Ready: true}
        ProxmoxMachine/m2: {Ready: {reason: NotOwned, message: {$contains: spec.virtualMachineID is not set}}}
      objects: {ProxmoxMachine/m1: {spec: {virtualMachineID: 103}}}
  - mark
  - delete: Machine
  - settle
  - expect:
      objects: {ProxmoxMachine: [], IPAddressClaim: [{metadata: {name: m2-net0-00-inet}}]}
      resources: {server: [{id: "104", running: true}]}
      events: {$contains: {type: Warning, reason: NotOwned, message: {$contains: VM 104 (renamed2)}}}
