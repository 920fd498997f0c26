version: 1
description: The read-only commands name every mistake in a file, a VM that was stopped by hand and an abandoned one, and change nothing.
include: [shared/base.yaml]
skip: {conformance: clone.yaml has the same fleet, sweep: clone.yaml has the same fleet}
steps:
  - action: {name: set-node, body: {name: pve4, state: online}}
  - check: {file: shared/site.yaml, expect: []}
  - check:
      file: shared/site.yaml
      with: {NODE: pve22, STORAGE: shared-rdb, BRIDGE: vmrb1, DISK: scsi0}
      expect:
        $unordered:
          - {kind: ProxmoxCluster, field: "spec.allowedNodes[1]", message: {$regex: 'no node "pve22".*pve2'}}
          - {name: workers, field: spec.template.spec.storage, message: {$regex: shared-rdb.*shared-rbd}}
          - {name: workers, field: "spec.template.spec.network.networkDevices[0].bridge", message: {$regex: vmrb1.*vmbr1}}
          - {name: workers, field: spec.template.spec.disks.bootVolume.disk, message: {$contains: it has virtio0}}
  - mark
  - check:
      file: shared/site.yaml
      patch: {Secret: {stringData: {secret: not-the-secret}}}
      expect: [{type: mistake, kind: ProxmoxCluster, field: spec.credentialsRef}]
  - expect: {calls: {certificates: 1, nodes: 0}}
  - action: {name: revoke, body: {privilege: VM.GuestAgent.Unrestricted}}
  - check: {file: shared/site.yaml, expect: [{name: workers, message: the credentials lack VM.GuestAgent.Unrestricted on /vms}]}
  - action: {name: restore-privileges}

  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml}
  - settle
  - load: {file: shared/machine.yaml, with: {NAME: left}}
  - settle
  - plan: {expect: []}
  - orphans: {expect: []}
  - abandon: Machine/left1
  - delete: Machine/left1
  - settle
  - orphans: {expect: [{type: orphan, namespace: default, name: left1, resource: {kind: VM, id: "104"}}]}
  - action: {name: change-guest, body: {vmid: 103, state: stopped}}
  - plan: {expect: [{type: notReady, kind: ProxmoxMachine, name: m1, reason: VMNotRunning}]}
