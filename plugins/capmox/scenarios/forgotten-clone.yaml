version: 1
description: A machine that loses its record in mid-clone waits for that clone, and destroys it when it is deleted.
include: [shared/base.yaml]
skip: {conformance: the machine never becomes ready}
steps:
  - action: {name: plan-tasks, body: {type: qmclone, seconds: 8}}
  - load: shared/cluster.yaml
  - load: shared/machine.yaml
  - advance: 1
  - patch: {ProxmoxMachine/m1: {metadata: {annotations: null}, spec: {virtualMachineID: null}, status: null}}
  - advance: 1
  - expect: {conditions: {ProxmoxMachine/m1: {Ready: {reason: Creating, message: {$contains: "may be this machine's"}}}}}
  - delete: Machine/m1
  - settle
  - expect:
      objects: {ProxmoxMachine: [], IPAddressClaim: []}
      resources: {server: []}
      calls: {clone: 1, destroy: 1}
