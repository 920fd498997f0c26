version: 1
description: What the upstream provider left half made is finished under its own UUID, and a VM that has run is not set up again.
include: [shared/base.yaml]
variables: {UUID: 7d4f2a90-1c3b-4e5d-8f60-00000000000}
steps:
  - stop: kubelet
  - action:
      name: add-upstream-clone
      body: {vmid: 111, node: pve2, name: cloned1, uuid: "${UUID}1", stage: cloned}
  - action:
      name: add-upstream-clone
      body: {vmid: 112, node: pve2, name: unseen1, uuid: "${UUID}2", stage: cloned}
  - action:
      name: add-upstream-clone
      body: {vmid: 113, node: pve2, name: seeded1, uuid: "${UUID}3", stage: seeded}
  - action:
      name: add-upstream-clone
      body: {vmid: 114, node: pve2, name: stopped1, uuid: "${UUID}4", stage: ejected}
  - load: shared/cluster.yaml
  - load:
      file: shared/machine.yaml
      with: {NAME: cloned}
      patch: {ProxmoxMachine: {status: {initialization: {provisioned: true}}, spec: {providerID: "proxmox://${UUID}1", virtualMachineID: 111}}}
  - load: {file: shared/machine.yaml, with: {NAME: unseen}, patch: {ProxmoxMachine: {spec: {virtualMachineID: 112}}}}
  - load:
      file: shared/machine.yaml
      with: {NAME: seeded}
      patch: {ProxmoxMachine: {status: {taskRef: "UPID:pve2:1:1:1:qmconfig:113:other@pve!a:"}, spec: {providerID: "proxmox://${UUID}3", virtualMachineID: 113}}}
  - load:
      file: shared/machine.yaml
      with: {NAME: stopped}
      patch: {ProxmoxMachine: {spec: {providerID: "proxmox://${UUID}4", virtualMachineID: 114}}}
  - load: {file: shared/machine.yaml, with: {NAME: failed}, patch: {ProxmoxMachine: {spec: {virtualMachineID: 115}}}}
  - advance: 60
  - expect:
      conditions:
        ProxmoxMachine/stopped1: {Ready: False/VMNotRunning}
        ProxmoxMachine/seeded1: {Ready: true, AddressesHeld: false}
      objects:
        ProxmoxMachine/unseen1: {spec: {providerID: "proxmox://${UUID}2"}, status: {vmStatus: ready}}
        ProxmoxMachine/seeded1: {status: {taskRef: null}}
        IPAddressClaim: {$length: 3}
      resources:
        server/cloned1: {running: true, details: {metaData: {instance-id: "${UUID}1"}}}
        server/seeded1: {running: true}
        server/stopped1: {details: {starts: 0}}
        server/failed1: {id: "115", running: true}
      calls: {clone: 1, upload: 3, start: 4}
