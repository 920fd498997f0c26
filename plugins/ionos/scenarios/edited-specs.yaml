version: 1
description: What was made is found and removed, although the fields that asked for it have been added, changed or removed.
include: [shared/variation.yaml]
steps:
  - action: {name: plan-requests, body: {call: CreateServer, seconds: 60}}
  - load: shared/reserving-cluster.yaml
  - load: shared/auto-worker.yaml
  - advance: 30
  - patch: {IonosCloudMachine/w1: {metadata: {annotations: null}, spec: {networkID: "1"}}}
  - settle
  - expect:
      resources: {server: [{name: w1}], ipblock: {$length: 2}}
  - patch:
      IonosCloudMachine/w1: {spec: {failoverIP: null}}
      IonosCloudCluster/c1:
        spec: {location: null, loadBalancerProviderRef: null, controlPlaneEndpoint: {host: "${IONOS_RESERVED_IP_2}", port: 6443}}
  - move
  - settle
  - delete: Cluster/c1
  - settle
  - expect:
      resources: {server: [], volume: [], lan: [], ipblock: []}
