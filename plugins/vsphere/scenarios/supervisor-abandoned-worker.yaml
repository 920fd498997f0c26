version: 1
description: An abandoned worker outlasts its cluster, and so does the group that owns its VM.
include: [shared/supervisor-group.yaml]
skip: {conformance: The abandoned VM is meant to stay., sweep: The abandoned VM is meant to stay.}
steps:
  - abandon: Machine/web-1
  - delete: Machine/web-1
  - settle
  - delete: Cluster/c1
  - settle
  - expect:
      objects:
        Cluster: []
        VirtualMachine: [{metadata: {name: web-1, deletionTimestamp: null, ownerReferences: [{kind: VirtualMachineGroup}]}}]
      events: {$contains: {reason: GroupLeftAlone, message: {$contains: web-1}}}
