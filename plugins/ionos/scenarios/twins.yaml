version: 1
description: A duplicate server is removed, whether it appears before the provider ID is set, after that, or just before deletion.
include: [shared/variation.yaml]
steps:
  - action: {name: add-lan, body: {name: lan-default-c1, inherited: true}}
  - action: {name: add-server, body: {name: m1, lan: 3, volume: vol-m1_default_1f, inherited: true}, expect: {id: {$capture: FIRST}}}
  - action: {name: add-server, body: {name: m1, lan: 3, volume: vol-m1_default_1f, inherited: true}}
  - load: shared/cluster.yaml
  - load: shared/marked-machine.yaml
  - settle
  - expect:
      objects: {IonosCloudMachine/m1: {spec: {providerID: "ionos://${FIRST}"}}}
      resources: {server: [{id: "${FIRST}", running: true}], volume: {$length: 1}}
  - action: {name: add-server, body: {name: m1, lan: 3, volume: vol-m1_default_1f, inherited: true}}
  - resync
  - expect:
      conditions: {IonosCloudMachine/m1: {Ready: true}}
      resources: {server: [{id: "${FIRST}", running: true}], volume: {$length: 1}}
  - action: {name: add-server, body: {name: m1, lan: 3, volume: vol-m1_default_1f, inherited: true}}
  - delete: Machine/m1
  - settle
  - expect:
      resources: {server: [], volume: [], lan: []}
