version: 1
description: A deletion that leaves a running VM alone does not give that VM's address back to its pool.
include: [shared/base.yaml]
skip: {sweep: renamed.yaml makes the same requests, conformance: clone.yaml makes the same resources}
mayRemain: [server/m1, IPAddressClaim/m1-net0-00-inet]
steps:
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, count: 2}
  - settle
  - action: {name: change-guest, body: {vmid: 103, config: {smbios1: uuid=7d4f2a90-1c3b-4e5d-8f60-000000000009}}}
  - delete: Machine
  - settle
  - expect:
      objects:
        ProxmoxMachine: []
        IPAddressClaim: [{metadata: {name: m1-net0-00-inet, ownerReferences: null, deletionTimestamp: null}}]
      resources: {server: [{name: m1, running: true}]}
      events: {$contains: {type: Warning, reason: AddressKept, message: {$contains: m1-net0-00-inet}}}
