version: 1
description: A deployment that outlasts its request is neither repeated nor left behind.
include: [shared/vcenter.yaml]
steps:
  - action: {name: add-library-item, body: {library: images, name: ubuntu, type: ovf}}
  - action: {name: plan-tasks, body: {call: DeployOVF, seconds: 120}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, patch: &library {VSphereMachine: {spec: {contentLibrary: images, template: ubuntu}}}}
  - load: {file: shared/machine.yaml, with: {NAME: unseen}, patch: *library}
  - advance: 30
  - expect:
      conditions: {VSphereVM: {Ready: False/WaitingForClone, VCenterAvailable: true}}
      resources: {server: []}
  - restart
  - delete: Machine/unseen
  - advance: 60
  - expect:
      resources: {server: [{name: m1}, {name: unseen}]}
      calls: {ReconfigVM_Task: 0, Destroy_Task: 0}
  - settle
  - expect:
      objects: {VSphereVM: [{metadata: {name: m1}}]}
      resources: {server: [{name: m1, running: true}]}
      requests: {$where: {query: {"~action": deploy}}, $length: 2}
