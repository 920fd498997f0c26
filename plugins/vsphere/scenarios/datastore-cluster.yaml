version: 1
description: A VM goes to the datastore that Storage DRS recommends, and waits while it recommends none.
include: [shared/vcenter.yaml]
steps:
  - action: {name: add-datastore-cluster, body: {name: fast, datastores: [LocalDS_0, LocalDS_1]}}
  - action: {name: enter-maintenance, body: {datastore: LocalDS_0}}
  - check:
      file: shared/site.yaml
      patch: {VSphereMachineTemplate: {spec: {template: {spec: {datastore: null, datastoreCluster: fats}}}}}
      expect: [{field: spec.template.spec.datastoreCluster, message: {$contains: '"fast"'}}]
  - check:
      file: shared/site.yaml
      patch: &template {VSphereMachineTemplate: {spec: {template: {spec: {datastore: null, datastoreCluster: fast}}}}}
      expect: []
  - load: shared/cluster.yaml
  - load:
      file: shared/machine.yaml
      patch: &machine
        VSphereMachine: {spec: {datastore: null, datastoreCluster: fast, storagePolicyName: "${VSPHERE_STORAGE_POLICY}"}}
  - settle
  - expect:
      resources:
        server: [{name: m1, running: true, details: {file: {$contains: "[LocalDS_1]"}, extraConfig: {capwasm.owner: default/m1}}}]
      requests: {$where: {operation: RecommendDatastores}, $each: {body: {$not: {$contains: guestinfo}}}}
  - action: {name: enter-maintenance, body: {datastore: LocalDS_1}}
  - check:
      file: shared/site.yaml
      patch: *template
      expect: [{field: spec.template.spec.datastoreCluster, message: {$contains: no room}}]
  - load: {file: shared/machine.yaml, with: {NAME: m2}, patch: *machine}
  - advance: 5
  - expect:
      conditions: {VSphereMachine/m2: {Ready: False/NoDatastoreRecommended}}
      calls: {CloneVM_Task: 1}
