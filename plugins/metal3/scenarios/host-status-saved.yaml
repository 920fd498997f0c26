version: 1
description: A running host is not installed again after a backup that was taken without a pause, or while somebody else had paused it.
include: [shared/one-machine.yaml]
steps:
  - settle
  - stop: baremetal-operator
  - patch: {BareMetalHost/host-1: {status: null}}
  - settle
  - expect:
      objects:
        BareMetalHost/host-1:
          metadata:
            annotations:
              baremetalhost.metal3.io/status:
                $json: {poweredOn: true, provisioning: {state: provisioned, image: {url: "http://127.0.0.1/node.raw"}}}
          status: null
  - start: baremetal-operator
  - advance: 5
  - expect: &running
      objects:
        BareMetalHost/host-1: {status: {provisioning: {state: provisioned}}}

  - patch: {BareMetalHost/host-1: {metadata: {annotations: {baremetalhost.metal3.io/paused: maintenance}}}}
  - patch: {Cluster/c1: {spec: {paused: true}}}
  - settle
  - patch: {BareMetalHost/host-1: {status: null}, Cluster/c1: {spec: {paused: false}}}
  - settle
  - expect:
      objects:
        BareMetalHost/host-1:
          metadata:
            annotations:
              baremetalhost.metal3.io/paused: maintenance
              baremetalhost.metal3.io/status: {$json: {hardware: {hostname: host-1}}}
          status: null
  - patch: {BareMetalHost/host-1: {metadata: {annotations: {baremetalhost.metal3.io/paused: null}}}}
  - advance: 5
  - expect: *running
  - settle
