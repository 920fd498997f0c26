version: 1
description: The read-only commands name every mistake in a file, a host that is off and an abandoned one, and change nothing.
include: [shared/site.yaml]
crds: [shared/pool-crds.yaml]
skip:
  conformance: &covered machine.yaml has the same fleet
  sweep: *covered
steps:
  - stop: baremetal-operator
  - load:
      file: shared/host.yaml
      count: 2
      patch: {BareMetalHost: {metadata: {labels: {size: large, infrastructure.cluster.x-k8s.io/failure-domain: east}}}}
  # Their NICs are not known yet.
  - check: {file: shared/manifests.yaml, with: {NIC: eth9}, expect: []}
  - start: baremetal-operator
  - settle
  - check: {file: shared/manifests.yaml, expect: []}
  - check:
      file: shared/manifests.yaml
      with: {DOMAIN: eats, LINK: eht0, POOL: node, CHECKSUM: abc, NIC: eth9}
      expect:
        - {type: mistake, kind: Metal3Cluster, field: "spec.failureDomains[0].name", message: {$contains: did you mean "east"}}
        - {kind: Metal3DataTemplate, field: "spec.networkData.networks.ipv4[0].ipAddressFromIPPool", message: {$contains: did you mean "nodes"}}
        - {kind: Metal3DataTemplate, field: "spec.networkData.networks.ipv4[0].link", message: {$contains: did you mean "eth0"}}
        - {field: spec.template.spec.dataTemplate.name, message: {$contains: host-1 has no MAC address for interface "eth9"}}
        - {kind: Metal3MachineTemplate, field: spec.template.spec.image.checksum}
  - check:
      file: shared/manifests.yaml
      with: {DATA: ndoes, SIZE: lagre}
      expect:
        - {field: spec.template.spec.dataTemplate.name, message: {$contains: did you mean "nodes"}}
        - {field: spec.template.spec.hostSelector.matchLabels, message: {$contains: did you mean "large"}}
  - patch: {BareMetalHost/host-2: {metadata: {annotations: {pool: storage}}}}
  - check:
      file: shared/manifests.yaml
      patch:
        Metal3DataTemplate:
          spec:
            metaData: {prefixesFromPool: [{key: prefix, name: nodse}]}
            networkData: {networks: {ipv4: [{id: a, link: eth0, fromPoolAnnotation: {object: baremetalhost, annotation: pool}}]}}
      expect:
        $unordered:
          - {field: "spec.metaData.prefixesFromPool[0].name", message: {$contains: did you mean "nodes"}}
          - {field: spec.template.spec.dataTemplate.name, message: {$contains: host-1 has no annotation pool}}
          - {field: spec.template.spec.dataTemplate.name, message: there is no IPPool "storage"}

  - load: {file: shared/machine.yaml, count: 2}
  - settle
  - check: {file: shared/manifests.yaml, with: {CLUSTER: c1}, expect: []}
  - check:
      file: shared/manifests.yaml
      expect: [{field: spec.template.spec.hostSelector, message: "no BareMetalHost in namespace default can be taken: each is in use"}]
  - load:
      file: shared/host.yaml
      with: {INDEX: 3}
      patch: {BareMetalHost: {spec: {consumerRef: {apiVersion: other.io/v1, kind: Appliance, name: a, namespace: default}}}}
  - check:
      file: shared/machine.yaml
      with: {INDEX: 3}
      patch: {Metal3Machine: {metadata: {annotations: {metal3.io/BareMetalHost: default/host-3}}}}
      expect: [{message: BareMetalHost host-3 belongs to Appliance a}, {field: spec.image.checksum}]

  - plan: {expect: []}
  - orphans: {expect: []}
  - patch: {BareMetalHost/host-1: {spec: {online: false}}, BareMetalHost/host-2: {status: {poweredOn: false}}}
  - plan:
      expect:
        $unordered:
          - {type: notReady, kind: Metal3Machine, reason: BareMetalHostOffline, message: BareMetalHost host-1 is switched off (spec.online)}
          - {type: notReady, kind: Metal3Machine, reason: BareMetalHostOffline, message: BareMetalHost host-2 is off}

  # A move ends although the hosts are off.
  - patch: {BareMetalHost/host-2: {spec: {online: false}}}
  - settle
  - move
  - settle
  - expect:
      objects: {Metal3Machine: {$each: {status: {initialization: {provisioned: true}}}}}
      conditions: {Metal3Machine: {Ready: False/BareMetalHostOffline}}

  - abandon: Machine/m2
  - delete: Machine/m2
  - settle
  - orphans: {expect: [{type: orphan, namespace: default, name: m2, resource: {kind: BareMetalHost}}]}

  - grant: {objects: [{kind: BareMetalHost.metal3.io, verbs: [get, list]}]}
  - check:
      file: shared/manifests.yaml
      with: {CLUSTER: c1}
      expect: {$contains: {type: unchecked, kind: Metal3DataTemplate, message: {$contains: IPPool}}}
