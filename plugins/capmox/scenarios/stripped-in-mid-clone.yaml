version: 1
description: Machines that lose their record in mid-clone neither duplicate nor leak their VM, although their neighbours' clones have ended.
include: [shared/base.yaml]
skip: {sweep: forgotten-clone.yaml makes the same requests with one machine, conformance: clone.yaml makes the same resources}
steps:
  - action: {name: plan-tasks, body: {type: imgcopy, seconds: 100}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, with: {NAME: other}, count: 2}
  - advance: 15
  - action: {name: plan-tasks, body: {type: qmclone, seconds: 120}}
  - load: {file: shared/machine.yaml, count: 2}
  - advance: 20
  - patch:
      ProxmoxMachine/m1: &replaced {metadata: {annotations: null}, spec: {virtualMachineID: null}, status: null}
      ProxmoxMachine/m2: *replaced
  - delete: Machine/m1
  - settle
  - advance: 200
  - expect:
      objects: {ProxmoxMachine/m1: null}
      resources: {server: [{name: m2, running: true}, {name: other1}, {name: other2}]}
      calls: {clone: 4}
