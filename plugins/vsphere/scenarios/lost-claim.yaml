version: 1
description: If a pool has no gateway, the spec's is kept. A running VM whose claim is lost gets no other address, and says so.
include: [shared/vcenter.yaml]
ipam:
  nodes: {first: 198.51.100.10, size: 5, prefix: 24}
skip: {conformance: Smaller scenarios make the same resources.}
steps:
  - load: shared/cluster.yaml
  - load:
      file: shared/machine.yaml
      patch:
        VSphereMachine:
          spec:
            network:
              devices:
                - networkName: VM Network
                  gateway4: 198.51.100.1
                  addressesFromPools: [{apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: nodes}]
  - settle
  - mark
  - forceDelete: IPAddressClaim/m1-0-0
  - resync
  - expect:
      objects: {IPAddressClaim: []}
      conditions:
        VSphereMachine/m1: {Ready: true}
        VSphereVM/m1: {IPAddressClaimsFulfilled: False/AddressNotHeld}
      events: [{type: Warning, reason: AddressNotHeld, message: {$contains: 198.51.100.10/24}}]
      resources:
        server/m1:
          details:
            extraConfig: {guestinfo.metadata: {$base64: {$yaml: {network: {ethernets: {id0: {gateway4: 198.51.100.1}}}}}}}
      mutations: 0
