version: 1
description: Machines spread over the allowed nodes that have room and a copy of the template, and wait when none has.
include: [shared/base.yaml]
skip: {sweep: clone.yaml makes the same requests}
steps:
  - action: {name: set-node, body: {name: pve2, memoryGiB: 8}}
  - action:
      name: add-guest
      body: {vmid: 9002, node: pve2, name: copy, config: {template: "1", tags: local;ubuntu, scsi0: "local-lvm:base-9002-disk-0,size=10G"}}
  - load: {file: shared/cluster.yaml, patch: {ProxmoxCluster: {spec: {allowedNodes: [pve1, pve2, pve3, pve4]}}}}
  - load:
      file: shared/machine.yaml
      count: 4
      patch: {ProxmoxMachine: {spec: {sourceNode: null, templateID: null, templateSelector: {matchTags: [Ubuntu, local]}}}}
  - settle
  - expect:
      conditions: {ProxmoxMachine: {Ready: true}}
      resources:
        server:
          $all:
            - {$where: {details: {node: pve1, source: "9000"}}, $length: 3}
            - {$where: {details: {node: pve2, source: "9002"}}, $length: 1}
  - load: {file: shared/machine.yaml, with: {NAME: late}, patch: {ProxmoxMachine: {spec: {allowedNodes: [pve2, pve4, pve5]}}}}
  - advance: 5
  - expect:
      conditions:
        ProxmoxMachine/late1: {Ready: {message: "no node can take the VM: pve2 has too little memory; pve4 is offline; pve5 does not exist"}}
  - patch: {ProxmoxCluster/c1: {spec: {schedulerHints: {memoryAdjustment: 200}}}}
  - settle
  - expect: {resources: {server/late1: {running: true, details: {node: pve2}}}}
