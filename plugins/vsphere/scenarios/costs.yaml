version: 1
description: Creating a machine whose guest has its address at once takes no more than the writes and calls listed here.
include: [shared/vcenter.yaml]
skip: {conformance: Smaller scenarios make the same resources.}
steps:
  # A Node would add the removal of the bootstrap data.
  - stop: kubelet
  - action: {name: set-boot-time, body: {seconds: 0}}
  - load: shared/cluster.yaml
  # The first machine pays for the names that later ones find remembered.
  - load: shared/machine.yaml
  - advance: 5
  - mark
  - load: {file: shared/machine.yaml, with: {NAME: m2}}
  - advance: 5
  - expect:
      conditions: {VSphereMachine/m2: {Ready: true}}
      writes: {$max: 9}
      events: [{reason: Creating}]
      calls:
        FindByUuid: 1
        FindChild: 1
        CloneVM_Task: 1
        ReconfigVM_Task: 1
        PowerOnVM_Task: 1
        RetrievePropertiesEx: {$max: 6}
  - mark
  - delete: Machine/m2
  - advance: 5
  - expect:
      objects: {VSphereVM/m2: null}
      writes: {$max: 4}
      events: [{reason: Destroying}]
      calls:
        PowerOffVM_Task: 1
        Destroy_Task: 1
        FindByUuid: 1
        FindAllByUuid: 0
        RetrieveServiceContent: 0
        RetrievePropertiesEx: {$max: 3}
  # Nor is a VM read again while its deleted machine has not yet got round to it.
  - patch: {VSphereMachine/m1: {metadata: {annotations: {cluster.x-k8s.io/paused: ""}}}}
  - advance: 5
  - mark
  - delete: VSphereMachine/m1
  - advance: 5
  - expect:
      conditions: {VSphereVM/m1: {Ready: true}}
      calls: {RetrievePropertiesEx: 0}
  - patch: {VSphereMachine/m1: {metadata: {annotations: {cluster.x-k8s.io/paused: null}}}}
  - advance: 5
  - expect:
      objects: {VSphereVM/m1: null}
      calls: {Destroy_Task: 1}
