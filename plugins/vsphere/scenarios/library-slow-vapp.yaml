version: 1
description: A vApp from an unanswered deployment is destroyed, even for a deleted machine, unless somebody has begun to use it.
include: [shared/vcenter.yaml]
skip: {conformance: The vApps in use are meant to stay., sweep: library-vapp.yaml makes the same requests.}
steps:
  - action: {name: add-library-item, body: {library: images, name: ubuntu, type: ovf, collection: [web, db]}}
  - action: {name: add-library-item, body: {library: images, name: other, type: ovf, collection: [shop]}}
  - action: {name: add-vm, body: {name: precious}}
  - action: {name: plan-tasks, body: {call: DeployOVF, seconds: 60}}
  - action: {name: revoke, body: {privileges: [VApp.Delete]}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, patch: &library {VSphereMachine: {spec: {contentLibrary: images, template: ubuntu}}}}
  - load: {file: shared/machine.yaml, with: {NAME: deleted}, patch: *library}
  - load: {file: shared/machine.yaml, with: {NAME: filled}, patch: *library}
  - load: {file: shared/machine.yaml, with: {NAME: started}, patch: {VSphereMachine: {spec: {contentLibrary: images, template: other}}}}
  - advance: 40
  - delete: Machine/deleted
  - action: {name: add-vapp, body: {name: filled, vm: precious}}
  - action: {name: change-vm, body: {name: /DC0/vm/started/shop, power: "on"}}
  - advance: 400
  - expect:
      conditions: {VSphereVM/deleted: {VirtualMachineProvisioned: {reason: NoPermission, message: {$regex: vApp deleted.*VApp.Delete}}}}
  - action: {name: revoke, body: {privileges: []}}
  - settle
  - expect:
      conditions: {VSphereMachine: {Ready: False/InvalidSpec}}
      objects: {VSphereVM/deleted: null}
      resources: {vapp: [{name: filled}, {name: started}], server: {$length: 3}, server/precious: {$exists: true}}
      requests: {$where: {query: {"~action": deploy}}, $length: 4}
      events:
        $all:
          - $contains: {object: VSphereVM/filled, reason: NotOwned, message: {$contains: precious}}
          - $contains: {object: VSphereVM/started, reason: NotOwned, message: {$contains: shop}}
  - delete: Machine/filled
  - settle
  - orphans: {expect: {$contains: {type: orphan, resource: {kind: vApp, name: filled}}}}
