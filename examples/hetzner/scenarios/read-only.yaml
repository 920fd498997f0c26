version: 1
description: check names every mistake in the template, plan finds a stopped server, and orphans an abandoned one on the second page.
include: [shared/cluster.yaml]
skip:
  conformance: it abandons a server on purpose
  sweep: it abandons a server on purpose
variables:
  CLUSTER_NAME: new
  CONTROL_PLANE_HOST: 192.0.2.253
  CONTROL_PLANE_PORT: 6443
  CONTROL_PLANE_MACHINE_COUNT: 1
  WORKER_MACHINE_COUNT: 1
  KUBERNETES_VERSION: v1.34.3
steps:
  - check: {file: ../template.yaml, expect: []}
  - check:
      file: ../template.yaml
      with: {HCLOUD_TYPE: cx32, HCLOUD_IMAGE: debain-13}
      patch:
        HetznerMachineTemplate: {spec: {template: {spec: {sshKeys: [admni]}}}}
      expect:
        $unordered:
          - {field: spec.template.spec.type, message: {$contains: did you mean}}
          - {field: spec.template.spec.image, message: {$contains: 'mean "debian-13"'}}
          - {field: "spec.template.spec.sshKeys[0]", message: {$contains: 'mean "admin"'}}
  - check:
      file: ../template.yaml
      with: {HCLOUD_NETWORK: ndoes}
      expect: {$contains: {kind: HetznerCluster, field: spec.network, message: {$contains: 'mean "nodes"'}}}
  - action:
      name: add-servers
      body: {count: 50, labels: {example.infrastructure.cluster.x-k8s.io/namespace: old, example.infrastructure.cluster.x-k8s.io/name: gone}}
  - settle
  - plan: {expect: []}
  - action: {name: power-off, body: {name: m1}}
  - plan:
      expect: [{type: notReady, name: m1, message: {$contains: "off"}}]
  - orphans: {expect: {$length: 50, $each: {name: gone}}}
  - abandon: Machine/m1
  - settle
  - orphans:
      expect: {$length: 51, $contains: {type: orphan, namespace: default, name: m1, resource: {kind: server, name: m1}}}
