version: 1
description: With a token that is limited to a pool, a machine chooses another ID if a VM that it cannot see took the first, and never takes its own VM for gone.
include: [shared/base.yaml]
steps:
  - action: {name: steal-ids, body: {count: 1}}
  - action: {name: fail-calls, body: {call: create, count: 2, status: 596, takeEffect: true}}
  - action: {name: plan-tasks, body: {type: qmcreate, seconds: 60}}
  - load:
      file: shared/cluster.yaml
      patch:
        Secret: {stringData: {PROXMOX_TOKENID: "${PROXMOX_POOL_TOKENID}", PROXMOX_SECRET: "${PROXMOX_POOL_SECRET}"}}
  - load: {file: shared/machine.yaml, patch: {ProxmoxMachine: {spec: {pool: "${PROXMOX_POOL}"}}}}
  - settle
  - expect:
      resources: {server: [{id: "104", running: true}]}
      calls: {create: 2}
  - action: {name: change-guest, body: {vmid: 104, pool: ""}}
  - delete: Machine/m1
  - advance: 60
  - expect:
      conditions: {ProxmoxMachine/m1: {Ready: False/PrivilegeMissing}}
  - action: {name: change-guest, body: {vmid: 104, pool: "${PROXMOX_POOL}"}}
  - settle
  - expect:
      objects: {ProxmoxMachine/m1: null}
      resources: {server: []}
