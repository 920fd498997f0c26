version: 1
description: A VM that stops or vanishes is reported, and is neither rebuilt nor has its Machine deleted.
include: [shared/cloud.yaml]
steps:
  - load: shared/plain-cluster.yaml
  - load: shared/machine.yaml
  - load: {file: shared/machine.yaml, with: {NAME: m2}}
  - settle
  - action: {name: set-state, body: {server: m1, state: Stopped}}
  - remove: server/m2
  - mark
  - resync
  - expect:
      objects:
        Machine: {$length: 2}
        CloudStackMachine/m1: {status: {ready: true, instanceState: Stopped}}
      conditions:
        CloudStackMachine/m1: {Ready: False/InstanceNotRunning}
        CloudStackMachine/m2: {Ready: False/InstanceNotFound}
        CloudStackMachineStateChecker: {Ready: true, Watching: False/Disabled}
      mutations: 0
  - delete: [Machine/m1, Machine/m2]
  - settle
  - expect: {objects: {CloudStackMachine: []}, resources: {server: []}}
