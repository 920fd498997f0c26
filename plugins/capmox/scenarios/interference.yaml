version: 1
description: A machine recovers from a stolen ID, failed tasks and an early start. Its seed and claim are deleted even if its VM, its ID and a label were removed first.
include: [shared/base.yaml]
steps:
  - stop: kubelet
  - action: {name: steal-ids, body: {count: 1}}
  - action: {name: plan-tasks, body: {type: qmclone, failures: 1}}
  - action: {name: plan-tasks, body: {type: imgcopy, failures: 4}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml}
  - advance: 20
  - expect: {conditions: {ProxmoxMachine/m1: {Ready: {message: {$contains: uploading the seed ISO}}}}}
  - action: {name: change-guest, body: {vmid: 104, state: running}}
  - settle
  - expect:
      conditions: {ProxmoxMachine/m1: {Ready: true}}
      resources: {server: [{id: "104", running: true}], iso: [{name: user-data-104.iso}]}
      calls: {stop: 1}
  - remove: server/m1
  - resync
  - expect: {conditions: {ProxmoxMachine/m1: {Ready: False/VMGone}}}
  - patch:
      ProxmoxMachine/m1: {spec: {virtualMachineID: null}}
      IPAddressClaim/m1-net0-00-inet: {metadata: {labels: null}}
  - delete: Machine/m1
  - settle
  - expect: {resources: {server: [], iso: []}, objects: {IPAddressClaim: []}}
