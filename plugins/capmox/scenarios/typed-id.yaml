version: 1
description: With shared credentials, a machine takes a VM by its ID and name only if the VM is stopped and upstream recorded its node. A UUID is enough by itself.
include: [shared/base.yaml]
variables: {UUID: 7d4f2a90-1c3b-4e5d-8f60-00000000000}
skip: {conformance: three of its machines never become ready}
steps:
  - action: {name: add-guest, body: {vmid: 150, node: pve2, name: running1, running: true, config: {smbios1: "uuid=${UUID}1"}}}
  - action: {name: add-guest, body: {vmid: 151, node: pve2, name: stopped1, config: {smbios1: "uuid=${UUID}2"}}}
  - action: {name: add-upstream-clone, body: {vmid: 152, node: pve2, name: cloned1, uuid: "${UUID}3", stage: cloned}}
  - action: {name: add-upstream-clone, body: {vmid: 153, node: pve2, name: moved1, uuid: "${UUID}4", stage: running}}
  - action: {name: add-upstream-clone, body: {vmid: 154, node: pve2, name: vouched1, uuid: "${UUID}5", stage: cloned}}
  - grant: {secrets: [{name: capmox-manager-credentials, namespace: capmox-system, usedBy: [default], verbs: [read]}]}
  - load:
      file: shared/cluster.yaml
      patch:
        Secret: {metadata: {name: capmox-manager-credentials, namespace: capmox-system}}
        ProxmoxCluster: {spec: {credentialsRef: null}}

  # The node that the plugin itself chose for a clone must not pass for upstream's record.
  - action: {name: plan-tasks, body: {type: qmclone, failures: 100}}
  - load: {file: shared/machine.yaml, with: {NAME: placed}}
  - advance: 20
  - action: {name: add-guest, body: {vmid: 155, node: pve1, name: placed1, config: {smbios1: "uuid=${UUID}6"}}}
  - patch: {ProxmoxMachine/placed1: {metadata: {annotations: null}, spec: {virtualMachineID: 155}}}
  - mark

  - load: {file: shared/machine.yaml, with: {NAME: running}, patch: {ProxmoxMachine: {spec: {virtualMachineID: 150}, status: {proxmoxNode: pve2}}}}
  - load: {file: shared/machine.yaml, with: {NAME: stopped}, patch: {ProxmoxMachine: {spec: {virtualMachineID: 151}}}}
  - load: {file: shared/machine.yaml, with: {NAME: cloned}, patch: {ProxmoxMachine: {spec: {virtualMachineID: 152}, status: {proxmoxNode: pve2}}}}
  - load: {file: shared/machine.yaml, with: {NAME: moved}, patch: {ProxmoxMachine: {spec: {virtualMachineID: 153, providerID: "proxmox://${UUID}4"}}}}
  - load:
      file: shared/machine.yaml
      with: {NAME: vouched}
      patch: {ProxmoxMachine: {metadata: {annotations: {proxmox.infrastructure.cluster.x-k8s.io/uuid: "${UUID}5"}}, spec: {virtualMachineID: 154}}}
  - advance: 60
  - expect:
      conditions:
        ProxmoxMachine/placed1: {Ready: False/NotOwned}
        ProxmoxMachine/running1: {Ready: False/VMIDInUse}
        ProxmoxMachine/stopped1: {Ready: {reason: NotOwned, message: {$contains: proxmox.infrastructure.cluster.x-k8s.io/uuid}}}
        ProxmoxMachine/cloned1: {Ready: true}
        ProxmoxMachine/moved1: {Ready: true}
        ProxmoxMachine/vouched1: {Ready: true}
  - delete: Machine
  - settle
  - expect:
      objects: {ProxmoxMachine: []}
      resources:
        server: []
        server/placed1: {running: false}
        server/running1: {running: true}
        server/stopped1: {running: false}
      calls: {clone: 0, start: 2, destroy: 3}
