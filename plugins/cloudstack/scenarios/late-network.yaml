version: 1
description: If a request for a network gets no reply, the user's network of that name is left alone, and a duplicate that arrives late is deleted.
include: [shared/cloud.yaml]
skip: {conformance: Other scenarios make the same resources.}
steps:
  - reply: {when: {operation: createNetwork}, status: 504}
  - load: shared/cluster.yaml
  - advance: 10
  - expect: {objects: {CloudStackCluster/c1: {metadata: {uid: {$capture: UID}}}}}
  - action:
      name: call
      body:
        command: createNetwork
        parameters: {name: net, displaytext: net, zoneid: zone-1, networkofferingid: open-egress}
      expect: {network: {id: {$capture: USERS}}}
  - resync
  - expect: {conditions: {CloudStackCluster/c1: {Ready: true}}, resources: {network/net: {details: {tags: []}}}}
  - action:
      name: call
      body:
        command: createNetwork
        adoptable: true
        parameters:
          name: net
          displaytext: Created by Cluster API for cluster default/c1 (CAPC_cluster_${UID})
          zoneid: zone-1
          networkofferingid: open-egress
  - delete: Cluster/c1
  - settle
  - expect: {objects: {CloudStackCluster: []}, resources: {network: [], network/net: {id: "${USERS}"}}}
