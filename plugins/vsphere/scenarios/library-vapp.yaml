version: 1
description: A package of several VMs is refused if its summary shows them. Otherwise its vApp is destroyed, and it is not deployed again.
include: [shared/vcenter.yaml]
steps:
  - action: {name: add-library-item, body: {library: images, name: plain, type: ovf, collection: [web, db]}}
  - action: {name: add-library-item, body: {library: images, name: telling, type: ovf, collection: [web, db], extraConfigKey: nvram}}
  - check:
      file: shared/site.yaml
      with: {VSPHERE_TEMPLATE: telling}
      patch: {VSphereMachineTemplate: {spec: {template: {spec: {contentLibrary: images}}}}}
      expect: [{field: spec.template.spec.template, message: {$contains: several VMs}}]
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, patch: {VSphereMachine: {spec: {contentLibrary: images, template: plain}}}}
  - load: {file: shared/machine.yaml, with: {NAME: m2}, patch: {VSphereMachine: {spec: {contentLibrary: images, template: telling}}}}
  - settle
  - resync
  - expect:
      conditions: {VSphereMachine: {Ready: {reason: InvalidSpec, message: {$contains: vApp}}}}
      resources: {server: [], vapp: []}
      requests: {$where: {query: {"~action": deploy}}, $length: 1}
