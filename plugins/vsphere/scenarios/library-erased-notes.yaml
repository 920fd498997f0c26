version: 1
description: A deployed VM that loses both its name and its notes before it has been read stops its machine.
include: [shared/vcenter.yaml]
skip: {conformance: The VM is meant to stay., sweep: library-ovf.yaml makes the same requests.}
steps:
  - action: {name: add-library-item, body: {library: images, name: ubuntu, type: ovf}}
  - load: shared/cluster.yaml
  - settle
  - reply: {when: {operation: RetrievePropertiesEx, body: {$contains: config.instanceUuid}}, fault: unreachable}
  - load: {file: shared/machine.yaml, patch: {VSphereMachine: {spec: {contentLibrary: images, template: ubuntu}}}}
  - advance: 1
  - action: {name: change-vm, body: {name: m1, rename: mine, notes: Mine now.}}
  - reply: {clear: true}
  - settle
  - expect:
      conditions: {VSphereMachine/m1: {Ready: {reason: NotOwned, message: {$contains: mine}}}}
      resources: {server: [{name: mine, running: false}]}
