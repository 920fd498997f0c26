version: 1
description: A claim that is deleted before it has an address is made anew.
include: [shared/setup.yaml]
ipam: {nodes: {first: 198.51.100.10, size: 5, prefix: 24, gateway: 198.51.100.1}}
steps:
  - stop: ipam
  - load: shared/cluster.yaml
  - load:
      file: shared/machine.yaml
      patch:
        IonosCloudMachine:
          spec:
            additionalNetworks:
              - {networkID: 2, ipv4PoolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: nodes}}
  - settle
  - delete: IPAddressClaim
  - start: ipam
  - settle
  - expect:
      conditions: {IonosCloudMachine/m1: {Ready: true}}
      objects: {IPAddressClaim: [{metadata: {deletionTimestamp: null}}]}
