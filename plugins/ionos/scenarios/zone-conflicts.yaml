version: 1
description: A zone that is unknown or contradicted makes no worker, and a machine leaves a chosen zone that is taken off the list.
include: [shared/variation.yaml]
steps:
  - load: shared/zoned-cluster.yaml
  - load: {file: shared/control-plane.yaml, patch: {IonosCloudMachine: {spec: {availabilityZone: ZONE_1}}}}
  - load: {file: shared/zoned-worker.yaml, with: {NAME: fixed, ZONE: ZONE_1}}
  - load: {file: shared/zoned-worker.yaml, with: {NAME: stray}}
  - patch:
      Machine/cp1: &second {spec: {failureDomain: ZONE_2}}
      Machine/fixed1: *second
      Machine/stray1: {spec: {failureDomain: ZONE_3}}
  - settle
  - expect:
      conditions:
        IonosCloudMachine/fixed1: {Ready: {reason: InvalidSpec, message: {$regex: "^spec.availabilityZone: it is ZONE_1"}}}
        IonosCloudMachine/stray1: {Ready: {reason: InvalidSpec, message: {$contains: 'no "ZONE_3", only ZONE_1, ZONE_2'}}}
      objects: {Machine/cp1: {status: {failureDomain: ZONE_1}}}
      resources: {server: [{name: cp1, details: {availabilityZone: ZONE_1}}]}
      events: {$contains: {object: IonosCloudMachine/cp1, type: Warning, reason: FailureDomainRuledOut}}

  - action: {name: plan-requests, body: {call: CreateServer, failures: 1, message: no room}}
  - load: shared/machine.yaml
  - advance: 3
  - expect:
      objects: {IonosCloudMachine/m1: {metadata: {annotations: {ionoscloud.infrastructure.cluster.x-k8s.io/zone: ZONE_1}}}}
      conditions: {IonosCloudMachine/m1: {Ready: False/TaskFailed}}
  - patch: {IonosCloudCluster/c1: {spec: {failureDomains: [ZONE_2]}}}
  - settle
  - expect:
      resources: {server/m1: {details: {availabilityZone: ZONE_2}}}
