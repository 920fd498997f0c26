version: 1
description: On a Supervisor, the read-only commands look at classes, images and VirtualMachines.
include: [shared/supervisor.yaml]
skip: {conformance: Other scenarios make the same objects., sweep: So they do.}
kinds:
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, scope: Cluster}
steps:
  - apply:
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: gold}}
      - {apiVersion: vmoperator.vmware.com/v1alpha5, kind: VirtualMachineClass, metadata: {name: small}}
      - apiVersion: vmoperator.vmware.com/v1alpha5
        kind: ClusterVirtualMachineImage
        metadata: {name: vmi-0123}
        status: {name: ubuntu}
  - check: {file: shared/supervisor-site.yaml, expect: []}
  - check:
      file: shared/supervisor-site.yaml
      with: {IMAGE: ubunut, CLASS: smal, STORAGE: glod}
      expect:
        - {type: mistake, field: spec.template.spec.className, message: {$contains: small}}
        - {type: mistake, field: spec.template.spec.imageName, message: {$contains: ubuntu}}
        - {type: mistake, field: spec.template.spec.storageClass, message: {$contains: gold}}
  - load: shared/supervisor-cluster.yaml
  - load: shared/supervisor-machine.yaml
  - settle
  - plan: {expect: []}
  - apply: {apiVersion: vmoperator.vmware.com/v1alpha5, kind: VirtualMachine, metadata: {name: database}}
  - orphans: {expect: []}
  - patch: {VirtualMachine/m1: {spec: {powerState: PoweredOff}, metadata: {ownerReferences: null}}}
  - plan: {expect: [{type: change, name: m1}]}
  - forceDelete: [Machine/m1, VSphereMachine.vmware.infrastructure.cluster.x-k8s.io/m1]
  - orphans: {expect: [{type: orphan, name: m1, resource: {kind: VirtualMachine}}]}
  - delete: VirtualMachine/m1
