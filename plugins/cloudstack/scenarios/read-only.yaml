version: 1
description: The commands check, plan and orphans find what is wrong, and change nothing.
include: [shared/cloud.yaml]
skip: {conformance: Other scenarios make the same resources., sweep: Other scenarios make the same requests.}
steps:
  # Files that would work, also where the network or the VPC is yet to be made.
  - check:
      file: shared/site.yaml
      patch: {CloudStackMachineTemplate: {spec: {template: {spec: {networks: [{name: net}, {name: shared}]}}}}}
      expect: []
  - check:
      file: shared/site.yaml
      with: {ZONE: {name: zone-1, network: {name: shared}}, ENDPOINT_SPEC: {host: 192.0.2.250, port: 6443}}
      expect: []
  - check:
      file: shared/site.yaml
      with:
        PROJECT: apollo
        ENDPOINT_SPEC: {host: "${CLOUDSTACK_FIRST_FREE_ADDRESS}", port: 6443}
        ZONE:
          name: zone-1
          network: {name: tier, gateway: 203.0.113.1, netmask: 255.255.255.128, vpc: {name: new, cidr: 203.0.113.0/24}}
      expect: []

  # A misspelt zone does not hide the other mistakes.
  - check:
      file: shared/site.yaml
      with: {ZONE: {name: zoen-1, network: {name: net}}, TEMPLATE: ubunut-kube, OFFERING: smal}
      expect:
        $unordered:
          - {type: mistake, name: site, field: "spec.failureDomains[0].zone.name", message: {$contains: zone-1}}
          - {type: mistake, name: workers, field: spec.template.spec.offering.name, message: {$contains: small}}
          - {type: mistake, name: workers, field: spec.template.spec.template.name, message: {$contains: ubuntu-kube}}
  - check:
      file: shared/site.yaml
      with: {ZONE: {name: zone-1, network: {name: net, offering: routde, gateway: 203.0.113.1}}, OFFERING: custom}
      patch:
        CloudStackMachineTemplate:
          spec:
            template:
              spec:
                diskOffering: {customSizeInGB: 5}
                sshKey: capi-kye
                affinity: "no"
                affinityGroupIDs: [none]
                networks: [{name: net}, {name: shard}, {name: shared, ip: 203.0.113.9}]
      expect:
        $unordered:
          - {field: "spec.failureDomains[0].zone.network.netmask"}
          - {field: "spec.failureDomains[0].zone.network.offering", message: {$contains: routed}}
          - {field: spec.template.spec.details, message: {$contains: cpuNumber}}
          - {field: spec.template.spec.diskOffering.customSizeInGB}
          - {field: spec.template.spec.sshKey, message: {$contains: capi-key}}
          - {field: "spec.template.spec.affinityGroupIDs[0]"}
          - {field: "spec.template.spec.networks[1].name", message: {$contains: shared}}
          - {field: "spec.template.spec.networks[2]", message: {$contains: 192.0.2.0/24}}
  - check:
      file: shared/site.yaml
      with: {PROJECT: apolo}
      expect: [{field: "spec.failureDomains[0].project", message: {$contains: apollo}}]
  - check:
      file: shared/site.yaml
      with: {ZONE: {name: zone-1, network: {name: shard}}, ENDPOINT_SPEC: {host: 192.0.2.250, port: 6443}}
      expect: [{field: spec.controlPlaneEndpoint.host, message: {$contains: 'there is no network "shard"'}}]
  - check:
      file: shared/site.yaml
      with: {ZONE: {name: zone-1, network: {name: shared}}}
      expect: [{field: spec.controlPlaneEndpoint, message: {$contains: needs a host and a port}}]

  - apply:
      apiVersion: v1
      kind: Secret
      metadata: {name: wrong}
      stringData: {api-url: "${CLOUDSTACK_API_URL}", api-key: "${CLOUDSTACK_API_KEY}", secret-key: wrong-secret}
  - mark
  - check:
      file: shared/site.yaml
      with: {SECRET: wrong}
      expect: [{type: mistake, name: site, field: "spec.failureDomains[0].acsEndpoint", reason: CredentialsRejected}]
  - expect: {calls: {listZones: 1, listApis: 0, listTemplates: 0}}

  # A command that these manifests do not need is not missed.
  - action: {name: configure, body: {deny: [deleteAffinityGroup, deleteNetwork, createVPC]}}
  - check:
      file: shared/site.yaml
      expect:
        $unordered:
          - {type: mistake, field: "spec.failureDomains[0].acsEndpoint", message: {$contains: deleteAffinityGroup}}
          - {type: mistake, field: "spec.failureDomains[0].acsEndpoint", message: {$contains: deleteNetwork}}
  - action: {name: configure, body: {deny: [listApis]}}
  - check: {file: shared/site.yaml, expect: [{type: unchecked, message: {$contains: listApis}}]}
  - action: {name: configure, body: {deny: [], pageSize: 2}}

  - load: shared/plain-cluster.yaml
  - load: {file: shared/cluster.yaml, with: {CLUSTER: c2}, patch: {CloudStackCluster: {spec: {syncWithACS: true}}}}
  - load: shared/machine.yaml
  - load:
      file: shared/machine.yaml
      with: {CLUSTER: c2, NAME: m2}
      patch: {CloudStackMachine: {spec: {affinity: anti, cloudstackAffinityRef: {name: apart}}}}
  - settle
  - plan: {expect: []}
  - orphans: {expect: []}
  - action: {name: set-state, body: {server: m1, state: Stopped}}
  - plan: {expect: [{type: notReady, kind: CloudStackMachine, name: m1, reason: InstanceNotRunning}]}

  # The user's own VM and networks have no mark.
  - abandon: Cluster/c2
  - delete: Cluster/c2
  - settle
  - orphans:
      expect:
        $unordered:
          - {type: orphan, namespace: default, name: m2, resource: {kind: VM, name: m2}}
          - {type: orphan, namespace: default, name: c2, resource: {kind: network, name: net}}
          - {type: orphan, namespace: default, name: c2, resource: {kind: load balancer rule}}
          - {type: orphan, namespace: default, name: c2, resource: {kind: affinity group, name: apart}}
          - {type: orphan, namespace: default, name: c2, resource: {kind: Kubernetes cluster}}
