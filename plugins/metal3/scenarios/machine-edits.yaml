version: 1
description: Edits reinstall nothing, a host that is switched off stays off, and a running machine does without its workload cluster.
include: [shared/one-machine.yaml]
steps:
  - patch: {Metal3Machine/m1: {spec: {networkData: {name: given}, automatedCleaningMode: disabled}}}
  - settle
  - stop: workload
  - patch:
      Metal3Machine/m1: {spec: {image: {url: "http://127.0.0.1/other.raw"}, networkData: {name: other}}}
      BareMetalHost/host-1: {spec: {online: false, automatedCleaningMode: metadata}}
  - advance: 0
  - expect:
      objects:
        BareMetalHost/host-1:
          spec: {online: false, automatedCleaningMode: disabled, image: {url: "http://127.0.0.1/node.raw"}, networkData: {name: given}}
      conditions:
        Metal3Machine/m1: {Ready: {reason: BareMetalHostOffline, message: BareMetalHost host-1 is switched off (spec.online)}}
  - patch: {BareMetalHost/host-1: {spec: {online: true}}}
  - advance: 0
  - expect:
      conditions:
        Metal3Machine/m1: {Ready: true}
  - start: workload
  - delete: Machine/m1
  - settle
  - expect:
      objects:
        BareMetalHost/host-1: {spec: {networkData: null}}
