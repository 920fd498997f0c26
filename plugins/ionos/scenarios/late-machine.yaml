version: 1
description: A machine that arrives after its IonosCloudCluster has gone gets no server, and can be deleted.
include: [shared/variation.yaml]
steps:
  - load: shared/cluster.yaml
  - settle
  - forceDelete: IonosCloudCluster/c1
  - load: shared/machine.yaml
  - settle
  - expect:
      conditions: {IonosCloudMachine/m1: {Ready: {reason: WaitingForCluster}}}
  - delete: Machine/m1
  - settle
  - expect:
      objects: {IonosCloudMachine: []}
      resources: {server: []}
