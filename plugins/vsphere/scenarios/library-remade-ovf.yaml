version: 1
description: A VSphereVM that is made anew during its deployment takes the unfinished VM, if that is for the same bootstrap data.
include: [shared/vcenter.yaml]
skip: {conformance: The VM that was deployed for other data is meant to stay., sweep: library-slow-ovf.yaml makes the same requests.}
steps:
  - action: {name: add-library-item, body: {library: images, name: ubuntu, type: ovf}}
  - action: {name: plan-tasks, body: {call: DeployOVF, seconds: 120}}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, patch: &library {VSphereMachine: {spec: {contentLibrary: images, template: ubuntu}}}}
  - load: {file: shared/machine.yaml, with: {NAME: deleted}, patch: *library}
  - load: {file: shared/machine.yaml, with: {NAME: other}, patch: *library}
  - advance: 30
  - patch: {Secret/other-bootstrap: {data: {value: I290aGVy}}}
  - forceDelete: [VSphereVM/m1, VSphereVM/deleted, VSphereVM/other]
  - advance: 30
  - delete: Machine/deleted
  - settle
  - expect:
      conditions: {VSphereMachine/m1: {Ready: true}, VSphereVM/other: {Ready: False/NameInUse}}
      objects: {VSphereVM/deleted: null}
      resources: {server: [{name: m1, running: true}, {name: other, running: false}]}
