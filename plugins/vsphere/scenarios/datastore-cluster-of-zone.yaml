version: 1
description: A failure domain's datastore cluster replaces a machine's datastore, also for an OVF package.
include: [shared/vcenter.yaml]
skip: {conformance: Smaller scenarios make the same resources., sweep: So they do.}
steps:
  - action: {name: add-datastore-cluster, body: {name: fast, datastores: [LocalDS_1]}}
  - action: {name: add-library-item, body: {library: images, name: ubuntu, type: ovf}}
  - action: {name: add-tag, body: {category: region, name: north, attachTo: [/DC0]}}
  - action: {name: add-tag, body: {category: zone, name: a, attachTo: [/DC0/host/DC0_C0]}}
  - load: shared/cluster.yaml
  - check:
      file: shared/zone.yaml
      with: {NAME: a}
      patch: {VSphereFailureDomain: {spec: {topology: {datastoreCluster: fats}}}}
      expect: [{kind: VSphereFailureDomain, field: spec.topology.datastoreCluster, message: {$contains: '"fast"'}}]
  - load: {file: shared/zone.yaml, with: {NAME: a}, patch: {VSphereFailureDomain: {spec: {topology: {datastoreCluster: fast}}}}}
  - load: {file: shared/machine.yaml, patch: {VSphereMachine: {spec: {contentLibrary: images, template: ubuntu}}}}
  - patch: {Machine/m1: {spec: {failureDomain: a}}}
  - settle
  - expect:
      conditions: {VSphereDeploymentZone/a: {Ready: true}}
      resources: {server: [{name: m1, running: true, details: {file: {$contains: "[LocalDS_1]"}}}]}
