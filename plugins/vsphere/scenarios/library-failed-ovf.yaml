version: 1
description: A deployment that fails is reported and tried again after a pause, whether or not its request was answered.
include: [shared/vcenter.yaml]
skip: {conformance: library-ovf.yaml makes the same resources., sweep: So it does.}
steps:
  - action: {name: add-library-item, body: {library: images, name: ubuntu, type: ovf}}
  - action: {name: plan-tasks, body: {call: DeployOVF, failures: 1}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, patch: {VSphereMachine: {spec: {contentLibrary: images, template: ubuntu}}}}
  - advance: 3
  - expect:
      conditions: {VSphereMachine/m1: {Ready: {reason: TaskFailed, message: {$contains: planned failure}}}}
  - action: {name: plan-tasks, body: {call: DeployOVF, seconds: 60, failures: 1}}
  - settle
  - expect:
      resources: {server: [{name: m1, running: true}]}
      events:
        $where: {reason: TaskFailed}
        $items: [{}, {message: {$regex: made no VM.*planned failure}}]
      requests: {$where: {query: {"~action": deploy}}, $length: 3}
  # The notes stay, and do not make a finished VM look new.
  - expect:
      resources: {server/m1: {details: {notes: {$contains: capwasm.deployment}}}}
  - action: {name: change-vm, body: {name: m1, extraConfig: {capwasm.owner: ""}, power: "off"}}
  - mark
  - resync
  - expect:
      conditions: {VSphereMachine/m1: {Ready: true}}
      calls: {ReconfigVM_Task: 0}
