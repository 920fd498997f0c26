version: 1
description: With a token that is limited to a pool, a tagged VM is made despite a hung node, unsuitable storages, a failed check and a resize that times out.
include: [shared/base.yaml]
skip: {earlyDeletion: the hung node would rightly hold up the removal of files}
steps:
  - action: {name: set-node, body: {name: pve2, state: hung}}
  - action: {name: add-storage, body: {id: a-full, type: lvmthin, content: images, freeGiB: 1}}
  - action: {name: add-storage, body: {id: a-san, type: iscsi, content: images}}
  - action: {name: add-storage, body: {id: backups, type: dir, path: /srv/backups, content: "images,backup", freeGiB: 9000}}
  - action: {name: plan-tasks, body: {type: download, failures: 1, error: "failed to verify file: got timeout"}}
  - action: {name: plan-tasks, body: {type: resize, lateFailures: 1}}
  - load:
      file: shared/cluster.yaml
      patch:
        Secret: {stringData: {PROXMOX_TOKENID: "${PROXMOX_POOL_TOKENID}", PROXMOX_SECRET: "${PROXMOX_POOL_SECRET}"}}
        ProxmoxCluster: {spec: {pool: "${PROXMOX_POOL}"}}
  - load: {file: shared/machine.yaml, patch: {ProxmoxMachine: {spec: {options: {tags: [k8s]}}}}}
  - advance: 60
  - expect:
      conditions: {ProxmoxMachine/m1: {Ready: true}}
  - action: {name: set-node, body: {name: pve2, state: online}}
  - settle
  - expect:
      objects: {ProxmoxMachine/m1: {spec: {storage: local-lvm}}}
      resources: {server: [{running: true, details: {source: {$regex: qcow2$}, config: {tags: k8s}}}]}
      calls: {resize: 2, create: 1}
