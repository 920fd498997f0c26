version: 1
description: A VM that is renamed or moved before its deployment is seen to end is found by its notes, and not made again.
include: [shared/vcenter.yaml]
skip: {conformance: library-slow-ovf.yaml makes the same resources., sweep: So it does.}
steps:
  - action: {name: add-library-item, body: {library: images, name: ubuntu, type: ovf}}
  - action: {name: add-folder, body: {name: elsewhere}}
  - action: {name: plan-tasks, body: {call: DeployOVF, seconds: 4}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, patch: &library {VSphereMachine: {spec: {contentLibrary: images, template: ubuntu}}}}
  - load: {file: shared/machine.yaml, with: {NAME: moved}, patch: *library}
  - load: {file: shared/machine.yaml, with: {NAME: deleted}, patch: *library}
  - load: {file: shared/machine.yaml, with: {NAME: stripped}, patch: *library}
  - load: {file: shared/machine.yaml, with: {NAME: remade}, patch: *library}
  - advance: 1
  - patch: {Cluster/c1: {spec: {paused: true}}}
  - advance: 10
  - action: {name: change-vm, body: {name: m1, rename: m1-renamed}}
  - action: {name: change-vm, body: {name: moved, moveTo: elsewhere}}
  - action: {name: change-vm, body: {name: deleted, rename: deleted-renamed}}
  - action: {name: change-vm, body: {name: stripped, rename: stripped-renamed}}
  - action: {name: change-vm, body: {name: remade, rename: remade-renamed}}
  - patch:
      VSphereVM/stripped:
        metadata: {annotations: {vspherevm.infrastructure.cluster.x-k8s.io/clone-requested: null}}
        status: {cloneMode: null}
  - forceDelete: VSphereVM/remade
  - delete: Machine/deleted
  - patch: {Cluster/c1: {spec: {paused: false}}}
  - settle
  # With a new UID, only the mark and the bootstrap data fit, as they might for a machine in another management cluster.
  - expect:
      requests: {$where: {query: {"~action": deploy}}, $length: 5}
      conditions: {VSphereVM/remade: {Ready: {reason: NameInUse, message: {$contains: remade-renamed}}}}
      objects: {VSphereVM/deleted: null}
      resources:
        server:
          - {name: m1-renamed, running: true}
          - {name: moved, running: true, details: {folder: elsewhere}}
          - {name: remade-renamed, running: false}
          - {name: stripped-renamed, running: true}
  - delete: Machine/remade
  - settle
  - expect: {events: {$contains: {object: VSphereVM/remade, type: Warning, message: {$contains: remade-renamed}}}}
  - orphans: {expect: {$contains: {type: orphan, name: remade, resource: {name: remade-renamed}}}}
