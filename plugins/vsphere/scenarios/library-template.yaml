version: 1
description: A VM template in a content library is cloned like any other.
include: [shared/vcenter.yaml]
steps:
  - action: {name: add-library-item, body: {library: images, name: ubuntu, type: vm-template}}
  - action: {name: add-library-item, body: {library: images, name: installer, type: iso}}
  - check:
      file: shared/site.yaml
      patch: {VSphereMachineTemplate: {spec: {template: {spec: {contentLibrary: imagse}}}}}
      expect: [{field: spec.template.spec.contentLibrary, message: {$contains: '"images"'}}]
  - check:
      file: shared/site.yaml
      with: {VSPHERE_TEMPLATE: ubunut}
      patch: &library {VSphereMachineTemplate: {spec: {template: {spec: {contentLibrary: images}}}}}
      expect: [{field: spec.template.spec.template, message: {$contains: '"ubuntu"'}}]
  - check:
      file: shared/site.yaml
      with: {VSPHERE_TEMPLATE: installer}
      patch: *library
      expect: [{field: spec.template.spec.template, message: {$contains: iso}}]
  - check: {file: shared/site.yaml, with: {VSPHERE_TEMPLATE: ubuntu}, patch: *library, expect: []}
  - load: shared/cluster.yaml
  - load: {file: shared/machine.yaml, patch: {VSphereMachine: {spec: {contentLibrary: images, template: ubuntu}}}}
  - settle
  - expect:
      conditions: {VSphereMachine/m1: {Ready: true}}
      resources:
        server: [{name: m1, running: true, details: {extraConfig: {capwasm.owner: default/m1}}}]
        server/library-ubuntu: {id: {$capture: TEMPLATE}}
  - expect:
      requests: {$where: {operation: CloneVM_Task}, $items: [{body: {$contains: ">${TEMPLATE}</_this>"}}]}
