version: 1
description: The read-only commands name every mistake in a file, a stopped server and an abandoned one, and change nothing.
include: [shared/setup.yaml]
skip:
  conformance: &covered machine.yaml has the same fleet
  sweep: *covered
steps:
  - include: shared/images.yaml
  - action: {name: add-image, body: {name: golden, snapshot: true}, expect: {id: {$capture: SNAPSHOT}}}
  - check: {file: shared/site.yaml, expect: []}
  - check: {file: shared/site.yaml, with: {IONOSCLOUD_MACHINE_IMAGE_ID: "${SNAPSHOT}"}, expect: []}
  - check:
      file: shared/site.yaml
      patch:
        IonosCloudCluster: {spec: {controlPlaneEndpoint: null, location: de/txl, loadBalancerProviderRef: {name: any}}}
        IonosCloudMachineTemplate: {spec: {template: {spec: {disk: {image: {id: null, selector: {matchLabels: {use: desk}}}}}}}}
      expect: []

  - check:
      file: shared/site.yaml
      with: {IONOS_RESERVED_IP_2: 192.0.2.1}
      patch:
        IonosCloudMachineTemplate:
          spec:
            template:
              spec: {cpuFamily: AMD_EPIC, additionalNetworks: [{networkID: 9}], disk: {image: {id: 2a9b7e10-58c4-4d6f-8e21-0000000000b1}}}
      expect:
        - {type: mistake, kind: IonosCloudCluster, field: spec.controlPlaneEndpoint.host, message: {$regex: ^no IP block in de/txl}}
        - {type: mistake, kind: IonosCloudMachineTemplate, field: "spec.template.spec.additionalNetworks[0].networkID"}
        - {field: spec.template.spec.cpuFamily, message: {$contains: "only AMD_EPYC, INTEL_ICELAKE"}}
        - {field: spec.template.spec.disk.image.id, message: {$contains: 'did you mean "${IONOSCLOUD_MACHINE_IMAGE_ID}"'}}
  - check:
      file: shared/site.yaml
      patch:
        IonosCloudCluster: {spec: {location: de/tlx, loadBalancerProviderRef: {name: any}}}
        IonosCloudMachineTemplate:
          spec: {template: {spec: {datacenterID: 6f0d1c52-3b7e-4a41-9c55-0000000000d1, disk: {image: {id: ubuntu-berlin}}}}}
      expect:
        - {field: spec.location, message: {$contains: did you mean "de/txl"}}
        - {field: spec.template.spec.datacenterID, message: {$contains: 'did you mean "${IONOSCLOUD_DATACENTER_ID}"'}}
        - {field: spec.template.spec.disk.image.id, message: {$contains: "Its ID is ${IONOSCLOUD_MACHINE_IMAGE_ID}"}}
  - check:
      file: shared/site.yaml
      with: {IONOSCLOUD_MACHINE_IMAGE_ID: "${IONOS_OTHER_IMAGE_ID}"}
      patch: {IonosCloudCluster: {spec: {controlPlaneEndpoint: null, location: de/fra, loadBalancerProviderRef: {name: any}}}}
      expect:
        - {field: spec.template.spec.datacenterID, message: "it is in de/txl, and the cluster's endpoint is in de/fra"}
        - {field: spec.template.spec.disk.image.id, message: {$contains: is in de/fra}}

  - mark
  - check:
      file: shared/site.yaml
      with: {IONOS_TOKEN: not-the-token}
      expect: [{type: mistake, kind: IonosCloudCluster, field: spec.credentialsRef.name, reason: CredentialsRejected}]
  - expect: {calls: {ListDatacenters: 1, GetDatacenter: 0, ListRequests: 0}}
  - action: {name: set-privileges, body: {privileges: [ipblock]}}
  - check:
      file: shared/site.yaml
      expect:
        - {field: spec.template.spec.datacenterID, message: {$regex: needs a share of it$}}
        - {field: spec.template.spec.disk.image.id, message: {$regex: ^there is no image}}
  - action: {name: set-privileges, body: {privileges: [datacenter, editPrivilege, createInternetAccess, image, ipblock]}}

  - check:
      file: shared/site.yaml
      patch: {IonosCloudCluster: {spec: {failureDomains: [ZONE_1, ZONE_3]}}}
      expect: [{kind: IonosCloudCluster, field: "spec.failureDomains[1]"}, {type: unchecked}, {type: unchecked}]
  - load: shared/zoned-cluster.yaml
  - settle
  - check:
      file: shared/workers.yaml
      with: {DOMAIN: ZONE_1}
      patch: {IonosCloudMachineTemplate: {spec: {template: {spec: {failoverIP: AUTO}}}}}
      expect: []
  - check: {file: shared/workers.yaml, with: {DOMAIN: ZONE_2}, expect: [{field: spec.template.spec.availabilityZone}]}
  - check:
      file: shared/workers.yaml
      with: {DOMAIN: zone-1}
      expect: [{kind: MachineDeployment, message: {$contains: did you mean "ZONE_1"}}]
  - check:
      file: shared/machine.yaml
      patch:
        IonosCloudMachine:
          spec: {networkID: "7", failoverIP: 192.0.2.1, disk: {image: {id: null, selector: {matchLabels: {use: none}, useMachineVersion: false}}}}
      expect: [{kind: IonosCloudMachine, field: spec.disk.image.selector}, {field: spec.failoverIP}, {field: spec.networkID}]

  - load: {file: shared/machine.yaml, count: 3}
  - action: {name: add-server, body: {name: mine, lan: 1}}
  - settle
  - plan: {expect: []}
  - orphans: {expect: []}
  - action: {name: stop-server, body: {server: m1}}
  - plan: {expect: [{type: change, kind: IonosCloudMachine, name: m1, message: {$regex: POST .*/start$}}]}

  - abandon: [Machine/m2, Machine/m3]
  - delete: [Machine/m2, Machine/m3]
  - settle
  - remove: server/m3
  - action: {name: attach-volume, body: {server: mine, name: vol-gone_team_1f}}
  - action: {name: add-server, body: {name: m1, volume: vol-m1_default_2e, lan: 1}}
  - orphans:
      expect:
        - {type: orphan, namespace: default, name: m1, reason: HoldsAnother, resource: {kind: server}}
        - {type: orphan, namespace: default, name: m2, resource: {kind: server, name: m2}}
        - {type: orphan, namespace: default, name: m3, resource: {kind: volume}}
        - {type: orphan, namespace: team, name: gone, resource: {kind: volume}}
