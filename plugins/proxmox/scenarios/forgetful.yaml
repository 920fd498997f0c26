version: 1
description: Machines that lose their VM's ID while it is being made get no second VM, and destroy the first when they are deleted.
include: [shared/base.yaml]
steps:
  - action: {name: plan-tasks, body: {type: qmcreate, seconds: 60}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, count: 3}
  - advance: 30
  - patch:
      ProxmoxMachine/m1: &replaced {metadata: {annotations: null}, spec: {vmID: null, node: null, storage: null}, status: {task: null}}
      ProxmoxMachine/m2: *replaced
      ProxmoxMachine/m3: {spec: {vmID: 300}, status: {task: null}}
  - advance: 5
  - delete: Machine/m1
  - settle
  - expect:
      objects: {ProxmoxMachine: {$length: 2}}
      resources: {server: [{name: m2, running: true}, {name: m3, running: true}]}
      calls: {create: 3, tasks: {$max: 60}}
