version: 1
description: A machine goes to its failure domain, and those without one are spread. Their HDDs follow.
include: [shared/setup.yaml]
steps:
  - load: shared/zoned-cluster.yaml
  - load: shared/control-plane.yaml
  - load: {file: shared/machine.yaml, count: 2}
  - patch: {Machine/cp1: {spec: {failureDomain: ZONE_2}}}
  - settle
  - expect:
      objects:
        Cluster/c1: {status: {failureDomains: [{name: ZONE_1, controlPlane: true}, {name: ZONE_2, controlPlane: true}]}}
        Machine/cp1: {status: {failureDomain: ZONE_2}}
        Machine: {$where: {spec: {failureDomain: null}}, $unordered: [{status: {failureDomain: ZONE_1}}, {status: {failureDomain: ZONE_2}}]}
      resources:
        server/cp1: {details: {availabilityZone: ZONE_2}}
        server: {$unordered: [&one {details: {availabilityZone: ZONE_1}}, &two {details: {availabilityZone: ZONE_2}}, *two]}
        volume: {$unordered: [*one, *two, *two]}
      requests:
        $where: {method: POST, body: {$json: {properties: {availabilityZone: ZONE_1}}}}
        $items: [{body: {$json: {entities: {volumes: {items: [{properties: {availabilityZone: ZONE_1}}]}}}}}]
