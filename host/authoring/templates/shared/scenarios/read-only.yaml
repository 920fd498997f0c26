version: 1
description: check names every mistake in a file, plan finds a stopped server, and orphans finds an abandoned one.
include: [shared/cluster.yaml]
steps:
  - check: {file: shared/manifests.yaml, expect: []}
  - check:
      file: shared/manifests.yaml
      with: {SIZE: lrage, ZONE: suoth}
      patch:
        {{Name}}Cluster: {spec: {controlPlaneEndpiont: {}}}
      expect:
        $unordered:
          - {kind: {{Name}}Cluster, field: spec.controlPlaneEndpiont, message: {$contains: controlPlaneEndpoint}}
          - {kind: {{Name}}MachineTemplate, field: spec.template.spec.size, message: {$contains: 'mean "large"'}}
          - {kind: MachineDeployment, field: spec.template.spec.failureDomain, message: {$contains: 'mean "south"'}}
  - check:
      file: shared/manifests.yaml
      patch:
        Secret: {stringData: {token: a-wrong-token}}
      expect: [{kind: {{Name}}Cluster, reason: CredentialsRejected}]
  - settle
  - plan: {expect: []}
  - orphans: {expect: []}
  - action: {name: stop, body: {name: m1}}
  - plan:
      expect: [{type: notReady, kind: {{Name}}Machine, name: m1, message: {$contains: stopped}}]
  - abandon: Machine/m1
  - settle
  - orphans:
      expect: [{type: orphan, namespace: default, name: m1, resource: {kind: server, name: m1}}]
  - remove: server/m1
