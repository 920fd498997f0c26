version: 1
description: Before a server is deleted, the endpoint's address moves to the newest one that stays. The failover entry goes with the last server.
include: [shared/setup.yaml]
steps:
  - load: shared/reserving-cluster.yaml
  - load: {file: shared/control-plane.yaml, patch: {IonosCloudMachine: {spec: {failoverIP: "${IONOS_RESERVED_IP_2}"}}}}
  - settle
  - load: {file: shared/control-plane.yaml, with: {INDEX: 3}}
  - advance: 10
  - load: {file: shared/control-plane.yaml, with: {INDEX: 2}}
  - settle
  - expect:
      objects: {IonosCloudCluster/c1: {spec: {controlPlaneEndpoint: {host: {$capture: IP}}}}}
  - expect:
      resources:
        lan: [{details: {ipFailover: [{ip: "${IP}", server: cp1, holders: 3}]}}]
        server: {$each: {details: {nics: [{ips: [{$regex: ^192}, "${IP}"]}]}}}
      objects:
        IonosCloudMachine: {$each: {status: {ready: true, addresses: {$not: {$contains: {address: "${IP}"}}}}}}
      calls: {PatchNIC: 3, PatchLAN: 1}
  - delete: Machine/cp1
  - settle
  - delete: Machine/cp3
  - settle
  - expect:
      resources: {lan: [{details: {ipFailover: [{server: cp2, holders: 1}]}}]}
      calls: {PatchLAN: 2}
  - delete: Cluster/c1
  - settle
  - action: {name: failover-log, expect: [{server: cp1}, {server: cp2}, {server: ""}]}
  - expect:
      requests: {$contains: {method: PATCH, body: {$json: {$exact: {ipFailover: []}}}}}
      calls: {Refused: 0}
