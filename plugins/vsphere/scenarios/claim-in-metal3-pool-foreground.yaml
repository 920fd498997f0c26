version: 1
description: A new claim on a Metal3 pool that is deleted in the foreground is made again, once the garbage collector has let go.
include: [shared/vcenter.yaml]
skip: {conformance: No pool answers and so the machine is never ready., sweep: claim-in-metal3-pool.yaml makes the same requests.}
standIns:
  # What it makes keeps the garbage collector from letting go.
  dependent:
    - for: IPAddressClaim
      apply:
        - apiVersion: v1
          kind: ConfigMap
          metadata:
            name: dependent
            finalizers: [example.com/held]
            ownerReferences:
              - apiVersion: "${object.apiVersion}"
                kind: IPAddressClaim
                name: "${object.metadata.name}"
                uid: "${object.metadata.uid}"
                blockOwnerDeletion: true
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
  - stop: dependent
  - delete: Machine/m1
  - foregroundDelete: IPAddressClaim/m1-0-0
  - advance: 30
  - forceDelete: ConfigMap/dependent
  - advance: 30
  - expect:
      objects: {IPAddressClaim: [{metadata: {name: m1-0-0, deletionTimestamp: null}}]}
  - settle
  - expect:
      objects: {IPAddressClaim: [], VSphereMachine: []}
