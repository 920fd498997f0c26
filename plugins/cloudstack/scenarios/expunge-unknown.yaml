version: 1
description: A VM is still destroyed if the user may not expunge, and may not ask whether that is allowed.
include: [shared/cloud.yaml]
skip: {conformance: Only CloudStack expunges the VM.}
steps:
  - action: {name: configure, body: {usersExpunge: false, deny: [listCapabilities]}}
  - load: shared/plain-cluster.yaml
  - load: shared/machine.yaml
  - settle
  - delete: Machine/m1
  - settle
  - expect: {objects: {CloudStackMachine: []}, resources: {server: [], destroyed-server: [{name: m1}]}}
