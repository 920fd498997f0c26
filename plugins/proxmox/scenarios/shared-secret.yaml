version: 1
description: With a shared Secret, an unmarked VM is taken only by its UUID. Its ID, name and snippet are not enough.
include: [shared/base.yaml]
variables: {UUID: 7d4f2a90-1c3b-4e5d-8f60-00000000000}
mayRemain: [server/theirs1, snippets, storage/c1]
skip: {sweep: half-made.yaml and marks.yaml make the same requests}
steps:
  - action: {name: add-upstream-vm, body: {vmid: 110, node: pve2, name: theirs1, uuid: "${UUID}0", storage: c1}}
  - action: {name: add-upstream-vm, body: {vmid: 111, node: pve2, name: half1, uuid: "${UUID}1", storage: c1}}
  - action: {name: add-upstream-vm, body: {vmid: 112, node: pve2, name: m1, uuid: "${UUID}2", storage: c1, running: true}}
  - grant:
      secrets:
        - referencedBy: {kind: ProxmoxCluster.infrastructure.cluster.x-k8s.io, path: spec.serverRef.secretRef.name, namespaceField: namespace}
          namespaces: [accounts]
          usedBy: ["*"]
          verbs: [read]
  - load:
      file: shared/cluster.yaml
      patch:
        Secret: {metadata: {namespace: accounts}}
        ProxmoxCluster: {spec: {serverRef: {secretRef: {namespace: accounts}}, storage: {name: c1}}}
  - load: {file: shared/machine.yaml, with: {NAME: theirs}, patch: {ProxmoxMachine: {spec: {vmID: 110, node: pve2}}}}
  - load: {file: shared/machine.yaml, with: {NAME: half}, patch: {ProxmoxMachine: {spec: {vmID: 111, node: pve2}}}}
  - load: {file: shared/machine.yaml, patch: {ProxmoxMachine: {spec: {vmID: 112, node: pve2, providerID: "proxmox://${UUID}2"}}}}
  - settle
  - expect:
      conditions:
        ProxmoxMachine/theirs1: &refused
          Ready: {reason: NotOwned, message: {$contains: proxmox.infrastructure.cluster.x-k8s.io/uuid, $not: {$contains: "${UUID}"}}}
        ProxmoxMachine/half1: *refused
        ProxmoxMachine/m1: {Ready: true}
  - delete: Machine/theirs1
  - settle
  - expect:
      objects: {ProxmoxMachine/theirs1: null}
      events: {$contains: {type: Warning, reason: NotOwned, message: {$contains: VM 110 (theirs1)}}}
      mutations: 0
  - patch: {ProxmoxMachine/half1: {metadata: {annotations: {proxmox.infrastructure.cluster.x-k8s.io/uuid: "${UUID}1"}}}}
  - settle
  - expect:
      conditions: {ProxmoxMachine/half1: {Ready: true}}
      resources:
        server/half1: {running: true, details: {config: {scsi0: {$regex: size=50G$}}}}
        server/theirs1: {running: false}
