version: 1
description: A machine gets one server in its location and network, and gives it back.
include: [shared/cluster.yaml]
steps:
  - patch:
      Machine/m1: {spec: {failureDomain: hel1}}
  - settle
  - expect:
      conditions:
        HetznerMachine/m1: {Ready: true}
      resources:
        server: [{name: m1, running: true, providerID: {$capture: ID}, details: {location: hel1, type: cx23}}]
      requests:
        $where: {method: POST}
        $items: [{body: {$json: {ssh_keys: {$length: 1}, user_data: {$contains: kubeadm join}}}}]
  - expect:
      objects:
        HetznerCluster/c1: {status: {failureDomains: [{name: fsn1}, {name: hel1}, {name: nbg1}]}}
        HetznerMachine/m1: {status: {failureDomain: hel1, actions: null}}
        Machine/m1: {spec: {providerID: "${ID}"}, status: {addresses: [{type: InternalIP}, {type: ExternalIP}]}}
  - delete: Machine/m1
  - settle
  - expect:
      objects: {HetznerMachine/m1: null}
      resources: {server: [], server/bystander: {seeded: true}}
