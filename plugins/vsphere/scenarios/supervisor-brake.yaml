version: 1
description: The brake keeps the VirtualMachine of a Machine that is deleted or removed by force, and counts a foreground deletion.
include: [shared/supervisor.yaml]
skip: {conformance: Smaller scenarios make the same objects., sweep: The toy's scenario sweeps the brake.}
steps:
  - grant: {brake: {servers: 1, minutes: 60}}
  - load: shared/supervisor-cluster.yaml
  - load: shared/supervisor-machine.yaml
  - load: {file: shared/supervisor-machine.yaml, with: {NAME: m2}}
  - load: {file: shared/supervisor-machine.yaml, with: {NAME: m3}}
  - settle
  # The garbage collector deletes this VM before the plugin can, and it counts all the same.
  - foregroundDelete: Machine/m1
  - settle
  - delete: Machine/m2
  - delete: Machine/m3
  - patch: {Machine/m3: {metadata: {finalizers: null}}}
  - settle
  - expect:
      objects:
        Machine: [{metadata: {name: m2}}]
        VirtualMachine: [{metadata: {name: m2, deletionTimestamp: null}}, {metadata: {name: m3, deletionTimestamp: null}}]
      conditions:
        VSphereMachine.vmware.infrastructure.cluster.x-k8s.io: {Ready: False/DeletionBraked}
  - grant: {brake: {servers: 3}}
  - settle
  - expect:
      objects: {VirtualMachine: [], VSphereMachine.vmware.infrastructure.cluster.x-k8s.io: []}
