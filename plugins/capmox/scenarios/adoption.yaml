version: 1
description: A running VM of the upstream provider's is adopted with its older claim and no change, and loses its seed once it has joined.
include: [shared/base.yaml]
variables: {UUID: 7d4f2a90-1c3b-4e5d-8f60-00000000000}
mayDelete: [IPAddressClaim/m1-net0-inet]
steps:
  - stop: kubelet
  - action:
      name: add-upstream-clone
      body: {vmid: 110, node: pve2, name: m1, uuid: "${UUID}0", stage: running}
  - load:
      file: shared/cluster.yaml
      patch:
        Secret:
          metadata: {finalizers: [proxmoxcluster.infrastructure.cluster.x-k8s.io/secret]}
  - apply:
      apiVersion: ipam.cluster.x-k8s.io/v1beta2
      kind: IPAddressClaim
      metadata: {name: m1-net0-inet}
      spec: {poolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: c1-v4-icip}}
  - load:
      file: shared/machine.yaml
      with: {NAME: m}
      patch: {ProxmoxMachine: {status: {initialization: {provisioned: true}}, spec: {providerID: "proxmox://${UUID}0", virtualMachineID: 110}}}
  - advance: 30
  - expect:
      conditions: {ProxmoxMachine/m1: {Ready: true, AddressesHeld: null}}
      objects:
        IPAddressClaim: [{metadata: {name: m1-net0-inet}}]
        ProxmoxMachine/m1: {status: {proxmoxNode: pve2, addresses: [{address: m1}, {address: 192.0.2.10}]}}
        Secret/proxmox: {metadata: {finalizers: {$not: {$contains: proxmoxcluster.infrastructure.cluster.x-k8s.io/secret}}}}
      mutations: 0
  - start: kubelet
  - settle
  - expect:
      resources: {iso: [], server: [{details: {starts: 1, config: {ide0: "none,media=cdrom", tags: ip_net0_192.0.2.10}}}]}
