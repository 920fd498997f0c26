version: 1
description: If two clusters' CloudStackIsolatedNetworks would have the same name, the second cluster is refused and touches nothing.
include: [shared/cloud.yaml]
skip: {conformance: Other scenarios make the same resources.}
steps:
  - load: {file: shared/cluster.yaml, with: {CLUSTER: a, ZONE: {name: zone-1, network: {name: b-c}}}}
  - settle
  - mark
  - load: {file: shared/cluster.yaml, with: {CLUSTER: a-b, ZONE: {name: zone-1, network: {name: c}}}}
  - settle
  - expect: {conditions: {CloudStackCluster/a-b: {Ready: {message: {$contains: of cluster a}}}}}
  - delete: Cluster/a-b
  - settle
  - expect: {objects: {CloudStackCluster/a-b: null}, conditions: {CloudStackCluster/a: {Ready: true}}, mutations: 0}
