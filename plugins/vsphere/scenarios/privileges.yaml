version: 1
description: The documented privileges are enough. One that is taken away is named, and the machine goes on once it is back.
include: [shared/vcenter.yaml]
steps:
  - action: {name: change-vm, body: {name: "${VSPHERE_TEMPLATE}", markAsTemplate: true}}
  - action: {name: add-tag, body: {category: team, name: blue}, expect: {id: {$capture: TAG}}}
  - action: {name: revoke, body: {privileges: [StorageProfile.View]}}
  - load: shared/cluster.yaml
  - load:
      file: shared/machine.yaml
      patch: {VSphereMachine: {spec: {diskGiB: 30, storagePolicyName: "${VSPHERE_STORAGE_POLICY}", tagIDs: ["${TAG}"]}}}
  - advance: 5
  - expect:
      conditions: {VSphereMachine/m1: {Ready: {reason: NoPermission, message: {$contains: StorageProfile.View}}}}
  - action: {name: revoke, body: {privileges: [VApp.ApplicationConfig]}}
  - advance: 60
  - expect:
      conditions: {VSphereMachine/m1: {Ready: {reason: NoPermission, message: {$contains: VApp.ApplicationConfig}}}}
      objects: {VSphereVM/m1: {metadata: {annotations: {vspherevm.infrastructure.cluster.x-k8s.io/clone-requested: null}}}}
      calls: {CloneVM_Task: {$max: 8}}
      events: []
  - action: {name: revoke, body: {privileges: [InventoryService.Tagging.AttachTag]}}
  - advance: 300
  - expect:
      conditions: {VSphereVM/m1: {Ready: true, TagsAttached: False/NoPermission}}
  - action: {name: revoke, body: {privileges: []}}
  - settle
  - expect:
      resources: {server: [{running: true, details: {tags: [blue]}}]}
  - action: {name: revoke, body: {privileges: [VirtualMachine.Inventory.Delete]}}
  - delete: Cluster/c1
  - advance: 30
  - expect:
      conditions: {VSphereMachine/m1: {Ready: {message: {$contains: VirtualMachine.Inventory.Delete}}}}
  - action: {name: revoke, body: {privileges: []}}
  - settle
  - expect:
      objects: {VSphereCluster: []}
      resources: {server: []}
