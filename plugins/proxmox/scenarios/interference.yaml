version: 1
description: A machine recovers if its VM is started too early, if its VM is removed before it has run, and if it loses all its records.
include: [shared/base.yaml]
steps:
  - action: {name: plan-tasks, body: {type: imgcopy, failures: 2}}
  - action: {name: plan-tasks, body: {type: qmstart, failures: 4}}
  - load: shared/cluster.yaml
  - load: shared/machine.yaml
  - advance: 12
  - action: {name: change-guest, body: {vmid: 103, state: running}}
  - advance: 40
  - expect:
      objects: {ProxmoxMachine/m1: {spec: {providerID: null}}}
      resources: {iso: {$length: 1}}
      calls: {stop: 1}
  - remove: server/m1
  - mark
  - settle
  - expect:
      objects:
        ProxmoxMachine/m1: {spec: {providerID: {$capture: ID}}, status: {addresses: [{type: Hostname}, {type: InternalIP}]}}
      calls: {create: 1, upload: 1}
  - mark
  - patch:
      ProxmoxMachine/m1:
        metadata: {annotations: null}
        spec: {providerID: null, vmID: null, node: null, network: {ipConfig: {ipv4PoolRef: {apiGroup: a.example, kind: Pool, name: late}}}}
  - settle
  - expect:
      conditions: {ProxmoxMachine/m1: {Ready: true}}
      objects:
        ProxmoxMachine/m1: {spec: {providerID: "${ID}", vmID: 103, node: pve3}}
        IPAddressClaim: []
      mutations: 0
