version: 1
description: Neither a hung node that shares the storage, nor a dead one that drops packets, holds up a machine.
include: [shared/base.yaml]
skip: {earlyDeletion: "the download that the offline node began ends after the cluster has gone, and NodeSkipped warns of that"}
steps:
  - action: {name: set-node, body: {name: pve1, state: hung}}
  - action: {name: plan-tasks, body: {type: download, seconds: 8}}
  - load: {file: shared/cluster.yaml, patch: {ProxmoxCluster: {spec: {storage: {name: shared-nfs}}}}}
  - load: shared/machine.yaml
  - advance: 2
  - expect:
      conditions: {ProxmoxMachine/m1: {Ready: {reason: Downloading, message: {$contains: pve3}}}}
  - action: {name: set-node, body: {name: pve1, state: online}}
  - action: {name: set-node, body: {name: pve3, state: offline}}
  - reply: {when: {path: {$contains: /nodes/pve3/}}, fault: lost}
  - resync
  - expect:
      resources: {server: [{running: true, details: {node: pve2}}]}
