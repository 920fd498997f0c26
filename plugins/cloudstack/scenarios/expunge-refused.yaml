version: 1
description: A VM is still destroyed if CloudStack lets users expunge, but the account's role does not.
include: [shared/cloud.yaml]
skip: {conformance: Other scenarios make the same resources.}
steps:
  - action: {name: configure, body: {deny: [expungeVirtualMachine]}}
  - load: shared/plain-cluster.yaml
  - load: shared/machine.yaml
  - settle
  - delete: Machine/m1
  - settle
  - expect: {objects: {CloudStackMachine: []}, resources: {server: [], destroyed-server: [{name: m1}]}}
