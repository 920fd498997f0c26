version: 1
description: A clone whose reply was lost is destroyed, although its record, or even its status too, was edited away.
include: [shared/vcenter.yaml]
skip: {sweep: lost-reply.yaml makes the same calls, conformance: no machine ever comes up}
steps:
  - action: {name: plan-tasks, body: {call: CloneVM_Task, seconds: 200}}
  - load: shared/cluster.yaml
  - reply: {when: {operation: CloneVM_Task}, times: 1, fault: lost}
  - load: shared/machine.yaml
  - advance: 30
  - patch: {VSphereVM/m1: {metadata: {annotations: null}}}
  - delete: Machine/m1
  - advance: 900
  - expect: {objects: {VSphereVM: [], VSphereMachine: []}, resources: {server: []}}
  - load: {file: shared/machine.yaml, with: {NAME: m2}}
  - advance: 30
  - patch: {VSphereVM/m2: {metadata: {annotations: null}, status: {cloneMode: null, taskRef: null, conditions: null}}}
  - delete: [VSphereMachine/m2, Machine/m2, VSphereVM/m2]
  - advance: 900
  - expect: {objects: {VSphereVM: [], VSphereMachine: []}, resources: {server: []}, calls: {Destroy_Task: 2}}
