version: 1
description: Beyond the brake's limit deletions wait, through a restart and for any time, until the operator allows them.
include: [shared/cloud.yaml]
skip: {conformance: Other scenarios make the same machines.}
steps:
  - grant: {brake: {servers: 1, minutes: 60}}
  - load: {file: shared/machine.yaml, count: 3}
  - settle
  - delete: Machine/m1
  - settle
  - restart
  - delete: Machine/m2
  - settle
  - expect:
      resources: {server: [{name: m2}, {name: m3}]}
      conditions: {ToyMachine/m2: {Ready: False/DeletionBraked}}
  - advance: 3700
  - restart
  - delete: Machine/m3
  - settle
  - expect:
      resources: {server: {$length: 2}}
      conditions: {ToyMachine: {Ready: {reason: DeletionBraked, message: {$contains: spec.brake.allowUntil}}}}
      events: {$contains: {object: ToyMachine/m3, type: Warning, reason: DeletionBraked}}
  - plan: {expect: {$each: {type: notReady, reason: DeletionBraked}}}
  - grant: {brake: {allowUntil: "2030-01-02T00:00:00Z"}}
  - settle
  - expect:
      resources: {server: []}
      objects: {ToyMachine: []}
