version: 1
description: A server without a mark is the machine's if its recorded request made it. Its boot volume is deleted even if the server went first.
include: [shared/variation.yaml]
steps:
  - action: {name: add-lan, body: {name: lan-default-c1, inherited: true}}
  - action: {name: add-server, body: {name: m1, lan: 3, inherited: true}, expect: {id: {$capture: ID}}}
  - reply:
      when: {path: {$regex: /requests/earlier/status$}}
      body: {metadata: {status: DONE, targets: [{target: {id: "${ID}"}}]}}
  - load: shared/cluster.yaml
  - load:
      file: shared/machine.yaml
      patch: {IonosCloudMachine: {status: {currentRequest: {method: POST, state: QUEUED, requestPath: /requests/earlier/status}}}}
  - settle
  - expect:
      objects: {IonosCloudMachine/m1: {spec: {providerID: "ionos://${ID}"}, status: {ready: true}}}
      mutations: 0
  - remove: server/m1
  - delete: Machine/m1
  - settle
  - expect:
      resources: {volume: [], lan: []}
