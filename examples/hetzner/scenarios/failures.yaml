version: 1
description: A wrong token, an unknown type and a failed action each show and pass, and a lost server is not built again.
include: [shared/cluster.yaml]
skip:
  conformance: machine.yaml has the same fleet
  sweep: machine.yaml makes the same requests
steps:
  - patch:
      Secret/credentials: {stringData: {token: a-wrong-token}}
      HetznerMachine/m1: {spec: {type: huge}}
  - settle
  - expect:
      conditions:
        HetznerCluster/c1: {Ready: False/CredentialsRejected}
  - patch:
      Secret/credentials: {stringData: {token: "${HCLOUD_TOKEN}"}}
  - settle
  - expect:
      conditions:
        HetznerMachine/m1: {Ready: {reason: InvalidSpec, message: {$contains: server_type}}}
  - mark
  - action: {name: fail-creates, body: {count: 2}}
  - patch:
      HetznerMachine/m1: {spec: {type: cx23}}
  - settle
  - expect:
      conditions:
        HetznerMachine/m1: {Ready: true}
      events: {$contains: {type: Warning, reason: TaskFailed, message: {$contains: action_failed}}}
      calls: {CreateServer: 3}
      resources: {server: {$length: 1}}
  - remove: server/m1
  - resync
  - expect:
      conditions:
        HetznerMachine/m1: {Ready: False/ServerGone}
      resources: {server: []}
