version: 1
description: A machine waits for cloud-init and reports its failure, keeps its seed until it is available, and is never started again.
include: [shared/base.yaml]
steps:
  - action: {name: plan-cloud-init, body: {seconds: 60, exitCode: 1}}
  - action: {name: set-boot-time, body: {seconds: 20}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml}
  - patch: {Machine/m1: {status: {conditions: [{type: Available, status: "False"}]}}}
  - advance: 15
  - expect: {conditions: {ProxmoxMachine/m1: {Ready: {reason: WaitingForCloudInit, message: {$contains: spec.checks.skipQemuGuestAgent}}}}}
  - advance: 45
  - expect: {conditions: {ProxmoxMachine/m1: {Ready: {message: {$contains: cloud-init is still running}}}}}
  - advance: 45
  - expect: {conditions: {ProxmoxMachine/m1: {VirtualMachineProvisioned: False/CloudInitFailed}}}
  - action: {name: plan-cloud-init, body: {exitCode: 2}}
  - advance: 60
  - expect:
      conditions: {ProxmoxMachine/m1: {Ready: true}}
      events: {$contains: {type: Warning, reason: CloudInitDegraded}}
      resources: {iso: [{name: user-data-103.iso}], server: [{details: {config: {tags: {$contains: go-proxmox+cloud-init}}}}]}
  - patch: {Machine/m1: {status: {conditions: [{type: Available, status: "True"}]}}}
  - settle
  - expect: {resources: {iso: []}}
  - action: {name: change-guest, body: {vmid: 103, node: pve2, state: stopped}}
  - patch: {ProxmoxMachine/m1: {spec: {memoryMiB: 8192}}}
  - mark
  - advance: 60
  - expect:
      conditions: {ProxmoxMachine/m1: {Ready: False/VMNotRunning}}
      objects: {ProxmoxMachine/m1: {status: {proxmoxNode: pve2}}}
      mutations: 0
