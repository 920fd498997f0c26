version: 1
description: A mistake in a failure domain is named once, at its own field, and not at the zone or the machines that use it.
include: [shared/vcenter.yaml]
skip: {conformance: Other scenarios make the same resources., sweep: So they do.}
steps:
  - action: {name: add-compute-cluster, body: {name: second}}
  - load: shared/cluster.yaml
  - settle
  - check:
      file: shared/zone.yaml
      with: {NAME: a}
      patch: {VSphereFailureDomain: {spec: {topology: {computeCluster: null}}}}
      expect: [{kind: VSphereFailureDomain, field: spec.topology.computeCluster}]
  - check:
      file: shared/zone.yaml
      with: {NAME: a}
      patch: {VSphereFailureDomain: {spec: {topology: {computeCluster: second}}}}
      expect:
        $contains:
          kind: VSphereFailureDomain
          field: spec.topology.computeCluster
          message: {$contains: VSphereDeploymentZone a names in spec.placementConstraint.resourcePool}
  - load:
      file: shared/zone.yaml
      with: {NAME: b}
      patch: {VSphereFailureDomain: {spec: {topology: {computeCluster: null}}}}
  - check:
      file: shared/machine-in-zone.yaml
      with: {ZONE: b}
      expect: [{kind: VSphereFailureDomain, name: b, field: spec.topology.computeCluster}]
  - check:
      file: shared/machine.yaml
      patch: {VSphereMachine: {spec: {numCPUs: 5000000000, resourcePool: DC0_C0/Resources}}}
      expect: [{field: spec.numCPUs, message: 5000000000 is not a whole number from -2147483648 to 2147483647}]
