version: 1
description: Failure domains come and go without moving a server, and a rollout is spread wherever the old machines are.
include: [shared/variation.yaml]
steps:
  - action: {name: set-quirks, body: {noSSDZones: true}}
  - load: shared/cluster.yaml
  - load: {file: shared/zoned-worker.yaml, with: {NAME: auto}}
  - load: {file: shared/zoned-worker.yaml, with: {NAME: fixed, ZONE: ZONE_1}, count: 2}
  - patch: {Machine/auto1: {spec: {failureDomain: ZONE_2}}}
  - settle
  - expect:
      objects:
        IonosCloudCluster/c1: {spec: {failureDomains: null}, status: {failureDomains: null}}
        IonosCloudMachine: {$each: {status: {failureDomain: null}}}
      resources: {server/auto1: {details: {availabilityZone: AUTO}}}

  - mark
  - load: shared/zoned-cluster.yaml
  - settle
  - expect:
      mutations: 0
      objects:
        IonosCloudMachine: [{status: {failureDomain: null}}, &one {status: {failureDomain: ZONE_1}}, *one]
      conditions: {IonosCloudMachine: {Ready: true}}

  - load: {file: shared/zoned-worker.yaml, with: {NAME: new, SET: new}}
  - settle
  - load: {file: shared/zoned-worker.yaml, with: {NAME: new, SET: new, INDEX: 2}}
  - settle
  - expect:
      resources:
        server/new1: {details: {availabilityZone: ZONE_2}}
        server/new2: {details: {availabilityZone: ZONE_1}}
        volume: {$each: {details: {availabilityZone: AUTO}}}

  - mark
  - patch: {IonosCloudCluster/c1: {spec: {failureDomains: null}}}
  - settle
  - expect:
      mutations: 0
      objects: {IonosCloudCluster/c1: {status: {failureDomains: null}}}
      conditions: {IonosCloudMachine: {Ready: true}}
