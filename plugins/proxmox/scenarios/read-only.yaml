version: 1
description: The read-only commands name every mistake in a file, a VM that was stopped by hand and an abandoned one, and change nothing.
include: [shared/base.yaml]
skip: {conformance: import.yaml has the same fleet, sweep: import.yaml has the same fleet}
steps:
  - check: {file: shared/site.yaml, expect: []}
  - action: {name: set-image, body: {url: "https://images.example/gone.img", error: 404 Not Found}}
  - check:
      file: shared/site.yaml
      with: {NODE: pve22, TAG: ubunut, STORAGE: shared-rdb, BRIDGE: vmrb1, IMAGE: gone}
      expect:
        $unordered:
          - {kind: ProxmoxCluster, field: "spec.allowedNodes[1]", message: {$regex: 'no node "pve22".*pve2'}}
          - {name: cloned, field: "spec.template.spec.templateSelector.matchTags[1]", message: {$regex: ubunut.*ubuntu}}
          - {name: cloned, field: spec.template.spec.storage, message: {$regex: shared-rdb.*shared-rbd}}
          - {name: imported, field: spec.template.spec.hardware.networkDevice.bridge, message: {$regex: vmrb1.*vmbr1}}
          - {name: imported, field: spec.template.spec.image.url, message: {$contains: 404 Not Found}}
  - mark
  - check:
      file: shared/site.yaml
      with: {USER: root@pam, PASSWORD: not-the-password}
      expect: [{type: mistake, kind: ProxmoxCluster, field: spec.serverRef.secretRef}]
  - expect: {calls: {login: 1}}
  - action: {name: revoke, body: {privilege: VM.Clone}}
  - check: {file: shared/site.yaml, expect: [{name: cloned, message: the credentials lack VM.Clone on /vms/9001}]}
  - action: {name: restore-privileges}

  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, count: 2}
  - settle
  - plan: {expect: []}
  - orphans: {expect: [{type: unchecked, message: {$regex: "pve4 is offline.* 102$"}}]}
  - action: {name: set-node, body: {name: pve4, state: online}}
  - orphans: {expect: []}
  - abandon: Machine/m2
  - delete: Machine/m2
  - settle
  - orphans: {expect: [{type: orphan, namespace: default, name: m2, resource: {kind: VM, name: m2}}]}
  - expect: {objects: {ProxmoxMachine/m1: {spec: {vmID: {$capture: ID}}}}}
  - action: {name: change-guest, body: {vmid: "${ID}", state: stopped}}
  - plan: {expect: [{type: change, kind: ProxmoxMachine, name: m1, message: {$contains: status/start}}]}
