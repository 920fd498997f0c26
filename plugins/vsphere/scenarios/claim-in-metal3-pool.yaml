version: 1
description: A new claim on a Metal3 pool outlasts its deletion by two minutes, since the address manager may be answering it.
include: [shared/vcenter.yaml]
skip: {conformance: No pool answers and so the machine is never ready.}
steps:
  - load: shared/cluster.yaml
  - settle
  - load:
      file: shared/machine.yaml
      patch:
        VSphereMachine:
          spec:
            network:
              devices:
                - networkName: VM Network
                  addressesFromPools: [{apiGroup: ipam.metal3.io, kind: IPPool, name: nodes}]
  - advance: 30
  - delete: [Machine/m1, IPAddressClaim/m1-0-0]
  - advance: 60
  - expect:
      objects: {IPAddressClaim: [{metadata: {name: m1-0-0, deletionTimestamp: null}}]}
  - settle
  - expect:
      objects: {IPAddressClaim: [], VSphereMachine: []}
