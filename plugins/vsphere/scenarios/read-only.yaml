version: 1
description: The read-only commands name a file's mistakes, a VM that was stopped by hand, and a VM that was abandoned.
include: [shared/vcenter.yaml]
skip: {conformance: Other scenarios make the same resources., sweep: So they do.}
mayRemain: [server/m1]
steps:
  - check: {file: shared/site.yaml, expect: []}
  - check:
      file: shared/site.yaml
      with: {VSPHERE_TEMPLATE: DC0_C0_RPO_VM0, VSPHERE_DATASTORE: /DC0/datastore/LocalD_1, VSPHERE_NETWORK: VM Netwrok}
      expect:
        - {type: mistake, kind: VSphereMachineTemplate, field: spec.template.spec.datastore, message: {$contains: /DC0/datastore/LocalDS_1}}
        - {field: "spec.template.spec.network.devices[0].networkName", message: {$contains: VM Network}}
        - {field: spec.template.spec.template, message: {$contains: DC0_C0_RP0_VM0}}
  - check:
      file: shared/site.yaml
      patch:
        VSphereMachineTemplate:
          spec: {template: {spec: {diskGiB: 1, storagePolicyName: vSAN Default Storage Polcy, tagIDs: ["urn:nothing"]}}}
      expect:
        - {field: spec.template.spec.diskGiB, message: {$contains: less than the template's}}
        - {field: spec.template.spec.storagePolicyName, message: {$contains: "${VSPHERE_STORAGE_POLICY}"}}
        - {field: "spec.template.spec.tagIDs[0]"}
  - mark
  - check:
      file: shared/site.yaml
      with: {VSPHERE_PASSWORD: wrong-password}
      expect: [{type: mistake, kind: VSphereCluster, field: spec.identityRef, message: {$contains: rejected}}]
  - expect: {calls: {Login: 1}}
  - check:
      file: shared/site.yaml
      with: {VSPHERE_TLS_THUMBPRINT: "AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA:AA"}
      expect: [{type: mistake, kind: VSphereCluster, field: spec.thumbprint}]
  - action: {name: revoke, body: {privileges: [Network.Assign, VirtualMachine.Inventory.Delete, VirtualMachine.Config.AddNewDisk]}}
  - check:
      file: shared/site.yaml
      expect:
        - {field: spec.template.spec.folder, message: {$contains: lacks VirtualMachine.Inventory.Delete on the folder}}
        - {field: "spec.template.spec.network.devices[0].networkName", message: {$contains: Network.Assign}}
  - action: {name: revoke, body: {privileges: []}}
  - load: shared/cluster.yaml
  - load: shared/machine.yaml
  - load: {file: shared/machine.yaml, with: {NAME: m2}}
  - settle
  - plan: {expect: []}
  # A zone borrows the credentials of a cluster.
  - check:
      file: shared/zone.yaml
      with: {NAME: a}
      patch:
        VSphereDeploymentZone: {spec: {placementConstraint: {folder: nowhere}}}
        VSphereFailureDomain: {spec: {topology: {datastore: LocalDS_7}}}
      expect:
        - {kind: VSphereDeploymentZone, field: spec.placementConstraint.folder}
        - {kind: VSphereFailureDomain, field: spec.region}
        - {kind: VSphereFailureDomain, field: spec.topology.datastore, message: {$contains: LocalDS_0}}
        - {kind: VSphereFailureDomain, field: spec.zone}
  - action: {name: change-vm, body: {name: m2, power: "off"}}
  - plan: {expect: [{type: change, kind: VSphereVM, name: m2, message: {$contains: PowerOnVM_Task}}]}
  - action: {name: add-vm, body: {name: database, power: "on"}}
  - orphans: {expect: []}
  - abandon: Machine/m1
  - delete: Machine/m1
  - settle
  - orphans: {expect: [{type: orphan, namespace: default, name: m1, resource: {kind: VM, name: m1}}]}
