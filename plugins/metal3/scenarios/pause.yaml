version: 1
description: A host is paused with its Cluster, which also stops deletion and new indexes, but not with its machine alone.
include: [shared/one-machine-with-data.yaml]
skip:
  ownerGone: The Cluster is paused, and removing it by force does not lift the pause.
steps:
  - settle
  - patch: {Metal3Machine/m1: {metadata: {annotations: {cluster.x-k8s.io/paused: ""}}}}
  - settle
  - expect:
      objects:
        BareMetalHost/host-1: {metadata: {annotations: {$length: 0}}}
        Metal3Machine/m1: {metadata: {annotations: {clusterctl.cluster.x-k8s.io/block-move: ""}}}
  - patch: {Cluster/c1: {spec: {paused: true}}}
  - settle
  - expect:
      objects:
        BareMetalHost/host-1:
          metadata:
            annotations:
              baremetalhost.metal3.io/paused: metal3.io/capm3
              baremetalhost.metal3.io/status: {$json: {provisioning: {state: provisioned}, hardware: {hostname: host-1}}}
        Metal3Machine/m1: {metadata: {uid: {$capture: UID}, annotations: {clusterctl.cluster.x-k8s.io/block-move: null}}}

  - apply:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: Metal3DataClaim
      metadata:
        name: arriving
        ownerReferences: [{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: Metal3Machine, name: m1, uid: "${UID}"}]
      spec: {template: {name: t}}
  - patch: {Metal3Machine/m1: {metadata: {annotations: {cluster.x-k8s.io/paused: null}}}}
  - delete: Metal3Machine/m1
  - settle
  - expect:
      objects:
        Metal3Data: [{metadata: {name: t-0}}]
        BareMetalHost/host-1: {spec: {image: {$exists: true}}}
      conditions:
        Metal3Machine/m1: {Paused: true}
        Metal3DataTemplate/t: {Paused: true}
        Metal3Data/t-0: {Paused: true}

  - delete: [Metal3DataClaim/arriving, Machine/m1]
  - patch: {Cluster/c1: {spec: {paused: false}}}
  - settle
  - expect:
      objects:
        Metal3Machine/m1: null
        BareMetalHost/host-1: {metadata: {annotations: {baremetalhost.metal3.io/paused: null}}, spec: {consumerRef: null}}
