version: 1
description: A group goes with its cluster although automatic placement has been turned off since.
include: [shared/supervisor-group.yaml]
skip: {conformance: supervisor-placement.yaml makes the same objects., sweep: So it does.}
steps:
  - grant: {settings: {nodeAutoPlacement: "false"}}
  - delete: Cluster/c1
  - settle
  - expect: {objects: {Cluster: [], VirtualMachine: [], VirtualMachineGroup: []}}
