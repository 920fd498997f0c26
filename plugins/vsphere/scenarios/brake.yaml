version: 1
description: The brake counts a VSphereMachine and its VSphereVM as one server, and holds a VSphereVM that is deleted on its own.
include: [shared/vcenter.yaml]
skip: {conformance: Smaller scenarios make the same resources., sweep: The toy's scenario sweeps the brake.}
steps:
  - grant: {brake: {servers: 1, minutes: 60}}
  - load: shared/cluster.yaml
  - load: shared/machine.yaml
  - load: {file: shared/machine.yaml, with: {NAME: m2}}
  - settle
  - delete: Machine/m1
  - settle
  - delete: VSphereVM/m2
  - settle
  - expect:
      resources: {server: [{name: m2, running: true}]}
      objects: {VSphereMachine/m1: null}
      conditions: {VSphereVM/m2: {Ready: False/DeletionBraked}}
  - delete: Machine/m2
  - grant: {brake: {servers: 2}}
  - settle
  - expect:
      resources: {server: []}
      objects: {VSphereMachine: [], VSphereVM: []}
