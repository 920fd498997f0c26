version: 1
description: A deletion that leaves a running VM alone does not give that VM's address back to its pool.
include: [shared/vcenter.yaml]
ipam:
  nodes: {first: 198.51.100.10, size: 5, prefix: 24, gateway: 198.51.100.1}
skip: {conformance: addresses.yaml makes the same resources.}
mayRemain: [server/m1, IPAddressClaim/m1-0-0]
steps:
  - load: shared/cluster.yaml
  - load:
      file: shared/machine.yaml
      count: 2
      with: {NAME: "m${INDEX}"}
      patch:
        VSphereMachine:
          spec:
            network:
              devices:
                - {networkName: VM Network, addressesFromPools: [{apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: nodes}]}
  - settle
  - action:
      name: change-vm
      body:
        name: m1
        biosUUID: 564d0000-0000-4000-8000-000000000003
        instanceUUID: 52000000-0000-4000-8000-000000000003
        extraConfig: {capwasm.owner: ""}
  - delete: [Machine/m1, Machine/m2]
  - settle
  - expect:
      objects:
        VSphereVM: []
        IPAddressClaim: [{metadata: {name: m1-0-0, ownerReferences: null, deletionTimestamp: null}}]
      resources: {server: [{name: m1, running: true}]}
      events: {$contains: {type: Warning, reason: AddressKept, message: {$contains: 198.51.100.10}}}
